"""Forward selection in an additive model. It finds small sets, since it takes no feature that repeats another."""

import numpy as np

from fshelpers.models.rows import TrainingRows

STEPS = 12
PENALTY = 5.0  # in rows: keeps a direction that few rows span from fitting them exactly


def by_forward_steps(rows: TrainingRows, owners: np.ndarray, fixed: np.ndarray, shortlist: np.ndarray) -> np.ndarray:
    """The first features of a shortlist, each the one that saves most squared error beyond what chance would."""
    root = np.sqrt(rows.weights)[:, None]

    def centred(matrix: np.ndarray) -> np.ndarray:
        return root * (matrix - np.average(matrix, axis=0, weights=rows.weights))

    bases = {feature: centred(_curves(rows.X[:, owners == feature])) for feature in [*fixed, *shortlist]}
    residuals = centred(rows.Y)
    order: list[int] = []
    for step in range(len(fixed) + min(STEPS, len(shortlist))):
        rivals = [fixed[step]] if step < len(fixed) else bases
        directions = {feature: _directions(bases[feature]) for feature in rivals}
        gains = {feature: _gain(own, residuals) for feature, own in directions.items()}
        order.append(max(gains, key=gains.__getitem__))
        taken = directions[order[-1]]
        residuals = residuals - taken @ (taken.T @ residuals)
        bases = {feature: basis - taken @ (taken.T @ basis) for feature, basis in bases.items() if feature != order[-1]}
    return np.array(order[len(fixed) :], dtype=np.intp)


def _curves(columns: np.ndarray) -> np.ndarray:
    """A standardised number may act as a line, a V or a step. Indicators stay as they are."""
    if columns.shape[1] != 1 or len(np.unique(columns)) <= 2:
        return columns
    return np.hstack([columns, np.minimum(np.abs(columns), 2), np.tanh(2 * columns)])


def _directions(basis: np.ndarray) -> np.ndarray:
    """D such that ``D @ D.T`` is the hat matrix of ridge regression on the basis."""
    values, vectors = np.linalg.eigh(basis.T @ basis)
    return basis @ (vectors / np.sqrt(values + PENALTY))


def _gain(directions: np.ndarray, residuals: np.ndarray) -> float:
    by_chance = np.vdot(directions, directions) * np.vdot(residuals, residuals) / len(residuals)
    return float(((directions.T @ residuals) ** 2).sum() - by_chance)
