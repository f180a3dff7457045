"""Pickle fitted objects, with what they answer. Run it with a release on the path: ``make_pickles.py COMMIT FILE``."""

import gzip
import pickle
import sys
from importlib.metadata import version

import numpy as np
import pandas as pd

LIBRARIES = ("numpy", "pandas", "pyarrow", "scikit-learn")
METHODS = ("transform", "predict", "predict_proba", "score")


def versions():
    return {name: version(name) for name in LIBRARIES}


def table():
    """Numbers with missing values, a text category and noise; a class and a numeric target."""
    rng = np.random.default_rng(0)
    X = pd.DataFrame(rng.normal(size=(80, 3)).round(2), columns=["dose", "a", "b"])
    X["ward"] = rng.choice(["east", "west", "north"], 80)
    level = X["dose"] + 2 * (X["ward"] == "east")
    X.loc[::9, "a"] = np.nan
    return X, np.where(level > 0.6, "ill", "well"), level


def first_objects():
    from fshelpers.evaluation.models import tuned_models
    from fshelpers.evaluation.priors import EqualPriors
    from sklearn.linear_model import LogisticRegression
    from sklearn.pipeline import make_pipeline

    import fshelpers as fs
    from fshelpers.selection import baselines

    X, outcome, level = table()
    for_classes = [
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
        make_pipeline(fs.TableEncoder(), tuned_models()["SVM"]),
        make_pipeline(fs.TableEncoder(), EqualPriors(LogisticRegression())),
    ]
    for_numbers = [fs.MLPNetworkRegressor(), fs.RBFNetworkRegressor()]
    return [one.fit(X, outcome) for one in for_classes] + [one.fit(X, level) for one in for_numbers]


def selectors_that_predict():
    from sklearn.linear_model import LogisticRegression

    import fshelpers as fs

    X, outcome, level = table()
    outcome[::7] = "well"  # with some mistakes, accuracy and balanced accuracy differ
    for_classes = [fs.AutoSelector(), fs.AutoSelector("auto"), fs.AutoSelector(LogisticRegression(), "recall")]
    for_numbers = [fs.AutoSelector(), fs.AutoSelector("auto")]
    return [one.fit(X, outcome) for one in for_classes] + [one.fit(X, level) for one in for_numbers]


OBJECTS = {"e7a69bb": first_objects, "a7b87c7": selectors_that_predict}


def answers(fitted, methods=METHODS):
    X, outcome, level = table()
    outcome[::7] = "well"
    found = {name: getattr(fitted, name)(X) for name in methods if name != "score" and hasattr(fitted, name)}
    if "score" in methods and hasattr(fitted, "score"):
        found["score"] = [fitted.score(X, outcome if hasattr(fitted, "predict_proba") else level)]
    return found


if __name__ == "__main__":
    cases = [(pickle.dumps(one), answers(one)) for one in OBJECTS[sys.argv[1]]()]
    with gzip.open(sys.argv[2], "wb") as file:
        pickle.dump(versions(), file)
        pickle.dump(cases, file)
