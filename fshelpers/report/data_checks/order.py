"""Rows that resemble their neighbours in time or in the file, so that random folds would fill in between them."""

import re

import numpy as np
import pandas as pd

from fshelpers.core.design import Design
from fshelpers.core.levels import FEW_LEVELS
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
RUNS = 20
LONG_LAG = 5
ROWS_A_PIECE = 30  # of a trend, and of a block by which a file is sorted
MOST_PIECES = 12
LEAST_MOMENTS = 32  # more than a month has days
NAMED_AS_TIME = re.compile(
    r"(t|time|timestamp|date|day|week|month|quarter|year|period|step)([\W_]?(no|nr|index))?", re.I
)
BIRTH = re.compile(r"birth|born|\bdob\b", re.IGNORECASE)
HARM = "Random folds let the model learn from the future and from near copies of a row, so it may score too well."
TESTED_LATER = "so every fold was tested on later rows than it was trained on."


def order_of_dates(data: Dataset, table: Table, target: Target, subjects: np.ndarray | None) -> list[Trap]:
    """A column of times in whose order the target and some feature drift, also from one subject to another."""
    for part in (data.set_aside, data.X):
        for position, (name, dtype) in enumerate(part.dtypes.items()):
            is_date = dtype.kind == "M" and not BIRTH.search(str(name).replace("_", " "))
            if is_date or (dtype.kind in "iuf" and NAMED_AS_TIME.fullmatch(str(name))):
                dates = part.iloc[:, position]
                is_varied = dates.nunique() >= (3 if is_date else LEAST_MOMENTS)
                if is_varied and (trap := _by_dates(dates, table, target, subjects)):
                    return trap
    return []


def _by_dates(dates: pd.Series, table: Table, target: Target, subjects: np.ndarray | None) -> list[Trap]:
    name, known = str(dates.name), dates.dropna()
    is_a_log = dates.dtype.kind == "M" and (known.is_monotonic_increasing or known.is_monotonic_decreasing)
    shuffled = np.random.default_rng(0).permutation(np.flatnonzero(dates.notna()))
    order = shuffled[np.argsort(dates.iloc[shuffled].to_numpy(), kind="stable")]
    order = order[:: 1 + len(order) // (4 * MOST_ROWS)]
    pairs = slice(None) if subjects is None else np.diff(subjects[order]) != 0
    outputs, features = target.take(order).ranked().matrix(), _feature_ranks(table.take(order), name)
    if not is_a_log:  # the date may be no time of measurement, and a smooth trend only the effect of an age
        outputs, features = _without_trend(outputs), _without_trend(features)
    least = max(ALIKE_BY_DATE, 3.5 / np.sqrt(len(order)))
    drifts = all(lag_correlation(part, pairs).max(initial=0) > least for part in (outputs, features))
    message = f"The rows have times in {{}}. {HARM} Use {flag('time', name)}."
    if not drifts or len(order) < LEAST_ROWS:
        return trap_on("time_order", [name] if is_a_log else [], message, mild=True)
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
    """Rows that resemble the row before them, by more than what the file was sorted by accounts for.

    A likeness that lasts, in measurements that change from row to row, is time order. Any other comes from runs of
    related rows, such as one subject's visits or one experiment's settings.
    """
    if len(target.values) < LEAST_ROWS:
        return []
    head, known = table.take(slice(MOST_ROWS)), target.take(slice(MOST_ROWS))
    by_class = _comes_class_by_class(target)
    is_sorted = by_class or _is_sorted_by_value(target)
    features, outputs, names = _unexplained(head, known, is_sorted)
    least = max(ALIKE, 3.5 / np.sqrt(len(features)))
    features_as_given = head.values[:, head.names.get_indexer_for(names)]
    is_varied = np.array([len(np.unique(column)) > FEW_LEVELS for column in features_as_given.T], dtype=bool)
    drifts = (lag_correlation(features) > least) & is_varied  # the settings of a grid come in order, too
    target_drifts = not is_sorted and lag_correlation(outputs).max() > least
    if drifts.sum() <= (0 if target_drifts else max(1, len(names) / 3)):
        return []
    alike = tuple(map(str, [*([target_name] if target_drifts else []), *names[drifts]]))
    seen = f"Each row resembles the one before it in {listed(alike)}"
    advice = "name the column of dates or row numbers with time (--time), or the subject with groups (--groups)"
    message = f"{seen}, as rows in time order do. {HARM} If so, {advice}."
    if not scores_owe_to_neighbours(Design(head, known), target_drifts=bool(target_drifts or is_sorted)):
        return [Trap("time_order", alike, f"{message} Here that seems to matter little.", mild=True)]
    if not by_class and _is_a_series(features_as_given[:, drifts]):
        remedy = Remedy(f"{seen}. The file was taken to be in time order, {TESTED_LATER}", {"time": True})
    else:
        done = f"{seen}, as related rows do. Runs of neighbouring rows therefore stayed in one fold."
        remedy = Remedy(done, clusters=_runs(target, by_class))
    return [Trap("time_order", alike, message, remedy=remedy)]


def _unexplained(table: Table, target: Target, is_sorted: bool) -> tuple[np.ndarray, np.ndarray, pd.Index]:
    """The ranks of the numeric features and of the target, less what sorting the file explains; and those features."""
    features, names = numeric_ranks(table)
    outputs = target.ranked().matrix()
    if target.is_class:
        features = _within(features, target.values)
    elif is_sorted:
        features = _without_trend(features, along=outputs[:, 0])
    for blocks in _sorting_blocks(table):
        features, outputs = _within(features, blocks), _within(outputs, blocks)
    steps = np.diff(table.values[:, table.names.get_indexer_for(names)], axis=0)
    is_key = (steps >= 0).all(axis=0) | (steps <= 0).all(axis=0)
    pieces = MOST_PIECES if is_key.any() else 2
    return _without_trend(features[:, ~is_key], pieces), _without_trend(outputs, pieces), names[~is_key]


def _is_a_series(values: np.ndarray) -> bool:
    """Whether most of these features change at most steps, and are still alike some rows on."""
    frame = pd.DataFrame(values)
    changing = (frame.diff().iloc[1:] != 0).mean() > 0.5
    ranks = frame.rank()
    return bool((changing & (ranks.corrwith(ranks.shift(LONG_LAG)) > ALIKE)).mean() > 0.5)


def _runs(target: Target, by_class: bool) -> np.ndarray:
    if by_class:
        return target.values * RUNS + runs_of_rows(target, RUNS // 2)
    return np.arange(len(target.values)) * RUNS // len(target.values)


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
        if 1 < blocks[-1] + 1 == len(np.unique(column)) <= len(column) / ROWS_A_PIECE:
            found.append(blocks)
    return found


def _has_few_runs(table: Table) -> np.ndarray:
    return np.count_nonzero(np.diff(table.values, axis=0), axis=0) < len(table.values) / ROWS_A_PIECE


def _within(values: np.ndarray, blocks: np.ndarray) -> np.ndarray:
    return values - pd.DataFrame(values).groupby(blocks).transform("mean").to_numpy() if values.size else values


def _without_trend(values: np.ndarray, pieces: int = MOST_PIECES, along: np.ndarray | None = None) -> np.ndarray:
    """The residuals of a linear spline in the row number, or in the ranks of `along`."""
    place = np.linspace(0, 1, len(values)) if along is None else pd.Series(along).rank(pct=True).to_numpy()
    knots = np.linspace(0, 1, int(np.clip(len(values) // ROWS_A_PIECE, 2, pieces)), endpoint=False)
    trend = np.column_stack([np.ones(len(values)), np.maximum(place[:, None] - knots, 0)])
    return values - trend @ np.linalg.lstsq(trend, values)[0]
