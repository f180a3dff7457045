"""The likelihood of each kind of target. Coefficients are flat: all columns of one output, then those of the next."""

from typing import Protocol

import numpy as np
from scipy.special import log_softmax

from fshelpers.core.target import Survival, Target
from fshelpers.stats.partial_likelihood import PartialLikelihood


class Likelihood(Protocol):
    """A function of the linear predictors, which are rows by outputs."""

    outputs: int
    has_intercept: bool

    def deviance(self, predictors: np.ndarray) -> float:
        """Minus twice the log-likelihood, up to a constant."""

    def residuals(self, predictors: np.ndarray) -> np.ndarray:
        """Observed minus expected, times the row's weight: the log-likelihood's gradient by the predictors."""

    def information(self, X: np.ndarray, predictors: np.ndarray) -> np.ndarray:
        """Minus the log-likelihood's Hessian by the coefficients."""

    def scores(self, X: np.ndarray, predictors: np.ndarray) -> np.ndarray:
        """Each row's part in the gradient by the coefficients."""

    def leverages(self, X: np.ndarray, predictors: np.ndarray, inverse: np.ndarray) -> np.ndarray:
        """Rows by outputs: the share of its own fit that each row decides. `inverse` is that of the information."""


class Gaussian:
    """Linear regression. The deviance is the sum of squares, so it still has to be divided by the noise variance."""

    outputs = 1
    has_intercept = True

    def __init__(self, target: Target, weights: np.ndarray) -> None:
        self.values = target.values[:, None]
        self.weights = weights[:, None]

    def deviance(self, predictors: np.ndarray) -> float:
        return float((self.weights * (self.values - predictors) ** 2).sum())

    def residuals(self, predictors: np.ndarray) -> np.ndarray:
        return self.weights * (self.values - predictors)

    def information(self, X: np.ndarray, predictors: np.ndarray) -> np.ndarray:
        return _gram(X, self.weights[:, 0])

    def scores(self, X: np.ndarray, predictors: np.ndarray) -> np.ndarray:
        return X * self.residuals(predictors)

    def leverages(self, X: np.ndarray, predictors: np.ndarray, inverse: np.ndarray) -> np.ndarray:
        return self.weights * _quadratic(X, inverse)[:, None]


class Multinomial:
    """Logistic regression: one output for each class that occurs, against the first of two or the largest of more."""

    has_intercept = True

    def __init__(self, target: Target, weights: np.ndarray) -> None:
        present, counts = np.unique(target.values, return_counts=True)
        self.reference = present[0 if len(present) == 2 else counts.argmax()]
        self.compared = present[present != self.reference]
        self.outputs = len(self.compared)
        self.indicators = target.values[:, None] == np.append(self.reference, self.compared)
        self.weights = weights

    def deviance(self, predictors: np.ndarray) -> float:
        return float(-2 * self.weights @ self._log_probabilities(predictors)[self.indicators])

    def residuals(self, predictors: np.ndarray) -> np.ndarray:
        return self.weights[:, None] * (self.indicators - np.exp(self._log_probabilities(predictors)))[:, 1:]

    def information(self, X: np.ndarray, predictors: np.ndarray) -> np.ndarray:
        shares = np.exp(self._log_probabilities(predictors))[:, 1:]
        width = X.shape[1]
        information = np.empty((self.outputs * width, self.outputs * width))
        if self.outputs > 1:
            information = -_gram(_by_output(X, shares), self.weights)
        for output, share in enumerate(shares.T):
            own = slice(output * width, (output + 1) * width)
            information[own, own] = _gram(X, self.weights * share * (1 - share))
        return information

    def scores(self, X: np.ndarray, predictors: np.ndarray) -> np.ndarray:
        return _by_output(X, self.residuals(predictors))

    def leverages(self, X: np.ndarray, predictors: np.ndarray, inverse: np.ndarray) -> np.ndarray:
        """Of more than two classes, each is taken against the reference alone."""
        probabilities = np.exp(self._log_probabilities(predictors))
        reference, shares = probabilities[:, :1], probabilities[:, 1:]
        blocks = inverse.reshape(self.outputs, X.shape[1], self.outputs, X.shape[1])
        variances = np.column_stack([_quadratic(X, blocks[output, :, output]) for output in range(self.outputs)])
        return self.weights[:, None] * variances * shares * reference / np.maximum(shares + reference, 1e-300)

    def _log_probabilities(self, predictors: np.ndarray) -> np.ndarray:
        return log_softmax(np.column_stack([np.zeros(len(predictors)), predictors]), axis=1)


class Cox:
    """Cox regression, with Efron's rule for tied times."""

    outputs = 1
    has_intercept = False

    def __init__(self, target: Survival, weights: np.ndarray) -> None:
        self.partial = PartialLikelihood(target, weights, ties="efron")

    def deviance(self, predictors: np.ndarray) -> float:
        return 2 * self.partial.evaluate(predictors[:, 0])[0]

    def residuals(self, predictors: np.ndarray) -> np.ndarray:
        return (self.partial.events - self.partial.evaluate(predictors[:, 0])[1])[:, None]

    def information(self, X: np.ndarray, predictors: np.ndarray) -> np.ndarray:
        risk = predictors[:, 0]
        return self.partial.information(X, risk, self.partial.evaluate(risk)[1])

    def scores(self, X: np.ndarray, predictors: np.ndarray) -> np.ndarray:
        return self.partial.score_residuals(X, predictors[:, 0])

    def leverages(self, X: np.ndarray, predictors: np.ndarray, inverse: np.ndarray) -> np.ndarray:
        return self.partial.leverages(X, predictors[:, 0], inverse)[:, None]


def _quadratic(X: np.ndarray, matrix: np.ndarray) -> np.ndarray:
    return ((X @ matrix) * X).sum(axis=1)


def _gram(X: np.ndarray, weights: np.ndarray) -> np.ndarray:
    scaled = X * np.sqrt(weights)[:, None]
    return scaled.T @ scaled


def _by_output(X: np.ndarray, factors: np.ndarray) -> np.ndarray:
    return (factors[:, :, None] * X[:, None, :]).reshape(len(X), -1)
