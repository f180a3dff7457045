"""How the target varies with one feature."""

import re
from itertools import pairwise

import numpy as np
import pandas as pd

from fshelpers.core.disclosure import LEAST_ROWS, middle_mean
from fshelpers.core.levels import natural_order
from fshelpers.core.round_numbers import equal_shares, range_of, round_cuts, with_ends
from fshelpers.core.table import as_table
from fshelpers.core.target import Target
from fshelpers.report.aggregates import OTHER, common_labels
from fshelpers.report.presenters import PRESENTERS

MOST_GROUPS = 8
ROWS_A_RANGE = 10
MISSING = "(missing)"
COLUMNS = ["group", "middle", "rows", "class", "value", "low", "high"]


def target_profile(column: pd.Series, target: Target, weights: np.ndarray | None = None) -> pd.DataFrame:
    """One row for each range or level of the feature, and one for its missing values.

    Each `group` has its `rows`, and a range has its median as `middle`. The `value` from `low` to `high` is a numeric
    target's mean with its quartiles, or with a 95% interval the share of the positive `class` or the rate of events.
    With more than two classes, a group has a row for each. Levels without an order of their own are sorted by value.

    Every group has at least five rows. Rarer levels, and a few missing values, join another group, whose name says so:
    if they were left out, their values could be found by subtraction from the total.
    """
    weights = np.ones(len(column)) if weights is None else weights
    column = column.reset_index(drop=True)
    column = column[weights > 0]
    groups, ordered, ranges = _groups(column)
    summarise = PRESENTERS[target.task].group_summary(target)
    records = []
    for group, part in column.groupby(groups, observed=True):
        rows = part.index.to_numpy()
        median = middle_mean(part.dropna().to_numpy(dtype=float)) if ranges and group != MISSING else np.nan
        records += [(group, median, len(rows), *found) for found in summarise(rows, weights[rows])]
    profile = pd.DataFrame(records, columns=COLUMNS)
    if ordered:
        return profile
    level = profile.groupby("group")["value"].transform("first").mask(profile["group"].isin([OTHER, MISSING]), np.inf)
    return profile.loc[level.sort_values(kind="stable").index].reset_index(drop=True)


def range_name(low: float, high: float) -> str:
    """Such as ``0.5 to 1,200``."""
    return " to ".join(dict.fromkeys([_number(low), _number(high)]))


def _groups(column: pd.Series) -> tuple[pd.Series, bool, bool]:
    """Each row's label, whether the labels have an order of their own, and whether they are ranges of a number."""
    present = column.dropna()
    ordered, ranges = True, False
    if as_table(column.to_frame()).categorical[0] or len(present) < LEAST_ROWS:
        labels, levels, ordered = _levels(present)
    else:
        labels, levels, ranges = _ranges(present)
    labels = labels.astype(object).reindex(column.index).fillna(MISSING)
    labels, levels = _without_small_groups(labels, list(dict.fromkeys([*levels, OTHER, MISSING])))
    return labels.astype(pd.CategoricalDtype(levels)), ordered, ranges


def _levels(column: pd.Series) -> tuple[pd.Series, list[str], bool]:
    """Each row's level, the common levels, and whether those have an order of their own."""
    text = column.astype(str)
    levels = sorted(common_labels(text, MOST_GROUPS), key=natural_order)
    labels = text.where(text.isin(levels), OTHER)
    if isinstance(column.dtype, pd.CategoricalDtype) and column.cat.ordered:
        return labels, [level for level in map(str, column.cat.categories) if level in levels], True
    return labels, levels, all(re.search(r"\d", level) for level in levels)


def _ranges(column: pd.Series) -> tuple[pd.Series, list[str], bool]:
    """Each row's range, the ranges in order, and whether they lie along a scale. A few common values stay apart."""
    values = _as_numbers(column)
    distinct, counts = np.unique(values, return_counts=True)
    many = len(distinct) > MOST_GROUPS
    shares = equal_shares(int(np.clip(len(values) // ROWS_A_RANGE, 3, MOST_GROUPS)))
    cuts = round_cuts(values, shares if many else counts.cumsum()[:-1] / len(values))
    numbers = range_of(values, cuts)
    whole = not (values % 1).any()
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


def _number(value: float) -> str:
    return f"{value:z{',' if abs(value) >= 10_000 else ''}.15g}".replace("-", "−")


def _dates_name(low: float, high: float) -> str:
    ends = [(np.datetime64(0, "s") + np.timedelta64(round(days * 86_400), "s")) for days in (low, high)]
    return " to ".join(dict.fromkeys(str(end).replace("T", " ").removesuffix(" 00:00:00") for end in ends))
