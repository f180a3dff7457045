"""The table within a grid of cells: without titles, empty rows and totals, and with its names."""

import re

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from fshelpers.datasets.files.numbers import is_gap, leading_number
from fshelpers.datasets.files.sheet import Sheet, distinct_names

HEAD_ROWS = 50
SUMMARY = re.compile(r"(grand )?(totals?|sum|summe|gesamt|mean|average)\W*", re.IGNORECASE)


def find_table(columns: list[pa.Array], header: bool | None) -> Sheet:
    """`columns` has one row for each line of the source, with "" for an empty cell and null where a line has ended."""
    filled = np.array([pc.utf8_length(column).fill_null(0).to_numpy() > 0 for column in columns])
    rows = np.flatnonzero(filled.any(axis=0))
    if len(rows) < 2:
        raise ValueError("The table has no rows of data, or only one row. Check the export.")
    notes: list[str] = []
    counts = filled.sum(axis=0)
    rows = _without_footer(columns, _without_title(rows, counts, notes), counts, notes)
    used = filled[:, rows].any(axis=1)
    columns = [column for column, is_used in zip(columns, used, strict=True) if is_used]
    if len(columns) < 2:
        raise ValueError(
            f"Only one column was found; row {rows[0] + 1} is {columns[0][rows[0]].as_py()[:60]!r}. Set delimiter "
            "(--delimiter) to what stands between the values, or skip_rows (--skip-rows) to pass over a title. "
            "A quote that is never closed has this effect too."
        )
    _refuse_ragged(columns, rows)
    if _has_header(columns, rows) if header is None else header:
        written, rows = [column[rows[0]].as_py() for column in columns], rows[1:]
    else:
        written = [""] * len(columns)
        notes.append("The first row is read as data, not as names (see header), so the columns are named by position.")
    wanted = pa.array(rows)
    unbroken = rows[-1] - rows[0] + 1 == len(rows) if len(rows) else False
    body = [column[rows[0] : rows[-1] + 1] if unbroken else column.take(wanted) for column in columns]
    return Sheet(distinct_names(written, notes), body, pd.Index(rows + 1), notes)


def _without_title(rows: np.ndarray, counts: np.ndarray, notes: list[str]) -> np.ndarray:
    """The table starts at the first row that is over half as full as the fullest of the early rows."""
    early = counts[rows[:HEAD_ROWS]]
    start = int(np.argmax(early > early.max() / 2))
    if start:
        notes.append(f"The table starts in row {rows[start] + 1}; what stands above it is left out as a title.")
    return rows[start:]


def _without_footer(columns: list[pa.Array], rows: np.ndarray, counts: np.ndarray, notes: list[str]) -> np.ndarray:
    """Leave out the last rows while they are a lone remark or are labelled as a total."""
    end = len(rows)
    while end > max(2, len(rows) - 10):
        row = rows[end - 1]
        column, text = next((column, text) for column in columns if (text := column[row].as_py()))
        remark = counts[row] == 1 and counts[rows[0]] > 2
        if not (remark or SUMMARY.fullmatch(text)) or pc.sum(pc.equal(column[rows[0] :], text)).as_py() > 1:
            break
        notes.append(f"Row {row + 1} ({text[:40]!r}) is left out as a total or a footnote.")
        end -= 1
    return rows[:end]


def _refuse_ragged(columns: list[pa.Array], rows: np.ndarray) -> None:
    """In a line with a value too many or too few, the values may all stand under the wrong names."""
    lengths = np.full(len(rows), len(columns))
    for column in columns:
        if column.null_count:
            lengths -= column.is_null().to_numpy(zero_copy_only=False)[rows]
    if lengths.min() < len(columns):
        usual = np.bincount(lengths).argmax() if len(rows) > 2 else lengths[0]
        odd = int(np.argmax(lengths != usual))
        raise ValueError(
            f"Row {rows[odd] + 1} has {lengths[odd]} values where most rows have {usual}. Mend that row (text that "
            "holds the delimiter needs quotes, and each column a name), or set delimiter (--delimiter), or "
            "skip_rows (--skip-rows) if the row stands above the table."
        )


def _has_header(columns: list[pa.Array], rows: np.ndarray) -> bool:
    """Whether the first row is unlike those below it: text above numbers, or a label that never recurs."""
    words, numbers, below, recurring, novel = 0, [], [], 0, 0
    for column in columns if len(columns) <= 400 else columns[:200] + columns[-200:]:
        first, *others = column.take(rows[:HEAD_ROWS]).to_pylist()
        others = [text for text in others if not is_gap(text)]
        if is_gap(first) or not others:
            continue
        values = [value for text in others if (value := leading_number(text)) is not None]
        if len(values) <= len(others) / 2:
            recurs = pc.any(pc.equal(pc.utf8_lower(column[rows[1] :]), first.lower())).as_py()
            recurring, novel = recurring + recurs, novel + (not recurs and len(set(others)) <= len(others) / 4)
        elif (value := leading_number(first)) is None:
            words += 1
        else:
            numbers.append(value)
            below.append(values[0])
    if not numbers:
        return bool(words or novel >= recurring)
    counts_columns = len(numbers) > 2 and numbers == list(range(len(numbers)))
    if counts_columns or words > len(numbers) or (_in_order(numbers) and (words or novel > recurring)):
        return True
    if not words and novel <= recurring and not (len(numbers) > 7 and _in_order(numbers) and not _in_order(below)):
        return False
    raise ValueError(
        f"Row {rows[0] + 1} could hold the columns' names or the first values. "
        "Set header to True (--header) or to False (--no-header)."
    )


def _in_order(numbers: list[float]) -> bool:
    """Names that are numbers, such as years or wavelengths, rise or fall all the way."""
    steps = np.diff(numbers)
    return bool((steps > 0).all() or (steps < 0).all())
