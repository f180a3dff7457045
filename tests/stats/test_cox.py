import numpy as np
import pytest
from statsmodels.duration.hazard_regression import PHReg

from fshelpers.core.target import Survival
from fshelpers.stats import cox
from fshelpers.stats.concordance import concordance
from fshelpers.stats.partial_likelihood import PartialLikelihood, ties_for


def trial(rows=200, columns=6, effects=(1.0, -0.7, 0.5), seed=0):
    rng = np.random.default_rng(seed)
    X = rng.standard_normal((rows, columns))
    time = rng.exponential(np.exp(-X[:, : len(effects)] @ np.array(effects)))
    end = rng.exponential(2, rows)
    return X, Survival.of(np.ceil(20 * np.minimum(time, end)), time <= end)


@pytest.mark.parametrize("ties", ["breslow", "efron"])
def test_the_likelihood_and_its_derivatives_are_those_of_statsmodels(ties):
    X, target = trial()
    coefficients = np.linspace(-0.5, 0.5, 6)
    peer = PHReg(target.time, X, target.event, ties=ties)
    likelihood = PartialLikelihood(target, ties=ties)
    loss, expected = likelihood.evaluate(X @ coefficients)
    assert loss == pytest.approx(-peer.loglike(coefficients))
    assert (likelihood.events - expected) @ X == pytest.approx(peer.score(coefficients))
    assert likelihood.information(X, X @ coefficients, expected) == pytest.approx(-peer.hessian(coefficients))


def plain_parts(X, target, weights, risk, ties):
    """Each row's loss and score residual, from a loop over the events and their risk sets."""
    losses, scores = np.zeros(len(X)), np.zeros(X.shape)
    for time in np.unique(target.time[target.event]):
        tied = target.event & (target.time == time)
        for k in range(tied.sum()):
            present = (target.time >= time) - (k / tied.sum() * tied if ties == "efron" else 0)
            hazards = present * weights * np.exp(risk)
            observed = tied * weights / tied.sum()
            expected = observed.sum() * hazards / hazards.sum()
            losses += (observed * (np.log(hazards.sum()) - risk - 1) + expected) / weights
            scores += (observed - expected)[:, None] * (X - hazards @ X / hazards.sum())
    return losses, scores


@pytest.mark.parametrize("ties", ["breslow", "efron"])
@pytest.mark.parametrize("has_events", [True, False])
def test_each_rows_parts_are_those_of_the_formula(ties, has_events):
    X, target = trial(60)
    target = Survival.of(target.time, target.event & has_events & (target.time > 1))  # some leave before any event
    weights, risk = np.random.default_rng(1).uniform(0.2, 3, 60), X[:, 0]
    likelihood = PartialLikelihood(target, weights, ties)
    losses, scores = plain_parts(X, target, weights, risk, ties)
    assert likelihood.row_losses(risk) == pytest.approx(losses)
    assert likelihood.evaluate(risk)[0] == pytest.approx(weights @ losses)
    assert likelihood.score_residuals(X, risk) == pytest.approx(scores)


@pytest.mark.parametrize("most_newton_columns", [0, 64])
def test_without_a_penalty_the_fit_is_that_of_statsmodels(monkeypatch, most_newton_columns):
    monkeypatch.setattr(cox, "MOST_NEWTON_COLUMNS", most_newton_columns)
    X, target = trial()
    expected = PHReg(target.time, X, target.event).fit().params
    assert cox.ridge_cox(X, PartialLikelihood(target), 0) == pytest.approx(expected, abs=1e-4)


def test_whole_weights_are_repeated_rows():
    X, target = trial()
    weights = np.random.default_rng(1).integers(0, 4, len(X))
    rows = np.repeat(np.arange(len(X)), weights)
    repeated = cox.ridge_cox(X[rows], PartialLikelihood(target.take(rows)), 3)
    assert cox.ridge_cox(X, PartialLikelihood(target, weights.astype(float)), 3) == pytest.approx(repeated)


def test_the_path_solves_the_elastic_net_of_statsmodels():
    X, target = trial(120, 5)
    penalty = cox.PATH[9] * np.abs(target.values @ X).max() / cox.L1_RATIO / len(X)
    peer = PHReg(target.time, X, target.event).fit_regularized(alpha=penalty, L1_wt=cox.L1_RATIO)
    assert cox.cox_path(X, target)[9] == pytest.approx(peer.params, abs=0.02)


def test_the_path_lets_the_true_features_in_first_and_stops():
    X, target = trial(200, 1000, (1.0, -1.0, 1.0))
    sizes = np.count_nonzero(path := cox.cox_path(X, target, most=20), axis=1)
    assert set(np.argsort(-np.count_nonzero(path, axis=0))[:3]) == {0, 1, 2}
    assert sizes[-2] < 20 <= sizes[-1]


def test_the_penalty_spares_signal():
    X, target = trial(600, 20)
    unpenalised = cox.ridge_cox(X, PartialLikelihood(target), 0)
    assert cox.fit_cox(X, target)[:3] == pytest.approx(unpenalised[:3], rel=0.2)


def test_the_penalty_shrinks_noise_as_the_formula_says():
    """With information I, a ridge penalty shrinks the unpenalised estimate b to (I + penalty)⁻¹ I b.

    Here I is about the number of events, 385, so the two strongest penalties, 850 and 212, leave 0.31 and 0.64 of b.
    Cross-validation takes the second if a draw's noise happens to fit, so a bound of 0.5 holds for most draws only.
    """
    shares = []
    for seed in range(12):
        X, target = trial(600, 20, seed=seed)
        noise = X[:, 3:]
        peer = PHReg(target.time, noise, target.event, ties=ties_for(target))
        unpenalised = peer.fit().params
        information = -peer.hessian(unpenalised)
        found = cox.fit_cox(noise, target)
        shrunk = [
            np.linalg.solve(information + ridge * np.eye(17), information @ unpenalised) for ridge in (850, 212.5)
        ]
        assert any(found == pytest.approx(expected, abs=2e-3) for expected in shrunk)
        shares.append(np.linalg.norm(found) / np.linalg.norm(unpenalised))
    assert np.sum(np.array(shares) < 0.5) >= 11


def test_a_wide_table_predicts_new_rows():
    hidden, target = trial(300, 3)
    rng = np.random.default_rng(1)
    X = (np.repeat(hidden, 200, axis=1) + 3 * rng.standard_normal((300, 600))) / 10**0.5
    coefficients = cox.fit_cox(X[:100], target.take(slice(100)))
    assert concordance(target.labels[100:], X[100:] @ coefficients) > 0.72


@pytest.mark.parametrize("events", [0, 1, 12])
@pytest.mark.parametrize("scale", [0, 1])
def test_few_events_constant_columns_and_a_perfect_order_give_finite_coefficients(events, scale):
    X = scale * np.linspace(-2, 2, 12)[:, None] * np.ones(30)
    target = Survival.of(np.arange(12.0), np.arange(12) < events)
    assert np.isfinite(cox.fit_cox(X, target)).all()
    assert np.isfinite(cox.cox_path(X[:, :2], target)).all()
