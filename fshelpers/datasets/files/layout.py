"""The table within a grid of cells: its rows, its columns and their names."""

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from fshelpers.datasets.files import trimming
from fshelpers.datasets.files.header import has_header, row_of_known_names
from fshelpers.datasets.files.reading import Reading
from fshelpers.datasets.files.sheet import Sheet, distinct_names


class AbsentColumnError(ValueError):
    """A later file could be read, but lacks a column."""


def find_table(
    columns: list[pa.Array], header: bool | None, transposed: bool = False, known: Reading | None = None
) -> Sheet:
    """`columns` has one row for each line of the source, with "" for an empty cell and null where a line has ended.

    In a table that is to be `transposed`, a row of words below the names is a feature and does not hold units.
    In a later file the columns are `known`, so the header is found by their names and one row or column is enough.
    """
    filled = np.array([pc.binary_length(column).fill_null(0).to_numpy() > 0 for column in columns])
    rows = np.flatnonzero(filled.any(axis=0))
    if len(rows) < (1 if known else 2):
        raise ValueError(f"The table has no rows of data{'' if known else ', or only one row'}. Check the export.")
    notes: list[str] = []
    counts = filled.sum(axis=0)
    start = row_of_known_names(columns, rows, known.by_name) if known else None
    untrimmed = trimming.without_title(rows, counts, notes) if start is None else rows[start:]
    if known:
        header = header is not False or start is not None
        rows = trimming.without_expected(columns, untrimmed, counts, known, notes)
    else:
        rows = untrimmed if header is False else trimming.with_one_header(columns, untrimmed, counts, notes, transposed)
        rows = trimming.without_footer(rows, trimming.footer_labels(columns, rows, counts), notes)
    trimmed = bool(len(rows) < (untrimmed >= rows[0]).sum())
    places = np.flatnonzero(filled[:, rows].any(axis=1)).tolist()
    if known and not header:  # an empty column keeps its position
        places = list(range(places[0], places[-1] + 1))
    columns = [columns[place] for place in places]
    if len(columns) < 2 and not known:
        raise ValueError(
            f"Only one column was found; row {rows[0] + 1} is {columns[0][rows[0]].as_py()[:60]!r}. Set delimiter "
            "(--delimiter) to what stands between the values, or skip_rows (--skip-rows) to pass over a title."
        )
    _refuse_ragged(columns, rows)
    named = has_header(columns, rows) if header is None else header
    written, rows = _below_header(columns, rows, known, notes) if named else (_by_position(columns, known, notes), rows)
    width = len(written)
    body = _in_rows(columns[:width], rows)
    names = distinct_names(written, notes)
    return Sheet(names, body, pd.Index(rows + 1), notes, has_header=named, trimmed=trimmed, places=places[:width])


def _in_rows(columns: list[pa.Array], rows: np.ndarray) -> list[pa.Array]:
    if len(rows) and rows[-1] - rows[0] + 1 == len(rows):
        return [column[rows[0] : rows[-1] + 1] for column in columns]
    wanted = pa.array(rows)
    return [column.take(wanted) for column in columns]


def _below_header(
    columns: list[pa.Array], rows: np.ndarray, known: Reading | None, notes: list[str]
) -> tuple[list[str], np.ndarray]:
    """The names in the first row, and the rows of data."""
    written = [column[rows[0]].as_py() for column in columns]
    body = trimming.without_copies(columns, rows, notes)
    if not known:
        return _without_margin(written, columns, body, notes), body
    if not written[0] and "row" in known.by_name:
        written[0] = "row"
    if len(columns) == 1 and len(body):  # here an empty line is a missing value
        body = np.arange(rows[0] + 1, body[-1] + 1)
    return written, body


def _by_position(columns: list[pa.Array], known: Reading | None, notes: list[str]) -> list[str]:
    """Names for a file without a header. A later one has the training file's columns, with or without the target."""
    if not known:
        notes.append("The first row is read as data, not as names (see header), so the columns are named by position.")
        return [f"column{position}" for position in range(len(columns))]
    names = [f"column{position}" for position in range(known.width)]
    if len(columns) < known.width:
        names = [name for name in names if name not in (known.target, known.event, known.entry)]
    if len(columns) != len(names):
        raise AbsentColumnError(
            f"The training file had no header and {known.width} columns, so this one needs the same columns in the "
            f"same order, with or without the target. It has {len(columns)}."
        )
    return names


def _without_margin(written: list[str], columns: list[pa.Array], rows: np.ndarray, notes: list[str]) -> list[str]:
    """Nameless columns: the first is what pandas and R write to label the rows, and sparse last ones are jottings."""
    if not written[0] and pc.count_distinct(columns[0].take(rows)).as_py() == len(rows):
        written = ["row", *written[1:]]
    end = len(columns)
    while end > 2 and not written[end - 1] and columns[end - 1].take(rows).to_pylist().count("") > len(rows) / 2:
        end -= 1
    if end < len(columns):
        notes.append(f"Cells to the right of {written[end - 1]!r} have no name above them and are left out as remarks.")
    return written[:end]


def _refuse_ragged(columns: list[pa.Array], rows: np.ndarray) -> None:
    """In a line with a value too many or too few, the values may all stand under the wrong names."""
    lengths = np.full(len(rows), len(columns))
    for column in columns:
        if column.null_count:
            lengths -= column.is_null().to_numpy(zero_copy_only=False)[rows]
    if lengths.min() < len(columns):
        usual = np.bincount(lengths).argmax() if len(rows) > 2 else lengths[0]
        odd = int(np.argmax(lengths != usual))
        raise ragged_row(rows[odd] + 1, lengths[odd], int(usual))


def ragged_row(row: int, length: int, usual: int) -> ValueError:
    """The error for such a line."""
    return ValueError(
        f"Row {row} has {length} values where most rows have {usual}. Mend that row (text that holds the delimiter "
        "needs quotes, and each column a name), or set delimiter (--delimiter), or skip_rows (--skip-rows) if the "
        "row stands above the table."
    )
