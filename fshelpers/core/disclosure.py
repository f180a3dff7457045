"""Summaries from which no single row can be read, for whatever is saved and handed over."""

import numpy as np
from numpy.typing import ArrayLike

from fshelpers.core.levels import FEW_LEVELS

LEAST_ROWS = 5
STEPS_IN_A_RANGE = 5  # at least; a rounded range has up to 2.5 times as many


def round_outward(
    low: np.ndarray | float, high: np.ndarray | float, parts: float = STEPS_IN_A_RANGE
) -> tuple[np.ndarray, np.ndarray]:
    """Ranges widened to multiples of a round step: 1, 2 or 5 times a power of ten. One of no width stays as it is."""
    width = np.subtract(high, low, dtype=float)
    largest = np.where(width > 0, width, 1.0) / parts
    power = 10.0 ** np.floor(np.log10(largest))
    step = power * np.select([largest >= 5 * power, largest >= 2 * power], [5, 2], 1)
    below, above = np.minimum(np.floor(low / step) * step, low), np.maximum(np.ceil(high / step) * step, high)
    return np.where(width > 0, below, low), np.where(width > 0, above, high)


def may_be_named(counts: np.ndarray) -> np.ndarray:
    """Which labels of a feature a model may store, by their numbers of rows: those of five or more.

    In a small experiment with a few replicates of each treatment, that would erase the feature. There two suffice.
    """
    rare = counts < LEAST_ROWS
    is_small_experiment = np.count_nonzero(counts) <= FEW_LEVELS and counts[rare].sum() > counts.sum() / 10
    return counts >= 2 if is_small_experiment else ~rare


def block_means(values: np.ndarray) -> np.ndarray:
    """The means of the sorted values, five or more at a time. No value is in two blocks."""
    blocks = max(len(values) // LEAST_ROWS, 1)
    starts = np.arange(blocks + 1) * len(values) // blocks
    ordered = np.sort(values)
    means = np.add.reduceat(ordered, starts[:-1], dtype=float) / np.diff(starts)
    return np.clip(means, ordered[starts[:-1]], ordered[starts[1:] - 1])  # equal values keep their last digit


def microaggregated(values: np.ndarray) -> np.ndarray:
    """Each value replaced by the nearest of the `block_means`."""
    means = np.unique(block_means(values))
    return means[np.searchsorted(means[:-1] / 2 + means[1:] / 2, values)]


def middle_mean(values: ArrayLike) -> float:
    """The median if five values equal it, and otherwise the mean of the middle five or six."""
    ordered = np.sort(values)
    median = ordered[len(ordered) // 2]
    if np.count_nonzero(ordered == median) >= LEAST_ROWS:
        return float(median)
    skipped = max((len(ordered) - LEAST_ROWS) // 2, 0)
    return float(ordered[skipped : len(ordered) - skipped].mean(dtype=float))


def group_means(X: np.ndarray, most: int) -> np.ndarray:
    """The means of up to `most` groups of nearby rows. Each has five rows or more, and no row is in two.

    The rows are halved again and again, across the direction in which they vary most.
    """
    means = []
    pending = [(X, int(np.clip(len(X) // LEAST_ROWS, 1, most)))]
    while pending:
        rows, groups = pending.pop()
        mean = rows.mean(axis=0)
        if groups == 1:
            means.append(mean)
            continue
        order = np.argsort(_main_component(rows - mean), kind="stable")
        first = groups // 2
        cut = len(rows) * first // groups
        pending += [(rows[order[:cut]], first), (rows[order[cut:]], groups - first)]
    return np.array(means)


def _main_component(centred: np.ndarray) -> np.ndarray:
    """About the rows' first principal component: one step of the power method from the farthest row."""
    farthest = centred[np.einsum("ij,ij->i", centred, centred).argmax()]
    return centred @ (centred.T @ (centred @ farthest))
