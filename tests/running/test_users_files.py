"""No command replaces a file of the user's, or writes the analyst's paths into what is handed over."""

from pathlib import Path

import nbformat
import pytest

from fshelpers.running import report
from fshelpers.running.batch import Batch
from fshelpers.running.cli import main
from fshelpers.running.grading.table import Grading, Marked
from fshelpers.running.withholding import without_folders, without_paths
from tests.running.test_batch import plan, reports, results  # noqa: F401 - a fixture

pytestmark = pytest.mark.usefixtures("reports")


@pytest.mark.parametrize("name", ["results.csv", "index.html", "{job}/report.html", "{job}/done.txt"])
def test_a_batch_stops_before_any_job_if_a_user_s_file_is_in_the_way(name, capsys):
    jobs = plan("report: t.csv")
    assert main(["batch", str(jobs)]) == 0
    mine = Path("out/batch", name.format(job=results()["job"][0]))
    mine.write_text("mine")
    Path("t.csv").write_text("changed")
    capsys.readouterr()
    assert main(["batch", str(jobs)]) == 2
    printed = capsys.readouterr()
    assert mine.name in printed.err and "[1/1]" not in printed.out and mine.read_text() == "mine"


def test_a_receipt_of_an_earlier_release_still_counts():
    jobs = plan("lesson: 1")
    assert main(["batch", str(jobs)]) == 0
    (receipt,) = Path("out/batch").glob("*/done.txt")
    names = [line.split("\t")[0] for line in receipt.read_text().splitlines()]
    receipt.write_text("\n".join(names))
    assert not Batch(jobs, Path("out/batch")).pending
    receipt.write_text("\n".join([f"0.1 {'0' * 64}", *names[1:]]))
    assert main(["batch", str(jobs)]) == 0 and not Batch(jobs, Path("out/batch")).pending


def test_a_failure_s_files_hold_no_path_or_cell_and_only_they_are_cleared(tmp_path, capsys):
    Path("t.csv").write_text(f"spoilt: Column 'pay' has '51,234 (Ann)' in {tmp_path / 't.csv'}")
    jobs = plan(f"{{report: '{tmp_path / 't.csv'}', test: '{tmp_path / 't.csv'}'}}")
    assert main(["batch", str(jobs)]) == 1
    assert "Ann" in capsys.readouterr().err and "Column 'pay' has (withheld) in t.csv" in results()["error"][0]
    for path in Path("out").rglob("*.*"):
        assert b"Ann" not in path.read_bytes() and tmp_path.name.encode() not in path.read_bytes()
    (failed,) = Path("out/batch").glob("*/failed")
    (failed / "my notes.txt").write_text("mine")
    Path("t.csv").write_text("mended")
    assert main(["batch", str(jobs)]) == 0
    assert [path.name for path in failed.iterdir()] == ["my notes.txt"]


def test_marks_replace_only_marks(small_course):
    out = Path("marks.csv")
    for _ in range(2):
        assert Grading(small_course, out, 1, trust=True).write([Marked("a.ipynb")]) == out
    for text in ("name,mark\n", out.read_text(encoding="utf-8").replace("problem", "problem,comment")):
        out.write_text(text, encoding="utf-8")
        with pytest.raises(ValueError, match="marks.csv.*--out"):
            Grading(small_course, out, 1)


def test_a_failed_report_spares_the_user_s_notebook_and_names_no_folder(make_notebook, tmp_path, monkeypatch, capsys):
    template = make_notebook("import fractions\nfractions.Fraction('Ann'.upper())")
    template.cells[0].source += "\nreading = n_jobs = out = None"
    nbformat.write(template, "broken.ipynb")
    monkeypatch.undo()  # the real write_report
    monkeypatch.setattr(report, "TEMPLATE", tmp_path / "broken.ipynb")
    (tmp_path / "failed.ipynb").write_text("mine")
    assert main(["report", str(tmp_path / "t.csv"), "--out", str(tmp_path)]) == 1
    assert "failed (new 1).ipynb" in capsys.readouterr().err and (tmp_path / "failed.ipynb").read_text() == "mine"
    text = (tmp_path / "failed (new 1).ipynb").read_text()
    assert "fractions.py" in text and "/fractions.py" not in text and "ANN" not in text and tmp_path.name not in text


def test_paths_lose_their_folders_and_other_text_stays():
    paths = ["/home/ann/a.csv", "~/pay/a.csv", r"C:\Users\Ann Lee\a.csv", r"\\server\share\a.csv"]
    assert without_folders([*paths, "data/a.csv"]) == ["a.csv"] * 4 + ["data/a.csv"]
    assert [without_paths(f'File "{path}", line 3') for path in paths[:3]] == ['File "a.csv", line 3'] * 3
    text = "1 / (seed - 13) in mg/dl/h, job/failed/a.ipynb"
    assert without_paths(text) == text
