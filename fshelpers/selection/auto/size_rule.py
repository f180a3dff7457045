"""The rule that trades score for size."""

from dataclasses import dataclass

import numpy as np

from fshelpers.stats.intervals import standard_error

SIZE_PENALTY = 0.007  # of the improvement over the baseline, for each doubling of the size
SIZE_PENALTY_WITHIN_A_BUDGET = 0.002
TOLERANCE = 0.25


@dataclass(frozen=True)
class SizeRule:
    """`tolerance` is in standard errors. If the rule is `by_cost`, it is a doubling of the cost that is penalised."""

    within_a_budget: bool = False
    tolerance: float = TOLERANCE
    by_cost: bool = False

    @property
    def penalty(self) -> float:
        """The share of the improvement over the baseline that each doubling must add."""
        return SIZE_PENALTY_WITHIN_A_BUDGET if self.within_a_budget else SIZE_PENALTY

    def penalised(self, relative_gains: np.ndarray, burdens: np.ndarray) -> np.ndarray:
        """Candidates by folds: the share of the improvement that each keeps, less the penalty on its size or cost."""
        return relative_gains - self.penalty * np.log2(burdens)[:, None]

    def __str__(self) -> str:
        return (
            f"Each doubling of the {'cost' if self.by_cost else 'number of features'} must add {100 * self.penalty:g}% "
            "of the improvement over the baseline, beyond what the best of so many sets would add by luck."
        )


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


def noise_against(scores: np.ndarray, row: int, overlap: float) -> float:
    """As `noise_of`, for the leads over one of the candidates."""
    leads = np.delete(scores - scores[row], row, axis=0)
    return float(np.nan_to_num(np.median([standard_error(lead, overlap) for lead in leads]))) if len(leads) else 0.0
