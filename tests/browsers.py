"""Headless Chromium, and a real JupyterLab that a test starts on the loopback interface."""

import json
import os
import secrets
import shutil
import subprocess
import sys
import time

import pytest
from selenium import webdriver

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
    """The address of lesson.ipynb in a JupyterLab that shares no settings or kernels with the user's own."""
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
