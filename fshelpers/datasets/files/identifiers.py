"""Columns that name, date or describe the rows, and do not measure them."""

import re
from dataclasses import replace

import numpy as np
import pandas as pd

from fshelpers.core.levels import FEW_LEVELS, MOST_LEVELS
from fshelpers.datasets.files.dates import NAMED_AS_DATE, dates_in_numbers
from fshelpers.datasets.files.infer import Column
from fshelpers.datasets.files.written import WrittenColumn

LEAST_ROWS = 10
_WHO = "patient|subject|participant|person|customer|client|user|sample|record|case|row|animal|respondent"
_NAMED_AS_ONE = re.compile(
    rf"(?i:(.*[\W_])?(id|uuid|identifier|mrn)|id[\W_].*|({_WHO})[\W_]?(id|no\.?|nr|num|number|code|#)?|unnamed: \d+)"
    r"|.*[a-z](ID|Id)"
)

_PHONE_WORDS = {"phone", "telephone", "tel", "mobile", "cellphone", "fax", "msisdn"}
_CODE_WORDS = {
    "zip",
    "category",
    "region",
    "district",
    "zone",
    "state",
    "site",
    "race",
    "ethnicity",
    "occupation",
    "id",
}


def recognise(column: Column, written: WrittenColumn, share: float = 1.0) -> Column:
    """The column with its kind changed to "identifier", "free text" or "date" if it is one. A sample has a `share`."""
    name = column.reading.name
    if column.kind == "number":
        if dated := dates_in_numbers(column.values, day_numbers=bool(NAMED_AS_DATE.search(name))):
            return replace(column.read_as(written, kind="date"), note=dated[1])
        return _among_numbers(name, column, share)
    return _among_labels(name, column) if column.kind == "category" else column


def may_be_codes(column: Column) -> bool:
    """Whether whole numbers may stand for labels: their name says so, or they are as long as account numbers."""
    if column.kind != "number" or column.reading.unit or column.reading.duration:
        return False
    last_word = "".join(_words(column.reading.name)[-1:])
    named = last_word in _CODE_WORDS or last_word.endswith(("code", "class", "type"))
    lowest = np.nanmin(column.values)
    if not named and (lowest < 1e8 or np.nanmax(column.values) >= 10 ** (int(np.log10(lowest)) + 1)):
        return False
    distinct = pd.unique(column.values[~np.isnan(column.values)])
    return len(distinct) > 2 and not (distinct % 1).any()


def is_named_as_identifier(name: str) -> bool:
    """Whether the name is one such as "id", "patient" or "customer_no"."""
    return bool(_NAMED_AS_ONE.fullmatch(name))


def _words(name: str) -> list[str]:
    return [word.lower() for word in re.findall(r"[A-Z]?[a-z]+|[A-Z]+(?![a-z])", name)]


def _among_numbers(name: str, column: Column, share: float) -> Column:
    values = column.values[~np.isnan(column.values)]
    if len(values) < LEAST_ROWS or (values[:100] % 1).any() or (values % 1).any():
        return column
    if is_named_as_identifier(name) and len(pd.unique(values)) > min(FEW_LEVELS, len(values) - 1):
        return replace(column, kind="identifier", note="Its name marks it as an identifier.")
    if _PHONE_WORDS & set(_words(name)) and np.median(values) >= 1_000_000:
        return replace(column, kind="identifier", note="Its name and its length mark it as a phone number.")
    span = np.ptp(values) + 1
    steps = np.diff(values)
    rows = round(len(values) / share)
    in_order = span <= 2 * rows and ((steps > 0).all() or (steps < 0).all())
    spans_the_rows = span == rows if share == 1 else 0.99 * rows <= span <= rows
    if in_order or (spans_the_rows and len(pd.unique(values)) == len(values)):
        return replace(column, kind="identifier", note="It numbers the rows.")
    return column


def _among_labels(name: str, column: Column) -> Column:
    labels = column.labels.categories
    rows = int(column.labels.notna().sum())
    too_many = len(labels) > max(MOST_LEVELS, rows / 10) or (rows >= LEAST_ROWS and len(labels) > 0.6 * rows)
    if too_many and np.mean([label.count(" ") for label in labels[:1000]]) >= 2.5:
        return replace(column, kind="free text", note="Sentences, few of them alike.")
    if too_many:
        return replace(column, kind="identifier", note=f"It has {len(labels):,} different labels in {rows:,} rows.")
    if is_named_as_identifier(name) and len(labels) > min(FEW_LEVELS, rows - 1):
        return replace(column, kind="identifier", note="Its name marks it as an identifier.")
    return column
