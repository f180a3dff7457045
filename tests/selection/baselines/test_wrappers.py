from itertools import islice

import numpy as np
import pandas as pd
import pytest
from sklearn.linear_model import LinearRegression
from sklearn.model_selection import KFold, cross_val_score

from fshelpers.core.inputs import read_problem
from fshelpers.core.messages import NoSignalWarning
from fshelpers.selection.baselines import GeneticSelector, HVSSelector, SensitivitySelector
from fshelpers.selection.baselines.genetic import evolve
from fshelpers.selection.baselines.hvs import smallest_close_to_best, weight_shares
from fshelpers.selection.baselines.network import fit_network
from fshelpers.selection.baselines.sensitivity import sensitivities


@pytest.fixture(scope="module")
def problem():
    rng = np.random.default_rng(0)
    X = rng.normal(size=(180, 7))
    return X, X[:, 2] + X[:, 5] ** 2 + 0.2 * rng.normal(size=180)


@pytest.mark.parametrize("kind", [HVSSelector, SensitivitySelector, GeneticSelector])
@pytest.mark.parametrize("task", ["classify", "regress"])
def test_a_line_and_a_square_are_found_beside_a_forced_column(problem, kind, task):
    X, y = problem
    order = kind(keep=[0]).fit(X, y > 1 if task == "classify" else y).order_
    assert order[0] == 0 and {2, 5} <= set(order) and len(order) <= 5


def test_weight_shares_follow_the_formula():
    rng = np.random.default_rng(0)
    W, V = rng.normal(size=(4, 3)), rng.normal(size=(3, 2))
    expected = [
        sum(abs(W[i, j]) / sum(abs(W[:, j])) * abs(V[j, o]) / sum(abs(V[:, o])) for j in range(3) for o in range(2))
        for i in range(4)
    ]
    np.testing.assert_allclose(weight_shares(W, V), expected)


def test_hvs_gives_up_only_what_is_within_a_standard_error():
    wobble = np.tile([1.0, -1.0], 50)
    assert smallest_close_to_best(np.array([0.5 + wobble, 0 * wobble, 0.09 + wobble, 0.11 + wobble])) == 2


def test_hvs_prunes_one_column_a_step_and_keeps_those_of_the_chosen_step(problem):
    selector = HVSSelector().fit(*problem)
    history = selector.history_
    assert history["size"].tolist() == list(range(7, -1, -1))
    assert history["pruned"][history["chosen"].argmax() :].sum()[::-1] == selector.order_.tolist()


def test_held_out_groups_show_that_knowing_the_group_is_no_signal():
    rng = np.random.default_rng(0)
    groups = np.repeat(np.arange(18), 10)
    X, y = rng.normal(size=(18, 7))[groups], rng.normal(size=18)[groups]
    mixed, apart = (HVSSelector(keep=[0]).fit(X, y, groups=told).history_["error"][0] for told in (None, groups))
    assert apart > 10 * mixed


@pytest.mark.parametrize("selector", [HVSSelector(), GeneticSelector(LinearRegression())])
def test_a_relation_that_later_rows_reverse_is_no_signal(selector):
    X = np.random.default_rng(0).normal(size=(180, 1))
    y = X[:, 0] * np.where(np.arange(180) < 60, 4, -1)
    with pytest.warns(NoSignalWarning, match="No signal"):
        selector.set_params(time_ordered=True).fit(X, y)


def test_sensitivity_is_the_range_of_the_prediction_with_the_rest_at_their_means(problem):
    X, y = problem
    network = fit_network(*read_problem(X, y), 0)
    expected = [np.ptp(network.predict(np.where(np.arange(7) == j, X, X.mean(axis=0)))) for j in range(7)]
    np.testing.assert_allclose(sensitivities(network, read_problem(X, y)[0]), expected)


def test_sensitivity_repeats_until_no_column_falls_below_the_phantom(problem):
    history = SensitivitySelector().fit(*problem).history_
    assert history["kept"].equals(history["sensitivity"] > history["phantom"])
    assert history.groupby("round")["kept"].all().tolist() == [False] * (history["round"].max() - 1) + [True]


def test_evolution_reaches_a_known_optimum_and_never_falls_back():
    wanted = np.arange(30) % 3 == 0
    search = list(islice(evolve(lambda genes: (genes == wanted).sum(), 30, 20, np.random.RandomState(0)), 40))
    assert pd.Series([values[0] for _, values in search]).is_monotonic_increasing
    assert (search[-1][0][0] == wanted).all()


def test_fitness_is_the_validated_score_less_the_penalty(problem):
    X, y = problem
    selector = GeneticSelector(LinearRegression(), cv=KFold(3), penalty=0.1).fit(X, y)
    score = cross_val_score(LinearRegression(), selector.transform(X), y, cv=KFold(3)).mean()
    assert selector.history_["best_fitness"].iloc[-1] == pytest.approx(score - 0.1 * len(selector.order_) / 7)


@pytest.mark.parametrize(
    ("selector", "rows", "message"),
    [
        (GeneticSelector(population=1), 10, "population"),
        (GeneticSelector(), 5002, "faster estimator"),
        (SensitivitySelector(0), 10, "n_networks"),
        (HVSSelector(), 1_000_002, "2,000,000 cells"),
    ],
)
def test_bad_settings_and_large_tables_are_refused(selector, rows, message):
    with pytest.raises(ValueError, match=message):
        selector.fit(np.eye(rows, 2), np.arange(rows) % 2)
