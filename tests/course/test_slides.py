import re

import nbformat
import pytest
from nbformat.v4 import new_markdown_cell, new_notebook
from selenium.webdriver import ActionChains, Keys

from fshelpers.course.catalogue import find_lessons
from fshelpers.course.slides.outline import outline
from fshelpers.course.student import student_edition
from fshelpers.running.cli import main

TOO_LARGE = """
    return [...document.querySelectorAll('section')]
        .filter(slide => slide.offsetHeight > innerHeight + 1 || slide.scrollWidth > slide.clientWidth)
        .map(slide => slide.innerText.slice(0, 80));
"""


@pytest.fixture(scope="module")
def decks(tmp_path_factory):
    folder = tmp_path_factory.mktemp("slides")
    assert main(["slides", str(folder)]) == 0
    return folder


@pytest.mark.parametrize("path", find_lessons(), ids=lambda path: path.stem)
def test_a_deck_has_every_figure_and_take_away_but_no_solution_and_fetches_nothing(path, decks):
    lesson = nbformat.read(path, 4)
    page = (decks / f"{path.stem}.html").read_text(encoding="utf-8")
    outputs = [output for cell in student_edition(lesson).cells for output in cell.get("outputs", [])]
    pictures = [output.data["image/png"].strip() for output in outputs if "image/png" in output.get("data", {})]
    assert re.findall(r'<img [^>]*alt="[^"]+" src="data:image/png;base64,([^"]+)"', page) == pictures
    take_aways = next(cell.source for cell in lesson.cells if cell.source.startswith("## Take-aways"))
    shown = "\n".join(slide.markdown for slide in outline(lesson))
    assert all(point in shown for point in re.findall("^- .*", take_aways, re.MULTILINE))
    assert not re.search(r"Solution\.|SOLUTION|\$\$|\*\*|>\\[a-zA-Z]+<", page)
    assert not re.search(r'src="(?!data:)|<link|href="(?!https?:)', page)


def test_each_slide_fits_the_screen_and_the_keys_work(decks, browser):
    browser.set_window_size(1280, 860)
    for page in sorted(decks.iterdir()):
        browser.get(page.as_uri())
        assert browser.execute_script(TOO_LARGE) == [], page.name
    ActionChains(browser).send_keys(Keys.RIGHT, Keys.RIGHT, Keys.LEFT).perform()
    assert browser.execute_script("return Math.round(scrollY / innerHeight)") == 1
    ActionChains(browser).send_keys("n").perform()
    assert browser.execute_script("return document.querySelector('aside').offsetHeight") > 0


def test_an_existing_file_is_left_as_it_is(tmp_path):
    mine = tmp_path / f"{find_lessons(['03'])[0].stem}.html"
    mine.write_text("mine")
    assert main(["slides", str(tmp_path), "03"]) == 0
    assert [path.read_text() for path in tmp_path.iterdir()] == ["mine"]


def test_a_section_in_the_opening_cell_has_slides_and_a_comment_in_code_is_no_heading():
    code = "```python\n# a comment\n\nx = 1\n```"
    slides = outline(new_notebook(cells=[new_markdown_cell(f"# Title\n\n## The task\n\nDo this.\n\n{code}")]))
    assert [(slide.title, slide.markdown.strip()) for slide in slides] == [
        ("Title", ""),
        ("The task", f"Do this.\n\n{code}"),
    ]


def test_a_notebook_that_is_no_lesson_is_named(tmp_path, capsys):
    nbformat.write(new_notebook(), tmp_path / "empty.ipynb")
    assert main(["slides", str(tmp_path), str(tmp_path / "empty.ipynb")]) == 2
    assert "empty.ipynb is not laid out as a lesson" in capsys.readouterr().err
