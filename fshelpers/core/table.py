"""X as one array of numbers. This is the one place that decides whether a column is continuous or categorical."""

from collections.abc import Hashable, Iterable, Sequence
from dataclasses import dataclass
from functools import cached_property
from numbers import Integral
from typing import Any

import numpy as np
import pandas as pd
from scipy.sparse import issparse

from fshelpers.core.messages import nearest_names

FEW_LEVELS = 10
MOST_LEVELS = 63
LEAST_ROWS_A_LEVEL = 5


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
    """Rows by columns of floats: NaN is a gap, and a category is its code. `values` may be the caller's own array."""

    values: np.ndarray
    schema: Schema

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
        """True for each column with at least two different values, gaps aside."""
        return np.fmin.reduce(self.values, axis=0) < np.fmax.reduce(self.values, axis=0)

    def take(self, rows: Any = slice(None), columns: Sequence[int] | np.ndarray | None = None) -> "Table":
        """Some rows and columns, by position."""
        if columns is None:
            return Table(self.values[rows], self.schema)
        positions, known = np.asarray(columns, dtype=np.intp), self.schema.levels
        levels = {new: known[old] for new, old in enumerate(positions) if old in known}
        return Table(self.values[:, positions][rows], Schema(self.names[positions], levels, self.schema.named))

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


def as_table(X: Any, schema: Schema | None = None) -> Table:
    """Read an array or a DataFrame; with a `schema`, read it as the training rows were read.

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
        levels: dict[int, pd.Index] = {}
    else:
        values, levels = _read_by_column(pd.DataFrame(data), schema)
    _refuse_infinity(values, names)
    return Table(values, schema or Schema(names, levels, named))


def as_two_dimensional(X: Any) -> Any:
    """X as a DataFrame or an array with at least one row and one column."""
    if issparse(X):
        raise ValueError("X is a sparse matrix, and sparse input is not supported. Pass X.toarray().")
    data = X if isinstance(X, pd.DataFrame) else np.asarray(X)
    if data.ndim != 2:
        raise ValueError(
            f"Expected a 2D table of rows by columns, got {data.ndim} dimension(s). "
            "Reshape your data: X.reshape(-1, 1) or X.to_frame() makes a table of one column."
        )
    for size, noun in zip(data.shape, ("sample", "feature"), strict=True):
        if size == 0:
            raise ValueError(f"X has 0 {noun}(s) (shape={data.shape}) while a minimum of 1 is required.")
    if isinstance(data, np.ndarray) and data.dtype.kind in "US" and not isinstance(X, np.ndarray):
        return np.asarray(X, dtype=object)  # NumPy would spell a list's numbers and gaps as text
    return data


def _plain(frame: pd.DataFrame) -> bool:
    """Whether NumPy can take the frame as it is, without falling back on objects."""
    dtypes = set(frame.dtypes.to_numpy())
    return len(dtypes) == 1 and isinstance(dtypes.pop(), np.dtype)


def _read_by_column(frame: pd.DataFrame, schema: Schema | None) -> tuple[np.ndarray, dict[int, pd.Index]]:
    values = np.empty(frame.shape, order="F")
    levels = dict(schema.levels) if schema else {}
    for position, (name, column) in enumerate(frame.items()):
        if position not in levels:
            numbers = _as_numbers(column, name, required=schema is not None)
            if numbers is not None:
                values[:, position] = numbers
                continue
            levels[position] = _common_levels(column)
        codes = levels[position].get_indexer(column.astype(object))
        values[:, position] = np.where(column.isna(), np.nan, np.where(codes < 0, len(levels[position]), codes))
    return values, levels


def _as_numbers(column: pd.Series, name: Hashable, required: bool) -> np.ndarray | None:
    """The column as floats, or None if it is categorical."""
    if isinstance(column.dtype, pd.CategoricalDtype) and not required:
        return None
    column = column.infer_objects()
    if column.dtype.kind == "c":
        raise ValueError(f"Complex data not supported: split column {name!r} into its real and imaginary parts.")
    if column.dtype.kind in "Mm":
        origin = pd.Timestamp(0, tz=column.dt.tz) if column.dtype.kind == "M" else pd.Timedelta(0)
        column = (column - origin) / pd.Timedelta(days=1)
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
            "marks a gap, or fit on the column with dtype 'category' if its values are labels."
        )
    return None


def _common_levels(column: pd.Series) -> pd.Index:
    """Levels by falling frequency. Among many, the rare ones are pooled: a level of one row predicts that row."""
    counts = column.astype(object).value_counts()
    if len(counts) > FEW_LEVELS or counts.max() == 1:
        counts = counts[counts >= LEAST_ROWS_A_LEVEL]
    ranked = sorted(counts.items(), key=lambda item: (-item[1], str(item[0])))
    return pd.Index([level for level, _ in ranked[:MOST_LEVELS]], dtype=object, tupleize_cols=False)


def _refuse_infinity(values: np.ndarray, names: pd.Index) -> None:
    """Look in blocks that fit the cache, so that no mask of the table's size is made."""
    along_memory = values.T if values.flags.f_contiguous else values
    step = max(1, 2**17 // along_memory.shape[1])
    if any(np.isinf(along_memory[start : start + step]).any() for start in range(0, len(along_memory), step)):
        name = next(name for name, column in zip(names, values.T, strict=True) if np.isinf(column).any())
        raise ValueError(f"Column {name!r} holds an infinite value. Replace it with NaN or with a finite number.")
