"""Tables on which a careless selector gives a wrong answer and no sign of it."""

import numpy as np
import pandas as pd
import pytest
from sklearn.linear_model import LogisticRegression
from sklearn.pipeline import make_pipeline

import fshelpers as fs
from fshelpers.core.target.outliers import OutlierWarning
from fshelpers.selection.mrmr.remark import ChanceFeatureWarning
from tests.selection.test_contract import each, make


def noise(seed=0, rows=300, columns=10):
    rng = np.random.default_rng(seed)
    return pd.DataFrame(rng.normal(size=(rows, columns))).add_prefix("x"), rng


def ticked(mark):
    """The last feature is blank in one class, but for a tenth of the rows."""
    X, rng = noise(columns=3)
    y = rng.integers(2, size=300)
    return X.assign(box=pd.Series(mark, index=X.index).where(y ^ (rng.random(300) < 0.1) == 1)), y


MARKS = pytest.mark.parametrize("mark", ["x", 1.0, np.random.default_rng(1).normal(size=300)], ids=["x", "1", "number"])


@each()
@MARKS
def test_a_feature_that_tells_by_being_missing_comes_first(name, mark):
    assert make(name).fit(*ticked(mark)).order_[0] == 3


@MARKS
def test_what_a_ranking_sees_the_model_sees(mark):
    X, y = ticked(mark)
    pipeline = make_pipeline(fs.MRMRSelector(1), fs.TableEncoder(), LogisticRegression()).fit(X[:200], y[:200])
    assert pipeline.score(X[200:], y[200:]) > 0.8
    assert fs.evaluate(X, y, fs.MRMRSelector(1), n_repeats=1).summary["score"].iloc[0] > 0.8


@each()
def test_outliers_of_the_target_are_named_and_do_not_decide(name):
    X, rng = noise(columns=5)
    y = X["x0"] + X["x1"] + X["x2"] + 0.5 * rng.normal(size=300)
    y[[7, 70, 170]] *= 1000
    with pytest.warns(OutlierWarning, match="3 rows: 7, 70, 170"):
        assert set(make(name).fit(X, y).order_[:3]) == {0, 1, 2}


@pytest.mark.parametrize("seed", range(2))
def test_counts_are_not_taken_for_classes(seed):
    X, rng = noise(seed)
    y = rng.poisson(np.exp(1.2 + 0.25 * X[["x0", "x1", "x2"]].sum(axis=1)))
    assert set(fs.AutoSelector(cv=3).fit(X, y).order_[:3]) == {0, 1, 2}


def test_groups_do_not_hide_a_signal_that_accuracy_cannot_show():
    rng = np.random.default_rng(0)
    X = rng.integers(0, 2, (600, 4))
    y = rng.random(600) < 0.05 + 0.3 * X[:, 2]
    assert fs.AutoSelector(LogisticRegression(), cv=3).fit(X, y, groups=np.arange(600) // 4).order_[0] == 2


def test_names_that_are_numbers_are_resolved_once():
    X = noise(columns=5)[0].set_axis(range(1, 6), axis=1)
    selector = fs.AutoSelector(keep=[2], cv=2).fit(X, X[5] > 0)
    assert X.columns[selector.order_].tolist() == [2, 5]


def test_mrmr_says_when_it_takes_a_feature_within_chance():
    X, rng = noise(rows=2000, columns=1)
    X = X.assign(near_copy=X["x0"] + 0.2 * rng.normal(size=2000), coin=np.arange(2000) % 2)
    y = X["x0"] + rng.normal(size=2000) > 0
    with pytest.warns(ChanceFeatureWarning, match="'coin' is within chance.*quotient"):
        assert "within chance" in fs.MRMRSelector(2).fit(X, y).reason_
    assert fs.MRMRSelector(2, "quotient").fit(X, y).order_.tolist() == [0, 1]


@each()
def test_a_time_to_an_event_is_used_or_refused(name):
    X, rng = noise(rows=150, columns=4)
    y = pd.DataFrame({"died": rng.random(150) < 0.7, "days": rng.exponential(np.exp(-2 * X["x2"]))})
    if "survival" in make(name).supports:
        assert make(name).fit(X, y).order_[0] == 2
    else:
        with pytest.raises(ValueError, match="cannot take a time-to-event"):
            make(name).fit(X, y)
