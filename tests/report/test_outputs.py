import os
import subprocess
import sys

import pytest

from fshelpers.report.outputs import latest, restore, write_output
from fshelpers.report.scratch import scratch_folder


def is_ours(path):
    return path.read_text() != "mine"


def test_a_file_that_cannot_be_replaced_gets_a_substitute_until_it_can(tmp_path, caplog):
    path = tmp_path / "[a].csv"
    path.mkdir()
    assert [write_output(path, text, is_ours).name for text in ("first", "second")] == ["[a] (new 1).csv"] * 2
    assert latest(path, is_ours).read_text() == "second"
    assert "open in another program" in caplog.text
    path.rmdir()
    (tmp_path / "[a] (new 2024 data).csv").write_text("mine")
    restore(path, is_ours)
    assert {file.name: file.read_text() for file in tmp_path.iterdir()} == {
        "[a].csv": "second",
        "[a] (new 2024 data).csv": "mine",
    }


def test_a_user_s_file_that_is_named_like_a_substitute_is_neither_used_nor_removed(tmp_path):
    (tmp_path / "a (new 1).csv").write_text("mine")
    assert write_output(tmp_path / "a.csv", "first", is_ours) == latest(tmp_path / "a.csv", is_ours)
    restore(tmp_path / "a.csv", is_ours)
    assert (tmp_path / "a.csv").read_text() == "first"
    (tmp_path / "a.csv").write_text("mine")
    assert write_output(tmp_path / "a.csv", "second", is_ours).name == "a (new 2).csv"
    assert [(tmp_path / name).read_text() for name in ("a.csv", "a (new 1).csv")] == ["mine", "mine"]


def test_a_user_s_folder_that_is_named_like_a_draft_is_not_cleared(tmp_path):
    (tmp_path / ".unfinished-chapters").mkdir()
    (tmp_path / ".unfinished-chapters" / "one.txt").touch()
    with scratch_folder(tmp_path):
        assert (tmp_path / ".unfinished-chapters" / "one.txt").exists()


def test_only_the_folders_of_runs_that_have_ended_are_cleared(tmp_path):
    program = f"""import os, pathlib
from fshelpers.report.scratch import scratch_folder
with scratch_folder(pathlib.Path({str(tmp_path)!r})):
    os._exit(0)"""
    with scratch_folder(tmp_path) as in_use:
        subprocess.run([sys.executable, "-c", program], check=True)
        (tmp_path / ".unfinished-k2x_9abc").mkdir()
        assert len(list(tmp_path.iterdir())) == 3
        with scratch_folder(tmp_path) as next_run:
            assert set(tmp_path.iterdir()) == {in_use, next_run}
    assert not list(tmp_path.iterdir())


@pytest.mark.skipif(os.name != "posix", reason="reads the mode bits")
def test_drafts_and_outputs_have_the_folder_s_usual_permissions(tmp_path):
    (tmp_path / "plain").mkdir()
    (tmp_path / "plain.txt").touch()
    with scratch_folder(tmp_path) as draft, scratch_folder() as private:
        assert draft.stat().st_mode == (tmp_path / "plain").stat().st_mode
        assert private.stat().st_mode & 0o777 == 0o700
    assert write_output(tmp_path / "a.txt", "", is_ours).stat().st_mode == (tmp_path / "plain.txt").stat().st_mode
