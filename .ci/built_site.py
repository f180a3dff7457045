"""The two sites that `make site` has built, as their readers find them. Run by pytest."""

import re
from pathlib import Path
from urllib.parse import quote, unquote

import pytest
from selenium.webdriver.common.by import By
from selenium.webdriver.support.wait import WebDriverWait

import fshelpers
from fshelpers.course.catalogue import find_lessons
from tests.browsers import browser  # noqa: F401

SITE, STUDENTS = (Path(__file__).resolve().parents[1] / name for name in ("site", "site-student"))


def text(path):
    return path.read_text(encoding="utf-8")


def holding_solutions(site):
    files = [path for folder in ("notebooks", "slides") for path in (site / folder).iterdir()]
    return [path for path in files if re.search(r"(<strong>|\*\*)Solution|BEGIN SOLUTION", text(path))]


def test_only_the_teachers_site_has_solutions_and_the_teachers_page():
    assert holding_solutions(SITE) and (SITE / "docs" / "teachers.html").exists()
    assert not holding_solutions(STUDENTS) and not (STUDENTS / "docs" / "teachers.html").exists()


@pytest.mark.parametrize("site", [SITE, STUDENTS], ids=lambda path: path.name)
def test_each_lesson_offers_its_notebook_and_slides_and_describes_its_figures(site):
    for lesson in find_lessons():
        page = site / "notebooks" / f"{lesson.stem}.html"
        links = set(re.findall(r'href="(?!\w+:)([^"#?]+)', text(page)))
        assert {lesson.name, f"../slides/{lesson.stem}.html"} <= links
        assert [link for link in links if not (page.parent / unquote(link)).exists()] == []
        assert "](../" not in text(page.with_suffix(".ipynb"))
        pictures = re.findall(r"<img [^>]*>", text(page))
        assert pictures and all(re.search(r'alt="[^"]+ [^"]+"', picture) for picture in pictures)


def test_each_public_name_has_a_page_with_an_example():
    pages = {name: text(SITE / "docs" / "site" / "api" / f"fshelpers.{name}.html") for name in fshelpers.__all__}
    assert all("&gt;&gt;&gt;" in page for page in pages.values())
    assert 'id="fshelpers.AutoSelector.predict"' in pages["AutoSelector"]
    assert "fit_design" not in pages["AutoSelector"]


@pytest.mark.parametrize(("query", "page"), [("p-value", "glossary.html"), ("--target", "command-line.html")])
def test_search_finds_words_with_hyphens(browser, query, page):  # noqa: F811
    browser.get(f"{(STUDENTS / 'search.html').as_uri()}?q={quote(query)}")
    WebDriverWait(browser, 60).until(lambda _: "finished" in browser.find_element(By.ID, "search-results").text)
    found = [link.get_attribute("href") for link in browser.find_elements(By.CSS_SELECTOR, "ul.search a")]
    assert any(page in link for link in found)
    assert not any("07_mlp" in link for link in found)


def test_the_glossary_has_anchors_and_fits_a_phone(browser):  # noqa: F811
    phone = {"width": 360, "height": 740, "deviceScaleFactor": 1, "mobile": False}
    browser.execute_cdp_cmd("Emulation.setDeviceMetricsOverride", phone)
    browser.get((STUDENTS / "docs" / "glossary.html").as_uri())
    assert browser.find_element(By.ID, "markov-blanket").size["width"] <= 360
    assert browser.execute_script("return document.documentElement.scrollWidth") <= 360
