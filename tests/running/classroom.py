"""A class whose lesson has the real checks and quiz of lesson 01, and nothing slow."""

import csv
import shutil
import subprocess

import pytest
from nbformat.v4 import new_code_cell, new_markdown_cell, new_notebook

from fshelpers.course.quizzing import questions
from fshelpers.running.cli import main

TRY_BUBBLEWRAP = ["bwrap", "--unshare-all", "--unshare-user", "--ro-bind", "/", "/", "--proc", "/proc", "true"]
needs_sandbox = pytest.mark.skipif(
    not shutil.which("bwrap") or subprocess.run(TRY_BUBBLEWRAP).returncode != 0,
    reason="bubblewrap is not installed, or this machine forbids it",
)

IMPORTS = "from fshelpers.course import check, check_quiz"
CONSTANT = "def constant_columns(X):\n    return [name for name in X if X[name].nunique() < 2]"
SCALED = "def to_unit_range(train, test):\n    return (test - train.min()) / (train.max() - train.min())"
LEAKY = "def to_unit_range(train, test):\n    return (test - test.min()) / (test.max() - test.min())"
FIRST, SECOND = 'check("1.2", constant_columns)', 'check("1.3", to_unit_range)'
ANSWERS = {number: question.answer for number, question in questions(1).items()}
QUIZ = f"check_quiz(1, {ANSWERS})"


def lesson(*sources, dataset="wdbc"):
    parameters = new_code_cell(f"dataset = {dataset!r}\nquick = False", metadata={"tags": ["parameters"]})
    cells = [new_markdown_cell("# 01 · First"), parameters, *map(new_code_cell, [IMPORTS, *sources])]
    return new_notebook(cells=cells)


def marks(*flags):
    assert main(["grade", "class", *flags]) == 0
    with open("marks.csv", encoding="utf-8-sig", newline="") as file:
        return {row["notebook"]: row for row in csv.DictReader(file)}
