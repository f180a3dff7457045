"""The marks of one notebook. Its process is given random cases, and what it returns is judged in this one."""

import json
import math
import os
import pickle
import site
import subprocess
import sys
import time
from contextlib import suppress
from dataclasses import dataclass, field
from pathlib import Path
from tempfile import TemporaryFile
from typing import IO, Any

import numpy as np
import psutil
from nbformat import NotebookNode

from fshelpers.course.assignment import Assignment
from fshelpers.report.scratch import scratch_folder
from fshelpers.running.grading.sandbox import ABOUT_TRUST, PACKAGE, Sandbox
from fshelpers.running.waiting import interruptibly

LONGEST_RECORD = 32 * 2**20
COMMAND = [sys.executable, "-P", "-m", "fshelpers.running.grading.inside"]


@dataclass
class Record:
    """What a notebook's process reported: the last observations of each item, its first error, and whether it ended."""

    observed: dict[str, Any] = field(default_factory=dict)
    error: str = ""
    ended: bool = False

    def add(self, line: bytes) -> None:
        """Take in one line. The student's code could have written it, so one that makes no sense is passed over."""
        with suppress(ValueError, RecursionError):
            match json.loads(line):
                case {"item": str(item), "observed": observed}:
                    self.observed[item] = observed
                case {"error": str(error)}:
                    self.error = self.error or error
                case {"ended": True}:
                    self.ended = True


def check_that_it_starts(sandbox: Sandbox | None) -> None:
    """Run an empty notebook. If Python itself could not start, a whole class would get no marks."""
    with TemporaryFile() as errors:
        if _run(pickle.dumps(([], {})), math.inf, sandbox, errors).ended:
            return
        errors.seek(0)
        reason = errors.read().decode(errors="replace").strip().rpartition("\n")[2]
    if sandbox is None:
        raise ValueError(f"The Python that would run the notebooks does not start: {reason}")
    raise ValueError(
        f"Students' code runs only in a sandbox, and Python does not start in one here: {reason} Many containers "
        f"forbid a sandbox, and it sees only the packages that are installed in this Python. {ABOUT_TRUST}"
    )


def mark(
    assignment: Assignment, handed_in: NotebookNode, seconds: int, sandbox: Sandbox | None
) -> tuple[dict[str, bool], str]:
    """The verdict on each item, and what went wrong."""
    rng = np.random.default_rng()
    cases = {item: exercise.cases(rng) for item, exercise in assignment.items.items()}
    trials = {item: (exercise.trial, cases[item]) for item, exercise in assignment.items.items()}
    deadline = time.monotonic() + seconds
    record = _run(pickle.dumps((assignment.sources(handed_in), trials)), deadline, sandbox)
    if record.ended:
        problem = record.error
    elif time.monotonic() >= deadline:
        problem = f"It was stopped after {seconds} seconds. {record.error}"
    else:
        problem = f"Python itself ended before the last cell. {record.error}"
    verdicts = {
        item: asked.is_solved(record.observed.get(item), cases[item]) for item, asked in assignment.items.items()
    }
    return verdicts, problem


def _run(request: bytes, deadline: float, sandbox: Sandbox | None, errors: IO[bytes] | None = None) -> Record:
    """The code runs in an empty folder, which is then removed."""
    with scratch_folder() as folder, TemporaryFile() as given, TemporaryFile() as written:
        given.write(request)
        given.seek(0)
        process = subprocess.Popen(
            sandbox.confine(COMMAND, folder) if sandbox else COMMAND,
            stdin=given,
            stdout=written,
            stderr=errors or subprocess.DEVNULL,
            cwd=folder,
            env=(_bare_environment(folder) if sandbox else _own_environment()) | _settings(folder),
        )
        interruptibly(process.wait, lambda: _stop(process), deadline)
        return _read(written)


def _bare_environment(folder: Path) -> dict[str, str]:
    """The teacher's own may hold passwords and tokens."""
    return {
        "PATH": os.defpath,
        "HOME": str(folder),
        "LANG": "C.UTF-8",
        "PYTHONUSERBASE": site.getuserbase(),
        "PYTHONPATH": str(PACKAGE.parent),
    }


def _own_environment() -> dict[str, str]:
    return os.environ | {"PYTHONPATH": os.pathsep.join([str(PACKAGE.parent), *map(os.path.abspath, sys.path)])}


def _settings(folder: Path) -> dict[str, str]:
    threads = dict.fromkeys(["OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS", "NUMBA_NUM_THREADS", "LOKY_MAX_CPU_COUNT"], "1")
    places = {"TMPDIR": str(folder), "IPYTHONDIR": str(folder / ".ipython")}
    return threads | places | {"MPLBACKEND": "agg"}


def _stop(process: subprocess.Popen[bytes]) -> None:
    with suppress(psutil.NoSuchProcess):
        for child in psutil.Process(process.pid).children(recursive=True):
            with suppress(psutil.NoSuchProcess):
                child.kill()
    process.kill()


def _read(written: IO[bytes]) -> Record:
    written.seek(0)
    record = Record()
    for line in written.read(LONGEST_RECORD).splitlines():
        record.add(line)
    return record
