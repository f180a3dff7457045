"""Validation folds that respect how the rows depend on each other: not at all, by group, or in time."""

from numbers import Integral
from typing import Any

import numpy as np
from numpy.typing import ArrayLike
from sklearn.model_selection import KFold, StratifiedKFold
from sklearn.utils import check_random_state

from fshelpers.core.messages import check_count
from fshelpers.core.quiet import ignoring
from fshelpers.core.rows import as_ranks
from fshelpers.core.target import Target
from fshelpers.core.types import CrossValidation

Fold = tuple[np.ndarray, np.ndarray]

GROUPS_OR_TIME = "Give groups or time, not both: groups to predict for new subjects, time to predict later rows."
ONE_GROUP = (
    "The rows to be split into folds all belong to one group. Nested validation splits each fold's training rows "
    "again, so groups needs three values or more. With two, train on one group and use the other as the test dataset."
)
ONE_TIME = (
    "The rows to be split into folds all have the same time. Nested validation splits each fold's training rows again, "
    "so the first third of the rows needs two times or more. Use finer times, or the latest rows as the test dataset."
)


def make_folds(
    target: Target,
    cv: CrossValidation = 5,
    *,
    n_repeats: int = 1,
    groups: ArrayLike | None = None,
    time: ArrayLike | None = None,
    random_state: int | np.random.RandomState | None = 0,
) -> list[Fold]:
    """Positions of the training and the test rows of each fold.

    A number `cv` gives shuffled folds, stratified by class or by event. With `groups`, a group is never split. With
    `time` (a sortable value for each row, or True for the rows' own order) each fold tests on what follows its training
    rows, which come in time order; there is one way to do that, so `n_repeats` has no effect.

    Any other `cv` is a scikit-learn splitter or an iterable of folds. With `time`, a splitter gets the rows in time
    order, and a fold that would train on the future is refused.
    """
    rows = len(target.values)
    in_time = time is not None and time is not False
    times = None if not in_time else np.arange(rows) if time is True else as_ranks(time, "time", rows, ONE_TIME)
    if not isinstance(cv, Integral | float | str):
        folds = _from_splitter(cv, target, groups, times) if hasattr(cv, "split") else _given(cv, rows)
        return folds if times is None else [_without_future(fold, times) for fold in folds]
    check_count("cv", cv, 2)
    check_count("n_repeats", n_repeats)
    n_splits = int(cv)
    rng = check_random_state(random_state)
    if times is not None:
        if groups is not None:
            raise ValueError(GROUPS_OR_TIME)
        return _in_time(times, n_splits)
    if groups is not None:
        codes = as_ranks(groups, "groups", rows, ONE_GROUP)
        return [fold for _ in range(n_repeats) for fold in _by_group(target, codes, n_splits, rng)]
    return [fold for _ in range(n_repeats) for fold in _shuffled(target, n_splits, rng)]


def run_forward(folds: list[Fold]) -> bool:
    """Whether there are several folds and each tests on rows that follow all its training rows, as in a series."""
    return len(folds) > 1 and all(len(train) and len(test) and train.max() < test.min() for train, test in folds)


def _from_splitter(splitter: Any, target: Target, groups: ArrayLike | None, times: np.ndarray | None) -> list[Fold]:
    order = np.arange(len(target.values)) if times is None else np.argsort(times, kind="stable")
    y = target.values if target.strata is None else target.strata
    more = [] if groups is None else [np.asarray(groups)[order]]
    return [(order[train], order[test]) for train, test in splitter.split(np.zeros((len(order), 1)), y[order], *more)]


def _given(cv: Any, rows: int) -> list[Fold]:
    folds = [(np.arange(rows)[train], np.arange(rows)[test]) for train, test in cv]
    if not folds:
        raise ValueError("cv holds no folds. A generator is used up after one pass: pass list(generator) instead.")
    return folds


def _without_future(fold: Fold, times: np.ndarray) -> Fold:
    """The fold with its training rows in time order, less those that share the moment at which its test begins."""
    train, test = fold
    start = times[test].min()
    earlier = train[times[train] < start]
    if (times[train] > start).any() or not earlier.size:
        raise ValueError(
            "A fold of cv trains on rows that are not earlier in time than its test rows. "
            "Pass a number of folds or a TimeSeriesSplit, or leave the time out."
        )
    return earlier[np.argsort(times[earlier], kind="stable")], test


def _shuffled(target: Target, n_splits: int, rng: np.random.RandomState) -> list[Fold]:
    strata = target.strata
    stratify = strata is not None and np.bincount(strata).max() >= n_splits
    kind = StratifiedKFold if stratify else KFold
    splitter = kind(min(n_splits, len(target.values)), shuffle=True, random_state=rng)
    with ignoring("The least populated class"):  # `evaluate` names those classes
        return list(splitter.split(target.values, strata))


def _by_group(target: Target, codes: np.ndarray, n_splits: int, rng: np.random.RandomState) -> list[Fold]:
    """Deal the groups round the folds, stratum by stratum, so that each fold gets its share of each."""
    dealt = rng.permutation(codes.max() + 1)
    if target.strata is not None:
        counts = np.zeros((len(dealt), target.strata.max() + 1))
        np.add.at(counts, (codes, target.strata), 1)
        dealt = dealt[np.argsort(counts.argmax(axis=1)[dealt], kind="stable")]
    home = (np.argsort(dealt) % n_splits)[codes]
    return [(np.flatnonzero(home != fold), np.flatnonzero(home == fold)) for fold in np.unique(home)]


def _in_time(codes: np.ndarray, n_splits: int) -> list[Fold]:
    """The first third only trains; the rest is tested block by block. Rows of one moment stay together."""
    order = np.argsort(codes, kind="stable")
    moments = codes[order]
    wanted = np.linspace(len(order) / 3, len(order), n_splits + 1)[:-1].astype(int)
    edges = [*np.unique(np.searchsorted(moments, np.maximum(moments[wanted], 1))), len(order)]
    return [(order[:start], order[start:end]) for start, end in zip(edges[:-1], edges[1:], strict=True)]
