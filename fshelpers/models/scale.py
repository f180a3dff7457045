"""The scale on which a target is modelled, and the way back to probabilities or to the target's own units."""

from dataclasses import dataclass, replace
from typing import Self

import numpy as np
from scipy.special import softmax
from scipy.stats import skew

from fshelpers.core.disclosure import round_outward
from fshelpers.core.target import Survival
from fshelpers.models.calibration import for_each_class
from fshelpers.models.ridge import fit_ridge
from fshelpers.models.rows import TrainingRows

LEAST_SKEWNESS = 1.0
MOST_ROWS = 5000


@dataclass(frozen=True)
class Scale:
    """Models fit ``(y - centre) / spread``, or the same of log y. A log prediction is at most `ceiling`.

    Predictions stay within `limits`: none is negative if no target was, nor above 1 or 100 if that was the highest.
    """

    task: str
    log: bool = False
    centre: float = 0.0
    spread: float = 1.0
    ceiling: float = 0.0
    limits: tuple[float | None, float | None] = (None, None)

    @classmethod
    def of(cls, rows: TrainingRows) -> Self:
        """The scale that suits these rows."""
        target = rows.target
        if target.is_class:
            return cls(target.task)
        if isinstance(target, Survival):  # a martingale residual is about the event rate times the log hazard ratio
            return cls(target.task, spread=float(target.event.mean()) or 1.0)
        log = _log_fits_better(rows.at_most(MOST_ROWS)) and bool(target.values.min() > 0)
        values = np.log(target.values) if log else target.values
        spread = float(values.std()) or 1.0
        ceiling = float(round_outward(values.min(), values.max() + spread)[1])
        return cls(target.task, log, float(values.mean()), spread, ceiling, _limits(target.values))

    def apply(self, rows: TrainingRows) -> TrainingRows:
        """The rows with their target on this scale."""
        return replace(rows, Y=((np.log(rows.Y) if self.log else rows.Y) - self.centre) / self.spread)

    def restore(self, outputs: np.ndarray) -> np.ndarray:
        """A model's outputs as a probability for each class, or as one column of values or of log hazard ratios."""
        if self.task == "classify":
            return softmax(for_each_class(outputs), axis=1)
        if self.task == "survival":
            return outputs
        values = outputs * self.spread + self.centre
        values = np.exp(np.minimum(values, self.ceiling)) if self.log else values
        return values if self.limits == (None, None) else np.clip(values, *self.limits)


def _limits(values: np.ndarray) -> tuple[float | None, float | None]:
    if values.min() < 0:
        return None, None
    return 0.0, float(values.max()) if values.max() in (1, 100) else None


def _log_fits_better(rows: TrainingRows) -> bool:
    """Whether the target is positive and skewed, and ridge regression on its log errs less in its own units."""
    y = rows.Y
    if not rows.X.shape[1] or y.min() <= 0 or not rows.target.varies or skew(y[:, 0]) < LEAST_SKEWNESS:
        return False
    plain, logged = (fit_ridge(rows.X, values, rows.weights, rows.folds) for values in (y, np.log(y)))
    truth = y[plain.tested]
    restored = np.exp(np.minimum(logged.held_out, np.log(y.max())))
    restored *= truth.mean() / restored.mean()
    return bool(np.abs(restored - truth).mean() < np.abs(plain.held_out - truth).mean())
