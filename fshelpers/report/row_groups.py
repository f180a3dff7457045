"""A column's rows in a few named groups: its levels, or ranges with round ends. Each has five rows or more."""

import re
from itertools import pairwise
from typing import NamedTuple

import numpy as np
import pandas as pd

from fshelpers.core.disclosure import LEAST_ROWS
from fshelpers.core.levels import natural_order
from fshelpers.core.round_numbers import MOST_VALUES_APART, equal_shares, range_of, round_cuts, with_ends
from fshelpers.core.table import as_table
from fshelpers.report.aggregates import OTHER, common_labels
from fshelpers.report.numbers import plain_number

MOST_GROUPS = 8
ROWS_A_RANGE = 10
MISSING = "(missing)"


class RowGroups(NamedTuple):
    """Each row's label, whether the labels are in an order of their own, and whether they lie along a scale."""

    labels: pd.Series
    are_ordered: bool
    are_ranges: bool


def range_name(low: float, high: float) -> str:
    """Such as ``0.5 to 1,200``."""
    return " to ".join(dict.fromkeys([plain_number(low), plain_number(high)]))


def groups_of(column: pd.Series, most_levels: int = MOST_GROUPS, most_ranges: int = MOST_GROUPS) -> RowGroups:
    """Rarer levels, and a few missing values, join another group, whose name says so."""
    present = column.dropna()
    ordered, ranges = True, False
    if as_table(column.to_frame()).categorical[0] or len(present) < LEAST_ROWS:
        labels, levels, ordered = _levels(present, most_levels)
    else:
        labels, levels, ranges = _ranges(present, most_ranges)
    labels = labels.astype(object).reindex(column.index).fillna(MISSING)
    labels, levels = _without_small_groups(labels, list(dict.fromkeys([*levels, OTHER, MISSING])))
    return RowGroups(labels.astype(pd.CategoricalDtype(levels)), ordered, ranges)


def _levels(column: pd.Series, most: int) -> tuple[pd.Series, list[str], bool]:
    """Each row's level, the common levels, and whether those have an order of their own."""
    text = column.astype(str).str.replace(r"^(-?\d+)\.0$", r"\1", regex=True)  # missing values turn codes into floats
    levels = sorted(common_labels(text, most), key=natural_order)
    labels = text.where(text.isin(levels), OTHER)
    if isinstance(column.dtype, pd.CategoricalDtype) and column.cat.ordered:
        return labels, [level for level in map(str, column.cat.categories) if level in levels], True
    return labels, levels, all(re.search(r"\d", level) for level in levels)


def _ranges(column: pd.Series, most: int) -> tuple[pd.Series, list[str], bool]:
    """Each row's range, the ranges in order, and whether they lie along a scale. A few common values stay apart."""
    values = _as_numbers(column)
    distinct, counts = np.unique(values, return_counts=True)
    whole = not (values % 1).any()
    many = len(distinct) > (MOST_VALUES_APART if whole else MOST_GROUPS)
    shares = equal_shares(int(np.clip(len(values) // ROWS_A_RANGE, 3, most)))
    cuts = round_cuts(values, shares if many else counts.cumsum()[:-1] / len(values))
    numbers = range_of(values, cuts)
    names = []
    for number, (low, high) in enumerate(pairwise(with_ends(values, cuts))):
        inside = values[numbers == number]
        if inside.min() == inside.max():  # a value that five rows share is no single row's
            low = high = inside[0]
        elif whole:
            low, high = np.ceil(low), np.ceil(high) - 1
        names.append(_dates_name(low, high) if column.dtype.kind == "M" else range_name(low, high))
    labels = pd.Series(np.array(names, dtype=object)[numbers], index=column.index)
    return labels, names, many and column.dtype.kind in "iuf"


def _as_numbers(column: pd.Series) -> np.ndarray:
    """Dates and durations are in days."""
    if column.dtype.kind == "M":
        column = column.dt.tz_localize(None) - pd.Timestamp(0).as_unit("s")
    return (column / pd.Timedelta(days=1) if column.dtype.kind == "m" else column).to_numpy(dtype=float)


def _without_small_groups(labels: pd.Series, levels: list[str]) -> tuple[pd.Series, list[str]]:
    """A few missing values join the other levels, or else the middle group. A few others join the smallest group."""
    for small, words in ((MISSING, "missing"), (OTHER, "other")):
        counts = labels.value_counts()
        if not 0 < counts.get(small, 0) < LEAST_ROWS or len(counts) == 1:
            continue
        hosts = counts.drop(small)
        if OTHER in hosts:
            labels = labels.replace(small, OTHER)
            continue
        hosts = hosts.reindex([level for level in levels if level in hosts])
        host = hosts.index[np.searchsorted(hosts.cumsum(), hosts.sum() / 2)] if small == MISSING else hosts.idxmin()
        name = f"{host} or {words}"
        labels = labels.replace({small: name, host: name})
        levels = list(dict.fromkeys(name if level == host else level for level in levels))
    return labels, levels


def _dates_name(low: float, high: float) -> str:
    ends = [(np.datetime64(0, "s") + np.timedelta64(round(days * 86_400), "s")) for days in (low, high)]
    return " to ".join(dict.fromkeys(str(end).replace("T", " ").removesuffix(" 00:00:00") for end in ends))
