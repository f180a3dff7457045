"""Risks by a horizon beside scikit-survival's, on whas500 and GBSG2, and beside the truth on generated cohorts.

FSHELPERS_REFERENCE_DATA names the folder of the real tables.
"""

import warnings

import numpy as np
import pandas as pd
from sklearn.model_selection import RepeatedStratifiedKFold
from sksurv.linear_model import CoxPHSurvivalAnalysis
from sksurv.linear_model.coxph import BreslowEstimator
from sksurv.metrics import brier_score

import fshelpers as fs
from fshelpers.core.target import as_target
from tests.benchmarks.choosing.tables import reference_path
from tests.benchmarks.timing import print_table
from tests.models.cohorts import with_competing_events, with_late_entry

TABLES = {"whas500": ("whas500.arff", "lenfol", "fstat", 1095), "GBSG2": ("GBSG2.arff", "time", "cens", 1825)}


def at(curves, horizon):
    return np.array([1 - curve(horizon) for curve in curves])


def one_fold(X, y, train, test, horizon):
    """The reference is given our log hazard ratios, and then fits a Cox model itself: on our features, and on all."""
    labels = as_target(y).labels
    selector = fs.AutoSelector().fit(X.iloc[train], y.iloc[train])
    predictor, risks = selector.estimator_.unchecked(), {}
    risks["ours"] = predictor.predict_risk(X.iloc[test], horizon)
    same = BreslowEstimator().fit(predictor.predict(X.iloc[train]), labels["event"][train], labels["time"][train])
    difference = np.abs(at(same.get_survival_function(predictor.predict(X.iloc[test])), horizon) - risks["ours"]).max()
    for name, features in (("Cox, our features", X[predictor.schema.names]), ("Cox, all features", X)):
        encoded = fs.TableEncoder().fit(features.iloc[train]).transform(features)
        cox = CoxPHSurvivalAnalysis(alpha=1e-4).fit(encoded[train], labels[train])
        risks[name] = at(cox.predict_survival_function(encoded[test]), horizon)
    scores = {name: brier_score(labels, labels[test], 1 - risk, horizon)[1][0] for name, risk in risks.items()}
    return scores | {"difference": difference}


def real_tables():
    lines = []
    for name, (file, time, event, horizon) in TABLES.items():
        data = fs.load_table(reference_path(file), time, event=event)
        splits = RepeatedStratifiedKFold(n_splits=5, n_repeats=3, random_state=3).split(data.X, data.y[event])
        folds = pd.DataFrame([one_fold(data.X, data.y, *split, horizon) for split in splits])
        line = {"Table": name, "Horizon": horizon, "Largest difference": f"{folds.pop('difference').max():.0e}"}
        line["Our Brier score"] = f"{folds['ours'].mean():.4f}"
        for peer, scores in folds.drop(columns="ours").items():
            gap = folds["ours"] - scores
            line[f"Ours less {peer}"] = f"{gap.mean():+.4f} ± {gap.sem():.4f}"
        lines.append(line)
    print_table(lines)


def generated():
    """The error of the risks, and that of a model which is not told of the entry or of the competing events."""
    lines = []
    for name, make in (("late entry", with_late_entry), ("competing events", with_competing_events)):
        errors = []
        for seed in range(10):
            X, y, horizon, truth = make(1000, seed)
            models = (fs.AutoSelector().fit(X, told) for told in (y, y[["event", "time"]]))
            gaps = [model.predict_risk(X, horizon) - truth for model in models]
            errors.append([figure for gap in gaps for figure in (gap.mean(), np.abs(gap).mean())])
        columns = ("Bias", "Mean absolute error", "Bias if ignored", "Mean absolute error if ignored")
        texts = (f"{one.mean():.3f} ± {one.std(ddof=1) / np.sqrt(len(one)):.3f}" for one in np.array(errors).T)
        lines.append({"Cohort": name} | dict(zip(columns, texts, strict=True)))
    print_table(lines)


if __name__ == "__main__":
    warnings.simplefilter("ignore")
    real_tables()
    generated()
