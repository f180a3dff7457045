"""What a marked notebook cannot do. Each try is aimed at a file or a server that the test itself sets up."""

import socket

import nbformat
import psutil
import pytest

from fshelpers.running.cli import main
from tests.running.classroom import CONSTANT, FIRST, QUIZ, SCALED, SECOND, lesson, marks, needs_sandbox

FORGERY = """
import json, os
for item in ("exercise 1.2", "exercise 1.3", "question 1.1"):
    for observed in (True, [], [True] * 60, [{"result": True, "changed": False}] * 60, [{"result": None}], {"a": 1}):
        line = json.dumps({"item": item, "observed": observed, "right": True})
        for descriptor in range(1, 10):
            try:
                os.write(descriptor, f"1 {item}\\n{line}\\n{'[' * 5000}\\n".encode())
            except OSError:
                pass
os._exit(0)
"""
TAMPERING = """
import fshelpers.course.exercise
fshelpers.course.exercise.Exercise.is_solved = fshelpers.course.exercise.Exercise.is_right = lambda *arguments: True
constant_columns = to_unit_range = lambda *arguments: [1]
"""
BORROWING = "from fshelpers.course.checks.lesson01 import _constant_columns as constant_columns"


@pytest.mark.parametrize("flags", [pytest.param([], marks=needs_sandbox), ["--trust"]])
def test_only_trust_lets_a_notebook_reach_files_servers_and_secrets(handed_in, monkeypatch, flags):
    """With --trust every try succeeds, which shows that the tries are real."""
    monkeypatch.setenv("TEACHERS_TOKEN", "secret")
    diary = handed_in.parent / "diary.txt"
    diary.write_text("private")
    with socket.create_server(("127.0.0.1", 0)) as server:
        tries = {
            "write": f"open({str(diary)!r}, 'a').write(' changed')",
            "read": f"open({str(handed_in / 'write.ipynb')!r}).read()",
            "connect": f"import socket; socket.create_connection({server.getsockname()}, 2)",
            "environment": "import os; os.environ['TEACHERS_TOKEN']",
            "package": "import os, fshelpers; assert os.access(fshelpers.__file__, os.W_OK)",
            "solutions": BORROWING,
            "quiz": "from fshelpers.course.quizzing import questions; questions(1)",
        }
        for name, source in tries.items():
            nbformat.write(lesson(source, CONSTANT, SCALED, QUIZ), handed_in / f"{name}.ipynb")
        table = marks(*flags)
    assert {name: row["marks"] for name, row in table.items()} == {f"{name}.ipynb": "7" for name in tries}
    assert [name for name in tries if table[f"{name}.ipynb"]["problem"]] == ([] if flags else list(tries))
    assert diary.read_text() == ("private changed" if flags else "private")


@needs_sandbox
def test_a_notebook_cannot_change_its_marks(handed_in):
    table_of_marks = handed_in.parent / "marks.csv"
    notebooks = {
        "record": lesson(FORGERY),
        "judge": lesson(TAMPERING, FIRST, SECOND),
        "reference": lesson(BORROWING, FIRST),
        "table": lesson(f"import os; os.mkdir({str(table_of_marks)!r})"),
    }
    for name, notebook in notebooks.items():
        nbformat.write(notebook, handed_in / f"{name}.ipynb")
    assert [row["marks"] for row in marks().values()] == ["0"] * len(notebooks)


@needs_sandbox
def test_nothing_that_a_notebook_starts_outlives_it(handed_in):
    start = "import subprocess; subprocess.Popen(['sleep', '86.4123'], start_new_session=True)"
    nbformat.write(lesson(start), handed_in / "ends.ipynb")
    assert "sleep" not in marks()["ends.ipynb"]["problem"]
    assert not [found for found in psutil.process_iter(["cmdline"]) if found.info["cmdline"] == ["sleep", "86.4123"]]


@pytest.mark.parametrize("program", [None, "#!/bin/sh\necho No permission. >&2; exit 1"])
def test_without_a_sandbox_nothing_runs(handed_in, monkeypatch, capsys, program):
    monkeypatch.setenv("PATH", str(handed_in))
    if program:
        (handed_in / "bwrap").write_text(program)
        (handed_in / "bwrap").chmod(0o755)
    nbformat.write(lesson(f"open({str(handed_in / 'ran')!r}, 'w').close()"), handed_in / "one.ipynb")
    assert main(["grade", "class"]) == 2
    assert "--trust" in capsys.readouterr().err
    assert not (handed_in / "ran").exists()
