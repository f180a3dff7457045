"""`fshelpers grade` on students who slip, and on a teacher's own variant."""

import json
import sys

import nbformat
import pytest
from nbformat.v4 import new_code_cell, new_notebook, new_output

from fshelpers.course import catalogue
from fshelpers.course.assignment import Assignment, lesson_number
from fshelpers.course.student import student_edition
from fshelpers.running.cli import main
from fshelpers.running.grading import marking
from tests.running.classroom import ANSWERS, CONSTANT, FIRST, LEAKY, QUIZ, SCALED, SECOND, lesson, marks, needs_sandbox

LESSONS = catalogue.find_lessons()


@pytest.mark.parametrize("flags", [pytest.param([], marks=needs_sandbox), ["--trust"]])
def test_each_notebook_gets_the_marks_that_its_code_earns_whatever_the_others_do(handed_in, flags):
    (handed_in / "Zoë").mkdir()
    in_order = "assert (dataset, quick) == ('wdbc', True); open('litter.txt', 'w').close()"
    without_a_check = lesson(in_order, CONSTANT, SCALED, SECOND, QUIZ, dataset="absent.csv")
    (handed_in / "Zoë" / "mine.IPYNB").write_text(nbformat.writes(without_a_check), encoding="utf-8-sig")
    one_wrong = f"check_quiz(1, {ANSWERS | {2: 'a'}})"
    slips = lesson("raise ValueError('a,\\n\"b\"\\x1b')", "not python", CONSTANT, FIRST, LEAKY, SECOND, QUIZ, one_wrong)
    slips.cells[-3].outputs = [new_output("stream", text="Exercise 1.3: correct.\n")]
    nbformat.write(slips, handed_in / "=1+1.ipynb")
    dies = lesson(CONSTANT, FIRST, "import os; os._exit(1)", SCALED, SECOND, QUIZ)
    nbformat.write(dies, handed_in / "dies.ipynb")
    (handed_in / "cut.ipynb").write_text(nbformat.writes(dies)[:200], encoding="utf-8")
    before = {path: path.is_file() and path.read_bytes() for path in handed_in.rglob("*")}

    table = marks(*flags)

    found = {name: (row["marks"], row["out_of"]) for name, row in table.items()}
    assert found == {
        "'=1+1.ipynb": ("5", "7"),
        "Zoë/mine.IPYNB": ("7", "7"),
        "cut.ipynb": ("", ""),
        "dies.ipynb": ("1", "7"),
    }
    assert [item for item, mark in table["'=1+1.ipynb"].items() if mark == "0"] == ["exercise 1.3", "question 1.2"]
    assert table["'=1+1.ipynb"]["problem"].endswith('raised ValueError: a, "b"?')
    assert table["Zoë/mine.IPYNB"]["problem"] == ""
    assert "Python itself ended" in table["dies.ipynb"]["problem"]
    assert "cut short" in table["cut.ipynb"]["problem"]
    assert {path: path.is_file() and path.read_bytes() for path in handed_in.rglob("*")} == before
    assert not list(handed_in.parent.rglob("litter.txt"))


@needs_sandbox
@pytest.mark.parametrize("seconds", [1, 8])
def test_the_time_limit_is_for_the_whole_notebook_and_holds_while_python_starts(handed_in, seconds):
    nbformat.write(lesson(*["import time; time.sleep(0.5)"] * 40, QUIZ), handed_in / "slow.ipynb")
    row = marks("--seconds", str(seconds))["slow.ipynb"]
    assert (row["marks"], row["problem"]) == ("0", f"It was stopped after {seconds} seconds.")


def test_what_is_no_lesson_is_listed_and_not_run(handed_in):
    notes = new_notebook(cells=[new_code_cell(f"open({str(handed_in / 'ran')!r}, 'w').close()")])
    contents = {"notes": nbformat.writes(notes), "empty": "", "page": "<html>", "list": "[]", "odd": '{"cells": [1]}'}
    contents["unknown"] = json.dumps({"cells": [{"cell_type": "code", "source": ['check("77.1", f)']}]})
    for name, content in contents.items():
        (handed_in / f"{name}.ipynb").write_text(content, encoding="utf-8")
    (handed_in / ".ipynb_checkpoints").mkdir()
    for hidden in (".ipynb_checkpoints/notes-checkpoint.ipynb", "._notes.ipynb"):
        (handed_in / hidden).touch()
    table = marks("--trust")
    assert sorted(table) == sorted(f"{name}.ipynb" for name in contents)
    assert all(row["marks"] == "" and row["problem"].startswith("It is not a") for row in table.values())
    assert not (handed_in / "ran").exists()


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["absent"], "is not a folder"),
        (["class"], "There is no notebook"),
        (["course", "--seconds", "0"], "seconds must be"),
        (["course", "--jobs", "0"], "jobs must be"),
        (["course", "--out", "class"], "Name a file"),
        (["course", "--out", "course/01_first.ipynb"], "Name a file"),
    ],
)
def test_a_faulty_request_is_refused_before_any_code_runs(handed_in, capsys, arguments, message):
    assert main(["grade", *arguments, "--trust"]) == 2
    assert message in capsys.readouterr().err


@pytest.mark.parametrize("path", LESSONS, ids=lambda path: path.stem)
def test_every_real_lesson_is_recognised_and_each_of_its_verdicts_earns_a_mark(path):
    notebook = nbformat.read(path, 4)
    assert lesson_number(student_edition(notebook)) == int(path.name[:2])
    printed = "".join(output.get("text", "") for cell in notebook.cells for output in cell.get("outputs", []))
    assert len(Assignment.of(path).items) == printed.count(": correct.")


@needs_sandbox
def test_a_variant_is_marked_by_its_own_seed_and_by_no_other(handed_in):
    assert main(["variant", "class/ours", "--seed", "ours"]) == main(["variant", "class/old", "--seed", "old"]) == 0
    table = marks("--variant", "ours")
    assert {name: (row["marks"], row["out_of"]) for name, row in table.items() if name.startswith("ours")} == {
        "ours/handout/exam.ipynb": ("0", "13"),
        "ours/handout/exercises.ipynb": ("0", "8"),
        "ours/key/exam.ipynb": ("13", "13"),
        "ours/key/exercises.ipynb": ("8", "8"),
    }
    assert all(not row["marks"] and "--variant" in row["problem"] for name, row in table.items() if "old/" in name)


@needs_sandbox
def test_a_real_lesson_runs_in_the_sandbox(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "class").mkdir()
    solved = nbformat.read(LESSONS[0], 4)
    nbformat.write(solved, "class/solved.ipynb")
    nbformat.write(student_edition(solved), "class/blank.ipynb")
    table = marks()
    assert (table["solved.ipynb"]["marks"], table["solved.ipynb"]["problem"]) == ("4", "")
    assert table["blank.ipynb"]["marks"] == "0"


def test_an_answer_that_raises_does_not_cost_the_next_in_its_cell(handed_in):
    nbformat.write(lesson(SCALED, f"check('1.2', lambda X: 1 / 0)\n{SECOND}"), handed_in / "one.ipynb")
    row = marks("--trust")["one.ipynb"]
    assert (row["exercise 1.2"], row["exercise 1.3"]) == ("0", "1")


def test_a_python_that_cannot_start_is_an_error_and_no_class_of_zeros(handed_in, monkeypatch, capsys):
    monkeypatch.setattr(marking, "COMMAND", [sys.executable, "-c", "import absent_package"])
    nbformat.write(lesson(), handed_in / "one.ipynb")
    assert main(["grade", "class", "--trust"]) == 2
    assert "absent_package" in capsys.readouterr().err
