"""Maximum likelihood by Newton's method."""

from dataclasses import dataclass

import numpy as np

from fshelpers.stats.newton import MOST_STEPS, Derivatives, newton
from fshelpers.stats.regression.likelihoods import Gaussian, Likelihood
from fshelpers.stats.regression.sandwich import Dependence

LEAST_SQUARES_STEPS = 2  # one solves it, and the second removes the rounding errors
TOLERANCE = 1e-9
# Keeps the information invertible where the likelihood has no maximum, and is far too small to move an estimate.
JITTER = 1e-9
ALIASED = 1e-10
# No coefficient of a standardised column is this unsure, unless it is on its way to infinity.
DIVERGED = 1e4


@dataclass(frozen=True)
class Fit:
    """A fitted regression. `X` holds the columns that were given, and then any intercept.

    Attributes
    ----------
    coefficients : ndarray of shape (outputs, columns)
    inverse : ndarray
        The inverse of the information, for the flattened coefficients.
    """

    likelihood: Likelihood
    X: np.ndarray
    coefficients: np.ndarray
    inverse: np.ndarray
    deviance: float

    @property
    def predictors(self) -> np.ndarray:
        """Rows by outputs."""
        return self.X @ self.coefficients.T

    @property
    def residuals(self) -> np.ndarray:
        """Observed minus expected, times the row's weight. For a time to an event, the martingale residuals."""
        return self.likelihood.residuals(self.predictors)

    @property
    def is_linear(self) -> bool:
        """Whether this is least squares."""
        return isinstance(self.likelihood, Gaussian)

    @property
    def degrees(self) -> int:
        """The residual degrees of freedom."""
        return max(self.X.shape[0] - self.X.shape[1], 1)

    @property
    def covariance(self) -> np.ndarray:
        """Of the flattened coefficients, if the model is right and the rows are independent and equal."""
        return self.inverse * self.deviance / self.degrees if self.is_linear else self.inverse

    @property
    def diverged(self) -> np.ndarray:
        """True for each coefficient without a finite estimate, since it helps to separate the outcomes."""
        variances = np.diag(self.inverse).reshape(self.coefficients.shape)
        if self.is_linear:
            return np.zeros(variances.shape, dtype=bool)
        collinearity = np.diag(np.linalg.pinv(self.X.T @ self.X / len(self.X), hermitian=True))
        return np.abs(variances) > DIVERGED * collinearity

    def robust_covariance(self, dependence: Dependence, leave_out: bool = False) -> np.ndarray:
        """The sandwich estimate, with Stata's factor for small samples.

        With `leave_out`, each residual is about what it would be had its row not been fitted (HC3).
        """
        scores = self.likelihood.scores(self.X, self.predictors)
        if leave_out:
            leverages = self.likelihood.leverages(self.X, self.predictors, self.inverse)
            scores /= np.repeat(np.maximum(1 - leverages, 1e-6), self.X.shape[1], axis=1)
        influence = dependence.pool(scores) @ self.inverse
        factor = (1 + 1 / dependence.degrees) * (len(self.X) - 1) / self.degrees
        return factor * influence.T @ influence


def maximise(likelihood: Likelihood, X: np.ndarray) -> Fit:
    """Fit standardised columns, none of which is a combination of the others."""
    X = np.column_stack([X, np.ones(len(X))]) if likelihood.has_intercept else X
    shape = likelihood.outputs, X.shape[1]

    def objective(flat: np.ndarray) -> tuple[float, Derivatives]:
        predictors = X @ flat.reshape(shape).T

        def derivatives() -> tuple[np.ndarray, np.ndarray]:
            gradient = -(likelihood.residuals(predictors).T @ X).ravel()
            return gradient, likelihood.information(X, predictors) + JITTER * np.eye(flat.size)

        return likelihood.deviance(predictors) / 2, derivatives

    most_steps = LEAST_SQUARES_STEPS if isinstance(likelihood, Gaussian) else MOST_STEPS
    flat, information = newton(objective, np.zeros(shape).ravel(), TOLERANCE, most_steps)
    coefficients = flat.reshape(shape)
    return Fit(likelihood, X, coefficients, np.linalg.inv(information), likelihood.deviance(X @ coefficients.T))


def independent_columns(X: np.ndarray) -> np.ndarray:
    """True for each centred column that is not a combination of those before it."""
    rest = X.T @ X
    floors = ALIASED * np.diag(rest)
    independent = np.zeros(len(rest), dtype=bool)
    for column, floor in enumerate(floors):
        if rest[column, column] > floor:
            independent[column] = True
            later = rest[column, column + 1 :]
            rest[column + 1 :, column + 1 :] -= np.outer(later, later / rest[column, column])
    return independent
