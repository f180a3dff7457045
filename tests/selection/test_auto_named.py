"""`AutoSelector` with the models that have names, a budget, panels, and its own predictions."""

import pickle
import sys

import numpy as np
import pandas as pd
import pytest
from scipy.special import expit
from sklearn.base import clone
from sklearn.feature_selection import SelectKBest
from sklearn.linear_model import LogisticRegression
from sklearn.metrics import roc_auc_score
from sklearn.model_selection import cross_val_score

import fshelpers as fs
from fshelpers.core.messages import NoSignalWarning
from fshelpers.datasets.generators import make_xor
from fshelpers.models import trees
from tests.selection.noise import MOST_FALSE_SIGNALS, false_signals


def table(rows=300, columns=10, seed=0):
    rng = np.random.default_rng(seed)
    return pd.DataFrame(rng.normal(size=(rows, columns))).add_prefix("x"), rng


def customers(rows=900, seed=0):
    """A quarter leave, by a number and a category."""
    X, rng = table(rows, 6, seed)
    X["plan"] = rng.choice(["monthly", "yearly", "free"], rows)
    chance = expit(-2 + 1.5 * X["x0"] + 1.5 * (X["plan"] == "monthly"))
    return X, pd.Series(np.where(rng.random(rows) < chance, "left", "stayed")), chance


@pytest.fixture(scope="module")
def churn():
    X, y, _ = customers()
    return fs.AutoSelector("auto", "balanced_accuracy").fit(X, y)


def test_the_features_that_matter_are_found_and_are_all_that_predicting_needs(churn):
    assert sorted(churn.get_feature_names_out()) == ["plan", "x0"]
    X = customers(50, seed=1)[0]
    whole = churn.predict_proba(X)
    for given in (X[["plan", "x0"]], X.assign(other=1), churn.transform(X), X.to_numpy()):
        np.testing.assert_allclose(churn.predict_proba(given), whole)
    np.testing.assert_array_equal(pickle.loads(pickle.dumps(churn)).predict(X), churn.predict(X))
    with pytest.raises(ValueError, match="lacks 'plan'"):
        churn.predict(X[["x0", "x1"]])


@pytest.mark.parametrize("model", ["auto", None, LogisticRegression(class_weight="balanced")])
def test_probabilities_match_the_rate_whatever_the_metric(model, churn):
    selector = churn
    if model != "auto":
        selector = fs.AutoSelector(model, "balanced_accuracy", 3, methods=["elastic net"]).fit(*customers()[:2])
    X, _, chance = customers(4000, seed=2)
    given = selector.predict_proba(X)[:, list(selector.classes_).index("left")]
    assert given.mean() == pytest.approx(chance.mean(), abs=0.025)
    assert np.abs(given - chance).mean() < (0.06 if model else 0.12)


def test_the_threshold_is_stated_and_is_the_one_in_use(churn):
    X = customers(500, seed=3)[0]
    assert churn.threshold_ == pytest.approx((customers()[1] == "stayed").mean())
    np.testing.assert_array_equal(churn.predict(X) == "stayed", churn.predict_proba(X)[:, 1] > churn.threshold_)


@pytest.mark.parametrize(("miss", "false_alarm", "low", "high"), [(1, 1, 0.4, 0.51), (4, 1, 0.2, 0.35)])
def test_the_threshold_suits_a_scorer_of_the_users_own(miss, false_alarm, low, high):
    def profit(model, X, y):
        flagged, left = model.predict(X) == "left", y == "left"
        return -np.mean(miss * (left & ~flagged) + false_alarm * (flagged & ~left))

    selector = fs.AutoSelector("linear", profit).fit(*customers(3000)[:2])
    assert low < 1 - selector.threshold_ < high


def test_panels_name_their_features_and_mark_the_recommended_one(churn):
    panels = churn.panels_.set_index("size")
    assert [len(features) for features in panels["features"]] == panels.index.tolist() == list(range(1, 8))
    assert panels.index[panels["recommended"]].tolist() == [2]
    assert (panels["low"] < panels["score"]).all() and (panels["score"] < panels["high"]).all()
    assert "doubling" in churn.rule_


def test_panels_are_not_flattered_by_choosing_among_many():
    X, rng = table(100, 300)
    with pytest.warns(NoSignalWarning):
        selector = fs.AutoSelector("linear").fit(X, rng.permutation(100) % 2)
    assert selector.panels_["score"].mean() < 0.6
    assert len(set(selector.predict(X))) == 1


def test_max_features_holds_in_every_fold_and_counts_what_is_forced_in():
    X, rng = table(200)
    y = X.sum(axis=1) + rng.normal(size=200)
    selector = fs.AutoSelector("linear", max_features=4, keep=["x9"])
    assert len(selector.fit(X, y).order_) == 4 and selector.order_[0] == 9
    result = fs.evaluate(X, y, selector, cv=3, n_repeats=1, importances=True)
    assert result.chosen["AutoSelector"].sum(axis=1).tolist() == [4, 4, 4]
    assert result.panels["size"].tolist() == [1, 2, 3, 4]
    assert result.panels["score"].iloc[-1] == pytest.approx(result.summary["score"].iloc[0])
    assert result.importances["drop"].mean() > 0.05
    with pytest.raises(ValueError, match="max_features.* at least 2"):
        fs.AutoSelector(max_features=1, keep=["x0", "x1"]).fit(X, y)


def test_a_group_is_kept_whole_and_counts_as_one():
    X, rng = table()
    y = 2 * X["x0"] + X["x5"] + 0.5 * X["x6"] + rng.normal(size=300)
    groups = {"blood panel": ["x0", "x1", "x2"], "scan": ["x3", "x4"]}
    selector = fs.AutoSelector("linear", max_features=2, feature_groups=groups).fit(X, y)
    assert selector.order_.tolist() == [0, 1, 2, 5]
    assert selector.panels_["features"].iloc[0] == ["x0", "x1", "x2"]
    assert clone(selector.selector_).fit(X, y).order_.tolist() == [0, 1, 2, 5]


def test_a_proxy_of_a_covariate_is_no_finding():
    X, rng = table(400, 6)
    X["x1"] = X["x0"] + 0.3 * rng.normal(size=400)
    noise = rng.normal(size=400)
    selector = fs.AutoSelector("auto", adjust=["x0"])
    assert selector.fit(X, 2 * X["x0"] + X["x2"] + noise).order_.tolist() == [2]
    assert selector.get_feature_names_out().tolist() == ["x0", "x2"]
    with pytest.warns(NoSignalWarning, match="covariates alone"):
        selector.fit(X, 2 * X["x0"] + noise)
    assert selector.score(X, 2 * X["x0"] + noise) > 0.7


def test_weights_decide_which_rows_count():
    X, rng = table(400, 5)
    first = np.arange(400) % 2 == 0
    y = np.where(first, X["x0"], X["x1"]) + 0.3 * rng.normal(size=400)
    assert fs.AutoSelector("auto").fit(X, y, sample_weight=first * 3.0).order_.tolist() == [0]


def test_a_users_selector_competes_and_can_win():
    X, rng = table(300, 60)
    y = (X["x57"] * X["x58"] * X["x59"] > 0).astype(int)
    expert = SelectKBest(lambda X, y: np.arange(X.shape[1], dtype=float), k=3)
    selector = fs.AutoSelector("svm", methods={"expert": expert}).fit(X, y)
    assert sorted(selector.order_) == [57, 58, 59]
    assert {"expert", "set search"} <= set(selector.history_["method"])
    with pytest.raises(ValueError, match="must be one of 'consensus'"):
        fs.AutoSelector(methods=["lasso?"]).fit(X, y)


def test_a_pair_that_matters_only_together_is_found_among_many():
    data = make_xor(300, 200)
    assert sorted(fs.AutoSelector("auto").fit(data.X, data.y).order_) == [0, 1]


def test_a_feature_within_chance_never_comes_before_a_useful_one():
    X, rng = table(600, 8)
    X.iloc[:, :4] = X[["x0"]].to_numpy() + 0.8 * rng.normal(size=(600, 4))
    y = X.iloc[:, :4].sum(axis=1) + 2 * rng.normal(size=600) > 0
    selector = fs.AutoSelector("linear", max_features=4, methods=["mRMR, 10 quantile bins"]).fit(X, y)
    assert sorted(selector.panels_["features"].iloc[-1]) == ["x0", "x1", "x2", "x3"]


def test_a_skewed_target_is_modelled_on_a_log_scale_and_a_wild_value_does_no_harm():
    X, rng = table(400, 4)
    y = 1e5 * np.exp(0.6 * X["x0"] + 0.4 * X["x1"] + 0.1 * rng.normal(size=400))
    selector = fs.AutoSelector("linear").fit(X[:300], y[:300])
    assert "logarithm" in selector.estimator_.description
    assert selector.score(X[300:], y[300:]) > 0.95
    assert selector.predict(X[:1].assign(x0=1e9))[0] < 3 * y.max()


@pytest.mark.filterwarnings("ignore::fshelpers.core.messages.NoSignalWarning")
@pytest.mark.parametrize("structure", ["independent", "grouped", "time_ordered"])
def test_noise_is_seldom_taken_for_signal(structure):
    selector = fs.AutoSelector("auto", cv=3, time_ordered=structure == "time_ordered")
    assert false_signals(selector, structure) <= MOST_FALSE_SIGNALS


def test_a_time_to_an_event_gets_cox_regression():
    X, rng = table(300, 6)
    time, censoring = rng.exponential(np.exp(-X["x0"] - X["x1"])), rng.exponential(2, 300)
    y = pd.DataFrame({"died": time < censoring, "days": np.minimum(time, censoring)})
    selector = fs.AutoSelector("auto").fit(X, y)
    assert sorted(selector.order_) == [0, 1] and "Cox" in selector.estimator_.description
    assert np.corrcoef(selector.predict(X), X["x0"] + X["x1"])[0, 1] > 0.95
    assert fs.evaluate(X, y, fs.MRMRSelector(2), cv=3, n_repeats=1).summary["score"].iloc[0] > 0.72


def test_scikit_learn_scores_it_as_a_classifier_and_evaluate_scores_the_same_model():
    X, y, _ = customers(300)
    folds = [(np.arange(200), np.arange(200, 300))]
    selector = fs.AutoSelector("linear", "roc_auc", methods=["elastic net"])
    result = fs.evaluate(X, y, selector, scoring="roc_auc", cv=folds)
    own = result.predictions.query("selector == 'AutoSelector'")
    assert roc_auc_score(own["truth"], own["probability_stayed"]) == pytest.approx(result.scores["score"].iloc[0])
    assert cross_val_score(selector, X, y, cv=folds, scoring="roc_auc") == pytest.approx(result.scores["score"].iloc[0])


def test_without_lightgbm_auto_goes_on_and_says_so(monkeypatch):
    monkeypatch.setitem(sys.modules, "lightgbm", None)
    trees.trees_are_available.cache_clear()
    X, _ = table(100, 4)
    try:
        with pytest.warns(UserWarning, match="brew install libomp"):
            assert fs.AutoSelector("auto", cv=3).fit(X, X["x2"]).order_.tolist() == [2]
        with pytest.raises(ValueError, match="brew install libomp"):
            fs.AutoSelector("trees").fit(X, X["x2"])
    finally:
        trees.trees_are_available.cache_clear()


def test_a_blend_for_very_many_classes_has_no_trees_and_still_predicts():
    rng = np.random.default_rng(0)
    y = np.arange(1200) % 60
    X = 3 * rng.normal(size=(60, 4))[y] + rng.normal(size=(1200, 4))
    selector = fs.AutoSelector(task="classify").fit(X[:600], y[:600])
    assert not selector.history_["model"].str.contains("trees").any()
    assert selector.score(X[600:], y[600:]) > 0.6
