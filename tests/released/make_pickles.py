"""Pickle fitted estimators, with their answers. Run it with a release on the path: ``make_pickles.py COMMIT FILE``."""

import gzip
import io
import pickle
import sys
from importlib import import_module
from importlib.metadata import version

import joblib
import numpy as np
import pandas as pd
from sklearn.linear_model import LogisticRegression
from sklearn.pipeline import make_pipeline

import fshelpers as fs
from fshelpers.selection import baselines

LIBRARIES = ("numpy", "pandas", "pyarrow", "scikit-learn")
METHODS = ("transform", "predict", "predict_proba", "score")
# The package that holds `priors`, and the module of `tuned_models`.
HOMES = {
    "e7a69bb": ("fshelpers.evaluation", "fshelpers.evaluation.models"),
    "a7b87c7": ("fshelpers.validation", "fshelpers.validation.tuned"),
    "current": ("fshelpers.pickles", "fshelpers.evaluation.paper_models"),
}


def versions():
    return {name: version(name) for name in LIBRARIES}


def table():
    """Numbers with missing values, a text category and noise; and a target of each kind."""
    rng = np.random.default_rng(0)
    X = pd.DataFrame(rng.normal(size=(80, 3)).round(2), columns=["dose", "a", "b"])
    X["ward"] = rng.choice(["east", "west", "north"], 80)
    level = X["dose"] + 2 * (X["ward"] == "east")
    X.loc[::9, "a"] = np.nan
    outcome = np.where(level > 0.6, "ill", "well")
    outcome[::7] = "well"  # with some mistakes, accuracy and balanced accuracy differ
    followed = np.rec.fromarrays([rng.random(80) < 0.8, rng.exponential(np.exp(-level))], names="event,time")
    grade = np.digitize(level, [0, 1.5])
    return X, {"classes": outcome, "grades": grade, "numbers": level, "survival": np.asarray(followed)}


def estimators(commit):
    """By kind of target, every public estimator of that commit."""
    package, tuned = HOMES[commit]
    equal_priors = import_module(f"{package}.priors").EqualPriors(LogisticRegression())
    classes = [
        fs.TableEncoder(),
        fs.MRMRSelector(2),
        fs.JointMISelector(),
        fs.ProbeSelector(),
        fs.BFSWSelector(max_iter=50, cv=2),
        fs.AutoSelector(cv=2),
        fs.MLPNetworkClassifier(),
        fs.RBFNetworkClassifier(),
        baselines.GeneticSelector(cv=2, population=4, generations=2),
        baselines.GramSchmidtSelector(),
        baselines.HVSSelector(),
        baselines.SensitivitySelector(2),
        baselines.StepwiseLDASelector(),
        make_pipeline(fs.TableEncoder(), import_module(tuned).tuned_models()["SVM"]),
        make_pipeline(fs.TableEncoder(), equal_priors),
    ]
    numbers = [fs.MLPNetworkRegressor(), fs.RBFNetworkRegressor(), fs.MRMRSelector(2), fs.AutoSelector(cv=2)]
    if commit == "e7a69bb":
        return {"classes": classes, "numbers": numbers}
    named = [fs.AutoSelector(name, cv=2) for name in ("auto", "linear", "svm", "trees", "mlp", "rbf")]
    return {
        "classes": [*classes, *named, fs.AutoSelector(LogisticRegression(), "recall"), fs.ConditionalSelector()],
        "grades": [fs.AutoSelector("linear", cv=2)],
        "numbers": [*numbers, fs.AutoSelector("auto", cv=2), fs.ConditionalSelector()],
        "survival": [fs.AutoSelector(cv=2), fs.MRMRSelector(2), fs.ProbeSelector(), fs.ConditionalSelector()],
    }


def answers(fitted, kind, methods=METHODS):
    X, targets = table()
    return {
        name: np.atleast_1d(getattr(fitted, name)(*([X, targets[kind]] if name == "score" else [X])))
        for name in methods
        if hasattr(fitted, name)
    }


def cases(commit):
    """For each estimator: the kind of its target, its file from pickle and from joblib, and its answers."""
    X, targets = table()
    for kind, group in estimators(commit).items():
        for estimator in group:
            estimator.fit(X, targets[kind])
            joblib.dump(estimator, dumped := io.BytesIO())
            yield kind, (pickle.dumps(estimator), dumped.getvalue()), answers(estimator, kind)


if __name__ == "__main__":
    with gzip.open(sys.argv[2], "wb") as file:
        pickle.dump(versions(), file)
        pickle.dump(list(cases(sys.argv[1])), file)
