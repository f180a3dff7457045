"""Rows that were interpolated between two others, as SMOTE and its kin make them."""

import numpy as np
from sklearn.neighbors import NearestNeighbors

from fshelpers.core.table import Table
from fshelpers.core.target import Target
from fshelpers.report.data_checks.measurements import rows_by_class, standardised_measurements
from fshelpers.report.data_checks.trap import Remedy, Trap

NEIGHBOURS = 200
FEW_NEIGHBOURS = 40  # in a large class, where oversampling draws on the nearest few
LARGE_CLASS = 3000
ROWS_SCREENED = 100
ROWS_A_BATCH = 100
ANGLES = 0.1, 0.35  # the widest that counts as straight, among exact numbers and among coarsely rounded ones
CHANCE = 0.002
LEAST_SHARE = 0.1
LEAST_FOUND = 8
TIMES_CHANCE = 5
MOSTLY = 0.75
LEAST_VARIANCE = 0.02  # of a principal axis; stretching a thinner one would only stretch the rounding


def synthetic_rows(table: Table, target: Target) -> list[Trap]:
    """Rows that lie on the straight line between two others of their class."""
    points = standardised_measurements(table)
    if not target.is_class or points.shape[1] < 2:
        return []
    classes = rows_by_class(target)
    found = [rows[_interpolated(points[rows])] for rows in classes]
    # Oversampling raises classes to about the size of the largest, which it leaves alone.
    untouched = max((len(rows) for rows, own in zip(classes, found, strict=True) if not len(own)), default=0)
    found = [own for rows, own in zip(classes, found, strict=True) if untouched / 5 <= len(rows) <= 1.5 * untouched]
    if not (count := sum(map(len, found))):
        return []
    seen = (
        f"{count:,} of the {len(points):,} rows lie on a straight line between two others, as the synthetic rows of "
        "oversampling (SMOTE) do. Testing a row against its parents is no test."
    )
    remedy = Remedy(f"{seen} So those rows were left out.", left_out=np.sort(np.concatenate(found)))
    return [Trap("synthetic_rows", (), f"{seen} Use the table as it was before.", remedy=remedy)]


def _interpolated(points: np.ndarray) -> np.ndarray:
    """True for each such row, unless about as many line up when each feature is shuffled, as on a grid they do."""
    distinct, place = np.unique(points, axis=0, return_inverse=True)
    rng = np.random.default_rng(0)
    screened = rng.permutation(len(distinct))[:ROWS_SCREENED]
    found = _lie_between(distinct, screened).sum() if len(distinct) >= 2 * LEAST_FOUND else 0
    is_many = found >= max(LEAST_FOUND, LEAST_SHARE * len(screened))
    if not is_many or found < TIMES_CHANCE * _lie_between(rng.permuted(distinct, axis=0), screened).sum():
        return np.zeros(len(points), dtype=bool)
    return _lie_between(distinct, np.arange(len(distinct)))[place.ravel()]


def _lie_between(points: np.ndarray, rows: np.ndarray) -> np.ndarray:
    """Whether two of each row's neighbours lie in opposite directions from it, more exactly than chance allows.

    Only a neighbour that differs in nearly every feature counts, since rows with equal values line up easily.
    """
    variances, axes = np.linalg.eigh(np.cov(points.T))
    wide = variances > LEAST_VARIANCE * variances.mean()
    if wide.sum() < 2:
        return np.zeros(len(rows), dtype=bool)
    whitened = points @ axes[:, wide] / np.sqrt(variances[wide])  # a linear map keeps lines straight
    count = min(len(points) - 1, NEIGHBOURS if len(points) < LARGE_CLASS else FEW_NEIGHBOURS)
    search = NearestNeighbors(n_neighbors=count + 1, algorithm="brute").fit(whitened)
    rounding = np.mean([np.diff(np.unique(column)).min(initial=1) for column in points.T])  # in standard deviations
    angle = min(float(np.clip(4 * rounding, *ANGLES)), (CHANCE / count**2) ** (1 / (wide.sum() - 1)))
    found = []
    for batch in np.array_split(rows, 1 + len(rows) // ROWS_A_BATCH):
        neighbours = search.kneighbors(whitened[batch], return_distance=False)[:, 1:]
        directions = whitened[neighbours] - whitened[batch, None]
        directions /= np.maximum(np.linalg.norm(directions, axis=2, keepdims=True), 1e-12)
        directions *= (points[neighbours] != points[batch, None]).mean(axis=2, keepdims=True) > MOSTLY
        found.append((directions @ directions.transpose(0, 2, 1)).min(axis=(1, 2)) < -np.cos(angle))
    return np.concatenate(found)
