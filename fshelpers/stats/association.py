"""Tests of whether a column is associated with a target. All rest on its sum of products with the residuals."""

from dataclasses import dataclass
from typing import Self

import numpy as np
from scipy.linalg import orth
from scipy.special import chdtrc, stdtr

from fshelpers.stats.regression import Dependence

EXPLAINED = 1e-9
LEAST_SPARE_ROWS = 10
NEARLY_ALL = 0.8


def squared_covariances(X: np.ndarray, residuals: np.ndarray) -> np.ndarray:
    """For each column, the squares of its sums of products with the outputs' residuals, added up."""
    return ((X.T @ residuals) ** 2).sum(axis=1)


def product_statistics(X: np.ndarray, weighted: np.ndarray) -> np.ndarray:
    """Columns by columns: the robust score statistic of each product, from `weighted` residuals. Chance gives 1."""
    squares = X**2
    sums = sum((X.T @ (X * one[:, None])) ** 2 for one in weighted.T)
    return sums / (squares.T @ (squares * (weighted**2).sum(axis=1, keepdims=True)) + 1e-12)


def weighted_residuals(Y: np.ndarray, weights: np.ndarray) -> np.ndarray:
    """The residuals of a model without features, each times its row's weight."""
    return weights[:, None] * (Y - np.average(Y, axis=0, weights=weights))


def correlation_p_values(X: np.ndarray, Y: np.ndarray, weights: np.ndarray) -> np.ndarray:
    """The score test of each centred column alone against all outputs at once. It takes the rows as independent."""
    spread = (weights**2 @ X**2) * Y.var(axis=0).sum()
    return _chi_squared(squared_covariances(X, weighted_residuals(Y, weights)) / np.maximum(spread, 1e-300), Y)


def partial_p_values(X: np.ndarray, Y: np.ndarray) -> np.ndarray:
    """The Wald test of each column's coefficient in a least-squares fit of all the columns."""
    X, Y = (part - part.mean(axis=0) for part in (X, Y))
    spare = len(X) - X.shape[1] - 1
    if spare < LEAST_SPARE_ROWS:
        return np.ones(X.shape[1])
    inverse = np.linalg.inv(X.T @ X + np.eye(X.shape[1]))
    coefficients = inverse @ (X.T @ Y)
    noise = max(((Y - X @ coefficients) ** 2).sum() / spare, 1e-300)
    return _chi_squared((coefficients**2).sum(axis=1) / (np.diag(inverse) * noise), Y)


@dataclass(frozen=True)
class RobustScoreTest:
    """The score test beside covariates, for weighted and dependent rows. Its p-values are fit to be shown to users."""

    roots: np.ndarray
    known: np.ndarray
    dependence: Dependence
    residuals: np.ndarray
    variances: np.ndarray

    @classmethod
    def of(cls, residuals: np.ndarray, covariates: np.ndarray, weights: np.ndarray, dependence: Dependence) -> Self:
        """`residuals` are those of the model that holds the covariates, rows by outputs, and `weights` average 1."""
        roots = np.sqrt(weights)[:, None]
        known = orth(np.column_stack([np.ones(len(roots)), covariates]) * roots)
        variances = (residuals**2).sum(axis=0) / max(len(roots) - known.shape[1], 1)
        return cls(roots, known, dependence, residuals, variances)

    def p_values(self, columns: np.ndarray) -> np.ndarray:
        """A score's variance is the larger of the model's and the robust one: each is too small in some tables."""
        scaled = columns * self.roots
        own = scaled - self.known @ (self.known.T @ scaled)
        is_new = (own**2).sum(axis=0) > EXPLAINED * (scaled**2).sum(axis=0)
        own *= self.roots
        squares = (own**2).sum(axis=0)
        largest = np.zeros(columns.shape[1])
        for residuals, variance in zip(self.residuals.T, self.variances, strict=True):
            if variance > EXPLAINED:
                robust = (self.dependence.pool(own * residuals[:, None]) ** 2).sum(axis=0)
                errors = np.sqrt(np.maximum(robust, variance * squares))
                largest = np.maximum(largest, np.abs(residuals @ own) / np.where(is_new, errors, np.inf))
        degrees = self.dependence.degrees
        if self.dependence.width == 1:  # a sum over the root of its squares cannot pass √n, unlike Student's t of it
            distinct = 1 + np.count_nonzero(np.diff(np.sort(columns, axis=0), axis=0), axis=0)
            is_continuous = distinct > NEARLY_ALL * (degrees + 1)  # ties match by luck more often than t allows
            largest[is_continuous] *= np.sqrt(degrees / np.maximum(degrees + 1 - largest[is_continuous] ** 2, 1))
        return np.minimum(2 * stdtr(degrees, -largest) * len(self.variances), 1)


def _chi_squared(ratios: np.ndarray, Y: np.ndarray) -> np.ndarray:
    """The tail of variance ratios that average 1 by chance. The indicators of k classes span k - 1 dimensions."""
    degrees = max(Y.shape[1] - 1, 1)
    return chdtrc(degrees, degrees * ratios)
