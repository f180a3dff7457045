"""BFSW beside the baselines and the other selectors: python -m tests.benchmarks.bench_quality_comparison [TABLE ...]

Every selector has its defaults, and is nested in the same folds before the same Gaussian SVM.
"""

import sys

import pandas as pd
from sklearn.svm import SVC

import fshelpers as fs
from fshelpers.datasets.generators import make_planted
from fshelpers.selection import baselines

TABLES = ["wdbc", "spect", "arrhythmia_binary", "planted"]
REPEATS = 2
SELECTORS = {
    "BFSW": fs.BFSWSelector(),
    "HVS": baselines.HVSSelector(),
    "Gram-Schmidt": baselines.GramSchmidtSelector(),
    "sensitivity": baselines.SensitivitySelector(),
    "stepwise LDA": baselines.StepwiseLDASelector(),
    "genetic": baselines.GeneticSelector(),
    "mRMR, auto size": fs.MRMRSelector("auto"),
    "joint MI": fs.JointMISelector(),
    "ProbeSelector": fs.ProbeSelector(),
    "AutoSelector": fs.AutoSelector(SVC(C=3), "accuracy"),  # the model that every selector feeds
}


def compare(name):
    data = make_planted() if name == "planted" else fs.load_dataset(name)
    return fs.evaluate(data.X, data.y, SELECTORS, n_repeats=REPEATS, n_jobs=-1).summary.set_index("selector")


def cell(row):
    """Accuracy, a mark where its paired interval against all columns excludes zero, the size and the stability."""
    mark = " ▲" if row["vs_all_low"] > 0 else " ▼" if row["vs_all_high"] < 0 else ""
    spread = f"{100 * row['score']:.1f} ± {50 * (row['high'] - row['low']):.1f}{mark}"
    return spread, f"{row['size']:.1f}", "" if pd.isna(row["stability"]) else f"{row['stability']:.2f}"


def print_table(corner, cells):
    print(f"| {corner} | {' | '.join(cells.columns)} |\n{'|---' * (cells.shape[1] + 1)}|")
    print(*(f"| {name} | {' | '.join(row)} |" for name, row in cells.iterrows()), "", sep="\n")


def main(names):
    summaries = {name: compare(name) for name in names}
    cells = pd.DataFrame({name: summary.apply(cell, axis=1) for name, summary in summaries.items()})
    print_table("Accuracy, %", cells.map(lambda parts: parts[0]))
    sizes = cells.drop("guessing").map(lambda parts: f"{parts[1]} ({parts[2]})".removesuffix(" ()"))
    print_table("Columns (stability)", sizes)
    seconds = pd.DataFrame({name: summary["seconds"] for name, summary in summaries.items()})
    print_table("Seconds a fit", seconds.loc[list(SELECTORS)].map("{:.2f}".format))


if __name__ == "__main__":
    main(sys.argv[1:] or TABLES)
