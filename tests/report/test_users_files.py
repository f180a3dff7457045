"""Saving never replaces or removes a file of the user's, and never leaves a mixture of two studies."""

import errno
import json
import os
import shutil
from itertools import count
from pathlib import Path

import nbformat
import pandas as pd
import pytest

import fshelpers as fs
from fshelpers.running import report
from fshelpers.running.cli import main
from tests.report.conftest import make_cases, quick_study

OWN = ["features.csv", "summary.json", "report.html", "study.json", "model.npz", "tables/scores.csv", "figures/roc.svg"]
FIRST_PAGE = """<!DOCTYPE html>
<meta http-equiv="Content-Security-Policy" content="default-src 'none'; img-src data:; style-src 'unsafe-inline'">
<title>Which columns predict outcome?</title>"""


def contents(folder):
    return {path.relative_to(folder).as_posix(): path.is_file() and path.read_bytes() for path in folder.rglob("*")}


def put(path, text="feature,note\nmine,1\n"):
    path.parent.mkdir(exist_ok=True)
    path.write_text(text)


@pytest.fixture(scope="module")
def noise():
    return quick_study(make_cases().drop(columns=["dose", "ward"]))


@pytest.fixture
def saved(patients, tmp_path):
    patients.save(tmp_path / "study")
    return tmp_path / "study"


@pytest.fixture
def no_long_work(monkeypatch):
    monkeypatch.setattr(report, "execute", lambda *_, **__: pytest.fail("the study was started"))


@pytest.mark.parametrize("name", [*OWN, "figures"])
def test_a_user_s_file_without_a_study_stops_save_and_report(name, patients, tmp_path, capsys, no_long_work):
    put(tmp_path / name)
    before = contents(tmp_path)
    with pytest.raises((ValueError, FileExistsError), match=Path(name).name):
        patients.save(tmp_path)
    assert main(["report", "wdbc", "--out", str(tmp_path)]) == 2
    told = capsys.readouterr().err
    assert Path(name).name in told and "--out" in told and contents(tmp_path) == before


@pytest.mark.parametrize("name", OWN[:3] + OWN[4:])
def test_a_file_of_a_study_that_the_user_has_edited_is_the_user_s(name, patients, saved, no_long_work):
    with (saved / name).open("ab") as file:
        file.write(b" \n")
    before = contents(saved)
    with pytest.raises(ValueError, match=Path(name).name):
        patients.save(saved)
    assert main(["report", "wdbc", "--out", str(saved)]) == 2
    assert contents(saved) == before


def test_only_the_earlier_study_s_own_files_are_removed(noise, saved):
    mine = ["figures/roc.svg", "figures/mine.svg", "report.ipynb", "failed.ipynb", "features (new 1).csv"]
    for name in mine:
        put(saved / name, "mine")
    noise.save(saved)
    assert [(saved / name).read_text() for name in mine] == ["mine"] * 5
    assert not (saved / "model.npz").exists() and not (saved / "figures/confusion.svg").exists()


def test_a_record_cannot_name_a_file_outside_its_folder(noise, saved):
    shutil.copy(saved / "features.csv", saved.parent)
    stored = json.loads((saved / "study.json").read_bytes())
    stored["files"]["../features.csv"] = stored["files"]["features.csv"]
    (saved / "study.json").write_text(json.dumps(stored))
    noise.save(saved)
    assert (saved.parent / "features.csv").exists()


def as_earlier_release(folder, release):
    notebook = nbformat.v4.new_notebook(
        metadata={"papermill": {"parameters": {"dataset": "", "reading": {}, "n_jobs": 1}}}
    )
    nbformat.write(notebook, folder / "report.ipynb")
    stored = json.loads((folder / "study.json").read_bytes())
    (folder / "study.json").write_text(json.dumps(stored | {"format": 1, "files": list(stored["files"])}))
    if release == "first":
        for name in [*stored["files"], "study.json"]:
            if name != "features.csv":
                (folder / name).unlink()
        (folder / "report.html").write_text(FIRST_PAGE)
        shutil.copy(Path(__file__).parents[1] / "running/summary_format_1.json", folder / "summary.json")


@pytest.mark.parametrize("release", ["first", "format 1"])
def test_the_folder_of_an_earlier_release_is_replaced_but_not_a_user_s_file_in_it(release, noise, saved, tmp_path):
    as_earlier_release(saved, release)
    spoilt = shutil.copytree(saved, tmp_path / "spoilt")
    put(spoilt / "features.csv")
    with pytest.raises(ValueError, match="features.csv"):
        noise.save(spoilt)
    noise.save(saved)
    noise.save(tmp_path / "fresh")
    assert contents(saved) == contents(tmp_path / "fresh") | {"figures": False}


def test_an_earlier_release_s_notebook_to_which_the_user_has_added_stays(noise, saved):
    as_earlier_release(saved, "format 1")
    notebook = nbformat.read(saved / "report.ipynb", 4)
    notebook.cells.append(nbformat.v4.new_markdown_cell("My own notes"))
    nbformat.write(notebook, saved / "report.ipynb")
    noise.save(saved)
    assert "My own notes" in (saved / "report.ipynb").read_text(encoding="utf-8")


@pytest.mark.parametrize("step", [(os, "replace"), (Path, "write_bytes")])
@pytest.mark.parametrize("error", [OSError(errno.ENOSPC, "No space left on device"), KeyboardInterrupt()])
def test_a_failure_at_any_step_leaves_the_old_study_whole(step, error, noise, saved, monkeypatch):
    before, real = contents(saved), getattr(*step)
    for fatal in count():
        calls = count()

        def failing(*arguments, calls=calls, fatal=fatal):
            seen = {name: content for name, content in contents(saved).items() if not name.startswith(".")}
            is_old = {before.get(name) == content for name, content in seen.items() if name in OWN[:4]}
            assert len(is_old) < 2  # a kill here would leave no mixture either
            if next(calls) >= fatal:
                raise error
            return real(*arguments)

        with monkeypatch.context() as patch:
            patch.setattr(*step, failing)
            try:
                noise.save(saved)
                break
            except type(error):
                assert contents(saved) == before
    assert fatal > 5 and fs.load_study(saved).verdict == "no_signal"


def test_a_file_that_is_held_open_gets_a_substitute_unless_the_study_needs_it(patients, noise, saved, monkeypatch):
    def replace(source, target, replace=os.replace):
        if held_open in (source, target):
            raise PermissionError(errno.EACCES, "The file is being used by another process")
        replace(source, target)

    before = contents(saved)
    monkeypatch.setattr(os, "replace", replace)
    held_open = saved / "model.npz"
    with pytest.raises(PermissionError):
        noise.save(saved)
    assert contents(saved) == before
    held_open = saved / "features.csv"
    noise.save(saved)
    assert not pd.read_csv(saved / "features (new 1).csv")["kept"].any()
    held_open = None
    patients.save(saved)
    assert contents(saved) == before


def test_predictions_replace_only_predictions(patients, saved, tmp_path, capsys):
    def predict(out):
        return main(["predict", str(saved), str(tmp_path / "new.csv"), "--out", str(out)])

    put(tmp_path / "new.csv", "ward;dose\nEast;1\n")
    (tmp_path / "empty.csv").touch()
    assert [predict(tmp_path / name) for name in ("out.csv", "out.csv", "empty.csv")] == [0, 0, 0]
    pd.read_csv(tmp_path / "out.csv").assign(checked="yes").to_csv(tmp_path / "noted.csv", encoding="utf-8-sig")
    put(tmp_path / "rival.csv", "id,prediction\n1,ill\n")
    (tmp_path / "link.csv").symlink_to(tmp_path / "out.csv")
    training = Path(patients.question.files[0])
    pd.DataFrame({"note": ["mine"], "prediction": ["ill"]}).to_csv(
        tmp_path / "own.csv", index=False, encoding="utf-8-sig"
    )
    others = [tmp_path / name for name in ("noted.csv", "own.csv", "rival.csv", "link.csv")]
    for path in [training, *others, *(saved / name for name in OWN)]:
        before = path.read_bytes()
        assert predict(path) == 2 and path.name in capsys.readouterr().err and path.read_bytes() == before
