"""The student's edition of a lesson. It is made from the solutions, which are the one source."""

import copy
import re

from nbformat import NotebookNode

from fshelpers.course.quizzing import UNANSWERED

TEACHERS_PAGE = "docs/teachers.md"  # it discusses exercises, so it is no part of the edition

_SOLUTION = re.compile(r"^([ \t]*)# BEGIN SOLUTION\n.*?# END SOLUTION[ \t]*$", re.MULTILINE | re.DOTALL)
_SELF_CHECK = re.compile(r"^check(_quiz)?\(", re.MULTILINE)
_QUIZ = re.compile(r"^check_quiz\(", re.MULTILINE)
_LETTER = re.compile(r"""(["'])[a-z]\1""")


def student_edition(notebook: NotebookNode) -> NotebookNode:
    """The lesson without cells tagged ``solution``, with three dots for each solved body, and its quiz unanswered."""
    edition = copy.deepcopy(notebook)
    edition.cells = [cell for cell in edition.cells if "solution" not in cell.metadata.get("tags", [])]
    for cell in edition.cells:
        cell.source, blanks = _SOLUTION.subn(r"\1...", cell.source)
        if cell.cell_type == "code" and _QUIZ.search(cell.source):
            cell.source = _LETTER.sub(f'"{UNANSWERED}"', cell.source)
        if cell.cell_type == "code" and (blanks or _SELF_CHECK.search(cell.source)):
            cell.outputs, cell.execution_count = [], None
    return edition
