"""Rankings by a model: recursive elimination, and the elastic-net path.

Each takes encoded rows, the feature that owns each column, and the features that are in every model. It gives the
other features, best first.
"""

from collections.abc import Callable

import numpy as np
from sklearn.exceptions import ConvergenceWarning
from sklearn.linear_model import enet_path

from fshelpers.core.quiet import ignoring
from fshelpers.core.target import Survival
from fshelpers.models.kernel import pilot_importances
from fshelpers.models.rows import TrainingRows
from fshelpers.models.trees import most_columns, tree_importances
from fshelpers.stats.cox import cox_path

Importances = Callable[[TrainingRows, np.ndarray], np.ndarray]

LAST_ROUND = 4
L1_RATIO = 0.8
PATH = np.geomspace(0.9, 0.01, 12)  # penalties, as shares of the least that keeps nothing
MOST_PATH_COLUMNS = 1000


def by_trees(rows: TrainingRows, owners: np.ndarray, fixed: np.ndarray) -> np.ndarray:
    """Recursive elimination by the gain of boosted trees."""
    return eliminate(lambda some, _: tree_importances(some), rows, owners, fixed, most_columns(rows))


def by_kernel(rows: TrainingRows, owners: np.ndarray, fixed: np.ndarray) -> np.ndarray:
    """Recursive elimination by the squared gradient of a kernel machine, which keeps its scales from round to round."""
    return eliminate(pilot_importances, rows, owners, fixed)


def by_elastic_net(rows: TrainingRows, owners: np.ndarray, fixed: np.ndarray) -> np.ndarray:
    """By the size of a feature's coefficients along the path, so that one that enters early and stays comes first."""
    is_fixed = np.isin(owners, fixed)
    rows = _without_linear_part(rows, is_fixed)
    marginal = rows.squared_covariances()
    free = np.flatnonzero(~is_fixed)
    tried = free[np.argsort(-marginal[free])[:MOST_PATH_COLUMNS]]
    sizes = np.zeros(len(owners))
    if isinstance(rows.target, Survival):
        path = np.abs(cox_path(rows.X[:, tried], rows.target, rows.weights))
    else:
        path = _least_squares_path(rows.with_columns(tried))
    sizes[tried] = (path / np.maximum(path.sum(axis=1, keepdims=True), 1e-300)).sum(axis=0)
    return _best_first(np.setdiff1d(owners, fixed), np.bincount(owners, sizes), np.bincount(owners, marginal))


def eliminate(
    importances_of: Importances, rows: TrainingRows, owners: np.ndarray, fixed: np.ndarray, start: int | None = None
) -> np.ndarray:
    """Fit, drop the least important features, and fit again. Among equals, the more correlated with y stays.

    The first round takes the `start` most correlated features, or all.
    """
    marginal = np.bincount(owners, rows.squared_covariances())
    importances = np.ones(len(owners))
    order = _best_first(np.setdiff1d(owners, fixed), marginal, marginal)
    left = len(order[:start])
    while left > 1:
        columns = np.flatnonzero(np.isin(owners, [*fixed, *order[:left]]))
        importances[columns] = importances_of(rows.with_columns(columns), importances[columns])
        order[:left] = _best_first(order[:left], np.bincount(owners, importances), marginal)
        left = 0 if left <= LAST_ROUND else _survivors(left)
    return order


def _survivors(count: int) -> int:
    return count // 3 if count > 150 else max(round(0.55 * count), LAST_ROUND - 1)


def _best_first(features: np.ndarray, importance: np.ndarray, tie_break: np.ndarray) -> np.ndarray:
    return features[np.lexsort((-tie_break[features], -importance[features]))]


def _without_linear_part(rows: TrainingRows, is_fixed: np.ndarray) -> TrainingRows:
    """The columns, less what the fixed ones explain of them. That leaves the fixed ones free of the penalty."""
    if not is_fixed.any():
        return rows
    known = rows.X[:, is_fixed]
    explained = known @ np.linalg.lstsq(known, rows.X, rcond=None)[0]
    return TrainingRows(rows.X - explained, rows.Y, rows.target, rows.weights)


def _least_squares_path(rows: TrainingRows) -> np.ndarray:
    """Penalties by columns: the norm of each column's coefficients."""
    root = np.sqrt(rows.weights)[:, None]
    X, Y = (root * (part - np.average(part, axis=0, weights=rows.weights)) for part in (rows.X, rows.Y))
    largest = np.linalg.norm(X.T @ Y, axis=1).max(initial=0) / (len(X) * L1_RATIO)
    if not largest:
        return np.zeros((1, X.shape[1]))
    y = Y[:, 0] if Y.shape[1] == 1 else Y
    with ignoring(category=ConvergenceWarning):  # the order settles long before the coefficients do
        path = enet_path(X, y, l1_ratio=L1_RATIO, alphas=largest * PATH, tol=1e-2, max_iter=30, random_state=0)[1]
    return np.linalg.norm(path.reshape(-1, X.shape[1], len(PATH)), axis=0).T
