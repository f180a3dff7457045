"""AutoSelector beside its version 0.1.0 and other libraries, on eleven real tables and three draws of five folds.

It takes about 50 minutes of one core. The runs are kept in build/choosing, so it can be stopped and resumed; delete
that folder after a change. FSHELPERS_REFERENCE_DATA names the folder of the tables that are not shipped.
"""

import os
import shutil
import subprocess
import sys
from pathlib import Path

from tests.benchmarks import earlier
from tests.benchmarks.choosing import runs, scoring, summary

FOLDER = Path("build/choosing").resolve()
DRAWS = "345"  # the defaults were settled on other tables, and on the draws 1, 2 and 9 of these


def run(methods, checkout):
    """In a process of its own, on one thread, with that checkout's package."""
    environment = os.environ | {"OMP_NUM_THREADS": "1", "OPENBLAS_NUM_THREADS": "1"}
    command = [sys.executable, "-m", "tests.benchmarks.choosing.runs", FOLDER, DRAWS, *methods]
    subprocess.run(command, cwd=checkout, env=environment, check=True)


def main():
    if "FSHELPERS_REFERENCE_DATA" not in os.environ:
        sys.exit("Set FSHELPERS_REFERENCE_DATA to the folder of the reference tables.")
    FOLDER.mkdir(parents=True, exist_ok=True)
    run([method for method in runs.METHODS if method != runs.EARLIER], ".")
    with earlier.checkout() as old:
        shutil.copytree("tests/benchmarks/choosing", old / "tests/benchmarks/choosing", dirs_exist_ok=True)
        run([runs.EARLIER], old)
    scoring.score(FOLDER)
    summary.main(FOLDER)


if __name__ == "__main__":
    main()
