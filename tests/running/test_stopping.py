"""The command in a process of its own, with a lesson that has started a worker, stopped from outside."""

import os
import signal
import subprocess
import sys
import time
from pathlib import Path

import nbformat
import psutil
import pytest

from fshelpers.report.scratch import is_alive

pytestmark = pytest.mark.skipif(os.name != "posix", reason="sends POSIX signals")

HELPER = """import os, pathlib, subprocess, sys, time
worker = subprocess.Popen([sys.executable, "-c", "import time; time.sleep(120)"])
pathlib.Path(f"started {os.getpid()} {worker.pid}").touch()
time.sleep(120)"""


def wait_until(condition):
    deadline = time.monotonic() + 100
    while not condition():
        assert time.monotonic() < deadline
        time.sleep(0.05)


@pytest.mark.parametrize(("how", "lessons"), [("Ctrl-C", 1), ("Ctrl-C", 2), ("kill -9", 1), ("kill -9 the kernel", 1)])
def test_nothing_is_left_running_or_lying_about(how, lessons, make_notebook, tmp_path, monkeypatch):
    """The lessons also import a module of the user's own, beside which lies one that must not shadow a library."""
    monkeypatch.chdir(tmp_path)
    Path("temporary").mkdir()
    Path("helper.py").write_text(HELPER)
    Path("tornado.py").write_text("1 / 0")
    names = [f"{number}.ipynb" for number in range(lessons)]
    for name in names:
        nbformat.write(make_notebook("import helper"), name)
    with subprocess.Popen(
        [sys.executable, "-m", "fshelpers", "run", *names, "--jobs", "2"],
        env=os.environ | {"TMPDIR": str(tmp_path / "temporary")},
        stdout=subprocess.DEVNULL,
        stderr=subprocess.PIPE,
        text=True,
        preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL),  # a job in the background ignores it
    ) as command:
        wait_until(lambda: len(list(Path().glob("started *"))) == lessons or command.poll() is not None)
        assert command.poll() is None, command.stderr.read()
        started = [int(pid) for file in Path().glob("started *") for pid in file.name.split()[1:]]
        if how == "Ctrl-C":
            command.send_signal(signal.SIGINT)
            assert (command.stderr.read(), command.wait()) == ("Interrupted.\n", 130)
        elif how == "kill -9":
            command.kill()
        else:
            psutil.Process(started[0]).kill()
            assert "DeadKernelError" in command.stderr.read()
    wait_until(lambda: not any(map(is_alive, started)))
    assert not list(Path("temporary").iterdir())
