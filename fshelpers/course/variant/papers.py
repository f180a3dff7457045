"""The two papers of a variant, as notebooks to hand out, as keys, and as assignments to mark."""

import hashlib
import re
from dataclasses import dataclass
from pathlib import Path

import nbformat
import numpy as np
from nbformat import NotebookNode
from nbformat.v4 import new_code_cell, new_markdown_cell, new_notebook

from fshelpers.course.assignment import Assignment, checks_in
from fshelpers.course.catalogue import METADATA
from fshelpers.course.collecting import exercise_item
from fshelpers.course.variant.calculations import CALCULATIONS
from fshelpers.course.variant.coding import CODING
from fshelpers.course.variant.problem import IMPORTS, Problem

HANDOUT, KEY = "handout", "key"
CODING_PROBLEMS_IN_EXAM = 3
INSTRUCTIONS = (
    "Replace each `...` with your answer, and leave the lines that call `hand_in` as they are. Give numbers to three "
    "decimals, or as an expression. Each problem earns one mark. Before you hand in, run the notebook from the top."
)
_NAME = re.compile(r"^# Feature selection: ((?:exercises|exam) [0-9a-f]{6})\b", re.MULTILINE)


@dataclass(frozen=True)
class Paper:
    """`kind` is "exercises" or "exam", and `problems` are by their numbers, such as "E.3"."""

    kind: str
    problems: dict[str, Problem]

    @property
    def name(self) -> str:
        """It ends in a digest of the problems, so that a paper is never marked by another's key."""
        texts = "\n".join(problem.text for problem in self.problems.values())
        return f"{self.kind} {hashlib.sha256(texts.encode()).hexdigest()[:6]}"

    def notebook(self, solved: bool) -> NotebookNode:
        """The key, or the copy for students."""
        cells = [
            new_markdown_cell(f"# Feature selection: {self.name}{' (key)' if solved else ''}\n\n{INSTRUCTIONS}"),
            new_code_cell(f"{IMPORTS}\n\nfrom fshelpers.course.collecting import hand_in"),
        ]
        for number, problem in self.problems.items():
            cells.append(new_markdown_cell(f"### Problem {number} (lesson {problem.lesson})\n\n{problem.text}"))
            if solved and not problem.draw:
                cells.append(new_markdown_cell(f"**Solution.** {round(float(problem.solve()), 3):g}"))
            cells.append(new_code_cell(problem.solution if solved else problem.blank))
            cells.append(new_code_cell(f'hand_in("{number}", {problem.name})'))
        return new_notebook(cells=cells, metadata=METADATA)

    def assignment(self) -> Assignment:
        """What `fshelpers grade` marks it by."""
        items = {exercise_item(number): problem.as_exercise() for number, problem in self.problems.items()}
        return Assignment(self.name, items, checks_in(self.notebook(solved=False)), parameters="")


def papers_of(seed: str) -> list[Paper]:
    """The exercises and the exam. The same seed gives the same papers."""
    if not seed.strip():
        raise ValueError("The seed is empty. Give a long number or a phrase that your students cannot guess.")
    rng = np.random.default_rng(list(hashlib.sha256(seed.strip().encode()).digest()))
    exercises = [make(rng) for make in CODING]
    exam = [make(rng) for make in CALCULATIONS]
    for place in np.sort(rng.permutation(len(CODING))[:CODING_PROBLEMS_IN_EXAM]):
        problem = exercises[place]
        while problem.text == exercises[place].text:  # the key of the exercises must not answer the exam
            problem = CODING[place](rng)
        exam.append(problem)
    return [_paper("exercises", "X", exercises), _paper("exam", "E", exam)]


def _paper(kind: str, prefix: str, problems: list[Problem]) -> Paper:
    return Paper(kind, {f"{prefix}.{number}": problem.numbered(number) for number, problem in enumerate(problems, 1)})


def write_papers(folder: Path, seed: str) -> None:
    """Write each paper into `handout` and its key into `key`. No file is replaced."""
    notebooks = {
        folder / part / f"{paper.kind}.ipynb": paper.notebook(solved=part == KEY)
        for paper in papers_of(seed)
        for part in (HANDOUT, KEY)
    }
    for path in notebooks:
        if path.exists():
            raise ValueError(f"{path} exists, and is not replaced. Name another folder.")
    for path, notebook in notebooks.items():
        path.parent.mkdir(parents=True, exist_ok=True)
        nbformat.write(notebook, path)


def variant_named_in(handed_in: NotebookNode) -> str | None:
    """The `Paper.name` in a notebook's title, if it is a variant's."""
    return next((name for cell in handed_in.cells for name in _NAME.findall(cell.source)), None)
