"""The units among which sets are sought: the head of a ranking, and those that only help beside another."""

from typing import NamedTuple

import numpy as np
from scipy.special import chdtri

from fshelpers.selection.auto.sets.response import WorkingResponse
from fshelpers.stats.association import product_statistics, squared_covariances

MOST_UNITS = 48
LEVEL = 0.05  # for the best of all features, or of all pairs
MOST_FINDS = 3  # of each scan
MOST_WORK = 1e9  # multiplications in a scan of pairs
MOST_SCANNED_A_ROW = 2  # columns. Among more, no pair could stand out
MOST_SCANNED_OUTPUTS = 3


class Shortlist(NamedTuple):
    """Units, and the `pairs` among them that may be useless apart."""

    units: np.ndarray
    pairs: list[tuple[int, int]]


def shortlist(
    X: np.ndarray, owners: np.ndarray, order: np.ndarray, leading: np.ndarray, response: WorkingResponse, products: bool
) -> Shortlist:
    """`order` has the units that may be chosen, best first, and `leading` marks the columns of a first model.

    Three scans look for what that model's residuals still depend on: one column, the difference of two correlated
    columns and, with `products`, the product of two.
    """
    places = np.full(owners.max() + 1, -1)
    places[order] = np.arange(len(order))
    free = np.flatnonzero(places[owners] >= 0)
    free = free[np.argsort(places[owners[free]], kind="stable")]
    root = np.sqrt(response.weights).astype(np.float32)[:, None]
    centred = response.centred(X.astype(np.float32))
    residuals = _standardised(root * response.residuals(X[:, leading]), response)
    columns = root * centred[:, free]
    singles = owners[free[_that_add(columns, root * centred[:, leading], residuals)]]
    scanned = free[: int(min(np.sqrt(MOST_WORK / len(X)), MOST_SCANNED_A_ROW * len(X)))]
    found = _suppressors(columns[:, : len(scanned)], _standardised(root * response.Y, response))
    if products and len(order) > MOST_UNITS:
        found += _interactions(centred[:, scanned], root * residuals)
    pairs = [(one, other) for one, other in owners[scanned][np.array(found, dtype=np.intp).reshape(-1, 2)].tolist()]
    pairs = [(one, other) for one, other in pairs if one != other]
    units = [*order[:MOST_UNITS], *singles, *(unit for pair in pairs for unit in pair)]
    return Shortlist(np.array(list(dict.fromkeys(units)), dtype=np.intp), pairs)


def _standardised(outputs: np.ndarray, response: WorkingResponse) -> np.ndarray:
    """The principal components, scaled so that the square of a unit vector's product with each is about chi-squared."""
    axes = np.linalg.svd(outputs, full_matrices=False)[0][:, : min(response.outputs, MOST_SCANNED_OUTPUTS)]
    return (axes * np.sqrt(response.rows)).astype(np.float32)


def _that_add(columns: np.ndarray, known: np.ndarray, residuals: np.ndarray) -> np.ndarray:
    """By the score test of each column beside the known ones."""
    left = (columns**2).sum(axis=0) - ((np.linalg.qr(known)[0].T @ columns) ** 2).sum(axis=0)
    statistics = squared_covariances(columns, residuals) / (np.maximum(left, 0) + 1)
    return _beyond_chance(statistics, residuals.shape[1])


def _suppressors(columns: np.ndarray, outputs: np.ndarray) -> list[tuple[int, int]]:
    """The pairs that explain much more together than the sum of what each does alone."""
    units = columns / np.maximum(np.linalg.norm(columns, axis=0), 1e-12)
    between, own = units.T @ units, units.T @ outputs
    alone = (own**2).sum(axis=1)
    apart = alone[:, None] + alone
    together = (apart - 2 * between * (own @ own.T)) / (1 + 1e-4 - np.minimum(between**2, 1))
    return _best_pairs(together - apart, outputs.shape[1])


def _interactions(centred: np.ndarray, weighted_residuals: np.ndarray) -> list[tuple[int, int]]:
    degrees = weighted_residuals.shape[1]
    return _best_pairs(degrees * product_statistics(centred, weighted_residuals), degrees)


def _best_pairs(statistics: np.ndarray, degrees: int) -> list[tuple[int, int]]:
    ones, others = np.triu_indices(len(statistics), 1)
    return [(int(ones[pair]), int(others[pair])) for pair in _beyond_chance(statistics[ones, others], degrees)]


def _beyond_chance(statistics: np.ndarray, degrees: int) -> np.ndarray:
    """The positions of the few largest that pass Bonferroni's threshold."""
    passing = np.flatnonzero(statistics > chdtri(degrees, LEVEL / max(len(statistics), 1)))
    return passing[np.argsort(-statistics[passing], kind="stable")[:MOST_FINDS]]
