"""What the three estimators have in common, and how one is chosen."""

from dataclasses import dataclass, fields
from typing import Any, Protocol, Self

import numpy as np

from fshelpers.core.messages import check_choice, check_count, check_number
from fshelpers.core.table import Table
from fshelpers.core.target import Target
from fshelpers.core.threads import thread_count

ESTIMATORS = ("parzen", "binned", "knn")
LEAST_BANDWIDTH = 0.001
ALL = slice(None)

Columns = np.ndarray | slice


class Estimator(Protocol):
    """A table prepared once. Each method gives bits, one entry for each column X_j; an estimate can be below 0."""

    varies: np.ndarray

    def relevance(self, target: Target) -> np.ndarray:
        """I(X_j; Y)."""

    def shared(self, column: int, among: Columns = ALL) -> np.ndarray:
        """I(X_j; X_column), for the columns j at the positions `among`."""

    def own(self) -> np.ndarray:
        """I(X_j; X_j): the most that this estimator can find in the column."""

    def added(self, column: int, target: Target) -> np.ndarray:
        """I(X_j; Y | X_column)."""


@dataclass(frozen=True)
class Settings:
    """The arguments that `mutual_info` documents."""

    estimator: str
    bins: int
    binning: str
    bias_correction: bool
    bandwidth: float | None
    leave_one_out: bool
    n_neighbors: int
    n_jobs: int | None

    @classmethod
    def of(cls, owner: Any) -> Self:
        """The attributes of the same names."""
        return cls(*(getattr(owner, field.name) for field in fields(cls)))

    def prepare(self, table: Table) -> Estimator:
        """Check the settings, and read the table as the chosen estimator needs it."""
        from fshelpers.information.binned import Binned
        from fshelpers.information.binning import BINNINGS, MOST_BINS

        check_choice("estimator", self.estimator, ESTIMATORS)
        check_choice("binning", self.binning, BINNINGS)
        check_count("bins", self.bins, 2)
        check_number("bins", self.bins, 2, MOST_BINS + 1, closed=True)
        check_count("n_neighbors", self.n_neighbors)
        check_bandwidth(self.bandwidth)
        threads = thread_count(self.n_jobs)
        if self.estimator == "binned":
            return Binned(table, int(self.bins), self.binning, self.bias_correction, threads)
        if self.estimator == "parzen":
            from fshelpers.information.parzen import Parzen

            return Parzen(table, self.bandwidth, self.leave_one_out, int(self.bins), threads)
        from fshelpers.information.neighbours import Neighbours

        return Neighbours(table, int(self.n_neighbors), threads)


def check_bandwidth(bandwidth: float | None) -> None:
    """Refuse anything but None or a usable number of standard deviations."""
    if bandwidth is not None:
        check_number("bandwidth", bandwidth, LEAST_BANDWIDTH, closed=True)
