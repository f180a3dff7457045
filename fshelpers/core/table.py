"""X as one array of numbers. This is the one place that decides whether a column is continuous or categorical."""

from collections.abc import Hashable, Iterable, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from numbers import Integral
from typing import Any

import numpy as np
import pandas as pd
from scipy.sparse import issparse

from fshelpers.core.frames import as_days, as_pandas, is_partitioned
from fshelpers.core.levels import FEW_LEVELS, Labels
from fshelpers.core.messages import nearest_names
from fshelpers.core.types import Features

NO_SPARSE = "X is a sparse matrix, and sparse input is not supported here. Pass X.toarray(), or use MRMRSelector."


class CellError(ValueError, TypeError):
    """A cell holds something that is neither a number nor text. scikit-learn expects a TypeError for this."""


@dataclass(frozen=True)
class Schema:
    """How the training columns were read, so that later rows are read in the same way.

    `levels` maps the position of each categorical column to the levels that have a code of their own. Every other
    level, rare or unseen, shares the code ``len(levels)``.
    """

    names: pd.Index
    levels: dict[int, pd.Index]
    named: bool


@dataclass(frozen=True)
class Table:
    """Rows by features, as floats: NaN is a missing value, and a category is its code.

    `values` may be the caller's own array. `labels` holds the categories before their rare levels were pooled.
    """

    values: np.ndarray
    schema: Schema
    labels: dict[int, Labels] = field(default_factory=dict, repr=False)

    @property
    def names(self) -> pd.Index:
        """The columns' labels; their positions if X was an array."""
        return self.schema.names

    @cached_property
    def categorical(self) -> np.ndarray:
        """True for each column whose values are codes without an order."""
        mask = np.zeros(self.values.shape[1], dtype=bool)
        mask[list(self.schema.levels)] = True
        return mask

    @cached_property
    def varies(self) -> np.ndarray:
        """True for each feature that tells some rows from others: by its values, or by being missing in some."""
        lowest = np.fmin.reduce(self.values, axis=0)
        highest = np.fmax.reduce(self.values, axis=0)
        varies = lowest < highest
        for position in np.flatnonzero(lowest == highest):
            varies[position] = np.isnan(self.values[:, position]).any()
        return varies

    def take(self, rows: Any = slice(None), columns: Sequence[int] | np.ndarray | None = None) -> "Table":
        """Some rows and columns, by position. The categories keep their codes."""
        if columns is None:
            labels = {position: column.take(rows) for position, column in self.labels.items()}
            return Table(self.values[rows], self.schema, labels)
        positions = np.asarray(columns, dtype=np.intp)
        moves = list(enumerate(positions.tolist())) if self.schema.levels else []
        levels = {new: self.schema.levels[old] for new, old in moves if old in self.schema.levels}
        labels = {new: self.labels[old].take(rows) for new, old in moves if old in self.labels}
        return Table(self.values[:, positions][rows], Schema(self.names[positions], levels, self.schema.named), labels)

    def matrix(self, features: Any) -> Any:
        """The values of some features, as a model can take them."""
        return self.values[:, features]

    def dense(self) -> "Table":
        """The table with every value written out. Only a sparse one has anything to do."""
        return self

    def split(self, train: np.ndarray, test: np.ndarray) -> tuple["Table", "Table"]:
        """The training and the test rows, coded as if the training rows alone had been read."""
        parts = self.take(train), self.take(test)
        levels = {position: column.common_levels() for position, column in parts[0].labels.items()}
        schema = Schema(self.names, self.schema.levels | levels, self.schema.named)
        for part in parts:
            for position, column in part.labels.items():
                part.values[:, position] = column.coded(levels[position])
        return Table(parts[0].values, schema, parts[0].labels), Table(parts[1].values, schema, parts[1].labels)

    def coded_as(self, schema: Schema) -> "Table":
        """The same rows, with their categories coded as in another table of the same features."""
        values = self.values.copy() if self.labels else self.values
        for position, column in self.labels.items():
            values[:, position] = column.coded(schema.levels[position])
        return Table(values, schema, self.labels)

    def positions(self, wanted: Hashable | Iterable[Hashable] | None, argument: str) -> list[int]:
        """Positions of columns given by name or, where no column bears that number as its name, by position."""
        if wanted is None:
            return []
        found: list[int] = []
        for column in [wanted] if isinstance(wanted, str) or not isinstance(wanted, Iterable) else wanted:
            if isinstance(column, bool | np.bool_):
                raise ValueError(f"{argument} takes names or positions, not a mask. Pass np.flatnonzero(mask).")
            if column in self.names:
                found += np.flatnonzero(self.names == column).tolist()
            elif isinstance(column, Integral) and -len(self.names) <= int(column) < len(self.names):
                found.append(int(column) % len(self.names))
            else:
                raise ValueError(f"{argument} names {column!r}, which X lacks. {nearest_names(column, self.names)}")
        return list(dict.fromkeys(found))


def as_table(X: Features, schema: Schema | None = None) -> Table:
    """Read an array or a pandas, Polars or Arrow table; with a `schema`, read it as the training rows were read.

    Numbers, truth values, dates and text that spells numbers are continuous. Other text and pandas categories are
    categorical. A float array is not copied.
    """
    if isinstance(X, Table):
        return X
    data = as_two_dimensional(X)
    named = isinstance(data, pd.DataFrame)
    names = data.columns if named else pd.RangeIndex(data.shape[1])
    kinds = {dtype.kind for dtype in (set(data.dtypes.to_numpy()) if named else [data.dtype])}
    if kinds <= set("biuf") and not (schema and schema.levels):
        values = data.to_numpy(dtype=float, na_value=np.nan) if named and not _plain(data) else np.asarray(data)
        values = values if values.dtype in (np.float32, np.float64) else values.astype(float)
        labels: dict[int, Labels] = {}
    else:
        values, labels = _read_by_column(pd.DataFrame(data), schema)
    if schema is None:
        schema = Schema(names, {position: column.common_levels() for position, column in labels.items()}, named)
    else:
        labels = {position: column.spelt_as(schema.levels[position]) for position, column in labels.items()}
    for position, column in labels.items():
        values[:, position] = column.coded(schema.levels[position])
    _refuse_infinity(values, names)
    return Table(values, schema, labels)


def as_two_dimensional(X: Features) -> Any:
    """X as a DataFrame or an array with at least one row and one column."""
    if issparse(X):
        raise ValueError(NO_SPARSE)
    if is_partitioned(X):
        raise ValueError("X is a Dask DataFrame, which is not supported here. Pass X.compute(), or use MRMRSelector.")
    X = as_pandas(X)
    data = X if isinstance(X, pd.DataFrame) else np.asarray(X)
    check_shape(data.shape)
    if isinstance(data, np.ndarray) and data.dtype.kind in "US" and not isinstance(X, np.ndarray):
        return np.asarray(X, dtype=object)  # NumPy would spell a list's numbers and missing values as text
    return data


def check_shape(shape: tuple[int, ...]) -> None:
    """Refuse anything but rows by columns, with at least one of each."""
    if len(shape) != 2:
        raise ValueError(
            f"Expected a 2D table of rows by columns, got {len(shape)} dimension(s). "
            "Reshape your data: X.reshape(-1, 1) or X.to_frame() makes a table of one column."
        )
    for size, noun in zip(shape, ("sample", "feature"), strict=True):
        if size == 0:
            raise ValueError(f"X has 0 {noun}(s) (shape={shape}) while a minimum of 1 is required.")


def _plain(frame: pd.DataFrame) -> bool:
    """Whether NumPy can take the frame as it is, without falling back on objects."""
    dtypes = set(frame.dtypes.to_numpy())
    return len(dtypes) == 1 and isinstance(dtypes.pop(), np.dtype)


def _read_by_column(frame: pd.DataFrame, schema: Schema | None) -> tuple[np.ndarray, dict[int, Labels]]:
    """The numeric columns in their places, and the labels of the others."""
    values = np.empty(frame.shape, order="F")
    labels = {}
    for position, (name, column) in enumerate(frame.items()):
        known_category = schema is not None and position in schema.levels
        numbers = None if known_category else _as_numbers(column, name, required=schema is not None)
        if numbers is None:
            labels[position] = Labels.of(column)
        else:
            values[:, position] = numbers
    return values, labels


def _as_numbers(column: pd.Series, name: Hashable, required: bool) -> np.ndarray | None:
    """The column as floats, or None if it is categorical."""
    if isinstance(column.dtype, pd.CategoricalDtype) and not required:
        return None
    column = as_days(column.infer_objects())
    if column.dtype.kind == "c":
        raise ValueError(f"Complex data not supported: split column {name!r} into its real and imaginary parts.")
    if column.dtype.kind in "biuf":
        return column.to_numpy(dtype=float, na_value=np.nan)
    try:
        codes, distinct = pd.factorize(column.astype(object))
    except TypeError as error:
        raise CellError(
            f"Column {name!r} holds lists or the like ({error}), but each argument must be a string or a number. "
            "Spread it over several columns, or drop it."
        ) from None
    numbers = pd.to_numeric(pd.Series(distinct, dtype=object), errors="coerce").to_numpy(dtype=float)
    text = np.isnan(numbers)
    if not text.any():
        return np.append(numbers, np.nan)[codes]
    if required or (~text).sum() > max(FEW_LEVELS, 4 * text.sum()):
        raise ValueError(
            f"Column {name!r} holds numbers, but also the text {distinct[text][0]!r}. Replace that with NaN if it "
            "is a missing value, or fit on the column with dtype 'category' if its values are labels."
        )
    return None


def _refuse_infinity(values: np.ndarray, names: pd.Index) -> None:
    """Look in blocks that fit the cache, so that no mask of the table's size is made."""
    along_memory = values.T if values.flags.f_contiguous else values
    step = max(1, 2**17 // along_memory.shape[1])
    if any(np.isinf(along_memory[start : start + step]).any() for start in range(0, len(along_memory), step)):
        name = next(name for name, column in zip(names, values.T, strict=True) if np.isinf(column).any())
        raise ValueError(f"Column {name!r} holds an infinite value. Replace it with NaN or with a finite number.")
