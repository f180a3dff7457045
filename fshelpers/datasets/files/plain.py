"""Numbers that are typed, or are spelt as programs spell them. They are read a column at a time."""

from collections.abc import Sequence

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from fshelpers.datasets.files.numbers import TWO_MEANINGS, leading_number
from fshelpers.datasets.files.sheet import Values

# Arrow's options are built once, since that takes longer than a short column does.
_COMMON_GAPS = pc.SetLookupOptions(pa.array(["", "?", "NA", "N/A", "null", "NULL"]))
_MARKS = {mark: pc.MatchSubstringOptions(mark) for mark in ".,"}


def plain_numbers(cells: pa.Array, decimal_marks: dict[str, str]) -> np.ndarray | None:
    """The fast way, for a column that is spelt as programs spell numbers, with either decimal mark."""
    if decimal_marks.get(",") == "," and not pc.any(pc.match_substring(cells, ".")).as_py():
        return _cast(pc.replace_substring(cells, ",", "."))
    if decimal_marks.get(".") != "." and pc.any(pc.match_substring_regex(cells, TWO_MEANINGS)).as_py():
        return None
    return _cast(cells)


def typed_numbers(cells: pd.Series, codes: Sequence[str]) -> np.ndarray:
    """As floats. Sentinels are compared in the column's own precision, since -999.9 is another number in float32."""
    numbers = cells.to_numpy(dtype=float, na_value=np.nan)
    if cells.dtype.kind == "f" and cells.dtype.itemsize < 8:
        return without_codes(numbers.astype(f"f{cells.dtype.itemsize}"), codes).astype(float)
    return numbers


def without_codes(numbers: np.ndarray, codes: Sequence[str]) -> np.ndarray:
    """The numbers, with NaN for those that mark a missing value."""
    marks = [float(code) if code.lstrip("-") == "inf" else leading_number(code) for code in codes]
    marked = np.array([mark for mark in marks if mark is not None], dtype=numbers.dtype)
    return np.where(np.isin(numbers, marked), np.nan, numbers) if len(marked) else numbers


def finished(values: Values) -> Values:
    """Whole numbers with none missing become integers, and a category forgets the labels of rows that are gone."""
    if isinstance(values, pd.Categorical):
        return values.remove_unused_categories()
    whole = isinstance(values, np.ndarray) and not (values[:20] % 1).any() and not (values % 1).any()
    return values.astype(np.int64) if whole and np.abs(values).max(initial=0) < 2**53 else values


def mark_in(cells: pa.Array) -> str | None:
    """The decimal mark of plainly spelt numbers, if the first of them have one."""
    return next((mark for mark in ".," if pc.match_substring(cells[:1000], options=_MARKS[mark]).true_count), None)


def _cast(cells: pa.Array) -> np.ndarray | None:
    present, numbers = pc.invert(pc.is_in(cells, options=_COMMON_GAPS)), np.full(len(cells), np.nan)
    try:  # not with pc.if_else, which in pyarrow 16 spoils the last cells of a slice
        if present.true_count == len(cells):
            return cells.cast(pa.float64()).to_numpy(zero_copy_only=False, writable=True)
        numbers[present.to_numpy(zero_copy_only=False)] = cells.filter(present).cast(pa.float64()).to_numpy()
    except pa.ArrowInvalid:
        return None
    return numbers
