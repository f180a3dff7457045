"""Penalised Cox models on a standardised matrix: ridge to predict, and an elastic-net path to rank.

A choice of features takes hundreds of fits. skglm compiles for half a minute in each new process, and statsmodels takes
0.3 s for a small unpenalised fit, so the likelihood goes to Newton's method, SciPy or scikit-learn instead. The tests
compare the result with statsmodels'.
"""

from collections.abc import Iterator, Sequence

import numpy as np
from scipy.optimize import minimize
from sklearn.linear_model import enet_path

from fshelpers.core.folds import Fold
from fshelpers.core.quiet import ignoring
from fshelpers.core.sampling import weighted_sample
from fshelpers.core.target import Survival
from fshelpers.stats.newton import MOST_STEPS, Derivatives, descend, newton
from fshelpers.stats.partial_likelihood import PartialLikelihood, ties_for

# A ridge penalty is the number of columns over one of these: the variance of the risk score that it expects.
RISK_VARIANCES = 0.02 * 4.0 ** np.arange(7)
TUNING_FOLDS = 3
MOST_TUNING_ROWS = 4000
MOST_NEWTON_COLUMNS = 64
L1_RATIO = 0.9
PATH = np.geomspace(1, 0.002, 50)[1:]


def fit_cox(
    X: np.ndarray, target: Survival, weights: np.ndarray | None = None, folds: Sequence[Fold] | None = None
) -> np.ndarray:
    """The coefficients of a ridge Cox model, so that ``X @ coefficients`` is a risk score.

    The penalty is lowered for as long as the held-out partial likelihood rises. Pass `folds` if rows are grouped or in
    time order. Only the ratios of the weights matter.
    """
    X = np.asarray(X, dtype=float)
    weights = _relative(weights, len(X))
    if not X.shape[1] or not (weights * target.event).any():
        return np.zeros(X.shape[1])
    penalties = X.shape[1] / RISK_VARIANCES
    folds = _dealt_folds(target) if folds is None else folds
    paths = [_held_out_losses(X, target, weights, fold, penalties) for fold in folds]
    best, least = penalties[0], np.inf
    for penalty, *losses in zip(penalties, *paths, strict=True):
        if sum(losses) > least:
            break
        best, least = penalty, sum(losses)
    return ridge_cox(X, PartialLikelihood(target, weights, ties_for(target)), best)


def ridge_cox(
    X: np.ndarray,
    likelihood: PartialLikelihood,
    penalty: float,
    start: np.ndarray | None = None,
    tolerance: float = 1e-6,
) -> np.ndarray:
    """The coefficients b that minimise ``loss(X b) + penalty |b|² / 2``: by Newton's method, or L-BFGS if many."""

    def evaluate(coefficients: np.ndarray) -> tuple[float, np.ndarray, np.ndarray]:
        loss, expected = likelihood.evaluate(X @ coefficients)
        gradient = (expected - likelihood.events) @ X + penalty * coefficients
        return loss + penalty * (coefficients @ coefficients) / 2, gradient, expected

    def objective(coefficients: np.ndarray) -> tuple[float, Derivatives]:
        loss, gradient, expected = evaluate(coefficients)
        return loss, lambda: (gradient, likelihood.information(X, X @ coefficients, expected) + ridge)

    start = np.zeros(X.shape[1]) if start is None else start
    if X.shape[1] > MOST_NEWTON_COLUMNS:
        options = {"ftol": tolerance / 1e4}
        return minimize(lambda b: evaluate(b)[:2], start, jac=True, method="L-BFGS-B", options=options).x
    ridge = penalty * np.eye(X.shape[1])
    return newton(objective, start, tolerance)[0]


def cox_path(X: np.ndarray, target: Survival, weights: np.ndarray | None = None, most: int = 100) -> np.ndarray:
    """Penalties by columns: the coefficients along an elastic-net path, until `most` columns, or all, are in.

    Each penalty is solved by reweighted least squares, on the columns that are in or about to enter (Simon, Friedman,
    Hastie and Tibshirani, "Regularization paths for Cox's proportional hazards model via coordinate descent", 2011).
    """
    X = np.asfortranarray(X, dtype=float)
    likelihood = PartialLikelihood(target, _relative(weights, len(X)))
    coefficients = np.zeros(X.shape[1])
    pull = np.abs((likelihood.events - likelihood.evaluate(np.zeros(len(X)))[1]) @ X)
    if pull.max(initial=0) < 1e-9:
        return coefficients[None]
    path = []
    for penalty in PATH * pull.max():
        working = np.flatnonzero((coefficients != 0) | (pull > 0.9 * penalty))
        if working.size:
            coefficients[working], expected = _elastic_net(X[:, working], likelihood, penalty, coefficients[working])
            pull = np.abs((likelihood.events - expected) @ X)
        path.append(coefficients.copy())
        if np.count_nonzero(coefficients) >= min(most, X.shape[1], len(X) // 2):
            break
    return np.array(path)


def _elastic_net(
    X: np.ndarray, likelihood: PartialLikelihood, penalty: float, coefficients: np.ndarray
) -> tuple[np.ndarray, np.ndarray]:
    """The coefficients at an L1 penalty, and the events that they expect of each row."""

    def objective(coefficients: np.ndarray) -> tuple[float, np.ndarray]:
        loss, expected = likelihood.evaluate(X @ coefficients)
        size = np.abs(coefficients).sum() + (1 / L1_RATIO - 1) * (coefficients @ coefficients) / 2
        return loss + penalty * size, expected

    loss, expected = objective(coefficients)
    for _ in range(MOST_STEPS):
        root = np.sqrt(expected + 1e-12)
        scaled = np.asfortranarray((X - expected @ X / expected.sum()) * root[:, None])
        response = scaled @ coefficients + (likelihood.events - expected) / root
        with ignoring("Objective did not converge"):
            solved = enet_path(
                scaled,
                response,
                l1_ratio=L1_RATIO,
                alphas=[penalty / L1_RATIO / len(X)],
                coef_init=coefficients.copy(),
                precompute=False,
                check_input=False,
                tol=1e-5,
            )[1][:, 0]
        if (reached := descend(objective, coefficients, solved - coefficients, loss)) is None:
            break
        gain = loss - reached[1]
        coefficients, loss, expected = reached
        if gain < max(0.02, 1e-5 * len(X)):
            break
    return coefficients, expected


def _relative(weights: np.ndarray | None, rows: int) -> np.ndarray:
    return np.ones(rows) if weights is None else weights / (weights.mean() or 1)


def _dealt_folds(target: Survival) -> list[Fold]:
    """Rows dealt round the folds in the order of event and time, so that the folds are alike."""
    home = np.argsort(np.lexsort([target.time, target.event])) % TUNING_FOLDS
    return [(np.flatnonzero(home != fold), np.flatnonzero(home == fold)) for fold in np.unique(home)]


def _held_out_losses(
    X: np.ndarray, target: Survival, weights: np.ndarray, fold: Fold, penalties: np.ndarray
) -> Iterator[float]:
    """The loss on a fold's test rows at each penalty. A penalty is a prior, so a sample of the rows can choose it."""
    samples = [weighted_sample(target, rows, MOST_TUNING_ROWS) for rows in fold]
    fitting, testing = (PartialLikelihood(target.take(rows), weights[rows] * factors) for rows, factors in samples)
    known, unseen = (X[rows] for rows, _ in samples)
    if X.shape[1] > 2 * len(known):  # the coefficients lie in the span of the rows
        squares, directions = np.linalg.eigh(known @ known.T)
        spans = squares > 1e-9 * max(squares[-1], 1)
        unseen = unseen @ known.T @ directions[:, spans] / np.sqrt(squares[spans])
        known = directions[:, spans] * np.sqrt(squares[spans])
    coefficients = None
    for penalty in penalties:
        coefficients = ridge_cox(known, fitting, penalty, coefficients, tolerance=0.5)
        yield testing.evaluate(unseen @ coefficients)[0]
