"""Small versions of `bench_quality_conditional`, and the tables on which a careless method makes false discoveries."""

from functools import partial

import numpy as np
import pandas as pd
import pytest

import fshelpers as fs
from fshelpers.datasets.generators import make_xor
from fshelpers.selection.conditional import selector
from tests.benchmarks import conditional_tables as tables
from tests.selection.noise import MOST_FALSE_SIGNALS, SEEDS

pytestmark = pytest.mark.filterwarnings("ignore::fshelpers.core.messages.NoSignalWarning", "error::RuntimeWarning")


def fit(data):
    return fs.ConditionalSelector(**data.settings).fit(data.X, data.y, **data.rows)


def found(X, y, **rows):
    return sorted(sorted(members.tolist()) for members in fs.ConditionalSelector().fit(X, y, **rows).clusters_)


def normal(rows, columns):
    rng = np.random.default_rng(0)
    return rng.normal(size=(rows, columns)), rng


@pytest.mark.parametrize("kind", ["number", "class", "survival"])
def test_planted_features_are_told_from_their_neighbours(kind):
    data = tables.chain(0, columns=500, count=4, kind=kind)
    assert found(data.X, data.y) == [[feature] for feature in sorted(data.truth)]


def test_the_level_holds_among_real_correlated_features(reference_data):
    runs = [tables.omics(seed, columns=400, count=4) for seed in range(3)]
    true, false = np.sum([data.count(fit(data).clusters_) for data in runs], axis=0)
    assert true >= 9 and false <= 1


def test_a_product_and_a_square_are_told_from_their_copies():
    runs = [tables.copied(seed) for seed in range(2)]
    assert [data.count(fit(data).clusters_) for data in runs] == [(5, 0)] * 2


def test_a_pair_that_matters_only_together_is_found_among_many():
    data = make_xor(300, 500)
    assert found(data.X, data.y) == [[0], [1]]


@pytest.mark.parametrize(
    "make",
    [
        partial(tables.noise, columns=30),
        partial(tables.noise, structure="grouped", columns=30),
        partial(tables.noise, structure="time_ordered", columns=30),
        partial(tables.confounded, columns=30),
        partial(tables.confounded, columns=30, kind="survival"),
    ],
    ids=["independent", "grouped", "in time", "confounded", "confounded survival"],
)
def test_noise_is_seldom_kept(make):
    assert sum(bool(fit(make(seed)).clusters_) for seed in SEEDS) <= MOST_FALSE_SIGNALS


def test_groups_that_are_not_declared_do_mislead():
    data = tables.noise(0, "grouped", "regress", columns=10)
    assert found(data.X, data.y) and not found(data.X, data.y, **data.rows)
    assert "independent ones" in fit(data).reason_


def test_a_signal_is_found_in_groups():
    data = tables.noise(0, "grouped", "regress", rows=600, columns=10)
    assert found(data.X, data.y + data.X[:, 3], **data.rows) == [[3]]


def test_a_covariate_is_passed_on_and_is_no_finding():
    data = tables.confounded(0, columns=6)
    X = pd.DataFrame(data.X).add_prefix("x").assign(marker=np.random.default_rng(1).normal(size=300))
    fitted = fs.ConditionalSelector(adjust="x0").fit(X, data.y + X["marker"])
    assert fitted.get_feature_names_out().tolist() == ["x0", "marker"] and fitted.order_.tolist() == [7]
    assert np.isnan(fitted.q_values_[0]) and "x0" not in fitted.history_["feature"].tolist()


def test_a_kept_feature_leaves_nothing_to_its_copy():
    X, rng = normal(200, 3)
    X[:, 1] = X[:, 0]
    fitted = fs.ConditionalSelector(keep=[1]).fit(X, X[:, 0] + rng.normal(size=200))
    assert fitted.order_.tolist() == [1] and fitted.clusters_ == []


def test_copies_with_several_terms_each_share_one_cluster():
    X, rng = normal(500, 3)
    colour = rng.choice(list("abcd"), 500)
    y = 2 * X[:, 0] + X[:, 0] ** 2 + 2 * pd.Series(colour).map({"a": -2, "b": 0, "c": 1, "d": 3}) + rng.normal(size=500)
    X = pd.DataFrame(X).assign(again=X[:, 0], colour=colour, shade=np.char.upper(colour))
    fitted = fs.ConditionalSelector().fit(X, y)
    assert sorted(sorted(members.tolist()) for members in fitted.clusters_) == [[0, 3], [4, 5]]
    assert len(fitted.order_) == 2 and (fitted.cluster_q_values_ < 0.02).all() and (fitted.q_values_ > 0.1).all()
    assert fitted.history_["cluster"][:4].tolist() == [0, 0, 1, 1] and "cannot tell apart" in fitted.reason_


def test_each_of_several_classes_has_its_feature():
    X, rng = normal(400, 20)
    y = (2 * X[:, :3] + rng.gumbel(size=(400, 3))).argmax(axis=1)
    y[:2] = 3
    assert found(X, y) == [[0], [1], [2]]


def test_rare_features_that_meet_a_rare_class_by_chance_are_not_kept():
    rng = np.random.default_rng(0)
    assert found(rng.random((400, 500)) < 0.01, np.arange(400) < 6) == []


def test_a_feature_that_varies_in_one_row_has_no_term_to_offer():
    assert found(np.eye(50)[:, :1], np.arange(50) % 2) == []


def test_a_feature_that_only_shortens_the_follow_up_is_not_kept():
    X, rng = normal(1500, 3)
    y = tables.censored(np.exp(1.5 * X[:, 0]), rng, censoring=np.exp(1.5 * X[:, 1]))
    assert found(X, y) == [[0]]


def test_weights_choose_the_population_and_only_their_ratios_matter():
    X, rng = normal(400, 4)
    first = np.arange(400) < 200
    y = np.where(first, X[:, 0], X[:, 1]) + 0.5 * rng.normal(size=400)
    assert found(X, y) == [[0], [1]]
    for weights in (first, np.where(first, 1e6, 1e3)):
        assert found(X, y, sample_weight=weights) == [[0]]


def test_it_says_when_the_models_are_as_large_as_they_may_be(monkeypatch):
    monkeypatch.setattr("fshelpers.selection.conditional.posterior.MOST_SLOTS", 3)
    X, _ = normal(300, 6)
    with pytest.warns(selector.UncertainLevelWarning, match="more features seem to matter"):
        fitted = fs.ConditionalSelector().fit(X, X @ 0.93 ** np.arange(6))
    assert "may be above 0.1" in fitted.reason_


@pytest.mark.parametrize("fdr", [0, 0.5, "0.1"])
def test_the_level_is_checked(fdr):
    X, _ = normal(30, 3)
    with pytest.raises(ValueError, match="fdr must be a number from 0.01"):
        fs.ConditionalSelector(fdr).fit(X, X[:, 0])


@pytest.mark.parametrize("settings", [{}, {"slope": 0.01}, {"kind": "class"}])
def test_the_best_proxy_of_many_small_effects_is_no_discovery(settings):
    made = [tables.shared_factor(seed, **settings) for seed in range(12)]
    false = [data.count(fs.ConditionalSelector().fit(data.X, data.y).clusters_)[1] for data in made]
    assert np.count_nonzero(false) <= 2


def test_large_effects_are_still_found_beside_many_small_ones():
    data = tables.modules(0)
    found = fs.ConditionalSelector().fit(data.X, data.y)
    assert {50, 100} <= set(found.order_) and data.count(found.clusters_)[1] == 0
