"""`AutoSelector` with no option set: alone, in `evaluate`, and in scikit-learn's cross-validation."""

import numpy as np
import pandas as pd
import pytest
from sklearn.base import is_classifier
from sklearn.datasets import load_iris
from sklearn.linear_model import LogisticRegression
from sklearn.metrics import balanced_accuracy_score
from sklearn.model_selection import GridSearchCV, KFold, cross_val_predict, cross_val_score
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler

import fshelpers as fs
from fshelpers.models.blend import Blend
from fshelpers.models.learners.named import MODEL_NAMES

IRIS = load_iris()
ONCE = {"cv": 2, "n_repeats": 1}


def quick(model="linear", **settings):
    return fs.AutoSelector(model, cv=2, methods=["elastic net"], **settings)


def uneven():
    rng = np.random.default_rng(0)
    X = rng.normal(size=(200, 3))
    return X, X[:, 0] + 0.7 * rng.normal(size=200) > 1.2


def test_the_default_is_the_blend_and_balanced_accuracy():
    X, y = uneven()
    default, stated = fs.AutoSelector().fit(X, y), fs.AutoSelector("auto", "balanced_accuracy").fit(X, y)
    assert isinstance(default.estimator_.model_, Blend)
    pd.testing.assert_frame_equal(default.history_, stated.history_)
    assert default.score(X, y) == pytest.approx(balanced_accuracy_score(y, stated.predict(X)))


def test_evaluate_scores_by_the_metric_that_was_selected_for():
    X, y = uneven()
    assert fs.evaluate(X, y, quick(), **ONCE).metric == "balanced_accuracy"
    assert fs.evaluate(X, y, quick(scoring="roc_auc"), **ONCE).metric == "roc_auc"
    assert fs.evaluate(X, y, quick(), scoring="f1", **ONCE).metric == "f1"
    assert fs.evaluate(X, y, fs.MRMRSelector(1), **ONCE).metric == "accuracy"
    with pytest.raises(ValueError, match="Pass scoring"):
        fs.evaluate(X, y, [quick(), quick(scoring="f1")], **ONCE)


def test_evaluate_scores_the_users_own_model():
    model = LogisticRegression(C=0.05)
    implied, stated = (fs.evaluate(*uneven(), quick(model), models, **ONCE) for models in (None, model))
    pd.testing.assert_frame_equal(implied.predictions, stated.predictions)
    several = fs.evaluate(*uneven(), [quick(model), quick(model, max_features=1), quick()], **ONCE)
    assert set(several.scores["model"]) == {"LogisticRegression", "linear"}


@pytest.mark.parametrize("name", MODEL_NAMES)
def test_an_error_curve_takes_a_model_by_name(name):
    curve = fs.error_curve(IRIS.data, IRIS.target, models=name, sizes=[2], cv=2)
    assert curve["model"].tolist() == [name] and curve["error"].max() < 0.15


@pytest.mark.parametrize("scoring", [None, "accuracy", "roc_auc_ovr"])
def test_sorted_classes_are_stratified(scoring):
    assert cross_val_score(fs.AutoSelector("linear"), IRIS.data, IRIS.target, cv=3, scoring=scoring).min() > 0.9


def test_sorted_classes_are_stratified_in_a_pipeline_and_a_search():
    names = IRIS.target_names[IRIS.target]
    pipeline = make_pipeline(StandardScaler(), quick())
    assert (cross_val_predict(pipeline, IRIS.data, names, cv=3) == names).mean() > 0.9
    assert GridSearchCV(pipeline, {"autoselector__max_features": [2]}, cv=3).fit(IRIS.data, names).best_score_ > 0.9
    assert not is_classifier(pipeline)


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize("kind", [float, int])
def test_a_numeric_target_is_not_stratified_even_if_it_is_whole_numbers(kind):
    rng = np.random.default_rng(0)
    X = rng.normal(size=(90, 3))
    prices = (1e5 + 1e4 * X[:, 0] + 1e3 * rng.normal(size=90)).astype(kind)
    scores = cross_val_score(quick(), X, prices, cv=3)
    assert scores.min() > 0.9 and scores.tolist() == cross_val_score(quick(), X, prices, cv=KFold(3)).tolist()
    search = GridSearchCV(make_pipeline(StandardScaler(), quick()), {"autoselector__max_features": [1]}, cv=2)
    assert cross_val_score(search, X, prices, cv=2, scoring="r2").min() > 0.9
