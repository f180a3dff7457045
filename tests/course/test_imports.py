"""The lessons use the package through a few documented modules."""

import ast
import re
from pathlib import Path

import nbformat
import pytest

from fshelpers import course
from fshelpers.course.catalogue import find_lessons

API_REFERENCE = Path(__file__).parents[2] / "docs" / "site" / "api.rst"


def source(path):
    return "\n".join(cell.source for cell in nbformat.read(path, 4).cells if cell.cell_type == "code")


def imports(path):
    """Each statement that imports from the package, with the module that it names."""
    for node in ast.walk(ast.parse(source(path))):
        if isinstance(node, ast.Import | ast.ImportFrom):
            module = node.module if isinstance(node, ast.ImportFrom) else node.names[0].name
            if module.partition(".")[0] == "fshelpers":
                yield node, module


@pytest.mark.parametrize("path", find_lessons(), ids=lambda path: path.stem)
def test_its_imports_run(path):
    statements = [node for node, _ in imports(path)]
    assert statements
    exec(compile(ast.Module(statements, []), path, "exec"), {})


def test_the_lessons_import_from_at_most_ten_modules_that_the_reference_shows():
    used = {module for path in find_lessons() for _, module in imports(path)} | {"fshelpers.course.figures"}
    shown = re.findall(r"automodule:: (\S+)|autofunction:: (\S+)\.\w+", API_REFERENCE.read_text(encoding="utf-8"))
    assert used <= {whole or part for whole, part in shown}
    assert len(used) <= 10


def test_the_course_offers_exactly_what_the_lessons_use():
    lessons = find_lessons()
    statements = [node for path in lessons for node, module in imports(path) if module == "fshelpers.course"]
    assert {alias.name for node in statements for alias in node.names} == set(course.__all__)
    drawn = {name for path in lessons for name in re.findall(r"\bfigures\.(\w+)", source(path))}
    assert drawn == set(course.figures.__all__)
    assert all(callable(getattr(course.figures, name)) for name in drawn)
