import numpy as np
import pytest
from sklearn.datasets import make_classification
from sklearn.linear_model import LinearRegression, LogisticRegression
from sklearn.metrics import get_scorer, get_scorer_names, make_scorer, mean_squared_error
from sklearn.model_selection import PredefinedSplit

import fshelpers as fs
from fshelpers.core.target import Survival, as_target
from fshelpers.models.metrics import read_metric
from fshelpers.models.scorers import OF_PROBABILITIES, QUICK
from fshelpers.stats.concordance import concordance

OURS = sorted({*OF_PROBABILITIES, *QUICK} & set(get_scorer_names()))


@pytest.mark.parametrize("name", OURS)
@pytest.mark.parametrize("n_classes", [2, 3])
@pytest.mark.parametrize("weighted", [False, True])
def test_our_formulas_agree_with_scikit_learn(name, n_classes, weighted):
    X, y = make_classification(89, 6, n_informative=4, n_classes=n_classes, random_state=0)
    model = (LinearRegression() if name == "r2" else LogisticRegression()).fit(X, y)
    weights = np.random.default_rng(0).random(89) if weighted and "ovo" not in name else None
    metric = read_metric(name, as_target(y, "regress" if name == "r2" else "classify"))
    assert metric(model, X, y, weights) == pytest.approx(get_scorer(name)(model, X, y, sample_weight=weights))


@pytest.mark.parametrize("name", sorted(OF_PROBABILITIES.keys() & set(OURS)))
def test_probabilities_are_scored_with_text_labels_and_a_class_missing_from_a_fold(name):
    y = np.array(["a", "b"] * 30 + ["c"] * 6)
    X = np.random.default_rng(0).normal(size=(66, 2)) + 5 * (y[:, None] == ["a", "c"])
    folds = PredefinedSplit(np.where(y == "c", np.arange(66) % 2, np.arange(66) // 20))
    result = fs.evaluate(X, y, fs.MRMRSelector(2), LogisticRegression(), scoring=name, cv=folds)
    assert result.scores["score"].notna().all()
    assert result.summary["vs_guessing"].iloc[0] > 0.3


def test_a_loss_that_was_made_a_scorer_is_its_own_error():
    rng = np.random.default_rng(0)
    X = rng.normal(size=(200, 3))
    scoring = make_scorer(mean_squared_error, greater_is_better=False)
    curve = fs.error_curve(
        X, X[:, 0] + 0.1 * rng.normal(size=200), None, LinearRegression(), sizes=[1], scoring=scoring
    )
    assert curve["error"].item() == pytest.approx(0.01, abs=0.003)


@pytest.mark.parametrize("seed", range(4))
def test_concordance_is_the_share_of_comparable_pairs_in_the_right_order(seed):
    rng = np.random.default_rng(seed)
    time, risk, weights = rng.integers(1, 12, (3, 60)).astype(float)
    event = rng.random(60) < 0.6
    outlives = (time[:, None] < time) | ((time[:, None] == time) & ~event)
    pairs = event[:, None] * outlives * np.outer(weights, weights)
    right = (risk[:, None] > risk) + (risk[:, None] == risk) / 2
    assert concordance(Survival.of(time, event).labels, risk, weights) == pytest.approx(
        (pairs * right).sum() / pairs.sum()
    )
