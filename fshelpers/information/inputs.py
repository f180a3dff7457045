"""Reading what the estimators can take: a table in memory, a sparse matrix or a Dask DataFrame."""

import numpy as np

from fshelpers.core.design import Design
from fshelpers.core.frames import is_partitioned
from fshelpers.core.sparse import read_if_sparse
from fshelpers.core.target import Survival
from fshelpers.core.types import Features, RowValues
from fshelpers.information.binned.partitioned.table import read_partitioned
from fshelpers.information.censoring import completed
from fshelpers.information.weights import weigh_rows


def read_any(X: Features, y: RowValues, task: str, sample_weight: RowValues | None) -> Design:
    """Check a user's input, and leave its rows as they are held."""
    if is_partitioned(X):
        return read_partitioned(X, y, task, sample_weight)
    return Design.read(read_if_sparse(X), y, task, sample_weight=sample_weight)


def for_estimators(design: Design) -> Design:
    """The table, target, weights and forced features: without rows of no weight, and with censored times completed."""
    table = design.table
    target = design.target
    weights = None
    if design.weights is not None:
        table, weights = weigh_rows(table, design.weights)
        target = target.take(np.flatnonzero(design.weights))
    if isinstance(target, Survival):
        target = completed(target, weights)
    return Design(table, target, weights=weights, keep=design.keep)
