"""Prediction intervals from held-out errors: conformal prediction, with each error divided by its expected size.

The size comes from an additive model of the prediction and the features (Papadopoulos, Gammerman and Vovk, 2008). It
is fitted to the square roots of the absolute errors, which a few large ones cannot dominate.
"""

from dataclasses import dataclass
from math import ceil
from typing import Self

import numpy as np

from fshelpers.core.disclosure import round_outward
from fshelpers.core.encoder import Coding
from fshelpers.core.messages import check_number
from fshelpers.core.target import Numbers
from fshelpers.models.additive import Additive, fit_additive
from fshelpers.models.held_out import HeldOutRows
from fshelpers.models.linear import Linear
from fshelpers.models.rows import TrainingRows
from fshelpers.models.tasks.regression import limits_of
from fshelpers.networks.blas import one_thread
from fshelpers.stats.intervals import kish_rows

LEVEL = 0.9
MOST_COLUMNS = 150  # beyond them, and in a series, whose features drift, the size follows the prediction alone
LEAST_ROWS = 60  # for the size to vary at all
LEAST_ROOT = 0.3  # of the mean
SHARES = np.linspace(0, 1, 401)


@dataclass(frozen=True, eq=False)
class ErrorModel:
    """An interval is the prediction plus two of the `ratios`, times the square of what `root` gives.

    The inputs of `root` are the first `width` encoded columns and then the prediction, as `coding` has it. Each is
    clipped to its `bounds`. `ratios` are the quantiles at `SHARES` of so many held-out `rows`.
    """

    root: Additive
    width: int
    coding: Coding
    bounds: np.ndarray
    least_root: float
    ratios: np.ndarray
    rows: float
    limits: tuple[float, float]

    @classmethod
    def fit(cls, held_out: HeldOutRows, encoded: np.ndarray, coding: Coding, target: Numbers) -> Self:
        """`encoded` has the model's features for the held-out rows, and `target` is that of all training rows."""
        predictions, weights = held_out.outputs[:, 0], held_out.weights
        errors = held_out.truth - predictions
        width = encoded.shape[1] if encoded.shape[1] <= MOST_COLUMNS and not held_out.in_time else 0
        own = Coding(np.array([predictions.mean()]), np.array([1 / (predictions.std() or 1)]))
        X = np.column_stack([encoded[:, :width], own.encode(0, predictions)]).astype(float)
        roots = np.sqrt(np.abs(errors))
        usual = float(np.average(roots, weights=weights)) or 1.0
        root = Additive(Linear(np.zeros((width + 1, 1)), np.array([usual])), [])
        if len(X) >= LEAST_ROWS and np.ptp(roots) and np.ptp(X, axis=0).any():
            both = Coding(
                *(np.append(of_features[:width], more) for of_features, more in zip(coding, own, strict=True))
            )
            rows = TrainingRows(
                X, roots[:, None], Numbers(roots), weights / weights.mean(), held_out.folds, coding=both
            )
            with one_thread():
                root = fit_additive(rows)
        sizes = np.maximum(root.outputs(X)[:, 0], LEAST_ROOT * usual) ** 2
        ratios = (
            _of_a_series(errors / sizes, held_out) if held_out.in_time else _quantiles(errors / sizes, SHARES, weights)
        )
        bounds = np.array(round_outward(X.min(axis=0), X.max(axis=0)))
        low, high = limits_of(target.values)
        limits = -np.inf if low is None else low, np.inf if high is None else high
        return cls(root, width, own, bounds, LEAST_ROOT * usual, ratios.round(3), kish_rows(weights), limits)

    def roots(self, encoded: np.ndarray, predictions: np.ndarray) -> np.ndarray:
        """The square root of each row's expected error, before it is held above `least_root`."""
        X = np.column_stack([encoded[:, : self.width], self.coding.encode(0, predictions)])
        return self.root.outputs(np.clip(X, *self.bounds, out=X))[:, 0]

    def multiples(self, level: float) -> tuple[float, float]:
        """The two ratios between which a new row's falls with that probability. The prediction is never outside."""
        check_number("level", level, 0, 1)
        tail = max(1 - ceil((self.rows + 1) * level) / self.rows, 0) / 2
        low, high = np.interp([tail, 1 - tail], SHARES, self.ratios)
        return min(float(low), 0.0), max(float(high), 0.0)

    def interval(self, encoded: np.ndarray, predictions: np.ndarray, level: float = LEVEL) -> np.ndarray:
        """Rows by the lower and the upper end."""
        sizes = np.maximum(self.roots(encoded, predictions), self.least_root) ** 2
        return np.clip(predictions[:, None] + sizes[:, None] * self.multiples(level), *self.limits)


def _of_a_series(ratios: np.ndarray, held_out: HeldOutRows) -> np.ndarray:
    """Those of the worst period, on both sides. The next period may drift as far as that did, and either way."""
    periods = [rows for rows in held_out.by_fold if held_out.weights[rows].any()]
    each = [_quantiles(np.abs(ratios[rows]), np.abs(2 * SHARES - 1), held_out.weights[rows]) for rows in periods]
    return np.sign(SHARES - 0.5) * np.max(each, axis=0)


def _quantiles(values: np.ndarray, shares: np.ndarray, weights: np.ndarray) -> np.ndarray:
    return np.quantile(values, shares, weights=weights, method="inverted_cdf")
