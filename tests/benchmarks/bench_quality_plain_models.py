"""The points score beside the blend and FasterRisk, and the additive model beside InterpretML's EBM.

In each fold, every model gets the same five features: those that AutoSelector chose on the training rows. The score is
also run with the five that it chooses itself. FSHELPERS_REFERENCE_DATA names the folder of the real tables.
"""

import contextlib
import inspect
import io
import sys
import time
import warnings
from unittest.mock import patch

import numpy as np
import pandas as pd
from joblib import Parallel, delayed
from sklearn.metrics import r2_score, roc_auc_score
from threadpoolctl import threadpool_limits

import fshelpers as fs
from tests.benchmarks.choosing import tables
from tests.benchmarks.timing import print_table

SIZE = 5
DRAW = 3  # the models were developed on draw 1
TWO_CLASSES = ("churn", "german", "wdbc", "hmeq", "pima", "arcene", "colon")
NUMBERS = ("ames", "communities", "compactiv")


def ours(name, X, y, metric):
    """The model on all the columns of X. As the blend, it is never replaced by a plain model."""
    last = patch("fshelpers.models.learners.named.plainest", return_value=-1)
    with last if name == "blend" else contextlib.nullcontext():
        selector = fs.AutoSelector("auto" if name == "blend" else name, metric, keep=list(X)).fit(X, y)
    return selector.estimator_.unchecked()


def ebm(X, y, classify):
    from interpret.glassbox import ExplainableBoostingClassifier, ExplainableBoostingRegressor

    return (ExplainableBoostingClassifier if classify else ExplainableBoostingRegressor)(interactions=0, n_jobs=1).fit(
        X, y
    )


def indicators(X, X_test):
    """For FasterRisk: a step at each decile of a number, each level of a category, and being missing."""
    both, steps = pd.concat([X, X_test]), []
    for name, column in X.items():
        if column.dtype.kind in "iuf":
            filled = both[name].fillna(column.median())
            steps += [filled >= cut for cut in np.unique(column.quantile(np.arange(1, 10) / 10))]
        else:
            steps += [both[name] == level for level in column.dropna().unique()]
        steps.append(both[name].isna())
    steps = np.column_stack(steps).astype(float)
    steps = steps[:, np.ptp(steps[: len(X)], axis=0) > 0]
    return steps[: len(X)], steps[len(X) :]


def faster_risk(X, y, X_test, terms):
    """Its best score of so many terms. It calls `tostring`, which NumPy has dropped, so that is replaced in memory."""
    from fasterrisk import fasterrisk, rounding

    exec(inspect.getsource(rounding).replace(".tostring()", ".tobytes()"), vars(rounding))
    fasterrisk.starRaySearchModel = rounding.starRaySearchModel
    train, test = indicators(X, X_test)
    search = fasterrisk.RiskScoreOptimizer(train, np.where(y == y.max(), 1, -1), min(terms, train.shape[1]))
    with contextlib.redirect_stdout(io.StringIO()):
        search.optimize()
    return test @ search.get_models()[2][0]


def one_fold(table, draw, fold, peers):
    warnings.simplefilter("ignore")
    X_all, y, X_all_test, y_test, classify = tables.split(table, draw, fold)
    if classify:
        y, y_test = (part.astype(str) == max(y.astype(str)) for part in (y, y_test))
    metric = "roc_auc" if classify else "r2"
    kept = fs.AutoSelector("auto", metric).fit(X_all, y).panels_.set_index("size")["features"][SIZE]
    X, X_test = X_all[kept], X_all_test[kept]

    def scored(model, rows=X_test):
        return (
            roc_auc_score(y_test, model.predict_proba(rows)[:, 1])
            if classify
            else r2_score(y_test, model.predict(rows))
        )

    found = {"table": table}
    fits = {name: lambda name=name: ours(name, X, y, metric) for name in ("blend", "auto", "linear", "additive")}
    for name, fit in (fits | ({"EBM": lambda: ebm(X, y, classify)} if peers else {})).items():
        began = time.process_time()
        model = fit()
        found |= {f"{name} seconds": time.process_time() - began, name: scored(model)}
        if name == "auto":
            found["plain"] = model.model_.recipe.is_plain
    if classify:
        score = ours("score", X, y, metric)
        terms = sum(len(bands.cuts) for bands in score.model_.committee_.members[0].bands)
        own = fs.AutoSelector("score", metric, max_features=SIZE).fit(X_all, y).panels_["features"].iloc[-1]
        found |= {"score": scored(score), "terms": terms}
        found["score, own five"] = scored(ours("score", X_all[own], y, metric), X_all_test[own])
        if peers:
            found["FasterRisk"] = roc_auc_score(y_test, faster_risk(X, y, X_test, terms))
    return found


def on_one_thread(*arguments):
    with threadpool_limits(1):
        return one_fold(*arguments)


def lead(folds, one, other):
    differences = (folds[one] - folds[other]).dropna()
    return f"{one} less {other}: {differences.mean():+.4f} ± {differences.sem():.4f}"


def main(draw=DRAW, peers=True):
    jobs = [(table, draw, fold, peers) for table in (*TWO_CLASSES, *NUMBERS) for fold in range(tables.FOLDS)]
    folds = pd.DataFrame(Parallel(2)(delayed(on_one_thread)(*job) for job in jobs))
    for names in (TWO_CLASSES, NUMBERS):
        part = folds[folds["table"].isin(names)].dropna(axis=1, how="all")
        means = part.groupby("table", sort=False).mean()
        means.loc["mean"] = means.mean()
        print_table(means.astype(float).round(3).reset_index().to_dict("records"))
        pairs = [("auto", "blend"), ("additive", "EBM"), ("score", "blend"), ("score, own five", "blend")]
        for pair in [*pairs, ("score", "FasterRisk")]:
            if set(pair) <= set(part):
                print(lead(part, *pair))
        print()


if __name__ == "__main__":
    main(*map(int, sys.argv[1:]))
