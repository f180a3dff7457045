"""The rule that trades score for size and cost."""

from dataclasses import dataclass
from math import log2
from typing import Self

import numpy as np

from fshelpers.core.design import Design
from fshelpers.models.tasks import Task
from fshelpers.stats.intervals import standard_error

PENALTY, PENALTY_WITHIN_A_BUDGET = 0.007, 0.002
TOLERANCE = 0.25


@dataclass(frozen=True)
class SizeRule:
    """A penalty is the share of the improvement over the baseline that each doubling must add.

    `base_cost` is added to every cost, so that a free set has a logarithm. `tolerance` is in standard errors.
    """

    size_penalty: float = PENALTY
    cost_penalty: float = 0.0
    base_cost: float = 1.0
    tolerance: float = TOLERANCE
    within_a_budget: bool = False

    @classmethod
    def of(cls, design: Design, max_features: int | None, tolerance: float) -> Self:
        """Whoever sets a limit is taken to accept whatever lies within it, so that penalty is smaller."""
        size_penalty, cost_penalty = (
            PENALTY if limit is None else PENALTY_WITHIN_A_BUDGET for limit in (max_features, design.max_cost)
        )
        within_a_budget = max_features is not None or design.max_cost is not None
        if design.costs is None:
            return cls(min(size_penalty, cost_penalty), 0.0, 1.0, tolerance, within_a_budget)
        cheapest = float(design.costs[design.costs > 0].min()) if design.costs.any() else 1.0
        return cls(size_penalty, cost_penalty, cheapest, tolerance, within_a_budget)

    def charge(self, size: float, cost: float) -> float:
        """The share of the improvement that such a set must make up for."""
        return self.size_penalty * log2(max(size, 1)) + self.cost_penalty * log2(1 + cost / self.base_cost)

    def __str__(self) -> str:
        of_cost = f", and each doubling of their cost {100 * self.cost_penalty:g}%" if self.cost_penalty else ""
        return (
            f"Each doubling of the number of features must add {100 * self.size_penalty:g}% of the improvement over "
            f"the baseline{of_cost}, after an allowance for the luck of the search."
        )


def squared_error_per_score(task: Task) -> float:
    """Near the best, a share of the improvement in the Brier score is lost twice as fast as one in accuracy."""
    return 2.0 if task.has_probabilities else 1.0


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
