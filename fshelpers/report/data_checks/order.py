"""Rows that resemble their neighbours in time or in the file, so that random folds would fill in between them."""

import re

import numpy as np
import pandas as pd

from fshelpers.core.design import Design
from fshelpers.core.messages import listed
from fshelpers.core.table import Table
from fshelpers.core.target import Target
from fshelpers.datasets.dataset import Dataset
from fshelpers.report.data_checks.consecutive import runs_of_rows, scores_owe_to_neighbours
from fshelpers.report.data_checks.trap import (
    LEAST_ROWS,
    MOST_ROWS,
    Remedy,
    Trap,
    flag,
    lag_correlation,
    numeric_ranks,
    trap_on,
)

ALIKE, ALIKE_BY_DATE = 0.25, 0.1
MOST_RUNS = 2  # of each class in a sorted file, where later rows cannot test what earlier ones taught
RUNS_A_CLASS = 10
LEAST_ROWS_A_BLOCK = 30
BIRTH = re.compile(r"birth|born|\bdob\b", re.IGNORECASE)
HARM = "Random folds let the model learn from the future and from near copies of a row, so the score is optimistic."
TESTED_LATER = "so every fold was tested on later rows than it was trained on."


def order_of_dates(data: Dataset, table: Table, target: Target, subjects: np.ndarray | None) -> list[Trap]:
    """A column of dates in whose order the target and some feature drift, also from one subject to another."""
    for part in (data.set_aside, data.X):
        for name, dates in part.select_dtypes("datetime").items():
            may_be_the_time = dates.nunique() > 2 and not BIRTH.search(str(name).replace("_", " "))
            if may_be_the_time and (trap := _by_dates(dates, table, target, subjects)):
                return trap
    return []


def _by_dates(dates: pd.Series, table: Table, target: Target, subjects: np.ndarray | None) -> list[Trap]:
    name, known = str(dates.name), dates.dropna()
    is_sorted = known.is_monotonic_increasing or known.is_monotonic_decreasing
    shuffled = np.random.default_rng(0).permutation(np.flatnonzero(dates.notna()))
    order = shuffled[np.argsort(dates.iloc[shuffled].to_numpy(), kind="stable")]
    order = order[:: 1 + len(order) // (4 * MOST_ROWS)]
    pairs = slice(None) if subjects is None else np.diff(subjects[order]) != 0
    outputs, features = target.take(order).ranked().matrix(), _feature_ranks(table.take(order), name)
    if not is_sorted:  # the date may be no time of measurement, and a smooth trend only the effect of an age
        outputs, features = _without_trend(outputs), _without_trend(features)
    least = max(ALIKE_BY_DATE, 3.5 / np.sqrt(len(order)))
    drifts = all(lag_correlation(part, pairs).max(initial=0) > least for part in (outputs, features))
    message = f"The rows have dates in {{}}. {HARM} Use {flag('time', name)}."
    if not drifts or len(order) < LEAST_ROWS:
        return trap_on("time_order", [name] if is_sorted else [], message, mild=True)
    if _comes_class_by_class(target.take(order)):
        return []
    done = f"The target drifts in the order of {name!r}, {TESTED_LATER}"
    if not dates.hasnans:
        return trap_on("time_order", [name], message, remedy=Remedy(done, {"time": name}))
    if known.is_monotonic_increasing:
        return trap_on("time_order", [name], message, remedy=Remedy(done, {"time": True}))
    undated = np.flatnonzero(dates.isna())
    done = f"{done} The {len(undated):,} rows without a date were left out."
    return trap_on("time_order", [name], message, remedy=Remedy(done, {"time": name}, left_out=undated))


def order_of_the_file(table: Table, target: Target, target_name: object) -> list[Trap]:
    """Rows that resemble the row before them, by more than the column that the file was sorted by accounts for."""
    if len(target.values) < LEAST_ROWS or _is_sorted_by_value(target):
        return []
    head, known = table.take(slice(MOST_ROWS)), target.take(slice(MOST_ROWS))
    features, names = numeric_ranks(head)
    outputs = known.ranked().matrix()
    by_class = _comes_class_by_class(target)
    for blocks in ([known.values] if target.is_class else []) + _sorting_blocks(head):
        features = _within(features, blocks)
        outputs = outputs if blocks is known.values else _within(outputs, blocks)
    least = max(ALIKE, 3.5 / np.sqrt(len(features)))
    stepwise = (np.diff(head.values[:, head.names.get_indexer_for(names)], axis=0) * np.sign(features[-1]) >= 0).all(0)
    drifting = names[(lag_correlation(_without_trend(features)) > least) & ~stepwise]
    own = not by_class and lag_correlation(_without_trend(outputs)).max() > least
    if len(drifting) <= (0 if own else max(1, len(names) / 3)):
        return []
    alike = [*([target_name] if own else []), *drifting]
    seen = f"Each row resembles the one before it in {listed(alike)}"
    advice = "name the column of dates or row numbers with time (--time), or the subject with groups (--groups)"
    message = f"{seen}, as rows in time order do. {HARM} If so, {advice}."
    if not scores_owe_to_neighbours(Design(head, known), target_drifts=bool(own or by_class)):
        return [Trap("time_order", tuple(map(str, alike)), f"{message} Here that seems to matter little.", True)]
    if by_class:
        done = f"{seen}, as the rows of one subject do. Runs of neighbouring rows therefore stayed in one fold."
        remedy = Remedy(done, clusters=target.values * RUNS_A_CLASS + runs_of_rows(target, RUNS_A_CLASS))
    else:
        remedy = Remedy(f"{seen}. The file was taken to be in time order, {TESTED_LATER}", {"time": True})
    return [Trap("time_order", tuple(map(str, alike)), message, remedy=remedy)]


def _feature_ranks(table: Table, besides: str) -> np.ndarray:
    """A category counts too, since a label that changes with time tells the time."""
    ranks, names = numeric_ranks(table)
    codes = np.nan_to_num(table.values[:, table.categorical], nan=-1)
    return np.column_stack([ranks[:, names != besides], codes])


def _comes_class_by_class(target: Target) -> bool:
    runs = 1 + np.count_nonzero(np.diff(target.values))
    return bool(target.is_class and runs <= MOST_RUNS * len(np.unique(target.values)))


def _is_sorted_by_value(target: Target) -> bool:
    """Also within the levels of something else, which leaves a few steps the other way."""
    if target.is_class:
        return False
    steps = np.diff(getattr(target, "time", target.values))
    return bool(min((steps > 0).sum(), (steps < 0).sum()) < 0.05 * np.count_nonzero(steps))


def _sorting_blocks(table: Table) -> list[np.ndarray]:
    """The categories by which the file is sorted, as a number for each row's block."""
    found = []
    for column in np.nan_to_num(table.values[:, table.categorical | _has_few_runs(table)], nan=-1).T:
        blocks = np.append(0, np.cumsum(np.diff(column) != 0))
        if 1 < blocks[-1] + 1 == len(np.unique(column)) <= len(column) / LEAST_ROWS_A_BLOCK:
            found.append(blocks)
    return found


def _has_few_runs(table: Table) -> np.ndarray:
    return np.count_nonzero(np.diff(table.values, axis=0), axis=0) < len(table.values) / LEAST_ROWS_A_BLOCK


def _within(values: np.ndarray, blocks: np.ndarray) -> np.ndarray:
    return values - pd.DataFrame(values).groupby(blocks).transform("mean").to_numpy() if values.size else values


def _without_trend(values: np.ndarray) -> np.ndarray:
    trend = np.vander(np.linspace(-1, 1, len(values)), 4)
    return values - trend @ np.linalg.lstsq(trend, values)[0]
