"""The sampler's fast paths beside plain sums over every model."""

from itertools import combinations
from math import comb

import numpy as np
import pytest
from scipy.stats import betabinom

from fshelpers.core.design import Design
from fshelpers.core.table import as_table
from fshelpers.selection.conditional.clusters import find_clusters, q_values
from fshelpers.selection.conditional.design_effect import design_effect
from fshelpers.selection.conditional.model import BayesianRegression, LinearModel
from fshelpers.selection.conditional.sampler import Chain
from fshelpers.selection.conditional.screening import promising_products
from fshelpers.selection.conditional.terms import Dictionary
from tests.benchmarks import conditional_tables as tables

ROWS = 40
# Two similar features with two terms each, a third feature, and its product with a covariate.
OWNERS = np.array([[0, 0], [0, 0], [1, 1], [1, 1], [2, 2], [2, 3]])
WEIGHTS = np.array([0.5, 0.1, 0.5, 0.1, 0.5, 0.3])


def problem(outputs):
    rng = np.random.default_rng(0)
    terms = rng.normal(size=(6, ROWS))
    terms[2:4] = terms[:2] + 0.2 * terms[2:4]
    y = np.linalg.qr((terms[0] + terms[1] + 0.3 * terms[4])[:, None] + rng.normal(size=(ROWS, outputs)))[0]
    return BayesianRegression(np.vstack([terms / np.sqrt(ROWS), y.T]), OWNERS, np.log(WEIGHTS), 3, ROWS, 6)


def plain_posterior(problem, terms):
    """The beta-binomial prior of the features, the terms' weights, and the g-prior's Bayes factor."""
    X, y = problem.columns[terms].T, problem.columns[6:].T
    g = ROWS / y.shape[1]
    fitted = X @ np.linalg.lstsq(X, y)[0]
    factor = (1 + g) ** (-len(terms) * y.shape[1] / 2) * np.linalg.det(y.T @ (y - g / (1 + g) * fitted)) ** (-ROWS / 2)
    size = len(set(OWNERS[terms].ravel()) - {3})
    prior = betabinom(3, 1, 3 / 2)
    return factor * WEIGHTS[terms].prod() * prior.pmf(size) / comb(3, size) / prior.pmf(0)


@pytest.mark.parametrize("outputs", [1, 2])
def test_updated_odds_equal_those_of_fitting_each_model(outputs):
    posed = problem(outputs)
    model = LinearModel(posed, [2, 0, 5, 3])
    model.drop(0)
    model.add(1)
    model.drop(3)
    assert np.exp(posed.log_posterior(model.terms)) == pytest.approx(plain_posterior(posed, model.terms))
    for instead_of in (None, 2, 5):
        others = [term for term in model.terms if term != instead_of]
        sums = model.cumulative_odds(instead_of, 0.0)
        expected = [0 if term in others else plain_posterior(posed, [*others, term]) for term in range(6)]
        np.testing.assert_allclose(np.diff(sums) / sums[0], np.divide(expected, plain_posterior(posed, others)), 1e-6)


def test_a_chain_visits_each_term_as_often_as_the_posterior_holds_it():
    posed = problem(1)
    models = [list(terms) for size in range(7) for terms in combinations(range(6), size)]
    shares = np.array([plain_posterior(posed, terms) for terms in models])
    exact = shares @ [np.isin(range(6), terms) for terms in models] / shares.sum()
    chain = Chain(posed, [], [{0: 2, 1: 3, 2: 0, 3: 1}], np.random.default_rng(0))
    visits = np.mean([np.isin(range(6), chain.sweep()) for _ in range(1000)], axis=0)
    np.testing.assert_allclose(visits, exact, atol=0.06)


def test_screening_in_blocks_finds_the_best_products(monkeypatch):
    monkeypatch.setattr("fshelpers.selection.conditional.screening.BLOCK_CELLS", 600)
    rng = np.random.default_rng(0)
    dictionary, residuals = Dictionary(as_table(rng.normal(size=(60, 30)))), rng.normal(size=(60, 2))

    def gain(pair):
        product = dictionary.bounded[pair[0]] * dictionary.bounded[pair[1]]
        return ((product @ residuals) ** 2).sum() / (product @ product)

    found = promising_products(dictionary, residuals, np.zeros(0, dtype=int), 5, all_pairs=True)
    assert set(map(tuple, found.owners.tolist())) == set(sorted(combinations(range(30), 2), key=gain)[-5:])


def test_only_correlated_features_that_stand_in_for_each_other_are_clustered():
    rng = np.random.default_rng(0)
    X = rng.normal(size=(200, 5))
    X[:, :3] += 2 * rng.normal(size=(200, 1))
    turn = np.arange(100)
    draws = np.column_stack([turn < 70, turn >= 70, turn % 10 < 6, turn < 55, turn >= 55])
    clusters = find_clusters(draws, Dictionary(as_table(X)), 0.95)
    described = [(cluster.members.tolist(), cluster.probability) for cluster in clusters]
    assert described == [([0, 1], 1.0), ([2], 0.6), ([3], 0.55), ([4], 0.45)]


def test_q_values_are_running_means_and_carry_no_hopeless_finding():
    np.testing.assert_allclose(q_values(np.array([0.9, 1, 0.92]), 100), [0.19 / 3, 0.01, 0.045])
    assert q_values(np.append(np.ones(50), 0.1), 100)[-1] == pytest.approx(0.45)


@pytest.mark.parametrize("structure", ["independent", "grouped", "time_ordered"])
def test_the_design_effect_is_that_of_the_true_correlations(structure):
    data = tables.noise(0, structure, "regress", rows=3000, columns=20)
    design = Design.read(data.X, data.y, time=structure == "time_ordered", **data.rows)
    fellows = np.bincount(design.group_codes)[design.group_codes].mean() - 1 if data.rows else 0
    expected = 1.81 / 0.19 if structure == "time_ordered" else 1 + 0.81 * fellows
    effect = design_effect(design, (data.X - data.X.mean(axis=0)).T, (data.y - data.y.mean())[:, None])
    assert 0.9 * expected < effect < 1.4 * expected
