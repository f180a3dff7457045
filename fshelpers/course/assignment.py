"""A notebook as something to be marked: what it asks, and which code of a student's copy is run."""

import json
import re
from collections import Counter
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Self

import nbformat
from nbformat import NotebookNode

from fshelpers.course.collecting import exercise_item, question_item
from fshelpers.course.exercise import Exercise, find_exercise
from fshelpers.course.quizzing import questions

_CHECK = re.compile(r"""^\s*(?:check|hand_in)\(\s*["'](\w+\.\d+)["']""", re.MULTILINE)
_LESSON_CHECK = re.compile(r"""^\s*check(?:_quiz)?\(\s*["']?(\d{1,2})\b""", re.MULTILINE)
_TITLE = re.compile(r"^# (\d\d) · ", re.MULTILINE)


@dataclass(frozen=True)
class Assignment:
    """`items` is all that earns a mark. `parameters` and `checks` are the source of the teacher's own cells."""

    name: str
    items: dict[str, Exercise]
    checks: dict[str, str]
    parameters: str = ""

    @classmethod
    def of(cls, path: Path) -> Self:
        """What the lesson in that file asks."""
        notebook, lesson = nbformat.read(path, 4), path.name[:2]
        cells = _code(notebook)
        items = {exercise_item(found): find_exercise(found) for cell in cells for found in _CHECK.findall(cell.source)}
        if any(cell.source.startswith("check_quiz(") for cell in cells):
            items |= {question_item(lesson, number): asked.as_exercise() for number, asked in questions(lesson).items()}
        parameters = "\n".join(cell.source for cell in cells if _is_parameters(cell))
        return cls(path.stem, items, checks_in(notebook), f"{parameters}\nquick = True")

    def sources(self, handed_in: NotebookNode) -> list[str]:
        """The student's code, with the teacher's parameters. A check that was deleted is put back at the end."""
        sources = [self.parameters]
        for cell in _code(handed_in):
            sources += [cell.source, self.parameters] if _is_parameters(cell) else [cell.source]
        present = checks_in(handed_in)
        return sources + [source for item, source in self.checks.items() if item not in present]


def checks_in(notebook: NotebookNode) -> dict[str, str]:
    """The source of the cell that checks, or hands in, each exercise."""
    return {exercise_item(found): cell.source for cell in _code(notebook) for found in _CHECK.findall(cell.source)}


def read_handed_in(path: Path) -> NotebookNode:
    """Only the kind, text and tags of each cell, so that faults in the rest of a file do not count against it."""
    try:
        cells = json.loads(path.read_bytes())["cells"]
        plain = [
            {"cell_type": cell["cell_type"], "source": "".join(cell["source"]), "metadata": {"tags": _tags(cell)}}
            for cell in cells
        ]
    except OSError as error:
        raise ValueError(f"It could not be opened: {error.strerror}.") from None
    except (ValueError, TypeError, KeyError, AttributeError, RecursionError):
        raise ValueError("It is not a notebook, or it is cut short. Ask for the file that Jupyter saved.") from None
    return nbformat.from_dict({"cells": plain})


def lesson_number(handed_in: NotebookNode) -> int | None:
    """The lesson that most of a notebook's checks belong to, or else the one in its title. Files get renamed."""
    checked = [int(number) for cell in _code(handed_in) for number in _LESSON_CHECK.findall(cell.source)]
    titled = [int(number) for cell in handed_in.cells for number in _TITLE.findall(cell.source)]
    return next((number for number, _ in Counter(checked or titled).most_common(1)), None)


def _code(notebook: NotebookNode) -> list[NotebookNode]:
    return [cell for cell in notebook.cells if cell.cell_type == "code"]


def _is_parameters(cell: NotebookNode) -> bool:
    """papermill adds a cell of the second kind to a notebook that it runs."""
    return bool({"parameters", "injected-parameters"} & set(_tags(cell)))


def _tags(cell: dict[str, Any]) -> list[str]:
    return [str(tag) for tag in cell.get("metadata", {}).get("tags", [])]
