"""Ridge regression with its penalty tuned. One eigendecomposition serves every penalty."""

from typing import NamedTuple

import numpy as np
from scipy.linalg import eigh

from fshelpers.core.folds import Fold

# Multiples of the mean eigenvalue of the Gram matrix.
PENALTIES = np.logspace(2, -5, 15)


class Ridge(NamedTuple):
    """Coefficients (inputs by outputs), and how the chosen penalty did on the `tested` rows when held out."""

    coefficients: np.ndarray
    intercept: np.ndarray
    penalty: float
    tested: np.ndarray
    held_out: np.ndarray
    error: float


class _Decomposition:
    """The weighted, centred inputs in their principal axes."""

    def __init__(self, X: np.ndarray, Y: np.ndarray, weights: np.ndarray) -> None:
        self.shares = (weights / weights.sum()).astype(X.dtype)
        self.centre = self.shares @ X
        self.mean = self.shares @ Y
        root = np.sqrt(weights).astype(X.dtype)[:, None]
        centred = X - self.centre
        weighted = centred * root
        wide = X.shape[1] > len(X)
        gram = weighted @ weighted.T if wide else weighted.T @ weighted
        values, vectors = eigh(gram, driver="evd", check_finite=False)
        real = values > max(values[-1], 0) * np.finfo(X.dtype).eps * 10
        self.values = values[real].astype(float)
        self.axes = weighted.T @ (vectors[:, real] / np.sqrt(values[real])) if wide else vectors[:, real]
        del weighted  # on many rows, this and the next are the largest arrays of a fit
        self.scores = centred @ self.axes
        self.moments = self.scores.T @ (weights[:, None] * (Y - self.mean)).astype(X.dtype)

    def solutions(self, penalties: np.ndarray) -> np.ndarray:
        """Penalties by axes by outputs."""
        return self.moments / (self.values + penalties[:, None])[:, :, None]

    def predictions(self, scores: np.ndarray, penalties: np.ndarray) -> np.ndarray:
        """Penalties by rows by outputs."""
        solutions = self.solutions(penalties).astype(scores.dtype)
        return np.tensordot(solutions, scores, (1, 1)).transpose(0, 2, 1) + self.mean


def fit_ridge(X: np.ndarray, Y: np.ndarray, weights: np.ndarray, folds: list[Fold] | None = None) -> Ridge:
    """Choose the penalty by leaving out each row in turn, which has a closed form, or else by `folds`."""
    whole = _Decomposition(X, Y, weights)
    penalties = PENALTIES * (whole.values.mean() if whole.values.size else 1.0)
    folds = [fold for fold in folds or [] if weights[fold[0]].any() and weights[fold[1]].any()]
    if folds:
        tested = np.concatenate([test for _, test in folds])
        held_out = np.concatenate([_in_fold(X, Y, weights, fold, penalties) for fold in folds], axis=1)
    else:
        tested = np.arange(len(X))
        held_out = _leave_one_out(whole, Y, weights, penalties)
    errors = np.average(((held_out - Y[tested]) ** 2).sum(axis=2), axis=1, weights=weights[tested])
    best = int(errors[: _trustworthy(whole, penalties)].argmin())
    coefficients = whole.axes @ whole.solutions(penalties[[best]])[0]
    intercept = whole.mean - whole.centre @ coefficients
    return Ridge(coefficients, intercept, float(penalties[best]), tested, held_out[best], float(errors[best]))


def _trustworthy(whole: _Decomposition, penalties: np.ndarray) -> int:
    """How many of the penalties are large enough for the leverages to survive rounding."""
    least = 30 * np.finfo(whole.scores.dtype).eps * whole.values.max(initial=0)
    return max(1, int((penalties > least).sum()))


def _leave_one_out(whole: _Decomposition, Y: np.ndarray, weights: np.ndarray, penalties: np.ndarray) -> np.ndarray:
    inverses = (1 / (whole.values + penalties[:, None])).astype(whole.scores.dtype)
    leverage = whole.shares + weights * (inverses @ (whole.scores**2).T)
    residuals = Y - whole.predictions(whole.scores, penalties)
    return Y - residuals / np.maximum(1 - leverage, 1e-12)[:, :, None]


def _in_fold(X: np.ndarray, Y: np.ndarray, weights: np.ndarray, fold: Fold, penalties: np.ndarray) -> np.ndarray:
    train, test = fold
    part = _Decomposition(X[train], Y[train], weights[train])
    return part.predictions((X[test] - part.centre) @ part.axes, penalties)
