"""A folder of students' notebooks, each run in a kernel of its own, and their table of marks."""

import re
import time
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from pathlib import Path

import nbformat
import pandas as pd
from nbformat import NotebookNode

from fshelpers.core.messages import check_count
from fshelpers.course.assignment import Assignment, lesson_number, read_handed_in
from fshelpers.course.catalogue import find_lessons
from fshelpers.course.marks import read_record
from fshelpers.report.outputs import check_writable, refuse_to_replace, write_output
from fshelpers.report.ownership import csv_header
from fshelpers.report.scratch import scratch_folder
from fshelpers.report.tables import csv_bytes
from fshelpers.running.execute import NotebookError, execute
from fshelpers.running.lessons import how_many_at_once
from fshelpers.running.waiting import side_by_side

LONGEST_PROBLEM = 200
SUMMARY = ["notebook", "lesson", "marks", "out_of", "problem"]


@dataclass(frozen=True)
class Marked:
    """One notebook's verdict on each item of its lesson. It has no `lesson` if it could not be marked at all."""

    notebook: str
    lesson: str = ""
    verdicts: dict[str, bool] = field(default_factory=dict)
    problem: str = ""

    def row(self) -> dict[str, str | int]:
        """Its row in the table. A notebook that could not be marked has no marks, which is not the same as none."""
        row: dict[str, str | int] = {"notebook": self.notebook, "lesson": self.lesson, "problem": self.problem}
        if self.lesson:
            row |= {"marks": sum(self.verdicts.values()), "out_of": len(self.verdicts)}
        return row | {item: int(right) for item, right in self.verdicts.items()}


class Grading:
    """The notebooks in `folder` and below it, to be marked into the file `out` with `seconds` for each."""

    def __init__(self, folder: Path, out: Path, seconds: int) -> None:
        check_count("seconds", seconds)
        if not folder.is_dir():
            raise ValueError(f"{folder} is not a folder. Name the folder that holds the students' notebooks.")
        if out.is_dir() or out.suffix.lower() == ".ipynb":
            raise ValueError(f"--out is the table of marks, and cannot be {out}. Name a file such as marks.csv.")
        self.notebooks = [path for path in sorted(folder.rglob("*")) if _is_notebook(path, folder)]
        if not self.notebooks:
            raise ValueError(f"There is no notebook (.ipynb) in {folder} or below it. Unpack any archives first.")
        refuse_to_replace([out], _holds_marks)
        check_writable(out.parent)
        self._folder = folder
        self._out = out
        self._seconds = seconds
        self._assignments = {int(path.name[:2]): Assignment.of(path) for path in find_lessons()}

    def run(self, jobs: int | None = None) -> Iterator[Marked]:
        """Mark every notebook, and yield each as it ends."""
        return side_by_side(self._mark, self.notebooks, how_many_at_once(jobs, len(self.notebooks)))

    def write(self, marked: Iterable[Marked]) -> Path:
        """Write a row for each notebook and a column for each item of their lessons, and return where that went."""
        marked = sorted(marked, key=lambda one: one.notebook)
        lessons = {one.lesson for one in marked}
        items = [item for asked in self._assignments.values() if asked.lesson in lessons for item in asked.items]
        table = pd.DataFrame([one.row() for one in marked], columns=SUMMARY + items, dtype=object)
        return write_output(self._out, csv_bytes(table), _holds_marks)

    def _mark(self, path: Path) -> Marked:
        name = _printable(path.relative_to(self._folder).as_posix())
        try:
            handed_in = read_handed_in(path)
        except ValueError as error:
            return Marked(name, problem=_one_line(str(error)))
        assignment = self._assignments.get(lesson_number(handed_in) or 0)
        if assignment is None:
            return Marked(name, problem="It is not a lesson: it has neither a lesson's checks nor its title.")
        try:
            verdicts, problem = _run(assignment, handed_in, self._seconds)
        except Exception as error:  # whatever a student's code did to its kernel, the others are still to be marked
            return Marked(name, problem=_one_line(f"Running it failed with {type(error).__name__}: {error}"))
        return Marked(name, assignment.lesson, verdicts, _one_line(problem))


def _run(assignment: Assignment, handed_in: NotebookNode, seconds: int) -> tuple[dict[str, bool], str]:
    """The verdict on each item, and what went wrong. The code runs in an empty folder, which is then removed."""
    with scratch_folder() as folder:
        record = folder / "verdicts.txt"
        result = folder / "result.ipynb"
        workplace = folder / "work"
        workplace.mkdir()
        notebook = assignment.ready_to_run(handed_in, record)
        started = time.monotonic()
        problems = []
        try:
            execute(notebook, result, cwd=workplace, threads=1, cell_seconds=seconds, seconds=seconds)
        except NotebookError as error:
            if time.monotonic() - started >= seconds and error.ename == "TimeoutError":
                problems.append(f"It was stopped after {seconds} seconds.")
            elif error.ename == "DeadKernelError":
                problems.append("Python itself ended before the last cell.")
        problems += _errors(nbformat.read(result, 4))[:1]
        found = read_record(record)
    return {item: found.get(item, False) for item in assignment.items}, " ".join(problems)


def _errors(executed: NotebookNode) -> list[str]:
    return [
        f"The cell `{cell.source.strip().splitlines()[0][:60]}` raised {output.ename}: {output.evalue}"
        for cell in executed.cells
        for output in cell.get("outputs", [])
        if output.output_type == "error"
    ]


def _holds_marks(path: Path) -> bool:
    """A table to which the teacher has added a column is the teacher's. An empty file has nothing to lose."""
    columns = csv_header(path)
    only_items = all(re.fullmatch(r"(exercise|question) [\d.]+", item) for item in columns[len(SUMMARY) :])
    return not path.stat().st_size or (columns[: len(SUMMARY)] == SUMMARY and only_items)


def _is_notebook(path: Path, folder: Path) -> bool:
    """Jupyter's checkpoints and the leavings of macOS's archives are hidden."""
    hidden = any(part.startswith(".") for part in path.relative_to(folder).parts)
    return path.suffix.lower() == ".ipynb" and not hidden and path.is_file()


def _one_line(text: str) -> str:
    line = _printable(" ".join(text.split()))
    return line if len(line) <= LONGEST_PROBLEM else f"{line[: LONGEST_PROBLEM - 1]}…"


def _printable(text: str) -> str:
    """A student's text goes to the teacher's terminal, which would obey control characters."""
    return "".join(letter if letter.isprintable() else "?" for letter in text)
