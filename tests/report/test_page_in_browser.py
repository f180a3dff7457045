"""The page on a laptop, a phone and A4, in headless Chromium."""

import base64
import re

import pytest

from tests.course.test_sliders import browser  # noqa: F401
from tests.report.conftest import quick_study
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
    for (const word of text.data.matchAll(/[A-Za-z]{2,}/g)) {
        const range = document.createRange();
        range.setStart(text, word.index);
        range.setEnd(text, word.index + word[0].length);
        if (range.getClientRects().length > 1) faults.push("broken: " + word[0]);
    }
}
return faults;
"""


def test_the_page_is_legible_on_a_laptop_a_phone_and_a4(browser, patients, survey, tmp_path):  # noqa: F811
    for study in (patients, survey, quick_study(outcomes(), event="how=relapse", model="score")):
        study.save(tmp_path)
        browser.get((tmp_path / "report.html").as_uri())
        for width, media in ((1280, "screen"), (390, "screen"), (A4_WIDTH, "print")):
            size = {"width": width, "height": 800, "deviceScaleFactor": 1, "mobile": False}
            browser.execute_cdp_cmd("Emulation.setDeviceMetricsOverride", size)
            browser.execute_cdp_cmd("Emulation.setEmulatedMedia", {"media": media})
            if width == 1280:  # the first screen has the answer, the chart and the panels
                tops = "return [...document.querySelectorAll('h1, .chart, .panels')].map(part => part.offsetTop)"
                assert max(browser.execute_script(tops)[:3]) < 500
            assert browser.execute_script(FAULTS) == [], width
        assert len(re.findall(rb"/Type /Page\b", base64.b64decode(browser.print_page()))) <= 8
        shown = browser.execute_script("return document.querySelector('.chart').textContent")
        assert all(name in shown for name in study.selected)
        assert browser.execute_script("return document.querySelectorAll('b, i, script').length") == 0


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
