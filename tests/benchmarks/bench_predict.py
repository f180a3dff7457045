"""`fshelpers predict` on a million rows, beside version 0.1.0. Each version uses its own report of the same features.

The rows are drawn from the real table, which needs FSHELPERS_REFERENCE_DATA. The linear model is the quickest, so
with it the columns that are new count most.
"""

from pathlib import Path
from tempfile import TemporaryDirectory

import fshelpers as fs
from tests.benchmarks import earlier
from tests.benchmarks.bench_report import run
from tests.benchmarks.choosing.tables import reference_path
from tests.benchmarks.timing import hardware, print_table

ROWS = 1_000_000
CASES = {  # the file, its features and its outcome
    "churn": ("telco_churn.csv", ["tenure", "Contract", "InternetService", "MonthlyCharges"], ["Churn"]),
    "Ames": ("ames.csv", ["Overall Qual", "Gr Liv Area", "Neighborhood", "Total Bsmt SF", "Year Built"], ["SalePrice"]),
    "whas500": ("whas500.arff", ["age", "hr", "chf", "bmi"], ["fstat", "lenfol"]),
}


def measure(name, model, old, folder):
    file, features, outcome = CASES[name]
    table = fs.load_table(reference_path(file), False).X[[*features, *outcome]]
    table.to_csv(folder / "train.csv", index=False)
    table[features].sample(ROWS, replace=True, random_state=0).to_csv(folder / "new.csv", index=False)
    flags = ["--quick", "--model", model, *(part for feature in features for part in ("--keep", feature))]
    flags += ["--event", outcome[0]] if len(outcome) > 1 else []
    found = []
    for number, checkout in enumerate((old, earlier.ROOT)):
        report, out = folder / f"{name} {model} {number}", folder / f"{name} {model} {number}.csv"
        run(checkout, "report", folder / "train.csv", "--out", report, *flags)
        found.append(run(checkout, "predict", report, folder / "new.csv", "--out", out))
        assert out.read_bytes().count(b"\n") == ROWS + 1
    (before, memory_before), (now, memory) = found
    return {
        "Table": f"{name}, {model}",
        "0.1.0": f"{before:.1f} s, {memory_before:.2f} GB",
        "Now": f"{now:.1f} s, {memory:.2f} GB",
        "Time": f"{now / before:.2f}",
        "Memory": f"{memory / memory_before:.2f}",
    }


if __name__ == "__main__":
    with TemporaryDirectory() as scratch, earlier.checkout() as old:
        print_table([measure(name, model, old, Path(scratch)) for name in CASES for model in ("linear", "auto")])
    print(f"On {hardware()}.")
