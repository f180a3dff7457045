"""The page on a laptop, a phone and A4, and inside JupyterLab, in headless Chromium."""

import base64
import re

import nbformat
import numpy as np
import pypdfium2
import pytest
from selenium.webdriver.support.wait import WebDriverWait

from fshelpers.running.refresh import METADATA
from tests.course.test_sliders import Page
from tests.report.conftest import quick_study
from tests.report.test_for_reviewers import centres
from tests.report.test_use import outcomes

A4_WIDTH = 688  # pixels between the margins
# Each fault is a line of text. A word is broken if its letters lie on two lines.
FAULTS = """
const faults = [];
const page = document.documentElement;
document.querySelectorAll("details").forEach(fold => { fold.open = true; });
if (page.scrollWidth > page.clientWidth) faults.push("the page scrolls sideways");
for (const cell of document.querySelectorAll("td, th, .tiles > div, pre"))
    if (cell.scrollWidth > cell.clientWidth + 1) faults.push("overflows: " + cell.textContent);
for (const image of document.images) {
    if (!image.naturalWidth || !image.alt) faults.push("not shown or not described: " + image.alt);
    if (image.width < 0.85 * image.naturalWidth) faults.push("too small: " + image.alt);
}
const texts = document.createTreeWalker(document.querySelector("main"), NodeFilter.SHOW_TEXT);
while (texts.nextNode()) {
    const text = texts.currentNode;
    if (parseFloat(getComputedStyle(text.parentElement).fontSize) < 12) faults.push("small print: " + text.data);
    if (text.parentElement.closest("pre")) continue;  // a path may have to break anywhere
    for (const word of text.data.matchAll(/[A-Za-z]{2,}|[−+]?\\d[\\d.,]*%?/g)) {
        const range = document.createRange();
        range.setStart(text, word.index);
        range.setEnd(text, word.index + word[0].length);
        if (range.getClientRects().length > 1) faults.push("broken: " + word[0]);
    }
}
return faults;
"""
THEME = "return !document.querySelector('#jupyterlab-splash') && document.body.dataset.jpThemeName"
FOLDED = """
const cells = [...document.querySelectorAll("details td, details li, details .name")];
return cells.filter(cell => !cell.querySelector("div")).map(cell => cell.textContent.replace(/\\s/g, ""))
    .filter(text => /^[ -~]{1,60}$/.test(text));
"""
FAULTS_IN_A_NOTEBOOK = """
const faults = [], study = document.querySelector(".fs-study");
const channels = colour => colour.match(/[\\d.]+/g).map(Number);
const lightness = colour => channels(colour).slice(0, 3).reduce((sum, part) => sum + part) / 765;
for (const cell of study.querySelectorAll("p, td, th, summary, h1, h2, code, .sub")) {
    let behind = cell;
    while (channels(getComputedStyle(behind).backgroundColor)[3] === 0) behind = behind.parentElement;
    const contrast = lightness(getComputedStyle(cell).color) - lightness(getComputedStyle(behind).backgroundColor);
    if (Math.abs(contrast) < 0.4) faults.push("too faint: " + cell.textContent);
}
faults.push(...(study.innerText.match(/\\d\\.\\d+\\.\\d+ to|%\\d+%/g) || []));
if (!study.querySelector(".bar").getBoundingClientRect().height) faults.push("no bars");
if ([...study.querySelectorAll("img")].some(image => !image.naturalWidth)) faults.push("no figure");
return faults;
"""


@pytest.fixture(scope="module")
def studies(patients, survey):
    """The last has every section: covariates, sites and a second cohort."""
    full = quick_study(centres(), adjust="age", by=["site", "sex"], test=centres(seed=1).drop(columns="site"))
    return patients, survey, quick_study(outcomes(), event="how=relapse", model="score"), full


def test_the_page_is_legible_on_a_laptop_a_phone_and_a4(browser, studies, tmp_path):
    for study in studies:
        study.save(tmp_path)
        browser.get((tmp_path / "report.html").as_uri())
        for width, media in ((1280, "screen"), (360, "screen"), (A4_WIDTH, "print")):
            size = {"width": width, "height": 800, "deviceScaleFactor": 1, "mobile": False}
            browser.execute_cdp_cmd("Emulation.setDeviceMetricsOverride", size)
            browser.execute_cdp_cmd("Emulation.setEmulatedMedia", {"media": media})
            if width == 1280:  # the first screen has the answer, the chart and the panels
                tops = "return [...document.querySelectorAll('h1, .chart, .panels')].map(part => part.offsetTop)"
                assert max(browser.execute_script(tops)[:3]) < 500
            assert browser.execute_script(FAULTS) == [], width
        shown = browser.execute_script("return document.querySelector('.chart').textContent")
        assert all(name in shown for name in study.selected)
        assert browser.execute_script("return document.querySelectorAll('b, i, script').length") == 0


def test_in_print_nothing_is_lost_headings_repeat_and_no_page_is_half_blank(browser, studies, tmp_path):
    tables_that_go_on = 0
    for study in studies:
        study.save(tmp_path)
        browser.get((tmp_path / "report.html").as_uri())
        printed = browser.execute_cdp_cmd("Page.printToPDF", {"preferCSSPageSize": True})
        pages = list(pypdfium2.PdfDocument(base64.b64decode(printed["data"])))
        texts = [re.sub(r"\s", "", page.get_textpage().get_text_range()) for page in pages]
        folded = browser.execute_script(FOLDED)
        assert len(folded) > 100 and [cell for cell in folded if cell not in "".join(texts)] == []
        of_the_checklist = [text for text in texts if "Bytheauthor." in text]
        assert all("ItemAsksforAnswered" in text for text in of_the_checklist)
        tables_that_go_on += len(of_the_checklist) > 1
        for page in pages[:-1]:
            is_inked = (page.render(scale=0.5, grayscale=True).to_numpy() < 200).any(axis=1)
            assert np.flatnonzero(is_inked).max() > 0.6 * len(is_inked)
        assert len(pages) <= 11
    assert tables_that_go_on


@pytest.mark.parametrize("is_trusted", [True, False])
def test_the_page_is_legible_in_jupyterlab(browser, lab, studies, is_trusted, tmp_path):
    studies[-1].save(tmp_path / "study")
    output = nbformat.v4.new_output("display_data", {"text/html": studies[-1]._repr_html_()})
    cell = nbformat.v4.new_code_cell(
        "import fshelpers as fs\nfs.load_study('study')", outputs=[output] * (not is_trusted)
    )
    nbformat.write(nbformat.v4.new_notebook(cells=[cell], metadata=METADATA), tmp_path / "lesson.ipynb")
    browser.get(lab)
    page, wait = Page(browser), WebDriverWait(browser, 180, poll_frequency=0.2)
    page.wait_for_kernel()
    if is_trusted:
        page.command("notebook:run-all-cells")
    wait.until(lambda _: browser.execute_script("return document.querySelector('.fs-study table')"))
    assert browser.execute_script("return !!document.querySelector('.fs-study style')") == is_trusted
    for theme in ("Light", "Dark"):
        page.command("apputils:change-theme", theme=f"JupyterLab {theme}")
        wait.until(lambda _, theme=theme: browser.execute_script(THEME) == f"JupyterLab {theme}")
        assert browser.execute_script(FAULTS_IN_A_NOTEBOOK) == [], theme
        browser.save_screenshot(tmp_path / f"{theme}.png")


@pytest.mark.filterwarnings("ignore:Glyph")
def test_no_tick_overprints_another_and_no_text_leaves_its_figure(patients, survey):
    for name, figure in [*patients.figures.items(), *survey.figures.items()]:
        figure.canvas.draw()
        (axes,) = figure.axes
        for axis in (axes.xaxis, axes.yaxis):
            low, high = sorted(axis.get_view_interval())
            ticks = zip(axis.get_ticklocs(), axis.get_ticklabels(), strict=True)
            boxes = [label.get_window_extent() for place, label in ticks if low <= place <= high]
            assert not any(one.overlaps(other) for one, other in zip(boxes, boxes[1:], strict=False)), name
        for text in (axes.title, axes.xaxis.label, axes.yaxis.label):
            inside = figure.bbox.padded(1).count_contains(text.get_window_extent().corners()) == 4
            assert inside or not text.get_text(), name
    titles = [figure.axes[0].get_title() for name, figure in survey.figures.items() if name.startswith("feature")]
    assert len(set(titles)) == len(survey.selected)
