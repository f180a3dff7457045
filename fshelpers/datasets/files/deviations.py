"""What a column of new rows holds that it did not hold in training, counted over all parts of the file."""

from collections import Counter
from dataclasses import dataclass, field, replace

import numpy as np
import pandas as pd

from fshelpers.core.messages import plural, some_of
from fshelpers.datasets.files.apply import Parsed
from fshelpers.datasets.files.reading import ColumnReading
from fshelpers.datasets.files.written import WrittenColumn

LEAST_UNREADABLE = 3


@dataclass
class Deviations:
    """Of one column. Its `reading` takes on the order of day and month that the dates so far have shown."""

    reading: ColumnReading
    remarks: dict[str, None] = field(default_factory=dict)
    mended: Counter[str] = field(default_factory=Counter)
    unseen: Counter[str] = field(default_factory=Counter)
    unreadable: Counter[str] = field(default_factory=Counter)
    first_unreadable: object = None
    readable: int = 0

    def add(self, parsed: Parsed, written: WrittenColumn) -> None:
        """Count one more part, or refuse it if this cannot be the column that was trained on."""
        self.mended += parsed.mended
        self.unseen += parsed.unseen
        for unit in sorted(parsed.units):
            self.remarks[f"numbers are written in {unit}, and had no unit in training"] = None
        self._follow(parsed.orders)
        self.readable += int(pd.notna(parsed.values).sum())
        if parsed.unreadable:
            self._count_unreadable(parsed.unreadable, written)

    def notes(self) -> list[str]:
        """Sentences on all the cells so far."""
        notes = list(self.remarks)
        if self.mended:
            notes.append(f"read {some_of(self.mended)}, in {_rows(self.mended)}")
        if self.unseen:
            seen = "seldom or never had" if self.reading.pooled else "never had"
            notes.append(f"the training table {seen} {some_of(self.unseen)}, found in {_rows(self.unseen)}")
        if self.unreadable:
            notes.append(
                f"{some_of(self.unreadable)} cannot be read as a {self.reading.kind}, so the value is missing in "
                f"{_rows(self.unreadable)}, first in row {self.first_unreadable}"
            )
        return [f"Column {self.reading.name!r}: {note}." for note in notes]

    def _follow(self, orders: list[bool | None]) -> None:
        if len(orders) > 1:
            raise ValueError(
                f"In column {self.reading.name!r}, day and month could be either way round. "
                "Set day_first to True (--day-first) or to False (--no-day-first)."
            )
        if orders and orders[0] not in (None, self.reading.day_first):
            if self.reading.day_first is not None:
                self.remarks["day and month are the other way round than in training"] = None
            self.reading = replace(self.reading, day_first=orders[0])

    def _count_unreadable(self, unreadable: list[int], written: WrittenColumn) -> None:
        """A few such cells are missing values. Many mean that the column is another one."""
        counts = np.bincount(written.spots)
        for spot in unreadable:
            self.unreadable[repr(written.texts[spot])] += int(counts[spot])
        if self.first_unreadable is None:
            self.first_unreadable = written.rows[np.isin(written.spots, unreadable).argmax()]
        if self.unreadable.total() >= LEAST_UNREADABLE and self.unreadable.total() > self.readable:
            unit = f" in {self.reading.unit}" if self.reading.unit else ""
            raise ValueError(
                f"Column {self.reading.name!r} held {self.reading.kind}s{unit} in training, but most of its cells "
                f"here are like {some_of(self.unreadable)}. Write them as they were in training."
            )


def _rows(counts: Counter[str]) -> str:
    return plural(counts.total(), "row")
