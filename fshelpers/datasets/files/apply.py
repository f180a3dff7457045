"""Cells as values, by a `ColumnReading`. Every value of a first file and of a later one comes from here."""

from collections import Counter
from dataclasses import dataclass, field

import numpy as np
import pandas as pd

from fshelpers.datasets.files.dates import best_orders, dates_in_numbers, look_like_dates, without_zone
from fshelpers.datasets.files.formats.stored_times import from_stata
from fshelpers.datasets.files.labels import LabelFinder, folded, is_numeral
from fshelpers.datasets.files.numbers import GAPS, GAPS_AMONG_NUMBERS, is_gap, is_in_unit, leading_number, parse_clock
from fshelpers.datasets.files.plain import typed_numbers, without_codes
from fshelpers.datasets.files.reading import ColumnReading, Label
from fshelpers.datasets.files.sheet import Values, as_text
from fshelpers.datasets.files.value_labels import as_codes, declared_missing, label_of
from fshelpers.datasets.files.written import WrittenColumn
from fshelpers.datasets.files.zones import has_zone

SECONDS_AN_HOUR = 3600
MOST_PERIODS = 10_000  # since 1960. A larger number is a spreadsheet's day, or is written as 20240131.
LAST_YEAR = 2100  # a year such as 2020, taken as a count of months, would lie beyond it


@dataclass
class Parsed:
    """A column's values, and where its cells did not fit the reading.

    Attributes
    ----------
    unreadable : list of int
        The positions, among the distinct cells, of those that are no number or no date. Their value is missing.
    mended, unseen : Counter
        The number of rows with each other spelling of a known label, and with each unknown label.
    units : set of str
        Units that the reading does not have.
    orders : list
        Each `day_first` that fits the dates best. The values follow the first.
    """

    values: Values
    unreadable: list[int] = field(default_factory=list)
    mended: Counter[str] = field(default_factory=Counter)
    unseen: Counter[str] = field(default_factory=Counter)
    units: set[str] = field(default_factory=set)
    orders: list[bool | None] = field(default_factory=list)


def apply(reading: ColumnReading, written: WrittenColumn) -> Parsed:
    """The cells as floats, dates or a Categorical. They never change the kind that the reading gives."""
    return {"number": _numbers, "date": _dates, "category": _labels}[reading.kind](reading, written)


def _unmarked(reading: ColumnReading, written: WrittenColumn) -> list[str]:
    """The distinct cells, with "" for the marks of a missing value, and as codes where the values are codes."""
    texts = written.without(reading.missing)
    if reading.value_labels and not reading.duration and reading.values_are_codes:
        texts = as_codes(reading, texts)
    marks = set(reading.declared_missing) - {code for code, _ in reading.value_labels}
    if not marks:
        return texts
    known = {*map(str, reading.labels), *dict(reading.value_labels)}
    loosely = set(map(folded, marks)) - set(map(folded, known))
    return ["" if text in marks or folded(text) in loosely else text for text in texts]


def _numbers(reading: ColumnReading, written: WrittenColumn) -> Parsed:
    if not reading.holds_labels and (numbers := _whole_column(reading, written)) is not None:
        return Parsed(numbers)
    texts = _unmarked(reading, written)
    units: set[str] = set()
    numbers = np.array([np.nan if is_gap(text) else _number(reading, written, text, units) for text in texts])
    unreadable = [int(spot) for spot in np.flatnonzero(~np.isfinite(numbers)) if not is_gap(texts[spot])]
    numbers[unreadable] = np.nan
    stored = numbers
    if reading.duration == "clock":
        stored = np.where([":" in text for text in texts], np.round(numbers * SECONDS_AN_HOUR, 6), numbers)
    return Parsed(_without_missing(reading, numbers, stored)[written.spots], unreadable, units=units)


def _whole_column(reading: ColumnReading, written: WrittenColumn) -> np.ndarray | None:
    """The fast path, for numbers that are typed or are spelt as programs spell them."""
    if written.dtype_kind == "m":
        unit = pd.Timedelta(hours=1) if reading.duration == "clock" else pd.Timedelta(days=1)
        seconds = written.cells.dt.total_seconds().to_numpy(dtype=float, na_value=np.nan)
        lengths = (written.cells / unit).to_numpy(dtype=float, na_value=np.nan)
        return np.where(declared_missing(reading, seconds), np.nan, lengths)
    if reading.unit == "%" and not reading.unit_optional:
        return None
    marks = (*reading.missing, *reading.declared_missing)
    numbers = typed_numbers(written.cells, marks) if written.dtype_kind in ("i", "u", "f") else written.plain
    if numbers is None:
        return None
    numbers = _without_missing(reading, numbers)
    return None if np.isinf(numbers).any() else numbers


def _number(reading: ColumnReading, written: WrittenColumn, text: str, new_units: set[str]) -> float:
    if reading.duration == "clock" and (clock := parse_clock(text)) is not None:
        return clock
    if reading.duration == "days" and (":" in text or "day" in text):
        return pd.to_timedelta(text, errors="coerce") / pd.Timedelta(days=1)
    by_mark, unit = written.number(text)
    if not by_mark:
        return np.nan
    if any(by_mark.values()) and not is_in_unit(by_mark, unit, reading.unit, reading.unit_optional):
        # A spreadsheet adds and strips a currency at will, but 45% turns into 0.45.
        if "%" in (unit, reading.unit) or (unit and reading.unit):
            return np.nan
        if unit:
            new_units.add(unit)
    if len(set(by_mark.values())) == 1:
        return next(iter(by_mark.values()))
    if (mark := reading.decimal or written.decimal_marks.get("," if "," in text else ".")) is None:
        raise ValueError(
            f"{written.locate(reading.name, text)}, which could be a fraction or thousands. "
            "Set decimal (--decimal) to '.' or to ','."
        )
    return by_mark[mark]


def _without_missing(reading: ColumnReading, numbers: np.ndarray, stored: np.ndarray | None = None) -> np.ndarray:
    """`stored` are the numbers as an SPSS file would hold them, if that is in another unit."""
    if reading.declared_missing or reading.missing_ranges:
        numbers = np.where(declared_missing(reading, numbers if stored is None else stored), np.nan, numbers)
    return without_codes(numbers, reading.missing) if reading.missing else numbers


def _dates(reading: ColumnReading, written: WrittenColumn) -> Parsed:
    parsed = _as_written_or_in_utc(reading, written)
    if reading.zone and not has_zone(written):
        local = pd.DatetimeIndex(parsed.values)
        local = local.tz_localize(reading.zone, ambiguous=np.ones(len(local), bool), nonexistent="shift_forward")
        parsed.values = local.tz_convert(None)
    return parsed


def _as_written_or_in_utc(reading: ColumnReading, written: WrittenColumn) -> Parsed:
    if written.dtype_kind == "M":
        return Parsed(without_zone(written.cells))
    texts = _unmarked(reading, written)
    present = np.flatnonzero([not is_gap(text) for text in texts])
    texts = [texts[spot] for spot in present]
    if not look_like_dates(texts):
        numbers = _numbers(reading, written)
        if reading.period and (periods := _periods(numbers, reading.period, written)):
            return periods
        if not np.isnan(numbers.values).all() and (dated := dates_in_numbers(numbers.values, day_numbers=True)):
            return Parsed(dated[0], numbers.unreadable)
    by_order = written.dates(texts)
    orders = best_orders(by_order)
    if reading.day_first in orders:
        orders = [reading.day_first]
    dates = by_order[orders[0]]
    # Each row looks up its cell among those that are present, and -1 finds the missing value appended to them.
    lookup = np.full(len(written.texts), -1)
    lookup[present] = np.arange(len(present))
    values = dates.insert(len(dates), pd.NaT)[lookup[written.spots]]
    return Parsed(values, present[dates.isna()].tolist(), orders=orders)


def _periods(numbers: Parsed, period: str, written: WrittenColumn) -> Parsed | None:
    """Stata's counts of weeks, months and the like. None if most of the numbers are too large for that."""
    counts = pd.Series(numbers.values)
    dates = pd.DatetimeIndex(from_stata(counts.where(counts.abs() <= MOST_PERIODS), period))
    too_large = counts.notna().to_numpy() & ~(dates.year <= LAST_YEAR)
    if 2 * too_large.sum() > counts.count():
        return None
    return Parsed(dates.where(~too_large), sorted({*numbers.unreadable, *written.spots[too_large].tolist()}))


def _labels(reading: ColumnReading, written: WrittenColumn) -> Parsed:
    finder = LabelFinder(reading.labels, reading.exact, reading.case_sensitive)
    texts = _in_one_spelling(reading, written, finder) if reading.coded else _unmarked(reading, written)
    value_labels = {} if reading.keeps_codes or reading.holds_labels else dict(reading.value_labels)
    gaps = GAPS_AMONG_NUMBERS if reading.coded else GAPS
    levels: dict[Label, int] = {label: code for code, label in enumerate(reading.labels)}
    codes = np.full(len(texts), -1)
    mended: Counter[str] = Counter()
    unseen: Counter[str] = Counter()
    for spot, (text, count) in enumerate(zip(texts, np.bincount(written.spots).tolist(), strict=True)):
        if not text or (text not in finder.known and _is_missing_code(reading, text)):
            continue
        if value_labels:
            text = label_of(text, value_labels)
        label = finder.find(text)
        if label is None:
            if text.casefold() in gaps:
                continue
            label = text
            if reading.labels:
                unseen[repr(text)] += count
        elif isinstance(label, str) and label != text and label.casefold() not in ("true", "false"):
            mended[f"{text!r} as {label!r}"] += count
        codes[spot] = levels.setdefault(label, len(levels))
    return Parsed(pd.Categorical.from_codes(codes[written.spots], list(levels)), mended=mended, unseen=unseen)


def _in_one_spelling(reading: ColumnReading, written: WrittenColumn, finder: LabelFinder) -> list[str]:
    """The distinct cells, with each number in the one spelling that its label has."""
    parsed = _numbers(reading, written)
    numbers = np.empty(len(written.texts))
    numbers[written.spots] = parsed.values
    codes = as_text(numbers.tolist()).to_pylist()
    words = set(parsed.unreadable)
    for spot, text in enumerate(_unmarked(reading, written)):
        is_missing_code = is_numeral(text) and not codes[spot] and not reading.holds_labels
        if spot in words or is_gap(text) or (text in finder.known and not is_missing_code):
            codes[spot] = text
    return codes


def _is_missing_code(reading: ColumnReading, text: str) -> bool:
    """Whether the cell is a number that marks a missing value, however it is spelt."""
    number = leading_number(text) if reading.missing or reading.declared_missing or reading.missing_ranges else None
    return number is not None and bool(np.isnan(_without_missing(reading, np.array([number]))[0]))
