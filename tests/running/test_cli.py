import subprocess
import sys
from pathlib import Path

import nbformat
import pytest

from fshelpers.running.cli import build_parser, main
from fshelpers.running.options import report_arguments
from fshelpers.running.refresh import refresh


def test_run_passes_its_flags_to_the_named_lesson(small_course):
    Path("my file.csv").write_text("y,x\na,1\nb,2\n")
    assert main(["run", "1", "--quick", "--data", "my file.csv", "--target", "-2", "--seed", "7", "--out", "here"]) == 0
    (result,) = Path("here").iterdir()
    assert result.name == "01_first.ipynb"
    assert nbformat.read(result, 4).cells[-1].outputs[0].text == "my file.csv -2 7 True\n"


def test_a_failed_lesson_is_named_and_stops_no_other(small_course, capsys):
    assert main(["run", "--seed", "13"]) == 1
    printed = capsys.readouterr()
    assert "02_second, cell 4 (1 / (seed - 13)), failed with ZeroDivisionError" in printed.err
    assert "01_first: done" in printed.out
    assert len(list(Path("out").iterdir())) == 2


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ("run 99", "The lessons are 01_first, 02_second"),
        ("run s", "fits several"),
        ("run --data wbdc", "'wdbc'"),
        ("run --data absent.csv", "no file"),
        ("run --target y", "--data FILE"),
        ("run --seed -1", "seed must be"),
        ("run --jobs 0", "jobs must be"),
        ("run --out course", "not replaced"),
        ("batch absent.yml", "absent.yml"),
        ("init course/01_first.ipynb", "01_first.ipynb"),
    ],
)
def test_a_bad_request_gets_one_message(arguments, message, small_course, capsys):
    assert main(arguments.split()) == 2
    assert message in capsys.readouterr().err


def test_report_flags_become_its_arguments():
    flags = "report t.csv --missing -999 --missing a=0 --keep b --no-header --skip-rows 2 --decimal , --task regress"
    assert report_arguments(vars(build_parser().parse_args(flags.split()))) == {
        "missing": ["-999", "a=0"],
        "keep": ["b"],
        "task": "regress",
        "reading": {"header": False, "skip_rows": 2, "decimal": ","},
    }


def test_init_never_overwrites(small_course, capsys):
    Path("mine").mkdir()
    Path("mine/01_first.ipynb").write_text("my work")
    assert main(["init", "mine"]) == 0
    assert Path("mine/01_first.ipynb").read_text() == "my work"
    assert nbformat.read("mine/02_second.ipynb", 4) == nbformat.read(small_course / "02_second.ipynb", 4)
    assert "left as it is" in capsys.readouterr().out


def test_refresh_leaves_nothing_that_changes_between_runs(small_course):
    lesson = small_course / "01_first.ipynb"
    refresh(lesson)
    first = lesson.read_text()
    refresh(lesson)
    assert lesson.read_text() == first
    assert "wdbc None 0 False" in first


def test_help_loads_no_heavy_library(tmp_path):
    command = [sys.executable, "-X", "importtime", "-m", "fshelpers", "--help"]
    done = subprocess.run(command, cwd=tmp_path, capture_output=True, text=True, check=True)
    assert "{run,report,predict,export,batch,init,slides,grade,variant}" in done.stdout
    assert "numpy" not in done.stderr
