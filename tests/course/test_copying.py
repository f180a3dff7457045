"""The folder that `fshelpers init` writes."""

import re

import nbformat
import pytest

from fshelpers.course.catalogue import find_lessons
from fshelpers.course.links import relink
from fshelpers.course.student import student_edition
from fshelpers.running.cli import main
from tests.markdown import anchors, links


@pytest.fixture(params=[False, True], ids=["teacher", "student"])
def copy(request, tmp_path):
    folder = tmp_path / "a" / "course"
    assert main(["init", str(folder), *["--student"] * request.param]) == 0
    return folder, request.param


def without_links(notebook):
    for cell in notebook.cells:
        cell.source = re.sub(r"\]\([^)]*\)", "]", cell.source) if cell.cell_type == "markdown" else cell.source
    return notebook


def test_it_has_every_lesson_in_the_edition_that_is_asked_for(copy):
    folder, student = copy
    for path in find_lessons():
        lesson = nbformat.read(path, 4)
        assert student_edition(lesson) != lesson
        expected = student_edition(lesson) if student else lesson
        assert without_links(nbformat.read(folder / path.name, 4)) == without_links(expected)
    assert (folder / "manual" / "teachers.md").exists() != student


def test_every_link_leads_to_a_file_within_the_folder(copy):
    folder, _ = copy
    found = [link for page in [*folder.glob("*.ipynb"), *folder.rglob("*.md")] for link in links(page)]
    assert len(found) > 200
    for target, anchor in found:
        assert target.is_file() and target.resolve().is_relative_to(folder), target
        assert not anchor or anchor in anchors(target), (target, anchor)


def test_a_second_run_replaces_nothing(copy):
    folder, _ = copy
    edited = [folder / find_lessons()[0].name, folder / "manual" / "glossary.md"]
    for path in edited:
        path.write_text("mine")
    assert main(["init", str(folder)]) == 0
    assert [path.read_text() for path in edited] == ["mine", "mine"]


def test_a_link_follows_its_file_or_becomes_text():
    places = {"notebooks/a.ipynb": "a.ipynb", "docs/b.md": "manual/b.md"}
    text = "[b](../docs/b.md#top), [c](../c.md), [web](https://example.org/d.md), [here](#top)"
    expected = "[b](manual/b.md#top), c, [web](https://example.org/d.md), [here](#top)"
    assert relink(text, "notebooks/a.ipynb", places.get) == expected
