"""Small versions of the survival benchmark."""

import numpy as np
import pandas as pd
import pytest

import fshelpers as fs
from fshelpers.core.target import as_target
from fshelpers.datasets.cohort import HAZARD_RATIOS, make_cohort
from fshelpers.stats.cox import ridge_cox
from fshelpers.stats.partial_likelihood import PartialLikelihood
from tests.benchmarks.bench_quality_survival import load, nested, says_no_signal, shuffled
from tests.selection.noise import MOST_FALSE_SIGNALS, SEEDS


def test_the_cohort_has_the_hazard_ratios_that_it_states():
    data = make_cohort(20_000, 7)
    coefficients = ridge_cox(data.X.to_numpy(), PartialLikelihood(as_target(data.y)), 0)
    assert np.exp(coefficients) == pytest.approx([*HAZARD_RATIOS.values(), 1, 1, 1], rel=0.05)


def test_the_true_features_of_the_cohort_are_chosen_and_the_date_of_joining_is_not():
    data = make_cohort(1000, 10, seed=50)
    kept = set(fs.AutoSelector("auto", cv=3).fit(data.X, data.y).get_feature_names_out())
    assert set(data.truth) <= kept and "enrolled" not in kept


@pytest.mark.parametrize(("name", "ridge"), [("whas500", 0.769), ("GBSG2", 0.678)])
def test_fewer_features_keep_up_with_ridge_cox_on_all(reference_data, name, ridge):
    data = load(reference_data, name)
    linear, (few, every) = (nested(data, model, n_repeats=1, inner_folds=3) for model in ("linear", "auto"))
    assert linear[1]["score"] == pytest.approx(ridge, abs=0.015) and every["score"] > ridge - 0.015
    assert few["vs_all"] > -0.02 and few["size"] < 0.75 * every["size"]


@pytest.mark.parametrize("censored", [0.3, 0.8])
def test_a_shuffled_target_has_no_signal(censored):
    assert 1 - shuffled(censored, 50)[1]["died"].mean() == pytest.approx(censored, abs=0.01)
    assert sum(not says_no_signal("auto", censored, 50 + seed) for seed in SEEDS) <= MOST_FALSE_SIGNALS


def test_the_few_events_of_a_long_table_are_not_sampled_away():
    rng = np.random.default_rng(0)
    X = rng.normal(size=(200_000, 8))
    life = rng.exponential(np.exp(-0.8 * X[:, :3].sum(axis=1)))
    end = np.sort(life)[40]
    y = pd.DataFrame({"event": life < end, "time": np.minimum(life, end)})
    selector = fs.AutoSelector(max_rows=2000).fit(X, y)
    assert sorted(selector.order_) == [0, 1, 2]
    slopes = selector.predict(np.eye(8)[:3]) - selector.predict(np.zeros((1, 8)))
    assert slopes == pytest.approx([0.8] * 3, abs=0.3)
