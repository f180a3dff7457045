"""The regularised linear model of each task: ridge, logistic or Cox regression."""

from dataclasses import dataclass

import numpy as np
from sklearn.exceptions import ConvergenceWarning
from sklearn.linear_model import LogisticRegression

from fshelpers.core.quiet import ignoring
from fshelpers.core.target import Classes, Survival
from fshelpers.models.calibration import calibrate, for_each_class
from fshelpers.models.ridge import Ridge, fit_ridge
from fshelpers.models.rows import TrainingRows
from fshelpers.stats.cox import fit_cox

ABSENT = -20.0  # the log-odds of a class that the training rows lack
MOST_ROWS = 50_000


@dataclass(frozen=True, eq=False)
class Linear:
    """`coefficients` are encoded features by outputs."""

    coefficients: np.ndarray
    intercept: np.ndarray

    def outputs(self, X: np.ndarray) -> np.ndarray:
        """Rows by outputs."""
        return X @ self.coefficients + self.intercept

    def for_classes(self, present: np.ndarray, n_classes: int) -> "Linear":
        """A model that was fitted on the codes `present`, with an output for each of the target's classes."""
        if len(present) == n_classes:
            return self
        coefficients = np.zeros((len(self.coefficients), n_classes))
        intercept = np.full(n_classes, ABSENT)
        coefficients[:, present] = for_each_class(self.coefficients)
        intercept[present] = for_each_class(self.intercept[None])[0]
        return Linear(coefficients, intercept)


def fit_linear(rows: TrainingRows) -> Linear:
    """The model that suits the target."""
    rows = rows.at_most(MOST_ROWS)
    if isinstance(rows.target, Survival):
        return Linear(fit_cox(rows.X, rows.target, rows.weights, rows.folds)[:, None], np.zeros(1))
    ridge = fit_ridge(rows.X, rows.Y, rows.weights, rows.folds)
    if not rows.target.is_class:
        return Linear(ridge.coefficients, ridge.intercept)
    if rows.wide:  # the classes are separable, and least squares then generalises better than the log-loss
        return as_log_odds(Linear(ridge.coefficients, ridge.intercept), ridge, rows)
    # Log-odds are about a least-squares fit over its residual variance, which carries the tuned penalty over.
    variance = max(ridge.error / rows.Y.shape[1], 1e-3)
    return _fit_logistic(rows, 1 / (ridge.penalty * variance))


def fit_constant(rows: TrainingRows) -> Linear:
    """The dummy baseline: the mean, or the rates of the classes."""
    flat = np.zeros((rows.X.shape[1], rows.Y.shape[1]))
    if not isinstance(rows.target, Classes):
        return Linear(flat, np.average(rows.Y, axis=0, weights=rows.weights))
    rates = np.average(rows.target.matrix(), axis=0, weights=rows.weights)
    logs = np.log(np.maximum(rates, np.exp(ABSENT)))
    return Linear(flat, np.diff(logs) if len(logs) == 2 else logs)


def as_log_odds(readout: Linear, ridge: Ridge, rows: TrainingRows) -> Linear:
    """A least-squares fit to the indicators of classes, rescaled as its held-out outputs require."""
    tested = ridge.tested
    slope, offsets = calibrate(for_each_class(ridge.held_out), rows.target.values[tested], rows.weights[tested])
    offsets = np.diff(offsets) if len(offsets) == 2 else offsets
    return Linear(slope * readout.coefficients, slope * readout.intercept + offsets)


def _fit_logistic(rows: TrainingRows, C: float) -> Linear:
    model = LogisticRegression(
        C=C, max_iter=25 if rows.draft else 200, tol=2e-3 if rows.draft else 1e-4, random_state=0
    )
    with ignoring(category=ConvergenceWarning):  # stopping early only adds to the regularisation
        model.fit(rows.X, rows.target.values, sample_weight=rows.weights)
    return Linear(model.coef_.T, model.intercept_).for_classes(model.classes_, rows.target.n_classes)
