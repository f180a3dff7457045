"""Quick p-values of single features, by which a search orders and trims its candidates. No user is shown one."""

import numpy as np
from scipy.special import chdtrc

from fshelpers.core.design import Design
from fshelpers.information.binned import Binned

BINS = 5
LEAST_SPARE_ROWS = 10


def of_information(design: Design, threads: int = 1) -> np.ndarray:
    """The G-test of each feature against the target, in so few bins that it holds its level on few rows."""
    return Binned(design.table, BINS, "quantile", False, threads, design.weights).p_values(design.target)


def of_correlation(X: np.ndarray, Y: np.ndarray, weights: np.ndarray) -> np.ndarray:
    """The score test of each centred column alone against the outputs Y."""
    centred = Y - np.average(Y, axis=0, weights=weights)
    spread = (weights**2 @ X**2) * Y.var(axis=0).sum()
    return _chi_squared(squared_covariances(X, weights[:, None] * centred) / np.maximum(spread, 1e-300), Y)


def of_partial_regression(X: np.ndarray, Y: np.ndarray) -> np.ndarray:
    """The Wald test of each column's coefficient in a least-squares fit of all the columns."""
    X, Y = (part - part.mean(axis=0) for part in (X, Y))
    spare = len(X) - X.shape[1] - 1
    if spare < LEAST_SPARE_ROWS:
        return np.ones(X.shape[1])
    inverse = np.linalg.inv(X.T @ X + np.eye(X.shape[1]))
    coefficients = inverse @ (X.T @ Y)
    noise = max(((Y - X @ coefficients) ** 2).sum() / spare, 1e-300)
    return _chi_squared((coefficients**2).sum(axis=1) / (np.diag(inverse) * noise), Y)


def squared_covariances(X: np.ndarray, residuals: np.ndarray) -> np.ndarray:
    """For each column, the squares of its sums of products with the outputs' residuals, added up."""
    return ((X.T @ residuals) ** 2).sum(axis=1)


def _chi_squared(ratios: np.ndarray, Y: np.ndarray) -> np.ndarray:
    """The tail of variance ratios that average 1 by chance. The indicators of k classes span k - 1 dimensions."""
    degrees = max(Y.shape[1] - 1, 1)
    return chdtrc(degrees, degrees * ratios)
