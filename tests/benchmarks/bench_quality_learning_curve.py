"""The learning curve's forecast, on large tables cut short: python -m tests.benchmarks.bench_quality_learning_curve

A study of a few rows forecasts the gain from four times as many. The true gain is that of `AutoSelector`, fitted on so
many rows and on a quarter of them, and scored on other rows of the table. Gains are in points of the score.
"""

import warnings

import numpy as np
import pandas as pd
from joblib import Parallel, delayed
from sklearn.metrics import get_scorer

import fshelpers as fs
from tests.benchmarks.choosing.tables import NUMERIC_TARGETS, OF_TWO_CLASSES, TABLES
from tests.benchmarks.timing import print_table

NAMES = ("churn", "hmeq", "splice", "satimage", "ames", "communities", "compactiv", "puma32h")
ROWS = (150, 400)
DRAWS = 2


def check(name, rows, draw):
    warnings.simplefilter("ignore")
    table = (TABLES | OF_TWO_CLASSES)[name]().rename(columns=str).sample(frac=1, random_state=draw)
    table, task = table.reset_index(drop=True), "regress" if name in NUMERIC_TARGETS else "classify"
    study = fs.study(table[:rows], task=task, n_jobs=1, as_is=["leak", "codes", "rare_classes"])
    points = study.sample_size.dropna(subset="score")
    if points.empty:
        return None
    now, ahead = points.iloc[2], points.iloc[-1]
    X, y, known = table.iloc[:, :-1], table.iloc[:, -1], int(ahead["rows"])

    def score(training):
        model = fs.AutoSelector(task=task).fit(X.iloc[training], y.iloc[training])
        return get_scorer(study.summary["metric"])(model, X[known : known + 3000], y[known : known + 3000])

    later, earlier = score(np.arange(known)), np.mean([score(part) for part in np.array_split(np.arange(known), 4)])
    found = {"forecast": ahead["score"] - now["score"], "true": later - earlier}
    return {"table": name, "rows": rows, "covered": ahead["low"] <= later <= ahead["high"]} | found


if __name__ == "__main__":
    jobs = [delayed(check)(name, rows, draw) for name in NAMES for rows in ROWS for draw in range(DRAWS)]
    runs = pd.DataFrame(filter(None, Parallel(-1)(jobs)))
    runs[["forecast", "true"]] *= 100
    print_table(runs.groupby(["table", "rows"], sort=False).mean().round(1).reset_index().to_dict("records"))
    errors = runs["forecast"] - runs["true"]
    print(
        f"{len(runs)} of {len(jobs)} studies had a curve. Mean forecast {runs['forecast'].mean():.1f}, true "
        f"{runs['true'].mean():.1f}; mean absolute error {errors.abs().mean():.1f}, against "
        f"{runs['true'].abs().mean():.1f} for no change; rank correlation "
        f"{runs['forecast'].corr(runs['true'], method='spearman'):.2f}; in the range {runs['covered'].mean():.0%}."
    )
