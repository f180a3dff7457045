"""Sliders in a real JupyterLab, which this test starts on the loopback interface, in headless Chromium."""

import json
import os
import secrets
import shutil
import subprocess
import sys
import time

import nbformat
import pytest
from nbformat.v4 import new_code_cell, new_notebook
from selenium import webdriver
from selenium.webdriver import ActionChains, Keys
from selenium.webdriver.common.by import By
from selenium.webdriver.support.wait import WebDriverWait

from fshelpers.running.refresh import METADATA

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
QUIET = "--headless --disable-gpu --disable-quic --no-first-run --disable-background-networking --disable-sync"
QUIET += " --disable-component-update --disable-dev-shm-usage --window-size=1200,900"


@pytest.fixture
def browser(tmp_path):
    chromium, driver = shutil.which("chromium") or shutil.which("google-chrome"), shutil.which("chromedriver")
    if not (chromium and driver):
        pytest.skip("chromium and chromedriver are not on the PATH")
    options = webdriver.ChromeOptions()
    options.binary_location = chromium
    as_root = hasattr(os, "geteuid") and os.geteuid() == 0
    for flag in [*QUIET.split(), f"--user-data-dir={tmp_path / 'profile'}", *["--no-sandbox"] * as_root]:
        options.add_argument(flag)
    with webdriver.Chrome(options, webdriver.ChromeService(driver)) as opened:
        yield opened


@pytest.fixture
def lab(tmp_path):
    """The address of the notebook in a JupyterLab that shares no settings or kernels with the user's own."""
    nbformat.write(new_notebook(cells=[new_code_cell(LESSON.strip())], metadata=METADATA), tmp_path / "lesson.ipynb")
    own = {f"JUPYTER_{kind}_DIR": str(tmp_path / kind) for kind in ("CONFIG", "DATA", "RUNTIME")}
    flags = ["--no-browser", "--allow-root", "--ip=127.0.0.1", "--port=0", "--expose-app-in-browser"]
    flags += ["--LabApp.news_url=None", "--LabApp.extension_manager=readonly"]
    flags += ["--LabApp.check_for_updates_class=jupyterlab.NeverCheckForUpdate"]
    environment = os.environ | own | {"JUPYTER_TOKEN": secrets.token_hex()}
    with subprocess.Popen([sys.executable, "-m", "jupyterlab", *flags], cwd=tmp_path, env=environment) as server:
        try:
            while not list(tmp_path.glob("RUNTIME/jpserver-*-open.html")):
                assert server.poll() is None
                time.sleep(0.1)
            about = json.loads(next(tmp_path.glob("RUNTIME/jpserver-*.json")).read_text())
            yield f"{about['url']}lab/tree/lesson.ipynb?token={about['token']}"
        finally:
            server.terminate()


def test_moving_a_slider_changes_the_figure(browser, lab):
    def pictures():
        return browser.execute_script("return [...document.querySelectorAll('.jp-OutputArea img')].map(i => i.src)")

    def after_pressing(key):
        before = pictures()
        ActionChains(browser).send_keys(key).perform()
        return wait.until(lambda _: (now := pictures()) != before and now)

    wait = WebDriverWait(browser, PATIENCE, poll_frequency=0.2)
    browser.get(lab)
    status = "window.jupyterapp?.shell.currentWidget?.sessionContext?.kernelDisplayStatus"
    wait.until(lambda _: browser.execute_script(f"return {status}") == "idle")
    browser.execute_script("window.jupyterapp.commands.execute('notebook:run-all-cells')")
    handle = wait.until(lambda _: browser.find_element(By.CSS_SELECTOR, ".noUi-handle"))
    first = wait.until(lambda _: pictures())
    handle.click()
    assert len(after_pressing(Keys.RIGHT)) == len(first) == 1
    assert after_pressing(Keys.LEFT) == first
