"""What every format is read into, and the most that is read."""

import datetime
import re
import unicodedata
from collections import Counter
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass, field
from decimal import Decimal
from functools import cached_property
from pathlib import Path
from typing import Any, TypeAlias

import numpy as np
import pandas as pd
import pyarrow as pa

from fshelpers.core.messages import nearest_names, some_of
from fshelpers.datasets.files.numbers import marks_shown

MOST_CELLS = 50_000_000
MOST_COLUMNS = 50_000
MOST_BYTES = 1_000_000_000
TAKE_LESS = "Save it as CSV or Parquet, from which a sample of the rows is drawn, or with fewer columns."

_INVISIBLE = dict.fromkeys(map(ord, "\0\ufeff\u200b"))
_COULD_BE_THOUSANDS = re.compile(r"-?\d{1,3}\.\d{3}")

# A column is either text, with "" for an empty cell, or already typed.
Cells: TypeAlias = pa.Array | pd.Series
# What cells become: floats, dates or labels.
Values: TypeAlias = np.ndarray | pd.DatetimeIndex | pd.Categorical
# Some rows of some columns, and the labels of those rows.
Part: TypeAlias = tuple[pd.Index, list[Cells]]


@dataclass(frozen=True)
class Declared:
    """What a file says of one column's codes: their labels, and which codes or ranges mark a missing value.

    `literal` are labels that look like a missing value but are none. The last two are as in `ColumnReading`.
    """

    value_labels: dict[str, str] = field(default_factory=dict)
    missing: tuple[str, ...] = ()
    missing_ranges: tuple[tuple[float, float], ...] = ()
    literal: tuple[str, ...] = ()
    period: str = ""
    rare_marks: tuple[str, ...] = ()


@dataclass
class Sheet:
    """Named columns of cells.

    Attributes
    ----------
    rows : Index
        Each row as its owner would look it up: by its number in a file, or by a DataFrame's index.
    trimmed : bool
        Whether rows of units, totals or footnotes were left out.
    places : list of int
        Where each column stands in a grid of cells.
    labels, declared : dict
        By a column's name, what the file says of it and of its codes.
    joined : dict
        For each column that came from another file, that file's sheet.
    keys : dict
        The columns that say which row is which, each with the reason.
    share : float
        How much of the source's rows these are, if they are a sample.
    sampling_weights : ndarray or None
        For each row of a sample in which some class has more than its share, the weight that makes up for that.
    parts : function or None
        If the table is too long to hold, `columns` has only its first rows. This goes through the file, for the
        columns at the given positions, and for the rows at the given sorted positions or, with None, for all.
    """

    names: list[str]
    columns: list[Cells]
    rows: pd.Index
    notes: list[str] = field(default_factory=list)
    delimiter: str | None = None
    has_header: bool = True
    trimmed: bool = False
    places: list[int] = field(default_factory=list)
    labels: dict[str, str] = field(default_factory=dict)
    declared: dict[str, Declared] = field(default_factory=dict)
    joined: dict[str, "Sheet"] = field(default_factory=dict)
    keys: dict[str, str] = field(default_factory=dict)
    share: float = 1.0
    sampling_weights: np.ndarray | None = None
    parts: Callable[[list[int], np.ndarray | None], Iterator[Part]] | None = None

    def declared_for(self, name: str) -> Declared:
        """What the file says of the column's codes, which for most formats is nothing."""
        return self.declared.get(name) or Declared()

    def origin(self, name: str) -> "Sheet":
        """The sheet of the file that the column was written in. Each file has its own way to write numbers."""
        return self.joined.get(name, self)

    @cached_property
    def marks_shown(self) -> Counter[str]:
        """For each decimal mark, how many different cells of this file show it beyond doubt."""
        own = [cells for name, cells in zip(self.names, self.columns, strict=True) if name not in self.joined]
        return marks_shown([cells for cells in own if isinstance(cells, pa.Array)])

    def find(self, wanted: object, argument: str) -> int:
        """The position of a column given by name, whatever its case and spacing, or else by position."""
        text = tidy(str(wanted))
        if not isinstance(wanted, int) or isinstance(wanted, bool):
            if text in self.names:
                return self.names.index(text)
            alike = [spot for spot, name in enumerate(self.names) if name_key(name) == name_key(text)]
            if len(alike) == 1:
                return alike[0]
        width = len(self.names)
        if re.fullmatch(r"-?\d+", text) and -width <= int(text) < width:
            return int(text) % width
        raise ValueError(
            f"{argument} names {wanted!r}, but the table has no such column. {nearest_names(wanted, self.names)} "
            f"A position from 0 to {width - 1} also works, and -1 is the last. {' '.join(self.notes)}".strip()
        )


# Finds the table in columns of cells that have one row for each line of a file.
Arrange = Callable[[list[pa.Array]], Sheet]


def check_size(rows: int, columns: int) -> None:
    """Refuse a table that is past the limit."""
    if columns > MOST_COLUMNS:
        raise ValueError(f"The table has {columns:,} columns, and the limit is {MOST_COLUMNS:,}. Save fewer of them.")
    if rows * columns > MOST_CELLS:
        raise ValueError(
            f"The table has {columns:,} columns and {rows:,} or more rows, and the limit is {MOST_CELLS:,} cells. "
            + TAKE_LESS
        )


def check_bytes(path: Path, size: int) -> None:
    """Refuse a file that is past the limit when unpacked."""
    if size > MOST_BYTES:
        raise ValueError(f"{path.name} unpacks to more than the limit of {MOST_BYTES:,} bytes. {TAKE_LESS}")


def stacked(pieces: list[Cells]) -> Cells:
    """The pieces of a column, one below another. If their types disagree, they become text."""
    if all(isinstance(piece, pd.Series) for piece in pieces):
        if (whole := pd.concat(pieces, ignore_index=True)).dtype.kind != "O":
            return whole
        if all(piece.dtype == "category" for piece in pieces):
            return whole.astype("category")
    return pa.concat_arrays([text_of(piece) for piece in pieces])


def taken(cells: Cells, spots: np.ndarray) -> Cells:
    """The cells at these positions, and an empty one for -1."""
    if isinstance(cells, pa.Array):
        return cells.take(pa.array(spots, mask=spots < 0)).fill_null("")
    nullable = cells.convert_dtypes() if cells.dtype.kind in "iu" and (spots < 0).any() else cells
    return pd.Series(nullable.array.take(spots, allow_fill=True))


def text_of(cells: Cells) -> pa.Array:
    """The column as text, whatever its type."""
    return as_text(cells.tolist()) if isinstance(cells, pd.Series) else cells


def left_out(rows: Iterable[object], reason: str) -> str:
    """A note that names the first of the rows."""
    first, *others = map(str, rows)
    if not others:
        return f"Row {first} is left out as {reason}."
    return f"Rows {some_of([first, *others])} are left out, each as {reason}."


def tidy(text: str) -> str:
    """Text with single plain spaces, and with accents stored in one way."""
    return " ".join(unicodedata.normalize("NFC", text).translate(_INVISIBLE).split())


def name_key(name: str) -> str:
    """What two spellings of one column's name have in common."""
    return unicodedata.normalize("NFKC", name).casefold().replace("_", "").replace(" ", "")


def distinct_names(written: Iterable[str], notes: list[str]) -> list[str]:
    """The names, tidied. A column without one is called after its position, and a repeat gets a number."""
    names = [tidy(name) or f"column{position}" for position, name in enumerate(written)]
    taken, seen = set(names), Counter[str]()
    for position, name in enumerate(names):
        seen[name] += 1
        if seen[name] > 1:
            while f"{name} ({seen[name]})" in taken:
                seen[name] += 1
            names[position] = f"{name} ({seen[name]})"
    if repeated := [name for name, count in seen.items() if count > 1]:
        notes.append(f"Several columns are called {repeated[0]!r}; each repeat of a name has a number added.")
    return names


def as_text(values: Iterable[object]) -> pa.Array:
    """Cells of any type, spelt as a CSV file would hold them but without its ambiguities."""
    return pa.array([value.strip() if isinstance(value, str) else _spell(value) for value in values], pa.string())


def _spell(value: Any) -> str:
    if pd.api.types.is_scalar(value) and pd.isna(value):
        return ""
    if isinstance(value, float | np.floating | Decimal):
        text = str(value).removesuffix(".0")
        return f"{text}0" if _COULD_BE_THOUSANDS.fullmatch(text) else text
    if isinstance(value, datetime.timedelta):
        minutes, seconds = divmod(abs(value.total_seconds()), 60)
        sign = "-" if value.days < 0 else ""
        return f"{sign}{minutes // 60:.0f}:{minutes % 60:02.0f}:{seconds:09.6f}".removesuffix(".000000")
    return value.isoformat() if isinstance(value, datetime.date | datetime.time) else str(value)
