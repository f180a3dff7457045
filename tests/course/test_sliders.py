"""Sliders in a real JupyterLab, which this test starts on the loopback interface, in headless Chromium."""

import nbformat
from nbformat.v4 import new_code_cell, new_notebook
from selenium.webdriver import ActionChains, Keys
from selenium.webdriver.common.by import By
from selenium.webdriver.support.wait import WebDriverWait

from fshelpers.course.catalogue import METADATA

PATIENCE = 180
LESSON = """
from matplotlib.figure import Figure
from fshelpers.course import slider

def draw(power):
    figure = Figure(figsize=(3, 2))
    figure.subplots().plot([x**power for x in range(9)])
    return figure

slider(draw, power=[1, 2, 3])
"""


class Page:
    """The notebook as its reader sees it."""

    PICTURES = """
        const shown = [...document.querySelectorAll('.jp-OutputArea img')].filter(i => i.offsetParent);
        return Promise.all(shown.map(async image => {
            const bytes = await (await fetch(image.src)).arrayBuffer();
            return new Uint8Array(bytes).join();
        })).catch(() => []);
    """
    STATUS = "return window.jupyterapp?.shell.currentWidget?.sessionContext?.kernelDisplayStatus"

    def __init__(self, browser):
        self.browser = browser
        self.wait = WebDriverWait(browser, PATIENCE, poll_frequency=0.2)

    def command(self, name, **arguments):
        script = "return window.jupyterapp.commands.execute(arguments[0], arguments[1]).then(() => null)"
        self.browser.execute_script(script, name, arguments)

    def wait_for_kernel(self):
        self.wait.until(lambda _: self.browser.execute_script(self.STATUS) == "idle")

    def picture(self, other_than=None):
        """The bytes of the one figure in sight."""

        def alone(_):
            found = self.browser.execute_script(self.PICTURES)
            return len(found) == 1 and found[0] != other_than and found[0]

        return self.wait.until(alone)

    def slide(self, key):
        self.wait.until(lambda _: self.browser.find_element(By.CSS_SELECTOR, ".noUi-handle")).click()
        before = self.picture()
        ActionChains(self.browser).send_keys(key).perform()
        return self.picture(other_than=before)

    def reopen(self):
        self.command("application:close-all")
        self.wait.until_not(lambda _: self.browser.find_elements(By.CSS_SELECTOR, ".jp-Notebook"))
        self.command("docmanager:open", path="lesson.ipynb")
        self.wait_for_kernel()


def test_a_slider_moves_its_figure_while_the_kernel_lives_and_then_it_stays(browser, lab, tmp_path):
    nbformat.write(new_notebook(cells=[new_code_cell(LESSON.strip())], metadata=METADATA), tmp_path / "lesson.ipynb")
    page = Page(browser)
    browser.get(lab)
    page.wait_for_kernel()
    page.command("notebook:run-all-cells")
    steeper = page.slide(Keys.RIGHT)
    first = page.slide(Keys.LEFT)
    page.command("docmanager:save")

    browser.get(lab)
    page.wait_for_kernel()
    assert page.slide(Keys.RIGHT) == steeper

    page.command("docmanager:save")
    page.reopen()
    assert page.slide(Keys.LEFT) == first

    page.slide(Keys.RIGHT)
    page.command("docmanager:save")
    browser.execute_script("return window.jupyterapp.shell.currentWidget.sessionContext.shutdown()")
    page.reopen()
    assert page.picture() == first
