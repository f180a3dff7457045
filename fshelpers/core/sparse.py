"""A sparse matrix as a table that is never made dense as a whole."""

from collections.abc import Sequence
from functools import cached_property
from typing import Any

import numpy as np
import pandas as pd
from scipy.sparse import csc_array, issparse

from fshelpers.core.table import Schema, Table, check_shape
from fshelpers.core.types import Features

MOST_DENSE_FEATURES = 250


class SparseTable(Table):
    """A table whose `values` are a CSC array. An entry that is not stored is 0, and a stored NaN is a missing value."""

    values: Any

    @cached_property
    def varies(self) -> np.ndarray:
        values = self.values
        stored = np.diff(values.indptr)
        full = stored == values.shape[0]
        first = np.zeros(len(stored))
        first[full] = values.data[values.indptr[:-1][full]]
        expected = np.repeat(first, stored)
        differs = (values.data != expected) & ~(np.isnan(values.data) & np.isnan(expected))
        return np.diff(np.searchsorted(np.flatnonzero(differs), values.indptr)) > 0

    def take(self, rows: Any = slice(None), columns: Sequence[int] | np.ndarray | None = None) -> "SparseTable":
        if columns is None:
            return SparseTable(self.values[rows], self.schema)
        positions = np.asarray(columns, dtype=np.intp)
        return SparseTable(self.values[:, positions][rows], Schema(self.names[positions], {}, self.schema.named))

    def split(self, train: np.ndarray, test: np.ndarray) -> tuple[Table, Table]:
        return self.take(train), self.take(test)

    def matrix(self, features: Any) -> Any:
        """A few features are made dense, and more stay sparse."""
        values = self.values[:, features]
        return values.toarray() if values.shape[1] <= MOST_DENSE_FEATURES else values.tocsr()

    def dense(self) -> Table:
        return Table(self.values.toarray(), self.schema)


def read_if_wide(X: Features) -> Any:
    """As `read_if_sparse`, but a matrix of so few features that a model would get them dense becomes an array."""
    table = read_if_sparse(X)
    narrow = isinstance(table, SparseTable) and len(table.names) <= MOST_DENSE_FEATURES
    return table.dense().values if narrow else table


def read_if_sparse(X: Any) -> Any:
    """A SciPy sparse matrix or array as a `SparseTable`. Anything else is returned as it is."""
    if not issparse(X):
        return X
    check_shape(X.shape)
    if X.dtype.kind == "c":
        raise ValueError("Complex data not supported: split X into its real and imaginary parts.")
    values = csc_array(X, dtype=float, copy=True)
    values.sum_duplicates()
    values.eliminate_zeros()
    if (infinite := np.flatnonzero(np.isinf(values.data))).size:
        column = np.searchsorted(values.indptr, infinite[0], side="right") - 1
        raise ValueError(f"Column {column} holds an infinite value. Replace it with NaN or with a finite number.")
    return SparseTable(values, Schema(pd.RangeIndex(values.shape[1]), {}, named=False))
