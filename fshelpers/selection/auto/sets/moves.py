"""The best set of each size, by adding, dropping and swapping units."""

from dataclasses import dataclass, field

import numpy as np

from fshelpers.selection.auto.sets.criterion import Criterion
from fshelpers.selection.auto.units import affordable_head

Set = frozenset[int]

LEAST_GAIN = 1e-6
MOST_PAIR_MOVES = 4
LARGEST_WITH_ALL_STARTS = 5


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
        while len(best) <= largest and (starts := self._starts(best)):
            tried = starts if len(best) <= LARGEST_WITH_ALL_STARTS else starts[:1]
            best.append(max(map(self.improved, tried), key=self.merit))
        for size in range(len(best) - 2, 0, -1):
            shrunk = max((best[size + 1] - {unit} for unit in sorted(best[size + 1])), key=self.merit)
            best[size] = max(best[size], self.improved(shrunk), key=self.merit)
        return best

    def good_set(self, size: int) -> Set:
        """Far sooner than `best_sets`, since only this size gets swaps."""
        best: list[Set] = [frozenset()]
        while len(best) <= size and (starts := self._starts(best)):
            best.append(starts[0])
        return self.improved(best[-1]) if best[-1] else best[-1]

    def grown(self, units: Set) -> Set | None:
        """The set with its best addition; None if nothing can be added."""
        merits = self.merits(units)
        return units | {int(merits.argmax())} if merits.max() > -np.inf else None

    def grown_to(self, units: Set, size: int) -> Set:
        """The set after its best additions, one at a time."""
        while len(units) < size and (grown := self.grown(units)):
            units = grown
        return units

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
        """Of a set that is not empty. It is looked up among the additions to a smaller set, if those are known."""
        last = next((unit for unit in sorted(units) if units - {unit} in self._merits), max(units))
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

    def _starts(self, best: list[Set]) -> list[Set]:
        """For the next size, the best first: one more unit, one more pair, and the head of the ranking."""
        head = frozenset(affordable_head(self.costs, len(best), self.budget).tolist())
        starts = [self.grown(best[-1]), head if len(head) == len(best) else None]
        if len(best) >= 2:
            pairs = [pair for pair in self.pairs if best[-2].isdisjoint(pair)][:MOST_PAIR_MOVES]
            starts.append(max((best[-2].union(pair) for pair in pairs), key=self.merit, default=None))
        return sorted((one for one in starts if one and self.merit(one) > -np.inf), key=self.merit, reverse=True)
