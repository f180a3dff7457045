"""A Dask DataFrame and its target, as a table whose rows stay on the cluster."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from math import ceil
from typing import Any, Self

import numpy as np

from fshelpers.core.design import Design
from fshelpers.core.table import Table
from fshelpers.core.target import Target
from fshelpers.core.types import Features, RowValues
from fshelpers.information.binned.partitioned.histograms import Histograms
from fshelpers.information.binned.partitioned.reading import read_partitions
from fshelpers.information.binned.partitioned.tasks import merged


@dataclass(frozen=True, kw_only=True)
class PartitionedTable(Table):
    """`values` has no rows. `columns` and `target_column` say where the features and the target lie in a partition."""

    rows: int
    histograms: Histograms
    columns: np.ndarray
    target_column: int
    n_classes: int

    @cached_property
    def varies(self) -> np.ndarray:
        each = [self.histograms.columns[column] for column in self.columns]
        return np.array(
            [len(cells) and (cells["low"][0] < cells["high"][-1] or cells["count"][0] < self.rows) for cells in each],
            dtype=bool,
        )

    def take(self, rows: Any = slice(None), columns: Sequence[int] | np.ndarray | None = None) -> Self:
        """Some features. It always keeps all rows."""
        header = super().take(columns=columns)
        chosen = self.columns if columns is None else self.columns[columns]
        return replace(self, values=header.values, schema=header.schema, columns=chosen)

    def sample(self, target: Target, most_rows: int) -> tuple[Table, Target]:
        """Bring evenly spaced rows of every partition into memory."""
        step = ceil(self.rows / most_rows)
        tasks = self.histograms.parts.each(_spaced_rows, self.columns, self.target_column, step)
        values, outcomes = merged(_stacked, tasks).compute()
        return Table(values, self.schema), replace(target, values=outcomes.astype(target.values.dtype))


def read_partitioned(X: Features, y: RowValues, task: str, sample_weight: RowValues | None) -> Design:
    """Check a Dask DataFrame and Series. The design's target holds only two rows, which tell its kind."""
    if sample_weight is not None:
        raise ValueError("sample_weight cannot be used with a Dask DataFrame. Leave it out, or pass X.compute().")
    parts, schema, target, rows = read_partitions(X, y, task)
    features = len(schema.names)
    table = PartitionedTable(
        np.empty((0, features)),
        schema,
        rows=rows,
        histograms=Histograms(parts),
        columns=np.arange(features),
        target_column=features,
        n_classes=target.n_classes,
    )
    return Design(table, target)


def _spaced_rows(part: np.ndarray, columns: np.ndarray, target: int, step: int) -> tuple[np.ndarray, np.ndarray]:
    """Evenly spaced along the sorted target, so that each class has its share."""
    order = np.argsort(part[:, target], kind="stable")
    rows = order[np.linspace(0, len(part) - 1, ceil(len(part) / step)).round().astype(int)]
    return part[np.ix_(rows, columns)], part[rows, target]


def _stacked(samples: list[tuple[np.ndarray, np.ndarray]]) -> tuple[np.ndarray, ...]:
    return tuple(map(np.concatenate, zip(*samples, strict=True)))
