"""What a change costs in time, on seven real reports: python -m tests.benchmarks.slower COMMIT

It needs FSHELPERS_REFERENCE_DATA.
"""

import os
import sys

import numpy as np

from tests.benchmarks import earlier
from tests.benchmarks.bench_report import TURNS, report
from tests.benchmarks.timing import hardware, print_table

REPORTS = {
    "WDBC": "wdbc",
    "churn": "telco_churn.csv",
    "Ames": "ames.csv",
    "labour": "labour/proteins.csv --join labour/outcome.csv --join labour/subjects.csv --target DOS --groups Id",
    "Golub": "golub/train.csv --transpose --join golub/samples.csv --target cancer --test golub/test.csv",
    "whas500": "whas500.arff --target lenfol --event fstat",
    "lung": "lung.csv --target time --event status",
}

if __name__ == "__main__":
    os.chdir(os.environ["FSHELPERS_REFERENCE_DATA"])
    rows = []
    with earlier.checkout(sys.argv[1]) as old:
        for checkout in (old, earlier.ROOT):
            report(checkout, "wdbc", "--quick")  # compiles
        for name, command in REPORTS.items():
            runs = np.array([[report(one, *command.split())[0] for one in (old, earlier.ROOT)] for _ in range(TURNS)])
            before, now = runs.mean(axis=0)
            ratios = ", ".join(f"{ratio:.2f}" for ratio in runs[:, 1] / runs[:, 0])
            rows.append({"Report": name, "Before": f"{before:.1f} s", "Now": f"{now:.1f} s", "Ratios": ratios})
    print_table(rows)
    print(f"On {hardware()}.")
