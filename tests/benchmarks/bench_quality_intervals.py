"""How often the 95% interval of `evaluate` covers the procedure's expected score at the folds' training size."""

from dataclasses import replace
from functools import partial

import numpy as np
from joblib import Parallel, delayed

import fshelpers as fs
from fshelpers.datasets.generators import make_friedman, make_noise, make_planted

FRESH_SEEDS, FRESH_ROWS = 10_000, 1500


def uneven(rows, seed):
    """About one row in seven is positive."""
    data = make_friedman(rows, 15, seed=seed)
    return replace(data, y=data.y > 20)


def noise(structure, rows, seed):
    return make_noise(rows, 15, structure=structure, seed=seed)


MRMR = fs.MRMRSelector(5)
AUTO = fs.AutoSelector(scoring="accuracy", cv=3)
CASES = {  # the generator, its rows, the selector, the metric, the runs, and the expected score if it is known
    "planted, mRMR, accuracy": (partial(make_planted, columns=20), 200, MRMR, "accuracy", 100, None),
    "Friedman, mRMR, R²": (partial(make_friedman, columns=15), 150, MRMR, "r2", 100, None),
    "uneven classes, mRMR, balanced accuracy": (uneven, 200, MRMR, "balanced_accuracy", 100, None),
    "noise, mRMR, ROC AUC": (partial(noise, "independent"), 100, MRMR, "roc_auc", 100, 0.5),
    "grouped noise, mRMR, ROC AUC": (partial(noise, "grouped"), 300, MRMR, "roc_auc", 100, 0.5),
    "time-ordered noise, mRMR, ROC AUC": (partial(noise, "time_ordered"), 300, MRMR, "roc_auc", 100, 0.5),
    "planted, AutoSelector, accuracy": (partial(make_planted, columns=8), 200, AUTO, "accuracy", 40, None),
}


def on_fresh_rows(make, rows, selector, metric, seed):
    train = rows * 4 // 5
    data = make(train + FRESH_ROWS, seed=FRESH_SEEDS + seed)
    split = [(np.arange(train), np.arange(train, train + FRESH_ROWS))]
    return fs.evaluate(data.X, data.y, selector, scoring=metric, cv=split).scores["score"][0]


def interval(make, rows, selector, metric, seed):
    data = make(rows, seed=seed)
    rows_are = {"groups": data.set_aside.get("group"), "time": "time-ordered" in data.about or None}
    result = fs.evaluate(data.X, data.y, selector, scoring=metric, random_state=seed, **rows_are)
    return result.summary.loc[0, ["low", "high"]].to_numpy(float)


def main():
    print("| Table, selector and metric | Rows | Expected score | Covered | Mean width |\n|---|---|---|---|---|")
    for name, (*procedure, runs, expected) in CASES.items():
        if expected is None:
            expected = np.mean(Parallel(-1)(delayed(on_fresh_rows)(*procedure, seed) for seed in range(100)))
        low, high = np.transpose(Parallel(-1)(delayed(interval)(*procedure, seed) for seed in range(runs)))
        covered, width = ((low <= expected) & (expected <= high)).sum(), np.mean(high - low)
        print(f"| {name} | {procedure[1]} | {expected:.3f} | {covered} of {runs} | {width:.2f} |", flush=True)


if __name__ == "__main__":
    main()
