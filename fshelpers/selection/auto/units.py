"""What is counted and ranked: a feature, or a group of features that are kept or dropped together."""

from typing import Any

import numpy as np
import pandas as pd

from fshelpers.core.design import Design

ROUNDING = 1e-9
CHEAP_ONES = 10


class Units:
    """A unit bears the position of its first feature.

    Attributes
    ----------
    of : ndarray
        The unit of each feature.
    kept, fixed, free : ndarray
        The units that `keep` forces in; those with the covariates, which are in every model too; and the others that
        vary, which are ranked. A size counts the kept and the free units, and no covariate.
    costs : ndarray
        By unit. Without costs each is 1.
    lacks_none, affords_all : bool
        Whether the budget would pay for each unit alone, and for all together.
    budget : float
        What is left for the free units. A unit that costs more is not among them.
    """

    def __init__(self, design: Design) -> None:
        self.of = np.arange(len(design.table.names))
        for members in design.feature_groups.values():
            if bought := [member for member in members if member not in design.adjust]:
                self.of[bought] = min(bought)
        self.kept = self.among(design.keep)
        self.fixed = self.among([*design.adjust, *design.keep])
        self.has_costs = design.costs is not None
        self.costs = np.ones(len(self.of)) if design.costs is None else design.costs
        self.budget = np.inf if design.max_cost is None else self.left_of(design.max_cost)
        free = np.setdiff1d(self.of[design.table.varies], self.fixed)
        self.free = free[self.costs[free] <= self.budget]
        self.lacks_none = len(self.free) == len(free)
        self.affords_all = self.costs[free].sum() <= self.budget
        self.count = len(self.kept) + len(self.free)

    def among(self, features: Any) -> np.ndarray:
        """The units of some features, in the order in which they first appear."""
        return pd.unique(self.of[np.asarray(features, dtype=np.intp)])

    def features(self, order: np.ndarray, size: int) -> np.ndarray:
        """The features of the fixed units and of the best of an `order` of the free ones: `size` in all, best first."""
        return self.features_of(order[affordable_head(self.costs[order], max(size - len(self.kept), 0), self.budget)])

    def features_of(self, free: np.ndarray) -> np.ndarray:
        """The features of the fixed units and of these, in that order."""
        places = pd.Index(np.concatenate([self.fixed, free]).astype(np.intp)).get_indexer(self.of)
        features = np.flatnonzero(places >= 0)
        return features[np.argsort(places[features], kind="stable")]

    def free_among(self, features: Any) -> np.ndarray:
        """As `among`, less the fixed units."""
        units = self.among(features)
        return units[~np.isin(units, self.fixed)]

    @property
    def most_affordable(self) -> int:
        """The largest size that the budget allows."""
        return len(self.kept) + int((np.sort(self.costs[self.free]).cumsum() <= self.budget).sum())

    def cost(self, free: Any) -> float:
        """Of the kept units and these."""
        return float(self.costs[self.kept].sum() + self.costs[np.asarray(free, dtype=np.intp)].sum())

    def cost_of(self, features: Any) -> float:
        """Of just the units that these features belong to, less the covariates."""
        units = self.among(features)
        return float(self.costs[units[np.isin(units, self.kept) | ~np.isin(units, self.fixed)]].sum())

    def left_of(self, max_cost: float) -> float:
        """What the kept units leave of a budget. A sum such as 0.1 + 0.2 must not exceed 0.3 by its rounding."""
        return max_cost * (1 + ROUNDING) - self.cost([])

    def cheap_ones(self, order: np.ndarray) -> np.ndarray:
        """The first units of an order at each of several price limits, which a small budget may have to do with."""
        costs = self.costs[order]
        limits = np.quantile(costs, [0, 0.05, 0.2, 0.5])
        return np.concatenate([order[costs <= limit][:CHEAP_ONES] for limit in limits])


def affordable_head(costs: np.ndarray, size: int, budget: float) -> np.ndarray:
    """The first `size` positions, passing over any that would leave too little of the budget for the cheapest rest."""
    finite = np.flatnonzero(np.isfinite(costs))
    if costs[finite[:size]].sum() <= budget:
        return finite[:size]
    taken: list[int] = []
    cheapest = finite[np.argsort(costs[finite], kind="stable")]
    for position in finite.tolist():
        if len(taken) == size:
            break
        cheapest = cheapest[cheapest != position]
        if costs[position] + costs[cheapest[: size - len(taken) - 1]].sum() <= budget:
            taken.append(position)
            budget -= costs[position]
    return np.array(taken, dtype=np.intp)
