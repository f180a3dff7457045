"""Two rules for tied event times in Cox's partial likelihood.

The likelihood is a product of terms, each of which sets some events against a risk set. A rule says what the terms
are. Values may be a number or a vector for each row, term or time.
"""

import numpy as np

from fshelpers.core.risk_table import RiskTable


class Breslow:
    """One term for each event time: all its events are set against the whole risk set.

    `counts` has the weight of the events in each term.
    """

    def __init__(self, table: RiskTable, events: np.ndarray) -> None:
        self.table = table
        self.counts = table.leaving(events)

    def risk_set_sums(self, values: np.ndarray) -> np.ndarray:
        """For each term, the sum of the rows' values over its risk set."""
        return self.table.at_risk(values)

    def row_sums(self, values: np.ndarray) -> np.ndarray:
        """For each row, the sum of the terms' values over the risk sets that hold it."""
        return self.table.accumulated(values)

    def time_means(self, values: np.ndarray) -> np.ndarray:
        """For each event time, the mean of its terms' values."""
        return values

    def time_sums(self, values: np.ndarray) -> np.ndarray:
        """For each event time, the sum of its terms' values."""
        return values


class Efron:
    """One term for each event: the k-th of d tied events has a risk set from which k/d of each of them has left.

    The attributes and methods mean what they do in `Breslow`.
    """

    def __init__(self, table: RiskTable, events: np.ndarray) -> None:
        self.table = table
        rows = np.flatnonzero(events > 0)
        self._rows = rows[np.argsort(table.last[rows], kind="stable")]
        self._time = table.last[self._rows]
        _, self._first, self._tied = np.unique(self._time, return_index=True, return_counts=True)
        self._share_gone = (np.arange(len(rows)) - self._first[self._time]) / self._tied[self._time]
        self.counts = (table.leaving(events) / self._tied)[self._time]

    def risk_set_sums(self, values: np.ndarray) -> np.ndarray:
        of_tied = self.time_sums(values[self._rows])[self._time]
        return self.table.at_risk(values)[self._time] - _scaled(of_tied, self._share_gone)

    def row_sums(self, values: np.ndarray) -> np.ndarray:
        sums = self.table.accumulated(self.time_sums(values))
        sums[self._rows] -= self.time_sums(_scaled(values, self._share_gone))[self._time]
        return sums

    def time_means(self, values: np.ndarray) -> np.ndarray:
        return _scaled(self.time_sums(values), 1 / self._tied)

    def time_sums(self, values: np.ndarray) -> np.ndarray:
        return np.add.reduceat(values, self._first)


def _scaled(values: np.ndarray, factors: np.ndarray) -> np.ndarray:
    return values * (factors if values.ndim == 1 else factors[:, None])
