"""The report's command in a process of its own."""

import subprocess
import sys

SCRIPT = """
import sys
from fshelpers.running.cli import main
sys.stderr.isatty = lambda: True
assert main(["report", "thyroid", "--quick", "--model", "linear", "--out", "result"]) == 0
assert not {"sklearn", "scipy", "pandas", "matplotlib"} & set(sys.modules)
"""


def test_a_terminal_sees_the_steps_which_are_not_saved_and_the_command_imports_no_large_library(tmp_path, monkeypatch):
    monkeypatch.delenv("FSHELPERS_PROGRESS", raising=False)
    done = subprocess.run([sys.executable, "-c", SCRIPT], cwd=tmp_path, capture_output=True, text=True)
    assert done.returncode == 0, done.stderr
    elsewhere = done.stdout + (tmp_path / "result" / "report.ipynb").read_text(encoding="utf-8")
    for step in ("Reading the table...", "Checking the data...", "Describing the result..."):
        assert done.stderr.count(step) == 1
        assert step.rstrip(".") not in elsewhere
