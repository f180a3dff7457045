"""AutoSelector beside all columns, nested: python -m tests.benchmarks.bench_quality_auto [TABLE ...]"""

import sys
import warnings

import numpy as np
from sklearn.model_selection import RepeatedStratifiedKFold
from sklearn.svm import SVC

import fshelpers as fs
from fshelpers.datasets.bundled import available

TABLES = ["arrhythmia", "arrhythmia_binary", "wdbc", "wisconsin", "pima", "spect", "thyroid", "diabetes"]


def compare(name):
    """Five times five folds. Arrhythmia also gets a fixed 25 columns by mRMR, with each way of binning."""
    data, selectors = fs.load_dataset(name), {"AutoSelector": fs.AutoSelector()}
    if name.startswith("arrhythmia"):
        bins = {"10 quantile bins": {}, "4 quantile bins": {"bins": 4}, "mean ± σ": {"binning": "sigma"}}
        selectors |= {f"mRMR 25, {label}": fs.MRMRSelector(25, **settings) for label, settings in bins.items()}
    folds = RepeatedStratifiedKFold(n_splits=5, n_repeats=5, random_state=0)
    settings = {"n_repeats": 5} if name == "diabetes" else {"models": SVC(C=3), "cv": folds}
    result = fs.evaluate(data.X, data.y, selectors, n_jobs=-1, **settings)
    return result.summary.set_index("selector"), list(selectors)


def main(names):
    warnings.filterwarnings("ignore", "The least populated class")
    print("| Table | Selector | Columns | Score | All columns | Difference (95% interval) | Stability |")
    print("|---|---|---|---|---|---|---|")
    gains, shares = [], []
    for name in available(names):
        summary, selectors = compare(name)
        everything = summary.loc["all columns"]
        for label, row in summary.loc[selectors].iterrows():
            gain, low, high = 100 * row[["vs_all", "vs_all_low", "vs_all_high"]]
            print(
                f"| {name} | {label} | {row['size']:.1f} of {everything['size']:.0f} | {row['score']:.1%} | "
                f"{everything['score']:.1%} | {gain:+.1f} ({low:+.1f} to {high:+.1f}) | {row['stability']:.2f} |",
                flush=True,
            )
        gains.append(100 * summary.loc["AutoSelector", "vs_all"])
        shares.append(summary.loc["AutoSelector", "size"] / everything["size"])
    print(f"\nAutoSelector on average: {np.mean(gains):+.2f} points, with {np.mean(shares):.0%} of the columns.")


if __name__ == "__main__":
    main(sys.argv[1:] or TABLES)
