"""Leakage: features from which the target can be read almost without fault."""

from itertools import combinations
from typing import Any

import numpy as np
import pandas as pd
from scipy.special import betainc

from fshelpers.core.table import Table, as_table
from fshelpers.core.target import Classes, Numbers, Survival, Target
from fshelpers.core.types import RowValues
from fshelpers.report.data_checks.trap import LEAST_ROWS, Trap, some_rows, trap_on

LEAK_OF_A_CLASS, LEAK_OF_A_QUANTITY = 0.9, 0.97
EXACT = 0.9999  # R²
PURE = 0.99
CHANCE = 1e-6
MOST_PAIRED = 500
MOST_TERMS = 4
MOST_FORMULAS = 5
ADVICE = (
    "A column that is worked out from the target, or recorded after it, is leakage: it will not be there when you "
    "need to predict. If so, leave it out with drop (--drop)."
)


def leaks(table: Table, target: Target, groups: RowValues | None) -> list[Trap]:
    """Features that give the target away: by their values, by where they are missing, or together."""
    rows = some_rows(len(target.values))
    if groups is not None:
        labels = pd.DataFrame({"group": np.asarray(groups)[rows], "target": target.values[rows]})
        if labels.duplicated().equals(met_before := labels["group"].duplicated()):
            rows = rows[~met_before]  # the target is a trait of the subject, and any other trait would seem to fix it
    sample, outcomes = table.take(rows), _outcomes(target.take(rows))
    alone = np.any([_fixes(sample, one) | _is_recorded_for_one_class(sample, one) for one in outcomes], axis=0)
    found = trap_on("leak", table.names[alone], f"The target can be read almost without fault from {{}}. {ADVICE}")
    others = np.flatnonzero(~alone & ~table.categorical & table.varies)[:MOST_PAIRED]
    for _ in range(MOST_FORMULAS):
        if not (terms := _terms_of_a_formula(sample.take(columns=others), outcomes[-1])):
            break
        found += trap_on("leak", terms, f"The target can be worked out from {{}} together. {ADVICE}")
        others = others[~table.names[others].isin(terms)]
    return found


def _outcomes(target: Target) -> list[Target]:
    """Either half of a time to an event can be given away."""
    if isinstance(target, Survival):
        return [Classes(target.strata, np.array([False, True])), Numbers(target.time)]
    return [target]


def _fixes(table: Table, target: Target) -> np.ndarray:
    blocks = np.array_split(np.arange(len(table.names)), 1 + table.values.size // 1_000_000)
    share = np.concatenate([neighbour_agreement(table.take(columns=block), target) for block in blocks])
    return share >= (LEAK_OF_A_CLASS if target.is_class else LEAK_OF_A_QUANTITY)


def neighbour_agreement(table: Table, target: Target) -> np.ndarray:
    """For each column, ``1 - D(neighbours) / D(any two rows)``, where D is the mean squared difference of targets.

    Neighbours are next to each other when the rows are sorted by the column; for a category, they share a level.
    It is 0 for an unrelated column, however many levels it has, and 1 where the column fixes the target. A column
    with too few rows to tell that from luck gets 0.
    """
    order = np.argsort(table.values, axis=0, kind="stable")
    steps = np.diff(np.take_along_axis(table.values, order, axis=0), axis=0)
    pairs = np.where(table.categorical, steps == 0, ~np.isnan(steps))
    Y, present = target.ranked().matrix(), ~np.isnan(table.values)
    apart = 2.0 * (np.diff(target.values[order], axis=0) != 0) if target.is_class else np.diff(Y[order, 0], axis=0) ** 2
    count = np.maximum(present.sum(axis=0), 1)
    by_chance = 2 * ((Y**2).sum(axis=1) @ present / count - ((Y.T @ present / count) ** 2).sum(axis=0))
    expected = pairs.sum(axis=0) * by_chance
    # Some changes of class are unavoidable along a sorted column: one between each class and the next.
    seen = (apart * pairs).sum(axis=0) - np.where(table.categorical, 0, 2 * max(Y.shape[1] - 1, 0))
    enough = (pairs.sum(axis=0) >= LEAST_ROWS) & (expected >= (LEAST_ROWS + 2 * Y.shape[1] if target.is_class else 1))
    return np.where(enough, 1 - seen / np.maximum(expected, 1e-12), 0.0)


def _is_recorded_for_one_class(table: Table, target: Target) -> np.ndarray:
    """Whether the rows with a value, or those without, are all of one class and most of it, as a cause of death is."""
    found = np.zeros(len(table.names), dtype=bool)
    if not target.is_class:
        return found
    missing = np.isnan(table.values)
    gappy = np.flatnonzero(missing.any(axis=0))
    classes = target.ranked().matrix()
    sizes = classes.sum(axis=0)[:, None]
    for side in (missing[:, gappy], ~missing[:, gappy]):
        counts = classes.T @ side
        outside = (side.sum(axis=0) - counts) / np.maximum(len(classes) - sizes, 1)
        by_chance = (sizes / len(classes)) ** counts
        pure = (counts >= PURE * side.sum(axis=0)) & (outside <= 1 - PURE)
        found[gappy] |= (pure & (counts >= sizes / 2) & (by_chance < CHANCE)).any(axis=0)
    return found


def _terms_of_a_formula(table: Table, target: Target) -> list[Any]:
    """A few features of which the target is a sum or a difference, or else a product or a ratio."""
    if len(table.names) < 2 or len(target.values) < LEAST_ROWS or target.n_classes > 2:
        return []
    X, y = table.values.astype(float), target.values.astype(float)
    terms = _terms(X, y, target)
    positive = np.flatnonzero(np.fmin.reduce(X, axis=0) > 0)
    if not terms and len(positive) > 1 and (target.is_class or y.min() > 0):
        terms = positive[_terms(np.log(X[:, positive]), y if target.is_class else np.log(y), target)].tolist()
    return table.names[sorted(terms)].tolist()


def _terms(X: np.ndarray, y: np.ndarray, target: Target) -> list[int]:
    """The fit must be exact, or nearly so by a pair of which neither says much alone, as `before` and `after` are."""
    terms, alone = _best_pair(X, y)
    explained, fitted, rows = _fit(X[:, terms], y)
    if len(rows) < LEAST_ROWS or betainc((len(rows) - 3) / 2, 1, max(1 - explained, 0)) * X.shape[1] ** 2 > CHANCE:
        return []
    if alone < explained / 3 and _fixes(as_table(fitted[:, None]), target.take(rows))[0]:
        return terms
    while not target.is_class and explained < EXACT and len(terms) < min(MOST_TERMS, X.shape[1]):
        terms.append(_next_term(X, y, terms))
        explained, _, rows = _fit(X[:, terms], y)
    if explained < EXACT or len(rows) < LEAST_ROWS:
        return []
    subsets = (list(some) for size in range(2, len(terms) + 1) for some in combinations(terms, size))
    return next(some for some in subsets if _fit(X[:, some], y)[0] >= EXACT)


def _best_pair(X: np.ndarray, y: np.ndarray) -> tuple[list[int], float]:
    """The two columns with the highest R², and the higher R² of either alone. Each pair uses its complete rows."""
    frame = pd.DataFrame(np.column_stack([X, y]))
    with np.errstate(divide="ignore", invalid="ignore"):
        whole = frame.corr(min_periods=LEAST_ROWS).to_numpy() if np.isnan(X).any() else np.corrcoef(frame.T)
        own, between = whole[-1, :-1], whole[:-1, :-1]
        explained = (own[:, None] ** 2 + own**2 - 2 * between * own[:, None] * own) / (1 - between**2)
    explained = np.where(np.isfinite(explained) & (np.abs(between) < 1 - 1e-9), explained, -1)
    pair = [int(spot) for spot in np.unravel_index(explained.argmax(), explained.shape)]
    return pair, float((own[pair] ** 2).max())


def _next_term(X: np.ndarray, y: np.ndarray, terms: list[int]) -> int:
    """The column with the highest partial correlation."""
    rows = ~np.isnan(X[:, terms]).any(axis=1)
    frame = pd.DataFrame(np.column_stack([X, y])[rows])
    values = (frame - frame.mean()).fillna(0).to_numpy()
    left = values - values[:, terms] @ np.linalg.lstsq(values[:, terms], values)[0]
    gains = (left[:, -1] @ left[:, :-1]) ** 2 / np.maximum((left[:, :-1] ** 2).sum(axis=0), 1e-12)
    gains[terms] = -1
    return int(gains.argmax())


def _fit(X: np.ndarray, y: np.ndarray) -> tuple[float, np.ndarray, np.ndarray]:
    """Least squares on the complete rows: R², the fitted values, and those rows."""
    rows = np.flatnonzero(~np.isnan(X).any(axis=1))
    if len(rows) < LEAST_ROWS or not np.ptp(y[rows]):
        return 0.0, y[rows], rows
    inputs, outputs = X[rows] - X[rows].mean(axis=0), y[rows] - y[rows].mean()
    inputs /= np.maximum(inputs.std(axis=0), 1e-300)
    fitted = inputs @ np.linalg.lstsq(inputs, outputs)[0]
    return float(fitted @ fitted / (outputs @ outputs)), fitted, rows
