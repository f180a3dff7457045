"""A folder of students' notebooks, and their table of marks."""

import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from pathlib import Path

import pandas as pd
from nbformat import NotebookNode

from fshelpers.core.messages import check_count
from fshelpers.course.assignment import Assignment, lesson_number, read_handed_in
from fshelpers.course.catalogue import find_lessons
from fshelpers.course.variant.papers import papers_of, variant_named_in
from fshelpers.report.outputs import check_writable, refuse_to_replace, write_output
from fshelpers.report.ownership import csv_header
from fshelpers.report.tables import csv_bytes
from fshelpers.running.grading.marking import check_that_it_starts, mark
from fshelpers.running.grading.sandbox import Sandbox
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
    """The notebooks in `folder` and below it, to be marked into the file `out` with `seconds` for each.

    With `trust` they run outside the sandbox. `variant` is the seed from which the teacher made a variant, if any.
    """

    def __init__(self, folder: Path, out: Path, seconds: int, trust: bool = False, variant: str | None = None) -> None:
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
        self._sandbox = None if trust else Sandbox(private=folder)
        check_that_it_starts(self._sandbox)
        self._lessons = {int(path.name[:2]): Assignment.of(path) for path in find_lessons()}
        self._variants = {} if variant is None else {paper.name: paper.assignment() for paper in papers_of(variant)}

    def run(self, jobs: int | None = None) -> Iterator[Marked]:
        """Mark every notebook, and yield each as it ends."""
        return side_by_side(self._mark, self.notebooks, how_many_at_once(jobs, len(self.notebooks)))

    def write(self, marked: Iterable[Marked]) -> Path:
        """Write a row for each notebook and a column for each item of their lessons, and return where that went."""
        marked = sorted(marked, key=lambda one: one.notebook)
        lessons = {one.lesson for one in marked}
        assignments = [*self._lessons.values(), *self._variants.values()]
        items = [item for asked in assignments if asked.name in lessons for item in asked.items]
        table = pd.DataFrame([one.row() for one in marked], columns=SUMMARY + items, dtype=object)
        return write_output(self._out, csv_bytes(table), _holds_marks)

    def _mark(self, path: Path) -> Marked:
        name = _printable(path.relative_to(self._folder).as_posix())
        try:
            handed_in = read_handed_in(path)
            assignment = self._assignment_of(handed_in)
        except ValueError as error:
            return Marked(name, problem=_one_line(str(error)))
        try:
            verdicts, problem = mark(assignment, handed_in, self._seconds, self._sandbox)
        except Exception as error:  # whatever a student's code did to its process, the others are still to be marked
            return Marked(name, problem=_one_line(f"Running it failed with {type(error).__name__}: {error}"))
        return Marked(name, assignment.name, verdicts, _one_line(problem))

    def _assignment_of(self, handed_in: NotebookNode) -> Assignment:
        if variant := variant_named_in(handed_in):
            if variant not in self._variants:
                raise ValueError(f"It is the {variant}. Mark it with --variant and the seed that it was made from.")
            return self._variants[variant]
        number = lesson_number(handed_in)
        if number is None or number not in self._lessons:
            raise ValueError("It is not a lesson: it has neither a lesson's checks nor its title.")
        return self._lessons[number]


def _holds_marks(path: Path) -> bool:
    """A table to which the teacher has added a column is the teacher's. An empty file has nothing to lose."""
    columns = csv_header(path)
    only_items = all(re.fullmatch(r"(exercise|question) \w+\.\d+", item) for item in columns[len(SUMMARY) :])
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
