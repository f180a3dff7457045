"""Uncertainty of a mean over validation folds."""

import numpy as np
from scipy.special import ndtri, stdtrit

from fshelpers.core.folds import Fold


def overlap(folds: list[Fold]) -> float:
    """Test rows for each training row: how strongly the folds' scores are tied together."""
    return sum(len(test) for _, test in folds) / sum(len(train) for train, _ in folds)


def standard_error(scores: np.ndarray, overlap: float) -> float:
    """Nadeau and Bengio's standard error of the mean of J fold scores: ``sqrt((1/J + overlap) * variance)``.

    Folds share their rows, so repeating them cannot shrink the error to nothing, as 1/J alone would claim.
    """
    return float(np.sqrt((1 / len(scores) + overlap) * np.var(scores, ddof=1))) if len(scores) > 1 else np.nan


def interval(scores: np.ndarray, overlap: float, level: float = 0.95) -> tuple[float, float, float]:
    """The mean of the scores that are defined, and the ends of its Student interval."""
    defined = scores[~np.isnan(scores)]
    if not len(defined):
        return np.nan, np.nan, np.nan
    mean = float(defined.mean())
    margin = float(stdtrit(len(defined) - 1, (1 + level) / 2)) * standard_error(defined, overlap)
    return mean, mean - margin, mean + margin


def wilson(share: float, rows: float, level: float = 0.95) -> tuple[float, float]:
    """Wilson's interval for a share of right answers among independent rows."""
    z2 = float(ndtri((1 + level) / 2)) ** 2
    centre, margin = share + z2 / (2 * rows), np.sqrt(z2 * share * (1 - share) / rows + (z2 / (2 * rows)) ** 2)
    return float((centre - margin) / (1 + z2 / rows)), float((centre + margin) / (1 + z2 / rows))


def kish_rows(weights: np.ndarray) -> float:
    """Kish's effective number of rows: so many of equal weight would give a mean that is as precise."""
    return float(weights.sum() ** 2 / (weights**2).sum())


def rows_behind(truth: np.ndarray, balanced: bool) -> float:
    """The effective number of rows in a share of right answers, in which the classes may be weighted equally."""
    counts = np.unique(truth, return_counts=True)[1]
    return float(len(counts) ** 2 / (1 / counts).sum() if balanced else len(truth))
