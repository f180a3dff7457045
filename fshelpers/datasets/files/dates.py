"""Dates as people write them."""

import re
import warnings

import pandas as pd
from pandas.tseries.api import guess_datetime_format

_DATE_LIKE = re.compile(
    r"(\d{4}([-/.])\d\d?\2\d\d?|\d\d?([-/.])\d\d?\3(\d{4}|\d\d)|\d{4}-\d\d"
    r"|\d\d?[ -][a-z]{3,9}\.?[ -](\d{4}|\d\d)|[a-z]{3,9}\.? \d\d?, \d{4})([T ,].*)?",
    re.IGNORECASE,
)
_TWO_DIGIT_YEARS = [
    "%d-%b-%y",
    *(mark.join(parts) for mark in "/.-" for parts in (["%d", "%m", "%y"], ["%m", "%d", "%y"])),
]


def look_like_dates(texts: list[str]) -> bool:
    """Whether most of the first cells have the shape of a date."""
    return sum(bool(_DATE_LIKE.fullmatch(text)) for text in texts[:50]) > len(texts[:50]) / 2


def parse_dates(texts: list[str], day_first: bool | None) -> list[pd.DatetimeIndex]:
    """The different readings that make sense of the most cells: two if day and month could be swapped.

    A cell that a reading fails on is NaT. Times with an offset are given in UTC.
    """
    formats = ["ISO8601"] if re.match(r"\d{4}", texts[0]) else _formats(texts, day_first)
    parsed = [pd.to_datetime(texts, format=form, errors="coerce", utc=True).tz_localize(None) for form in formats]
    fewest = min(dates.isna().sum() for dates in parsed)
    best = [dates for dates in parsed if dates.isna().sum() == fewest]
    return [best[0], *(dates for dates in best if not dates.equals(best[0]))]


def _formats(texts: list[str], day_first: bool | None) -> list[str]:
    with warnings.catch_warnings():
        warnings.filterwarnings("ignore", "Parsing dates in")  # pandas remarks on the order that it was not asked for
        guessed = {guess_datetime_format(text, dayfirst=order) for text in texts[:5] for order in (True, False)}
    formats = [*sorted(form for form in guessed if form), *_TWO_DIGIT_YEARS]
    return [form for form in formats if day_first is None or "%m" not in form or form.startswith("%d") == day_first]
