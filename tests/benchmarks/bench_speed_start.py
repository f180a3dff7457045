"""The wait for the first answer in a new process: python -m tests.benchmarks.bench_speed_start

It runs a copy of the package that cannot be written to, with an empty cache folder of its own.
"""

import os
import shutil
import subprocess
import sys
import tempfile
from functools import partial
from pathlib import Path

import numpy as np

import fshelpers
from tests.benchmarks.timing import hardware, print_table, seconds, timed, verdict

BASELINE = "import pandas, sklearn.feature_selection"
LOAD = "import fshelpers as fs; data = fs.load_dataset('wdbc'); "
JOBS = {
    "binned mRMR": (LOAD + "fs.MRMRSelector().fit(data.X, data.y)", 1.5),
    "Parzen MI": (LOAD + "fs.mutual_info(data.X, data.y)", None),
    "nearest-neighbour MI": (LOAD + "fs.mutual_info(data.X, data.y, 'knn')", None),
    "JointMISelector": (LOAD + "fs.JointMISelector().fit(data.X, data.y)", None),
}


def install_read_only(folder):
    """A file stands where each ``__pycache__`` would be, since permissions do not stop the superuser.

    Python's own byte code goes under PYTHONPYCACHEPREFIX, where it is at hand as in any installed package.
    """
    package = Path(fshelpers.__file__).parent
    shutil.copytree(package, folder / "fshelpers", ignore=shutil.ignore_patterns("__pycache__"))
    for module in (folder / "fshelpers").rglob("__init__.py"):
        (module.parent / "__pycache__").touch()


def run(code, folder, cache):
    moved = {"XDG_CACHE_HOME": folder / cache, "PYTHONPYCACHEPREFIX": folder / "bytes", "NUMBA_CACHE_DIR": ""}
    env = {name: value for name, value in (os.environ | moved).items() if name != "PYTHONDONTWRITEBYTECODE"}
    return timed(partial(subprocess.run, [sys.executable, "-c", code], cwd=folder, env=env, check=True)).seconds


def row(job, folder):
    code, target = JOBS[job]
    first = run(code, folder, job)
    turns = [[run(each, folder, job) for each in (code, BASELINE)] for _ in range(9 if target else 2)]
    later, baseline = np.transpose(turns)
    ratios = later / baseline
    return {
        "Import and first answer, WDBC": job,
        "First process ever": seconds(first),
        "Later processes": seconds(np.median(later)),
        "Importing pandas and scikit-learn": seconds(np.median(baseline)),
        "Ratio (range)": f"{np.median(ratios):.2f} ({ratios.min():.2f} to {ratios.max():.2f})",
        "At most": target or "",
        "Verdict": verdict(np.median(ratios) <= target) if target else "",
    }


def main():
    with tempfile.TemporaryDirectory() as name:
        install_read_only(folder := Path(name))
        run(LOAD + "fs.MRMRSelector, fs.JointMISelector; import numba.cpython.builtins", folder, "unused")
        print_table([row(job, folder) for job in JOBS])
    print(f"On {hardware()}.\n")


if __name__ == "__main__":
    main()
