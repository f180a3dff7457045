"""The risk table of right-censored times: which rows are still followed at each time, and which end there."""

from functools import cached_property

import numpy as np

ROUNDING = 1e-14  # of a sum. A risk set that is the difference of two sums is no smaller


class RiskTable:
    """Sums over the rows at each of the sorted `times`, which are all the distinct ones unless they are given.

    A row is at risk up to and including its own time. `last` is the position of the last of the `times` at which
    each row is at risk, or -1 if there is none. With late `entry`, a row is at risk only after that.
    """

    def __init__(self, time: np.ndarray, times: np.ndarray | None = None, entry: np.ndarray | None = None) -> None:
        if times is None:
            self.times, self.last = np.unique(time, return_inverse=True)
        else:
            self.times, self.last = times, np.searchsorted(times, time, side="right") - 1
        self._n_reached = self.last + 1
        self._waiting = None if entry is None else RiskTable(entry, self.times)

    def leaving(self, values: np.ndarray) -> np.ndarray:
        """At each time, the sum of the values of the rows that are at risk there for the last time."""
        return np.bincount(self._n_reached, values, len(self.times) + 1)[1:]

    def at_risk(self, values: np.ndarray) -> np.ndarray:
        """At each time, the sum over the rows at risk. `values` has a positive number or a vector for each row."""
        sums = self._not_ended(values)
        if self._waiting is None:
            return sums
        entered = sums - self._waiting._not_ended(values)
        return np.maximum(entered, ROUNDING * sums) if values.ndim == 1 else entered

    def hazard(self, event: np.ndarray, weights: np.ndarray) -> np.ndarray:
        """At each time, the weighted share of the rows at risk that have the event."""
        return self.leaving(weights * event) / self.at_risk(weights)

    def accumulated(self, increments: np.ndarray) -> np.ndarray:
        """For each row, the sum of the increments of all the times at which it is at risk."""
        sums = np.zeros((len(increments) + 1, *increments.shape[1:]))
        increments.cumsum(axis=0, out=sums[1:])
        by_the_end = sums.take(self._n_reached, axis=0)
        return by_the_end if self._waiting is None else by_the_end - sums.take(self._waiting._n_reached, axis=0)

    def _not_ended(self, values: np.ndarray) -> np.ndarray:
        if values.ndim == 1:
            return self.leaving(values)[::-1].cumsum()[::-1]
        latest_first, ends = self._risk_sets
        sums = values.take(latest_first, axis=0).cumsum(axis=0).take(ends, axis=0)
        sums[ends < 0] = 0
        return sums

    @cached_property
    def _risk_sets(self) -> tuple[np.ndarray, np.ndarray]:
        """An order of the rows in which every risk set comes first, and the position at which each one ends."""
        sizes = self._not_ended(np.ones(len(self.last))).astype(np.intp)
        return np.argsort(-self.last, kind="stable"), sizes - 1
