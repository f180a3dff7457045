"""ProbeSelector with covariates, weights, censoring and very many features."""

import numpy as np
import pandas as pd
import pytest
from sklearn import config_context
from sklearn.linear_model import Ridge
from sklearn.pipeline import make_pipeline

import fshelpers as fs
from fshelpers.core.inputs import read_problem
from fshelpers.datasets.cohort import make_cohort
from fshelpers.datasets.generators import make_noise
from fshelpers.selection.probe.relevance import Contest
from tests.benchmarks.confounded import biased_sample, enrolled_late, proxies_of_age, ring_and_xor

pytestmark = pytest.mark.filterwarnings("ignore::fshelpers.core.messages.NoSignalWarning", "error::RuntimeWarning")


@pytest.mark.parametrize("task", ["classify", "regress", "survival"])
def test_of_many_proxies_of_age_only_the_one_that_adds_something_is_kept(task):
    X, y = proxies_of_age(task, seed=50, effect=0.7)
    selector = fs.ProbeSelector(adjust=["age", "sex"]).fit(X, y)
    assert selector.order_[0] == 2 and len(selector.order_) <= 2
    assert list(selector.get_feature_names_out()[:3]) == ["age", "sex", "marker"]
    assert "of 22 columns" in selector.reason_ and "adjusted for 'age' and 'sex'" in selector.reason_


def test_forcing_a_covariate_in_does_not_adjust_for_it():
    X, y = proxies_of_age("regress", seed=50)
    assert len(fs.ProbeSelector(keep=["age", "sex"]).fit(X, y).order_) > 15
    assert not fs.ProbeSelector(adjust=["age", "sex"]).fit(X, y).order_.size


def test_an_effect_whose_sign_depends_on_a_covariate_is_found():
    X = np.random.default_rng(0).normal(size=(300, 6))
    assert fs.ProbeSelector(adjust=[0]).fit(X, X[:, 0] * (1 + X[:, 3])).order_[0] == 3


def test_a_category_with_missing_values_is_adjusted_for_in_grouped_rows():
    data = make_noise(400, 6, structure="grouped", task="regress", seed=50)
    site = data.set_aside["group"].factorize()[0] % 4
    X = data.X.add(3 * (site % 2), axis=0).assign(site=pd.Categorical.from_codes(site - 1, list("abc")), constant=1)
    selector = fs.ProbeSelector(adjust=["constant", "site"])
    assert selector.fit(X, data.y + 2 * X["x3"], groups=data.set_aside["group"]).order_.tolist() == [3]


def test_too_many_covariates_are_refused():
    X = np.random.default_rng(0).normal(size=(20, 10))
    with pytest.raises(ValueError, match="8 terms.*20 rows"):
        fs.ProbeSelector(adjust=list(range(8))).fit(X, X[:, 9])


def test_weights_undo_a_biased_sample_and_can_be_routed():
    X, y, weights = biased_sample(seed=50, effect=0.5)
    assert set(fs.ProbeSelector().fit(X, y).order_[:2]) == {0, 1}
    with config_context(enable_metadata_routing=True):
        steps = fs.ProbeSelector().set_fit_request(sample_weight=True), Ridge().set_fit_request(sample_weight=False)
        assert make_pipeline(*steps).fit(X, y, sample_weight=weights)[0].order_.tolist() == [1]


def test_equal_weights_change_nothing_and_a_weight_of_zero_drops_the_row():
    X, y, _ = biased_sample(seed=50, rows=200)
    weighted = fs.ProbeSelector().fit(X, y, sample_weight=7.0 * (np.arange(len(X)) < 60))
    np.testing.assert_array_equal(weighted.relevance_, fs.ProbeSelector().fit(X[:60], y[:60]).relevance_)


def test_a_feature_that_raises_the_hazard_is_told_from_one_that_shortens_the_follow_up():
    X, y = enrolled_late(seed=50, rows=1000)
    assert not fs.ProbeSelector().fit(X, y).order_.size
    cohort = make_cohort()
    kept = set(fs.ProbeSelector().fit(cohort.X, cohort.y).get_feature_names_out())
    assert kept >= set(cohort.truth) and "enrolled" not in kept


@pytest.mark.parametrize("effect, kept", [(0.0, [0]), (0.5, [0, 1])])
def test_beside_a_true_effect_a_feature_that_sets_the_follow_up_must_change_the_hazard_too(effect, kept):
    rng = np.random.default_rng(0)
    X = rng.normal(size=(1000, 8))
    life, end = rng.exponential(np.exp(-1.2 * X[:, 0] - effect * X[:, 1])), np.exp(2 * X[:, 1])
    y = pd.DataFrame({"event": life < end, "time": np.minimum(life, end)})
    assert fs.ProbeSelector().fit(X, y).order_.tolist() == kept


@pytest.mark.parametrize("kind", ["xor", "ring"])
def test_one_network_sets_a_pair_among_2000_features_far_above_every_probe(kind):
    rng = np.random.default_rng(0)
    relevance, probes, _ = Contest.of(*read_problem(*ring_and_xor(kind, seed=50))).run(rng.permutation(1000), rng)
    assert relevance[:2].min() > 1.5 * max(probes.max(), relevance[2:].max())


def test_screening_favours_neither_noise_nor_its_probes():
    data = make_noise(100, 800, seed=50)
    rng = np.random.default_rng(0)
    relevance, probes, _ = Contest.of(*read_problem(data.X, data.y)).run(rng.permutation(100), rng)
    assert 35 <= np.count_nonzero(relevance > np.sort([*relevance, *probes])[-101]) <= 65
