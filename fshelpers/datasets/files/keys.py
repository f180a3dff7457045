"""Which row of another table belongs to each row of this one. Rows are matched by a key, never by position."""

from dataclasses import dataclass, field

import numpy as np
import pandas as pd

from fshelpers.core.messages import some_of
from fshelpers.datasets.files.labels import plain_digits
from fshelpers.datasets.files.numbers import GAPS
from fshelpers.datasets.files.sheet import Cells, Sheet, name_key, taken, text_of, tidy
from fshelpers.datasets.files.transposing import HINT

NAME_IT = "Name the key with key (--key), as COL, or as COL=COL if the two tables call it differently."


def key_columns(table: Sheet, other: Sheet, other_name: str, typed: list[object]) -> list[tuple[int, int]]:
    """The positions of the key in both tables: as the user `typed` it, or else the columns that they share."""
    if typed:
        pairs = [pair for key in typed if (pair := _typed_pair(table, other, str(key)))]
        if not pairs:
            raise ValueError(f"key names {some_of(map(repr, typed))}, which {other_name} and the table do not share.")
        return pairs
    ours = _usable(table)
    theirs = _usable(other)
    for spelling in (str, name_key):
        positions = {spelling(name): position for name, position in theirs.items()}
        if pairs := [(spot, positions[spelling(name)]) for name, spot in ours.items() if spelling(name) in positions]:
            return pairs
    if pairs := _nameless_pair(table, ours, other, theirs):
        return pairs
    remedy = f"{NAME_IT} {HINT}" if HINT in table.notes else NAME_IT
    raise ValueError(f"The table and {other_name} share no column, and rows are never matched by position. {remedy}")


@dataclass
class Matcher:
    """Finds rows of `other` for a table's rows, whole or in parts, and counts those that have none."""

    other: Sheet
    other_name: str
    positions: list[int]
    rows: int = 0
    unmatched: int = 0
    examples: list[str] = field(default_factory=list)

    def __post_init__(self) -> None:
        keys = _keys([self.other.columns[position] for position in self.positions])
        self.spots, self.distinct = pd.factorize(keys.where(keys != ""))
        self.first = np.flatnonzero(~pd.Series(self.spots).duplicated().to_numpy() & (self.spots >= 0))
        self.used = np.zeros(len(self.distinct), dtype=bool)
        self.conflicts = self._conflicts()
        self.loose = self.distinct.map(_without_zeros)

    @property
    def key(self) -> str:
        """The key's columns, for a message."""
        return " and ".join(repr(self.other.names[position]) for position in self.positions)

    def match(self, cells: list[Cells]) -> np.ndarray:
        """For each row with these cells as its key, the position in `other`, or -1."""
        spots, keys = pd.factorize(_keys(cells))
        found = self.distinct.get_indexer(keys)
        if (found < 0).any() and self.loose.is_unique and (loose := keys.map(_without_zeros)).is_unique:
            found = self.loose.get_indexer(loose)  # a spreadsheet strips the zeros of 007 from one file only
        if clashing := sorted(self.conflicts & set(found.tolist())):
            rows = some_of(map(str, self.other.rows[self.spots == clashing[0]]))
            raise ValueError(
                f"{self.other_name} has {self.distinct[clashing[0]]!r} as {self.key} in rows {rows}, with different "
                "values, so the match is ambiguous. Keep one row for each key, or add a column to key (--key)."
            )
        self.used[found[found >= 0]] = True
        self.rows += len(spots)
        self.unmatched += int((found[spots] < 0).sum())
        self.examples = [*self.examples, *map(repr, keys[found < 0][:3])][:3]
        return np.append(self.first, -1)[found][spots]

    def note(self) -> str:
        """How many rows of either table found no partner. It is an error if none did."""
        examples = ", ".join(self.examples)
        if self.unmatched == self.rows:
            raise ValueError(
                f"No row matches {self.other_name} on {self.key}: the table has {examples}, and {self.other_name} "
                f"has {some_of(map(repr, self.distinct), 3)}. {NAME_IT}"
            )
        note = f"Joined {self.other_name} on {self.key}: {self.rows - self.unmatched:,} of {self.rows:,} rows matched"
        if self.unmatched:
            note += f", and {self.unmatched:,} did not (such as {examples})"
        unused = int((~np.append(self.used, False)[self.spots]).sum())
        return f"{note}; {unused:,} of its {len(self.spots):,} rows were not used." if unused else f"{note}."

    def _conflicts(self) -> set[int]:
        """The keys that repeat with different values. A row that is simply there twice does no harm."""
        repeats = np.flatnonzero(pd.Series(self.spots).duplicated().to_numpy() & (self.spots >= 0))
        differs = np.zeros(len(repeats), dtype=bool)
        for cells in self.other.columns if len(repeats) else []:
            again, first = (text_of(taken(cells, spots)) for spots in (repeats, self.first[self.spots[repeats]]))
            differs |= again.to_numpy(zero_copy_only=False) != first.to_numpy(zero_copy_only=False)
        return set(self.spots[repeats[differs]].tolist())


def _typed_pair(table: Sheet, other: Sheet, key: str) -> tuple[int, int] | None:
    """None if either table lacks it, since each joined file may have a key of its own."""
    ours, _, theirs = key.partition("=") if "=" in key and key not in table.names else (key, "", key)
    try:
        return table.find(ours, "key"), other.find(theirs, "key")
    except ValueError:
        return None


def _usable(table: Sheet) -> dict[str, int]:
    """The columns by name, but for those that stand for a position: nameless ones, and a count of the rows."""
    usable = {name: position for position, name in enumerate(table.names) if name != f"column{position}"}
    if usable.get("row") == 0:
        texts = text_of(table.columns[0]).to_pylist()
        if any(texts == [str(row + start) for row in range(len(texts))] for start in (0, 1)):
            del usable["row"]
    return usable


def _nameless_pair(table: Sheet, ours: dict[str, int], other: Sheet, theirs: dict[str, int]) -> list[tuple[int, int]]:
    """Row labels, and the samples of a transposed table, have no name of their own: their values find the partner."""
    if table.names[0] in ours and (table.names[0] == "row" or table.names[0] in table.keys):
        return [(0, position) for position in _holding(table.columns[0], other, theirs)]
    if theirs.get("row") == 0:
        return [(position, 0) for position in _holding(other.columns[0], table, ours)]
    return []


def _holding(cells: Cells, table: Sheet, usable: dict[str, int]) -> list[int]:
    """The one column that has most of these values, if there is just one."""
    wanted = set(_keys([cells]).map(_without_zeros))
    found = []
    for position in list(usable.values())[:50]:
        values = set(_keys([table.columns[position]]).map(_without_zeros))
        if len(wanted & values) > min(len(wanted), len(table.rows)) / 2:
            found.append(position)
    return found if len(found) == 1 else []


def _keys(columns: list[Cells]) -> pd.Index:
    """One text for each row, which is empty if every part of the key is missing."""
    parts = []
    for cells in columns:
        encoded = text_of(cells).dictionary_encode()
        texts = [tidy(text).removesuffix("T00:00:00") for text in encoded.dictionary.to_pylist()]
        texts = ["" if text.casefold() in GAPS - {"na"} else text for text in texts]
        parts.append(np.array(texts, dtype=object)[encoded.indices.to_numpy()])
    return pd.Index([" / ".join(row) if any(row) else "" for row in zip(*parts, strict=True)], dtype=object)


def _without_zeros(key: str) -> str:
    return " / ".join(map(plain_digits, key.split(" / ")))
