"""Dates as people write them."""

import re
from datetime import timedelta
from typing import TypeAlias

import numpy as np
import pandas as pd

# Dates under each `day_first`, or under None alone if that makes no difference.
DatesByOrder: TypeAlias = dict[bool | None, pd.DatetimeIndex]

_MONTH = r"(?:jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec)[a-z]*\.?"
_DATE = re.compile(
    r"(?:(?:mon|tue|wed|thu|fri|sat|sun)[a-z]*\.?,? )?"
    r"(?P<day>\d{4}([-/.])\d\d?\2\d\d?|\d\d?([-/.]|\. )\d\d?\3(?:\d{4}|\d\d)|\d{4}年\d\d?月\d\d?日"
    rf"|\d\d?(?:st|nd|rd|th|\.)?[ /-]?{_MONTH}[ /,-]*(?:\d{{4}}|\d\d)|{_MONTH} \d\d?(?:st|nd|rd|th)?,? \d{{4}}"
    r"|(?:19|20)\d\dm(?:0?[1-9]|1[0-2])"
    rf"|(?:19|20)\d\d[-/]\d\d|\d\d?/(?:19|20)\d\d|{_MONTH}(?:[ -]\d{{4}}|-\d\d)|\d{{4}}[ -]?q[1-4]|q[1-4][ /-]\d{{4}})"
    r"(?:[T ,:]+(?P<clock>\d.*))?",
    re.IGNORECASE,
)
_CLOCK = re.compile(
    r"([01]?\d|2[0-4])[:.]([0-5]\d)(?:[:.]([0-5]\d(?:\.\d+)?))? ?(?:([ap])\.?m\.?)?"
    r"(?: ?(?:z|utc|gmt))?(?: ?([+-])(\d\d):?(\d\d)?)?",
    re.IGNORECASE,
)
_FORMS = ["%Y %m %d", "%Y %m", "%m %Y", "%d %b %Y", "%d %b %y", "%b %d %Y", "%b %Y", "%b %y"]
_BY_ORDER = {True: ["%d %m %Y", "%d %m %y"], False: ["%m %d %Y", "%m %d %y"]}
NAMED_AS_DATE = re.compile(r"(?<![a-z])(?<!to[ _-])date(?![a-z])", re.IGNORECASE)
_ZONED = re.compile(r":\d\d(?:[.,]\d+)? ?(?:Z|UTC|GMT|(?:UTC|GMT)?([+-])(\d\d):?(\d\d)?)$", re.IGNORECASE)


def look_like_dates(texts: list[str]) -> bool:
    """Whether most of the first cells have the shape of a date."""
    return sum(bool(_DATE.fullmatch(text)) for text in texts[:50]) > len(texts[:50]) / 2


def parse_dates(texts: list[str]) -> DatesByOrder:
    """A cell that is no date in some order is NaT there. Times with an offset are given in UTC."""
    if not texts:
        return {None: pd.DatetimeIndex([])}
    if re.match(r"\d{4}-\d\d-", texts[0]):
        dates = pd.to_datetime(texts, format="ISO8601", errors="coerce", utc=True).tz_localize(None)
        if not dates.hasnans:
            return {None: dates}
    parts = [_DATE.fullmatch(text) for text in texts]
    spots, days = pd.factorize(np.array([part["day"] if part else "" for part in parts]))
    clocks = pd.to_timedelta([_seconds(part["clock"]) if part else np.nan for part in parts], unit="s")
    plain = [_plain(day) for day in days]
    parsed: DatesByOrder = {
        order: _days(plain, [*_FORMS, *forms])[spots] + clocks for order, forms in _BY_ORDER.items()
    }
    return {None: parsed[True]} if parsed[True].equals(parsed[False]) else parsed


def best_orders(by_order: DatesByOrder) -> list[bool | None]:
    """The orders that make sense of the most cells: two if day and month could be swapped."""
    failures = {order: dates.isna().sum() for order, dates in by_order.items()}
    return [order for order, count in failures.items() if count == min(failures.values())]


def dates_in_numbers(values: np.ndarray, day_numbers: bool) -> tuple[pd.DatetimeIndex, str] | None:
    """Numbers such as 20240131, or a spreadsheet's `day_numbers` if those are expected, as dates with a note."""
    low, high = np.nanmin(values), np.nanmax(values)
    if low > 19_000_000 and high < 21_000_000:
        spots, distinct = pd.factorize(values, use_na_sentinel=False)
        dates = pd.to_datetime([f"{value:.12g}" for value in distinct], format="%Y%m%d", errors="coerce")[spots]
        return (dates, "Written as YYYYMMDD.") if (dates.isna() == np.isnan(values)).all() else None
    if low > 10_000 and high < 60_000 and day_numbers:
        return pd.to_datetime(values, unit="D", origin="1899-12-30").round("s"), "A spreadsheet's day numbers."
    return None


def without_zone(cells: pd.Series) -> pd.DatetimeIndex:
    """Typed times, in UTC if they have a zone: local time runs backwards when the clocks change."""
    times = pd.DatetimeIndex(cells)
    return times if times.tz is None else times.tz_convert(None)


def written_offset(text: str) -> timedelta | None:
    """How far a written time is ahead of UTC, if it says."""
    if not (found := _ZONED.search(text)):
        return None
    sign, hours, minutes = found.groups("0")
    return timedelta(hours=int(hours), minutes=int(minutes)) * (-1 if sign == "-" else 1)


def _plain(day: str) -> str:
    """The day's numbers and the short name of its month, with spaces between. A quarter is its first month."""
    if quarter := re.search(r"q([1-4])", day, re.IGNORECASE):
        return f"{day.replace(quarter[0], '').strip(' /-')} {3 * int(quarter[1]) - 2}"
    return " ".join(word if word.isdecimal() else word[:3] for word in re.findall(r"\d+|[A-Za-z]{3,}", day))


def _seconds(clock: str | None) -> float:
    if clock is None:
        return 0.0
    if not (parts := _CLOCK.fullmatch(clock)):
        return np.nan
    hour, minute, second, half, sign, zone_hour, zone_minute = parts.groups("0")
    hours = int(hour) if half == "0" else int(hour) % 12 + 12 * (half.lower() == "p")
    offset = (60 * int(zone_hour) + int(zone_minute)) * (-1 if sign == "-" else 1)
    return 60 * (60 * hours + int(minute) - offset) + float(second)


def _days(plain: list[str], forms: list[str]) -> pd.DatetimeIndex:
    """Each day in the first form that fits it."""
    days = pd.Series(pd.NaT, index=range(len(plain)), dtype="datetime64[us]")
    for form in forms:
        left = days.index[days.isna()]
        found = pd.Series(pd.to_datetime([plain[spot] for spot in left], format=form, errors="coerce"), index=left)
        days[left] = _in_one_stretch(found) if "%y" in form else found
    return pd.DatetimeIndex(days)


def _in_one_stretch(days: pd.Series) -> pd.Series:
    """Years of two digits are read as 1969 to 2068. Those after the widest break belong a century earlier."""
    years = np.unique(days.dropna().dt.year)
    breaks = np.diff(years, append=years[:1] + 100)
    return days.mask(days.dt.year > years[breaks.argmax()], days - pd.DateOffset(years=100)) if len(years) else days
