"""A column of new rows, read as the kind that it was in training. The new cells never change that kind."""

from collections import Counter
from dataclasses import dataclass, field, replace
from typing import Any

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from fshelpers.datasets.files.dates import dates_in_numbers, parse_dates, without_zone
from fshelpers.datasets.files.labels import label_finder, plain_digits
from fshelpers.datasets.files.numbers import GAPS, decimal_meanings, is_gap, marks_shown, parse_clock, readings
from fshelpers.datasets.files.plain import finished, plain_numbers, typed_numbers, without_codes
from fshelpers.datasets.files.reading import ColumnReading, Reading
from fshelpers.datasets.files.sheet import Cells, Sheet, some_of, text_of, tidy

LEAST_EVIDENCE = 3


@dataclass
class KnownColumn:
    """Reads one column, whole or in parts, and counts what the user should hear of.

    `meanings` gives the decimal mark by which to read 1.234 (under ".") and 1,234 (under ","), and `value_labels`
    what the new file says of its codes.
    """

    known: ColumnReading
    meanings: dict[str, str]
    value_labels: dict[str, str] = field(default_factory=dict)
    remarks: dict[str, None] = field(default_factory=dict)
    mended: Counter[str] = field(default_factory=Counter)
    unseen: Counter[str] = field(default_factory=Counter)
    unreadable: Counter[str] = field(default_factory=Counter)
    first_unreadable: Any = None
    present: int = 0

    @property
    def name(self) -> str:
        """The column's name in training."""
        return self.known.name

    def read(self, cells: Cells, rows: pd.Index) -> Any:
        """The cells as floats, dates or a Categorical."""
        if self.known.kind == "number" and (numbers := self._plain(cells)) is not None:
            self.present += int((~np.isnan(numbers)).sum())
            return finished(without_codes(numbers, self.known.missing))
        if self.known.kind == "date" and isinstance(cells, pd.Series) and cells.dtype.kind == "M":
            return without_zone(cells)
        encoded = text_of(cells).dictionary_encode()
        spots = encoded.indices.to_numpy()
        counts = np.bincount(spots)
        marks = {mark.casefold() for mark in self.known.missing}
        texts = ["" if text.casefold() in marks else text for text in map(tidy, encoded.dictionary.to_pylist())]
        if self.known.kind == "category":
            return self._labels(texts, counts)[spots]
        texts = ["" if is_gap(text) else text for text in texts]
        values = self._dates(texts) if self.known.kind == "date" else np.array([self._number(text) for text in texts])
        self._count_unreadable(texts, counts, pd.isna(values), rows, spots)
        return (
            values[spots] if self.known.kind == "date" else finished(without_codes(values[spots], self.known.missing))
        )

    def notes(self) -> list[str]:
        """Sentences on all the cells so far."""
        notes = list(self.remarks)
        if self.mended:
            notes.append(f"read {some_of(self.mended)}, in {_rows(self.mended)}")
        if self.unseen:
            seen = "seldom or never had" if self.known.pooled else "never had"
            notes.append(f"the training table {seen} {some_of(self.unseen)}, found in {_rows(self.unseen)}")
        if self.unreadable:
            notes.append(
                f"{some_of(self.unreadable)} cannot be read as a {self.known.kind}, so the value is missing in "
                f"{_rows(self.unreadable)}, first in row {self.first_unreadable}"
            )
        return [f"Column {self.name!r}: {note}." for note in notes]

    def _plain(self, cells: Cells) -> np.ndarray | None:
        """The fast way, for numbers that are typed or are spelt as programs spell them."""
        if isinstance(cells, pd.Series) and cells.dtype.kind == "m":
            unit = pd.Timedelta(hours=1) if self.known.duration == "clock" else pd.Timedelta(days=1)
            return (cells / unit).to_numpy(dtype=float, na_value=np.nan)
        if isinstance(cells, pd.Series):
            numbers = typed_numbers(cells, self.known.missing) if cells.dtype.kind in "iufb" else None
        else:
            numbers = plain_numbers(cells, self.meanings)
        return None if numbers is None or np.isinf(numbers).any() or self.known.unit == "%" else numbers

    def _number(self, text: str) -> float:
        if self.known.duration == "clock" and (clock := parse_clock([text])) is not None:
            return clock[0]
        if self.known.duration == "days" and (":" in text or "day" in text):
            return pd.to_timedelta(text, errors="coerce") / pd.Timedelta(days=1)
        values, unit = readings(text)
        if not values:
            return np.nan
        if unit != self.known.unit and any(values.values()):
            # A spreadsheet adds and strips a currency at will, but 45% turns into 0.45.
            if "%" in (unit, self.known.unit) or (unit and self.known.unit):
                return np.nan
            if unit:
                self.remarks[f"numbers are written in {unit}, and had no unit in training"] = None
        if len(set(values.values())) == 1:
            number = next(iter(values.values()))
            return number if np.isfinite(number) else np.nan
        if (mark := self.meanings.get("," if "," in text else ".")) is None:
            raise ValueError(
                f"Column {self.name!r} has {text!r}, which could be a fraction or thousands. "
                "Set decimal (--decimal) to '.' or to ','."
            )
        return values[mark]

    def _dates(self, texts: list[str]) -> pd.DatetimeIndex:
        numbers = pd.to_numeric(pd.Series(texts), errors="coerce").to_numpy(dtype=float)
        if not np.isnan(numbers).all() and (dated := dates_in_numbers("date", numbers)):
            return dated[0]
        found = parse_dates(texts, None)
        if len(found) > 1 and self.known.day_first is None:
            raise ValueError(
                f"In column {self.name!r}, day and month could be either way round. "
                "Set day_first to True (--day-first) or to False (--no-day-first)."
            )
        if len(found) > 1:
            return found[self.known.day_first]
        [(order, dates)] = found.items()
        if order is not None and order != self.known.day_first:
            if self.known.day_first is not None:
                self.remarks["day and month are the other way round than in training"] = None
            self.known = replace(self.known, day_first=order)
        return dates

    def _labels(self, texts: list[str], counts: np.ndarray) -> pd.Categorical:
        find = label_finder(self.known.labels, self.known.exact)
        meant = dict(self.known.value_labels) | self.value_labels
        labels = []
        for text, count in zip(texts, counts, strict=True):
            code = plain_digits(text)
            if code in meant and (find(meant[code]) is not None or find(text) is None):
                text = meant[code]
            label = find(text) if text else None
            if label is None and text.casefold() not in GAPS:
                label = text
                if self.known.labels:
                    self.unseen[repr(text)] += count
            elif label is not None and str(label) != text and label not in ("true", "false"):
                self.mended[f"{text!r} as {label!r}"] += count
            labels.append(label)
        levels = dict.fromkeys([*self.known.labels, *(label for label in labels if label is not None)])
        return pd.Categorical(labels, categories=list(levels))

    def _count_unreadable(
        self, texts: list[str], counts: np.ndarray, failed: np.ndarray, rows: pd.Index, spots: np.ndarray
    ) -> None:
        """A few such cells are missing values. Many mean that this is not the column that was trained on."""
        present = np.array([bool(text) for text in texts])
        failed = failed & present
        self.present += int(counts[present].sum())
        for position in np.flatnonzero(failed):
            self.unreadable[repr(texts[position])] += counts[position]
        if self.first_unreadable is None and failed.any():
            self.first_unreadable = rows[failed[spots].argmax()]
        if self.unreadable.total() >= LEAST_EVIDENCE and self.unreadable.total() > self.present / 2:
            unit = f" in {self.known.unit}" if self.known.unit else ""
            raise ValueError(
                f"Column {self.name!r} held {self.known.kind}s{unit} in training, but most of its cells here are "
                f"like {some_of(self.unreadable)}. Write them as they were in training."
            )


def known_column(reading: Reading, name: str, table: Sheet, position: int, given: dict[str, Any]) -> KnownColumn:
    """A column's reader. It keeps the training's decimal mark unless the file clearly has another."""
    known = reading.column(name)
    file = table.origin(table.names[position])
    shown = file.decimal_marks
    resaved = file.delimiter != reading.options.delimiter
    unaided = decimal_meanings(shown, file.delimiter, given.get("decimal"))
    mark = known.decimal
    if "decimal" in given:
        meanings = unaided
    elif mark is None:
        meanings = _own_meanings(table.columns[position]) or unaided
    elif resaved and not shown:
        meanings = {sign: meant for sign, meant in unaided.items() if meant == mark}
    else:
        other = "." if mark == "," else ","
        overruled = not shown[mark] and shown[other] >= (1 if resaved else LEAST_EVIDENCE)
        meanings = dict.fromkeys(".,", other if overruled else mark)
    known = replace(known, day_first=given.get("day_first", known.day_first))
    return KnownColumn(known, meanings, table.value_labels.get(table.names[position], {}))


def _own_meanings(cells: Any) -> dict[str, str]:
    """The decimal mark that a column's own cells show, if they show just one."""
    if not isinstance(cells, pa.Array) or not pc.any(pc.match_substring(cells, ",")).as_py():
        return {}
    shown = marks_shown([cells])
    return dict.fromkeys(".,", next(iter(shown))) if len(shown) == 1 else {}


def _rows(counts: Counter[str]) -> str:
    return "1 row" if counts.total() == 1 else f"{counts.total():,} rows"
