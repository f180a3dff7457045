"""What JointMISelector finds, and what it leaves: python -m tests.benchmarks.bench_quality_joint_mi"""

import os
import warnings
from functools import partial
from pathlib import Path

import numpy as np
import pandas as pd
from sklearn.model_selection import GridSearchCV
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler
from sklearn.svm import SVC

import fshelpers as fs
from fshelpers.core.messages import NoSignalWarning
from fshelpers.datasets.generators import make_friedman, make_noise, make_planted, make_xor
from tests.benchmarks.bench_quality_probe import MADELON_TRUE
from tests.benchmarks.timing import print_table, verdict

GENERATORS = {
    "XOR among 50 noise columns, 500 rows": (make_xor, 20),
    "the same, 100 rows": (partial(make_xor, 100), 20),
    "XOR among 498 noise columns, 500 rows": (partial(make_xor, 500, 500), 20),
    "planted, 600 × 50": (make_planted, 20),
    "Friedman, 500 × 20": (make_friedman, 20),
    "noise and a class, 300 × 30": (make_noise, 100),
    "noise and a quantity, 300 × 30": (partial(make_noise, task="regress"), 100),
}


def generated():
    for name, (make, seeds) in GENERATORS.items():
        tables = [make(seed=seed) for seed in range(seeds)]
        kept = [set(fs.JointMISelector().fit(data.X, data.y).get_feature_names_out()) for data in tables]
        truth = set(tables[0].truth)
        yield {
            "Table": name,
            "Exactly the true set": f"{kept.count(truth)} of {seeds}",
            "True columns kept": f"{np.mean([len(each & truth) for each in kept]):.1f} of {len(truth)}",
            "False columns kept": f"{np.mean([len(each - truth) for each in kept]):.2f}",
        }


def mistakes(X, y, columns):
    """Which validation rows an SVM gets wrong; C and gamma are tuned on the 2,000 training rows."""
    grid = {"C": [1, 3, 10, 30], "gamma": np.array([0.5, 1, 2, 4, 8]) / len(columns)}
    svm = make_pipeline(StandardScaler(), GridSearchCV(SVC(), grid, cv=5))
    return svm.fit(X[:2000, columns], y[:2000]).predict(X[2000:, columns]) != y[2000:]


def madelon(folder):
    table = pd.read_csv(Path(folder) / "madelon.csv.gz").to_numpy(float)
    X, y = table[:, :-1], table[:, -1]
    reference = mistakes(X, y, sorted(MADELON_TRUE))
    yield {"Madelon": "the true 20", "Columns": 20, "True": 20, "Validation error": f"{reference.mean():.1%}"}
    for selector in (fs.JointMISelector(), fs.MRMRSelector(20)):
        kept = selector.fit(X[:2000], y[:2000]).order_
        wrong = mistakes(X, y, kept)
        points = 100 * (wrong.astype(float) - reference)
        yield {
            "Madelon": type(selector).__name__,
            "Columns": len(kept),
            "True": len(set(kept) & MADELON_TRUE),
            "Validation error": f"{wrong.mean():.1%}",
            "Points over the true 20": f"{points.mean():+.1f} ± {points.std(ddof=1) / np.sqrt(len(points)):.1f}",
            "At most 10 columns and 1.5 points": verdict(len(kept) <= 10 and points.mean() <= 1.5)
            * isinstance(selector, fs.JointMISelector),
        }


def main():
    warnings.simplefilter("ignore", NoSignalWarning)
    print_table(list(generated()))
    if folder := os.environ.get("FSHELPERS_REFERENCE_DATA"):
        rows = list(madelon(folder))
        print_table(rows, list(rows[-1]))
    else:
        print("Madelon is missing: set FSHELPERS_REFERENCE_DATA.\n")


if __name__ == "__main__":
    main()
