"""The `ColumnReading` that fits a column of a first file: its kind, and how its cells are written."""

from collections import Counter
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Any, Self

import numpy as np
import pandas as pd
import pyarrow as pa

from fshelpers.core.table import FEW_LEVELS
from fshelpers.datasets.files.apply import apply
from fshelpers.datasets.files.dates import best_orders, look_like_dates
from fshelpers.datasets.files.labels import case_sensitive, merge_spellings
from fshelpers.datasets.files.numbers import (
    GAP_WORDS,
    GAPS,
    GAPS_AMONG_NUMBERS,
    are_clocks,
    is_gap,
    is_in_unit,
    is_nearly_a_number,
)
from fshelpers.datasets.files.plain import mark_in
from fshelpers.datasets.files.reading import ColumnReading
from fshelpers.datasets.files.sheet import Declared, Values
from fshelpers.datasets.files.written import WrittenColumn


@dataclass(frozen=True)
class Column:
    """A column of a first file: its reading, the values that this gives, and what the user should know.

    `kind` is the reading's, or else why the column is no feature, such as "identifier". A column that is dropped
    or empty has None for its values. `remarks` go into the table's notes, and `has_na` says that "NA" among labels
    was read as missing.
    """

    reading: ColumnReading
    values: Values
    kind: str
    note: str = ""
    remarks: tuple[str, ...] = ()
    has_na: bool = False

    @property
    def labels(self) -> pd.Categorical:
        """The values of a category."""
        return pd.Categorical(self.values)

    def read_as(self, written: WrittenColumn, **changes: Any) -> Self:
        """The column under a reading with these changes."""
        reading = replace(self.reading, **changes)
        return replace(self, reading=reading, values=apply(reading, written).values, kind=reading.kind)


@dataclass
class Inference:
    """Completes the reading `given`, which holds what the user and the file have declared.

    `wanted` is "number" or "category" if the user said so, and a column is `needed` if the user named it. With
    `na_label`, "NA" among labels is one more label. `declared` is what the file says of the codes.
    """

    given: ColumnReading
    written: WrittenColumn
    wanted: str | None = None
    needed: bool = False
    day_first: bool | None = None
    na_label: bool = False
    declared: Declared = field(default_factory=Declared)

    @cached_property
    def _no_gaps(self) -> set[str]:
        """The cells that are values by the file's own word, however they look."""
        return {*self.declared.value_labels, *self.declared.literal}

    def column(self) -> Column:
        """The column as it is best understood, or an error that says which cell stands in the way."""
        cells = self.written.cells
        typed = self.written.dtype_kind
        if typed == "M":
            return self._applied(kind="date")
        if typed == "m":
            return self._applied("In days.", kind="number", duration="days")
        if typed in ("i", "u", "f") and self.wanted != "category":
            too_long = typed != "f" and self.wanted is None and (cells.abs() >= 2**53).any()
            return self._labels(declared=True) if too_long else self._applied(kind="number")
        if self.wanted == "category" or (typed and self.wanted is None):
            return self._labels(declared=True)
        if self.wanted is None and _are_codes(cells):
            self.given = replace(self.given, missing=tuple(sorted({*self.given.missing, *GAPS_AMONG_NUMBERS})))
            return self._labels("Codes, with leading zeros or over 15 digits.", declared=True)
        if self.written.plain is not None and not any(map(is_gap, self._no_gaps)):
            return self._applied(kind="number", decimal=mark_in(cells) or self.given.decimal)
        return self._from_distinct_cells()

    def _applied(self, note: str = "", **found: Any) -> Column:
        reading = replace(self.given, **found)
        parsed = apply(reading, self.written)
        if reading.kind == "number" and parsed.unreadable:  # any other cell that is no number has been refused
            text = self.written.texts[parsed.unreadable[0]]
            raise ValueError(
                f"Column {reading.name!r} is infinite in row {self.written.row_of(text)}. Mend it, or read it as "
                f"missing with missing='{text}' (--missing={text})."
            )
        return Column(reading, parsed.values, reading.kind, note)

    def _from_distinct_cells(self) -> Column:
        unmarked = self.written.without(self.given.missing)
        texts = [text for text in unmarked if not is_gap(text) or text in self._no_gaps]
        if not texts:
            return self._labels()
        column = self._dates(texts) or self._clock(texts) or self._numbers_or_labels(texts)
        if column.kind != "category" and (words := [text for text in unmarked if text.casefold() in GAP_WORDS]):
            return replace(column, note=f"{column.note} Read {words[0]!r} as missing.".strip())
        return column

    def _dates(self, texts: list[str]) -> Column | None:
        if self.wanted is not None or not look_like_dates(texts):
            return None
        by_order = self.written.dates(texts)
        order, *others = [self.day_first] if self.day_first in by_order else best_orders(by_order)
        dates = by_order[order]
        if self.needed and dates.hasnans:
            raise ValueError(
                f"{self._locate(texts[dates.isna().argmax()])}, which is no date like the rest. "
                "Write it as 2024-01-31, or with its time and zone as 2024-01-31 14:30+01:00."
            )
        if self.needed and others:
            raise ValueError(
                f"{self._locate(texts[(dates != by_order[others[0]]).argmax()])}, where day and month could be either "
                "way round. Set day_first to True (--day-first) or to False (--no-day-first)."
            )
        if dates.notna().mean() <= 0.5:
            return None
        if others:
            return self._applied("Day and month could be either way round.", kind="date")
        return self._applied(kind="date", day_first=order)

    def _clock(self, texts: list[str]) -> Column | None:
        no_ratios = len(texts) > FEW_LEVELS or texts[0].count(":") == 2  # 1:10 and 1:20 may be dilutions
        if (no_ratios or self.wanted) and are_clocks(texts):
            return self._applied("In the unit of its first part: 1:30 is 1.5.", kind="number", duration="clock")
        return None

    def _numbers_or_labels(self, texts: list[str]) -> Column:
        """A cell that is not in the commonest unit is no number."""
        cells = [self.written.number(text) for text in texts]
        units = Counter(unit for by_mark, unit in cells if by_mark)
        unit = max(units, key=units.__getitem__, default="")
        optional = self.wanted == "number"
        numbers = np.full(len(texts), np.nan)
        for spot, (by_mark, own_unit) in enumerate(cells):
            if by_mark and is_in_unit(by_mark, own_unit, unit, optional):
                numbers[spot] = next(iter(by_mark.values()))
        if (words := np.isnan(numbers)).any():
            first = texts[words.argmax()]
            if self.wanted is None and _are_labels(texts, numbers):
                return self._labels(f"Labels, not numbers, because of {first!r}." if words.mean() < 0.5 else "")
            raise ValueError(
                f"{self._locate(first)}, among numbers{f' in {unit}' if unit else ''}. If that marks a missing "
                "value, name it with missing (--missing). "
                "Otherwise mend it, or name the column with categorical (--categorical) or drop (--drop), or pass "
                "over rows above the header with skip_rows (--skip-rows)."
            )
        shown = {next(iter(by_mark)) for by_mark, _ in cells if len(by_mark) == 1}
        decimal = shown.pop() if len(shown) == 1 else self.given.decimal
        note = f"In {unit}." if unit else ""
        return self._applied(note, kind="number", decimal=decimal, unit=unit, unit_optional=optional and bool(unit))

    def _labels(self, note: str = "", declared: bool = False) -> Column:
        """Labels that are `declared` as such keep their spelling, and "NA" is one of them."""
        unmarked = self.written.without(self.given.missing)
        gaps = (GAPS - {"na"} if declared else GAPS) - {code.casefold() for code in self._no_gaps}
        texts = ["" if text.casefold() in gaps else text for text in unmarked]
        has_na = "NA" in unmarked and "NA" not in texts and any(texts)
        if has_na and self.na_label:
            texts = ["NA" if cell == "NA" else text for cell, text in zip(unmarked, texts, strict=True)]
        remarks: list[str] = []
        if not declared and not self.declared.value_labels:
            texts, remarks = merge_spellings(texts, np.bincount(self.written.spots))
        note = " ".join([note, *(f"{remark[0].upper()}{remark[1:]}." for remark in remarks)]).strip()
        labels = tuple(sorted(set(texts) - {""}))
        column = self._applied(note, kind="category", labels=labels, case_sensitive=case_sensitive(labels))
        return replace(column, remarks=tuple(remarks), has_na=has_na and not self.na_label)

    def _locate(self, text: str) -> str:
        return self.written.locate(self.given.name, text)


def _are_codes(cells: pa.Array) -> bool:
    """A postcode's leading zero is a part of it, and a float would round two long serial numbers to one."""
    head = cells[:1000].to_pylist()
    digits = all(text.isdecimal() or is_gap(text) for text in head)
    return digits and any(len(text) > (3 if text.startswith("0") else 15) for text in head)


def _are_labels(texts: list[str], numbers: np.ndarray) -> bool:
    """Whether distinct cells of which some are no numbers are labels, and not measurements with faults among them."""
    words = sum(not is_nearly_a_number(text) for text, bad in zip(texts, np.isnan(numbers), strict=True) if bad)
    like_tickets = words > FEW_LEVELS and not (np.nan_to_num(numbers) % 1).any()
    return like_tickets or len(texts) - words <= max(FEW_LEVELS, 2 * words)
