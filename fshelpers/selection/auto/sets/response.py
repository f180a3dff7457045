"""Any target as a weighted least-squares problem, whose weights say how much the rows really tell."""

from dataclasses import dataclass
from typing import Self

import numpy as np

from fshelpers.core.design import Design
from fshelpers.models.ridge import fit_ridge
from fshelpers.models.rows import TrainingRows
from fshelpers.models.tasks import task_of
from fshelpers.stats.design_effect import design_effect
from fshelpers.stats.intervals import kish_rows

MOST_OUTPUTS = 16


@dataclass(frozen=True, eq=False)
class WorkingResponse:
    """Centred outputs `Y` and their `weights`.

    Attributes
    ----------
    total : float
        The sum of squares of the outputs, those that were left out of Y included.
    rows : float
        How many independent rows of equal weight would tell as much.
    outputs : int
        The dimensions that the target spans: one less than its classes.
    unit_noise : bool
        Whether the weights are the inverse variances, as in a likelihood, so that the noise need not be estimated.
    """

    Y: np.ndarray
    weights: np.ndarray
    total: float
    rows: float
    outputs: int
    unit_noise: bool

    @classmethod
    def of(cls, leading: TrainingRows, design: Design, metric: str) -> Self:
        """`leading` has a few features that are likely to matter. What they leave shows how the rows hang together."""
        task = task_of(leading.target)
        row_weights = leading.weights * task.emphasis(leading, metric)
        telling = row_weights[task.informative_rows(leading.target)]
        row_weights = row_weights * (kish_rows(telling) / telling.sum() if telling.any() else 1.0)
        Y, precision = task.working_response(leading)
        weights = row_weights * precision
        Y = Y - np.average(Y, axis=0, weights=weights)
        inflation = 1.0 if design.independent else _inflation(leading, Y, precision, design)
        weights = weights / inflation
        total, outputs = float((weights @ Y**2).sum()), max(int(np.count_nonzero(np.ptp(Y, axis=0))) - 1, 1)
        if Y.shape[1] > MOST_OUTPUTS:  # the directions in which the classes differ most stand for all
            Y = Y @ np.linalg.svd(leading.X.T @ (weights[:, None] * Y))[2][:MOST_OUTPUTS].T
        return cls(Y, weights, total, row_weights.sum() / inflation, outputs, task.has_unit_noise)

    def centred(self, X: np.ndarray) -> np.ndarray:
        """The columns less their weighted means."""
        return X - (self.weights @ X / self.weights.sum()).astype(X.dtype)

    def residuals(self, X: np.ndarray) -> np.ndarray:
        """What a lightly penalised fit of these columns leaves of the outputs."""
        X = self.centred(X)
        weighted = X.T * self.weights
        return self.Y - X @ np.linalg.solve(weighted @ X + np.eye(X.shape[1]), weighted @ self.Y)


def _inflation(leading: TrainingRows, Y: np.ndarray, precision: np.ndarray, design: Design) -> float:
    """The design effect of held-out residuals. On their own rows, a few features would explain the subjects away."""
    ridge = fit_ridge(leading.X, Y, leading.weights * precision, leading.folds)
    residuals = precision[ridge.tested, None] * (Y[ridge.tested] - ridge.held_out)
    return design_effect(residuals, design.with_features([]).take(ridge.tested))
