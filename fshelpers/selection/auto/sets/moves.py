"""The best set of each size, by adding, dropping and swapping units."""

from collections.abc import Iterable
from dataclasses import dataclass, field

import numpy as np

from fshelpers.selection.auto.sets.criterion import Criterion
from fshelpers.selection.auto.units import affordable_head

Set = frozenset[int]

LEAST_GAIN = 1e-6
MOST_PAIR_MOVES = 6


@dataclass(frozen=True, eq=False)
class Moves:
    """Units are numbered as the criterion has them, the likeliest first.

    A set's merit is its evidence and its `log_prior`, less the `redundancy` of each pair in it, and less `cost_penalty`
    for each doubling of `base_cost` plus its `costs`. No set costs more than `budget`, and a unit of infinite cost is
    never taken. `pairs` may enter together.
    """

    criterion: Criterion
    log_prior: np.ndarray
    redundancy: np.ndarray
    pairs: list[tuple[int, int]]
    costs: np.ndarray
    budget: float = np.inf
    base_cost: float = 1.0
    cost_penalty: float = 0.0
    _merits: dict[Set, np.ndarray] = field(default_factory=dict, init=False)

    def best_sets(self, largest: int) -> list[Set]:
        """By size from 0, for as long as there is one within the budget. Sizes are searched upward, then downward."""
        best: list[Set] = [frozenset()]
        for size in range(1, min(largest, self.criterion.count) + 1):
            starts = [self.grown(best[-1]), self._head(size)]
            if size >= 2:
                starts.append(self._best_of(best[-2].union(pair) for pair in self._pairs_beside(best[-2])))
            if (found := self._best_of(self.improved(start) for start in starts if start)) is None:
                break
            best.append(found)
        for size in range(len(best) - 2, 0, -1):
            shrunk = max((best[size + 1] - {unit} for unit in sorted(best[size + 1])), key=self.merit)
            best[size] = max(best[size], self.improved(shrunk), key=self.merit)
        return best

    def grown(self, units: Set) -> Set | None:
        """The set with its best addition; None if nothing can be added."""
        merits = self.merits(units)
        return units | {int(merits.argmax())} if merits.max() > -np.inf else None

    def improved(self, units: Set) -> Set:
        """Make the best swap of one unit for another, until none gains."""
        while True:
            rests = [units - {unit} for unit in sorted(units)]
            rest = max(rests, key=lambda rest: self.merits(rest).max())
            if self.merits(rest).max() <= self.merit(units) + LEAST_GAIN:
                return units
            units = rest | {int(self.merits(rest).argmax())}

    def best_first(self, units: Set) -> list[int]:
        """Each is the one that adds most to those before it."""
        order: list[int] = []
        while left := sorted(units.difference(order)):
            order.append(left[self.criterion.with_each(frozenset(order))[left].argmax()])
        return order

    def merit(self, units: Set) -> float:
        """Of a set that is not empty."""
        last = max(units)
        return float(self.merits(units - {last})[last])

    def merits(self, units: Set) -> np.ndarray:
        """The merit of the set with each unit added. It is minus infinity where that unit cannot be."""
        if units not in self._merits:
            held = list(units)
            costs = self.costs[held].sum() + self.costs
            allowed = np.isfinite(costs) & (costs <= self.budget)
            allowed[held] = False
            merits = self.criterion.with_each(units) + self.log_prior[held].sum() + self.log_prior
            between = self.redundancy[held]
            merits -= between.sum(axis=0) + between[:, held].sum() / 2
            merits -= self.cost_penalty * np.log2(self.base_cost + np.where(allowed, costs, 0))
            self._merits[units] = np.where(allowed, merits, -np.inf)
        return self._merits[units]

    def _head(self, size: int) -> Set | None:
        head = affordable_head(self.costs, size, self.budget)
        return frozenset(head.tolist()) if len(head) == size else None

    def _pairs_beside(self, units: Set) -> list[tuple[int, int]]:
        return [pair for pair in self.pairs if units.isdisjoint(pair)][:MOST_PAIR_MOVES]

    def _best_of(self, sets: Iterable[Set]) -> Set | None:
        return max((units for units in sets if self.merit(units) > -np.inf), key=self.merit, default=None)
