"""The rule that trades score for size."""

import numpy as np

from fshelpers.stats.intervals import standard_error

SIZE_PENALTY = 0.007  # of the improvement over the baseline, for each doubling of the size
SIZE_PENALTY_WITHIN_A_BUDGET = 0.002


def state_rule(size_penalty: float, tolerance: float) -> str:
    """The rule in words."""
    return (
        f"Each doubling of the number of features must add {100 * size_penalty:g}% of the best model's improvement "
        f"over the baseline. Of the sets within {tolerance:g} standard errors of the best by that measure, the "
        "smallest wins. Close calls about its last features are settled by significance tests."
    )


def penalised(relative_gains: np.ndarray, sizes: np.ndarray, size_penalty: float) -> np.ndarray:
    """Candidates by folds: the share of the improvement that each keeps, less its size penalty."""
    return relative_gains - size_penalty * np.log2(np.maximum(sizes, 1))[:, None]


def choose_size(scores: np.ndarray, sizes: np.ndarray, overlap: float, tolerance: float) -> int:
    """The smallest candidate within `tolerance` standard errors of the best; on a tie, the better."""
    means = scores.mean(axis=1)
    close = np.flatnonzero(means >= means.max() - tolerance * noise_of(scores, overlap))
    return int(min(close, key=lambda row: (sizes[row], -means[row])))


def noise_of(scores: np.ndarray, overlap: float) -> float:
    """The standard error of a difference between good candidates.

    A hard fold lowers every score alike, so the error is that of a candidate's lead over the better half of them.
    One such error from a few folds is itself unsure, so this takes their median.
    """
    means = scores.mean(axis=1)
    good = scores[means >= np.median(means)]
    return float(np.nan_to_num(np.median([standard_error(row, overlap) for row in good - good.mean(axis=0)])))
