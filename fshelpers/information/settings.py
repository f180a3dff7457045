"""The settings of the estimators, and how one is chosen."""

from dataclasses import dataclass, fields
from typing import Any, Self

from fshelpers.core.messages import check_choice, check_count, check_number
from fshelpers.core.sparse import SparseTable
from fshelpers.core.table import Table
from fshelpers.core.threads import thread_count
from fshelpers.information.binned import Binned
from fshelpers.information.binned.edges import BINNINGS, MOST_BINS
from fshelpers.information.binned.partitioned.table import PartitionedTable
from fshelpers.information.estimator import InformationEstimator
from fshelpers.information.weights import Weights

ESTIMATORS = ("parzen", "binned", "knn")
LEAST_BANDWIDTH = 0.001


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

    def __post_init__(self) -> None:
        check_choice("estimator", self.estimator, ESTIMATORS)
        check_choice("binning", self.binning, BINNINGS)
        check_count("bins", self.bins, 2)
        check_number("bins", self.bins, 2, MOST_BINS + 1, closed=True)
        check_count("n_neighbors", self.n_neighbors)
        check_bandwidth(self.bandwidth)

    @classmethod
    def of(cls, owner: Any) -> Self:
        """The attributes of the same names."""
        return cls(*(getattr(owner, field.name) for field in fields(cls)))

    def prepare(self, table: Table, weights: Weights = None) -> InformationEstimator:
        """Read the table as the chosen estimator needs it. Only that estimator's kernels are loaded."""
        threads = thread_count(self.n_jobs)
        if self.estimator == "binned":
            return Binned(table, int(self.bins), self.binning, self.bias_correction, threads, weights)
        if isinstance(table, SparseTable | PartitionedTable):
            raise ValueError(
                f"estimator={self.estimator!r} needs a dense table in memory. "
                "For a sparse matrix or a Dask DataFrame, pass estimator='binned'."
            )
        if self.estimator == "parzen":
            from fshelpers.information.parzen.estimator import Parzen

            return Parzen(table, self.bandwidth, self.leave_one_out, int(self.bins), threads, weights)
        if weights is not None:
            raise ValueError("estimator='knn' takes no sample_weight. Use 'binned' or 'parzen'.")
        from fshelpers.information.neighbours.estimator import Neighbours

        return Neighbours(table, int(self.n_neighbors), threads)


def check_bandwidth(bandwidth: float | None) -> None:
    """Refuse anything but None or a usable number of standard deviations."""
    if bandwidth is not None:
        check_number("bandwidth", bandwidth, LEAST_BANDWIDTH, closed=True)
