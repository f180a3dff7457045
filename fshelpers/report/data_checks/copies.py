"""Rows that are copies of others, exact or with a little noise."""

from typing import Any

import numpy as np
import pandas as pd
from scipy.sparse import coo_array
from scipy.sparse.csgraph import connected_components
from sklearn.neighbors import NearestNeighbors

from fshelpers.core.table import Table
from fshelpers.core.target import Target
from fshelpers.core.types import RowValues
from fshelpers.report.data_checks.measurements import rows_by_class, standardised_measurements
from fshelpers.report.data_checks.trap import LEAST_ROWS, Remedy, Trap

FEW_ROWS, FEW_OF_A_CLASS = 0.02, 0.05
NEIGHBOURS = 20
LEAST_LEAP = 2.0
LEAST_DIMENSIONS = 4
LEAST_SHARE = 0.3
ROWS_SCREENED = 300
HARM = "A copy in the test rows is no test."
ADVICE = "If they belong to one subject, name its column with groups (--groups)."


def repeated_rows(table: Table, target: Target, groups: RowValues | None) -> list[Trap]:
    """Rows that repeat more often than columns with so few values would make them."""
    columns = [*table.values.T, target.values]
    rows = _row_hashes(columns)
    repeats = pd.Series(rows).duplicated()
    if groups is not None:  # a copy within a group stays in its original's fold
        repeats &= ~pd.DataFrame({"row": rows, "group": np.asarray(groups)}).duplicated()
    if not repeats.any():
        return []
    rng = np.random.default_rng(0)
    by_chance = pd.Series(_row_hashes(rng.permutation(column) for column in columns)).duplicated().sum()
    if repeats.sum() <= max(2 * by_chance + 3 * np.sqrt(by_chance), len(rows) / 2000):  # too few to move a score
        return []
    seen = f"{repeats.sum():,} of the {len(rows):,} rows repeat an earlier row in every feature and in the target."
    message = f"{seen} {HARM} If they are one record entered twice, remove the copies. {ADVICE}"
    in_a_class = max((repeats.iloc[own].mean() for own in rows_by_class(target)), default=0)
    if repeats.mean() < FEW_ROWS and in_a_class < FEW_OF_A_CLASS:
        return [Trap("repeated_rows", (), message, mild=True)]
    remedy = Remedy(
        f"{seen} {HARM} So copies stayed in one fold.", clusters=pd.factorize(_row_hashes(table.values.T))[0]
    )
    may_be_natural = standardised_measurements(table).shape[1] < 2  # ticks, ratings and ages do repeat
    return [Trap("repeated_rows", (), message, may_be_natural, remedy)]


def near_copies(table: Table, target: Target) -> list[Trap]:
    """Tight clusters of rows, in any class: repeated measurements that name no subject, or copies with added noise."""
    points = standardised_measurements(table)
    if points.shape[1] < LEAST_DIMENSIONS or len(points) < 2 * LEAST_ROWS:
        return []
    search = NearestNeighbors(n_neighbors=min(NEIGHBOURS, len(points) // 4) + 2, algorithm="brute").fit(points)
    screened = (rows[:: 1 + len(rows) // ROWS_SCREENED] for rows in rows_by_class(target))
    share = max((_cluster_mates(search, points[rows])[0].any(axis=1).mean() for rows in screened), default=0)
    if share < LEAST_SHARE:
        return []
    is_mate, neighbours = _cluster_mates(search, points)
    clusters = linked(len(points), np.nonzero(is_mate)[0], neighbours[is_mate])
    seen = f"{is_mate.any(axis=1).sum():,} of the {len(points):,} rows are near copies of other rows."
    remedy = Remedy(f"{seen} {HARM} So near copies stayed in one fold.", clusters=clusters)
    return [Trap("near_copies", (), f"{seen} {HARM} {ADVICE}", bool(share < 0.5), remedy)]


def linked(rows: int, first: np.ndarray, second: np.ndarray) -> np.ndarray:
    """A number for each row, shared by those that any chain of these pairs connects."""
    return connected_components(coo_array((np.ones(len(first)), (first, second)), (rows, rows)), directed=False)[1]


def _cluster_mates(search: NearestNeighbors, points: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Each row's nearest neighbours, and which of them come before the last leap in distance. Exact copies are none."""
    distances, neighbours = search.kneighbors(points)
    distances, neighbours = distances[:, 1:], neighbours[:, 1:]
    leaps = (distances[:, 1:] > LEAST_LEAP * distances[:, :-1]) & (distances[:, :-1] > 1e-6)
    return np.cumsum(leaps[:, ::-1], axis=1)[:, ::-1] > 0, neighbours[:, :-1]


def _row_hashes(columns: Any) -> np.ndarray:
    hashes: Any = np.uint64(0)
    for column in columns:
        hashes = hashes * np.uint64(1_000_003) + pd.util.hash_array(np.nan_to_num(column + 0.0, nan=np.pi))
    return hashes
