import numpy as np
import pandas as pd
import pytest
from sklearn.linear_model import LinearRegression, LogisticRegression
from sklearn.model_selection import StratifiedKFold, cross_val_score
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler
from sklearn.svm import SVC

import fshelpers as fs
from fshelpers.core.messages import NoSignalWarning
from fshelpers.datasets.generators import make_xor
from fshelpers.selection.auto.size_rule import choose_size
from tests.selection.noise import MOST_FALSE_SIGNALS, false_signals

WDBC = fs.load_dataset("wdbc")


def test_an_inner_score_is_that_of_a_plain_pipeline_and_a_generator_of_folds_is_enough():
    folds = StratifiedKFold(3, shuffle=True, random_state=0)
    selector = fs.AutoSelector(SVC(), "balanced_accuracy", folds.split(WDBC.X, WDBC.y)).fit(WDBC.X, WDBC.y)
    pipeline = make_pipeline(fs.MRMRSelector(6, bins=4), StandardScaler(), SVC())
    plain = cross_val_score(pipeline, WDBC.X, WDBC.y, cv=folds, scoring="balanced_accuracy").mean()
    assert selector.history_.set_index(["method", "size"]).loc[("mRMR, 4 quantile bins", 6), "score"] == pytest.approx(
        plain
    )
    assert selector.history_["chosen"].sum() == 1


def test_more_tolerance_buys_fewer_columns():
    strict, lax = (fs.AutoSelector(cv=3, tolerance=tolerance).fit(WDBC.X, WDBC.y) for tolerance in (0, 4))
    assert lax.verdict_ == "selected"
    assert len(lax.order_) < len(strict.order_)
    assert lax.selector_.order_.tolist() == lax.order_.tolist()


def test_all_are_kept_when_each_is_needed():
    X = np.random.default_rng(0).normal(size=(200, 5))
    selector = fs.AutoSelector(LinearRegression(), cv=3).fit(X, X.sum(axis=1))
    assert (selector.verdict_, selector.get_support().all(), selector.selector_) == ("keep_all", True, None)


def test_a_pair_that_matters_only_together_is_found():
    data = make_xor(300, 15)
    assert sorted(fs.AutoSelector(cv=3).fit(data.X, data.y).order_) == [0, 1]


@pytest.mark.filterwarnings("ignore::fshelpers.core.messages.NoSignalWarning")
@pytest.mark.parametrize("structure", ["independent", "grouped", "time_ordered"])
def test_noise_is_seldom_taken_for_signal(structure):
    selector = fs.AutoSelector(LogisticRegression(), cv=5, time_ordered=structure == "time_ordered")
    assert false_signals(selector, structure) <= MOST_FALSE_SIGNALS


def test_no_signal_keeps_nothing_and_says_why():
    X = pd.DataFrame({"a": [0, 0, 1, 1] * 15, "b": 1.0})
    with pytest.warns(NoSignalWarning, match="No signal"):
        assert fs.AutoSelector().fit(X, [0, 1] * 30).transform(X).shape == (60, 0)


def test_a_column_that_shifts_a_rare_class_is_signal_even_if_accuracy_cannot_show_it():
    rng = np.random.default_rng(0)
    X = rng.integers(0, 2, (600, 4))
    selector = fs.AutoSelector(scoring="accuracy", cv=3).fit(X, rng.random(600) < 0.02 + 0.2 * X[:, 2])
    assert selector.order_.tolist() == [2]


def test_a_hard_fold_does_not_widen_the_tolerance():
    scores, sizes = np.array([[0.80, 0.82, 0.78], [0.84, 0.82, 0.86], [0.86, 0.84, 0.85], [0.5] * 3]), [2, 4, 8, 1]
    assert [choose_size(scores, sizes, 0.5, tolerance) for tolerance in (0, 2, 10)] == [2, 1, 0]
    assert choose_size(scores - [0.4, 0, 0], sizes, 0.5, 2) == 1
