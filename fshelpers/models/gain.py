"""Whether a model predicts held-out rows better than the baseline does.

A handful of fold means has little power, and a count of right answers moves in jumps. So the evidence is taken from
a proper loss on each held-out row, and summed within each independent unit: a row, a subject or a block of time.
"""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
from scipy.special import stdtr, stdtrit

from fshelpers.core.design import Design
from fshelpers.models.tasks import task_of

BLOCKS_A_FOLD = 6
ROWS_A_BLOCK = 4
TINY = 1e-12


@dataclass(frozen=True)
class HeldOut:
    """One fold's test rows, and what two models gave for them: probabilities, values or log hazard ratios.

    `own` and `baseline` are rows by outputs. `weights` are on one scale in all folds, and `rows` numbers the rows
    alike in all folds.
    """

    test: Design
    rows: np.ndarray
    weights: np.ndarray
    own: np.ndarray
    baseline: np.ndarray

    def losses(self) -> tuple[np.ndarray, np.ndarray]:
        """Each row's proper loss, under the model and under the baseline."""
        return task_of(self.test.target).row_losses(self.test.target, self.weights, self.own, self.baseline)

    def residuals(self) -> np.ndarray:
        """What the baseline leaves unexplained, rows by outputs."""
        return task_of(self.test.target).unexplained(self.test.target, self.weights, self.baseline)

    def blocks(self) -> np.ndarray:
        """Each row's block of time."""
        return blocks_of_time(np.asarray(self.test.times), BLOCKS_A_FOLD)


def blocks_of_time(times: np.ndarray, most: int) -> np.ndarray:
    """Each row's block, from 0, of up to so many that are about equally full. Rows of one moment share a block."""
    count = int(np.clip(len(times) // ROWS_A_BLOCK, 1, most))
    return np.unique(np.searchsorted(np.sort(times), times) * count // len(times), return_inverse=True)[1]


class Gain(NamedTuple):
    """The `share` of the baseline's loss that a model saves, its standard `error`, and the degrees of freedom."""

    share: float
    error: float
    degrees: int

    @property
    def p_value(self) -> float:
        """One-sided, against no gain."""
        if self.degrees < 1 or not self.share > 1e-9:
            return 1.0
        return float(stdtr(self.degrees, -self.share / max(self.error, TINY)))

    def interval(self) -> tuple[float, float, float]:
        """The share, and the ends of its 95% interval."""
        margin = float(stdtrit(self.degrees, 0.975)) * self.error if self.degrees else np.nan
        return self.share, self.share - margin, min(self.share + margin, 1.0)


def held_out_gain(folds: list[HeldOut]) -> Gain:
    """A unit that was tested in several repeats of the folds still counts once."""
    own, plain = (np.concatenate(part) for part in zip(*(fold.losses() for fold in folds), strict=True))
    weights = np.concatenate([fold.weights for fold in folds])
    return _as_gain(weights * (plain - own), weights * plain, _units(folds))


def is_more_than_drift(folds: list[HeldOut], level: float) -> bool:
    """In time order, whether the model knows more than the level at which the series has lately been.

    Features that drift tell the time, and so an unrelated series can beat the mean of the training rows. A real
    predictor also beats the previous block's level, or else it moves when the target moves. Other rows pass.
    """
    if not _in_time(folds):
        return True
    beyond_level, with_changes = (np.concatenate(part) for part in zip(*map(_against_drift, folds), strict=True))
    units = _units(folds)
    known = ~np.isnan(beyond_level)
    gains = _as_gain(beyond_level[known], None, units[known]), _as_gain(with_changes, None, units)
    return min(gain.p_value for gain in gains) < level


def _against_drift(fold: HeldOut) -> tuple[np.ndarray, np.ndarray]:
    """For each row: the squared error saved against the previous block's level, and a product of two changes.

    The changes are those of the residual and of the model's correction to the baseline, with the residual's own
    autocorrelation taken out of both (Cochrane and Orcutt's transformation).
    """
    residuals, corrections, blocks = fold.residuals(), fold.own - fold.baseline, fold.blocks()
    levels = np.array([residuals[blocks == block].mean(axis=0) for block in range(blocks.max() + 1)])
    saved = ((residuals - levels[blocks - 1]) ** 2 - (residuals - corrections) ** 2).sum(axis=1)
    order = np.argsort(np.asarray(fold.test.times), kind="stable")
    left, moved = (part[order] - part.mean(axis=0) for part in (residuals, corrections))
    carried = max(np.vdot(left[1:], left[:-1]) / max(np.vdot(left, left), TINY), 0)
    products = np.zeros(len(order))
    products[order[1:]] = ((left[1:] - carried * left[:-1]) * (moved[1:] - carried * moved[:-1])).sum(axis=1)
    return np.where(blocks > 0, fold.weights * saved, np.nan), fold.weights * products


def _in_time(folds: list[HeldOut]) -> bool:
    return folds[0].test.times is not None and folds[0].test.groups is None


def _units(folds: list[HeldOut]) -> np.ndarray:
    if _in_time(folds):
        return np.concatenate([number * BLOCKS_A_FOLD + fold.blocks() for number, fold in enumerate(folds)])
    return np.concatenate([fold.rows if fold.test.groups is None else fold.test.groups for fold in folds])


def _as_gain(saved: np.ndarray, whole: np.ndarray | None, units: np.ndarray) -> Gain:
    """A ratio of two sums over the units. Only its sign matters if there is no `whole`."""
    codes = np.unique(units.astype(str) if units.dtype == object else units, return_inverse=True)[1]
    sums = np.bincount(codes, saved)
    total = float(np.abs(saved if whole is None else whole).sum())
    if len(sums) < 2 or not total > 0:
        return Gain(0.0, np.nan, 0)
    return Gain(float(sums.sum()) / total, float(sums.std(ddof=1) * np.sqrt(len(sums))) / total, len(sums) - 1)
