"""Reading a Dask DataFrame by the rules for a table in memory, from how often each label occurs."""

from collections.abc import Hashable
from functools import partial
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from fshelpers.core.frames import is_partitioned
from fshelpers.core.inputs import check_aligned
from fshelpers.core.table import Schema, as_table, check_shape
from fshelpers.core.target import Target, as_target
from fshelpers.information.binned.partitioned.tasks import Partitions, merged, task

MOST_CLASSES = 1000
MOST_STAND_IN_ROWS = 100_000


class Survey(NamedTuple):
    """The number of rows, and the counts of each value in the target and in each feature that may hold labels."""

    rows: int
    target: pd.Series
    labels: dict[int, pd.Series]


def read_partitions(X: Any, y: Any, kind: str) -> tuple[Partitions, Schema, Target, int]:
    """The partitions, read as floats; the schema; two rows of the target, to tell its kind; and the rows.

    A partition has the features' columns, and then the target's.
    """
    if X.ndim != 2 or not is_partitioned(y) or y.ndim != 1 or y.npartitions != X.npartitions:
        raise ValueError(
            "Beside a Dask DataFrame, y must be a Dask Series of classes or numbers with the same partitions. "
            "Take both from one frame: frame.drop(columns='target') and frame['target']."
        )
    dtypes = list(X.dtypes)
    survey = merged(_merge, Partitions(X, y, _paired).each(_survey))
    rows, counts, levels = task(_conclude, survey, X.columns, dtypes).compute()
    check_shape((rows, len(dtypes)))
    schema = Schema(X.columns, levels, named=True)
    target = _read_target(counts, y.dtype, y.name, kind)
    return Partitions(X, y, partial(_as_floats, schema, target)), schema, target, rows


def _paired(X: pd.DataFrame, y: pd.Series) -> tuple[pd.DataFrame, pd.Series]:
    check_aligned(X, y, "y")
    return X, y


def _survey(pair: tuple[pd.DataFrame, pd.Series]) -> Survey:
    X, y = pair
    labels = {place: _counts(X.iloc[:, place]) for place, dtype in enumerate(X.dtypes) if dtype.kind not in "biufcmM"}
    return Survey(len(X), _counts(y).iloc[: MOST_CLASSES + 1], labels)


def _counts(column: pd.Series) -> pd.Series:
    counts = column.value_counts(dropna=False, sort=False)
    return counts.set_axis(counts.index.astype(object))[counts.to_numpy() > 0].astype(np.int64)


def _merge(surveys: list[Survey]) -> Survey:
    def add(counts: list[pd.Series]) -> pd.Series:
        return pd.concat(counts).groupby(level=0, dropna=False, sort=False).sum()

    labels = {place: add([survey.labels[place] for survey in surveys]) for place in surveys[0].labels}
    target = add([survey.target for survey in surveys]).iloc[: MOST_CLASSES + 1]
    return Survey(sum(survey.rows for survey in surveys), target, labels)


def _conclude(survey: Survey, names: pd.Index, dtypes: list[Any]) -> tuple[int, pd.Series, dict[int, pd.Index]]:
    """Settle the levels on the cluster, since an identifier has as many labels as rows."""
    levels = {}
    for place, counts in survey.labels.items() if survey.rows else ():
        table = as_table(_typed(counts.index, dtypes[place], names[place]).to_frame())
        if table.labels:
            levels[place] = table.labels[0].common_levels(counts.to_numpy())
    return survey.rows, survey.target, levels


def _read_target(counts: pd.Series, dtype: Any, name: Hashable, kind: str) -> Target:
    """Read a short target that has the same values in the same shares."""
    repeats = np.ceil(counts.to_numpy() * min(1, MOST_STAND_IN_ROWS / counts.sum())).astype(int)
    target = as_target(_typed(counts.index.repeat(repeats), dtype, name), kind)
    if target.n_classes > MOST_CLASSES:
        raise ValueError(f"The target has over {MOST_CLASSES:,} classes, the limit for Dask. Merge some of them.")
    return target.take([0, -1])


def _typed(values: pd.Index, dtype: Any, name: Hashable) -> pd.Series:
    """Dask need not know the levels of a category."""
    return pd.Series(values, name=name).astype("category" if isinstance(dtype, pd.CategoricalDtype) else dtype)


def _as_floats(schema: Schema, target: Target, X: pd.DataFrame, y: pd.Series) -> np.ndarray:
    check_aligned(X, y, "y")
    features = len(schema.names)
    part = np.empty((len(X), features + 1), order="F")
    if not len(X):
        return part
    part[:, :features] = as_table(X, schema).values
    if target.is_class:
        part[:, features] = pd.Index(target.classes).get_indexer(y.astype(object))
    else:
        part[:, features] = y.to_numpy(dtype=float, na_value=np.nan)
    if not np.isfinite(part[:, features]).all():
        raise ValueError("The target is NaN or infinite in some rows. Drop those: they can neither teach nor test.")
    return part
