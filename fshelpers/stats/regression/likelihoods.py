"""The likelihood of each kind of target. Coefficients are flat: all columns of one output, then those of the next."""

from typing import Protocol

import numpy as np
from scipy.special import log_softmax

from fshelpers.core.target import Survival, Target

# A risk this far below the highest counts as no lower, so that no sum of hazards underflows to 0.
LEAST_RISK = -300.0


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

    def _log_probabilities(self, predictors: np.ndarray) -> np.ndarray:
        return log_softmax(np.column_stack([np.zeros(len(predictors)), predictors]), axis=1)


class Efron:
    """Cox's partial likelihood with Efron's rule for ties.

    Of d events at one moment, the k-th is set against a risk set from which k/d of each of them has left.
    """

    outputs = 1
    has_intercept = False

    def __init__(self, target: Survival, weights: np.ndarray) -> None:
        self.weights = weights
        self.event = target.event.astype(bool)
        self.moment = np.unique(target.time, return_inverse=True)[1]
        self.by_time = np.argsort(self.moment, kind="stable")
        self.starts = np.flatnonzero(np.diff(self.moment[self.by_time], prepend=-1))
        self.struck = np.sort(self.moment[self.event])  # each event's moment
        self.ties = np.maximum(self._by_moment(self.event.astype(float)), 1)
        self.gone = (np.arange(len(self.struck)) - np.searchsorted(self.struck, self.struck)) / self.ties[self.struck]
        self.counts = (self._by_moment(weights * self.event) / self.ties)[self.struck]

    def deviance(self, predictors: np.ndarray) -> float:
        risks = self._risks(predictors)
        at_risk = self._at_risk(risks)[:, 0]
        own = np.log(risks[self.event, 0] / self.weights[self.event])
        return float(2 * (self.counts @ np.log(at_risk) - self.weights[self.event] @ own))

    def residuals(self, predictors: np.ndarray) -> np.ndarray:
        return (self.weights * self.event)[:, None] - self._expected(self._risks(predictors))

    def information(self, X: np.ndarray, predictors: np.ndarray) -> np.ndarray:
        risks = self._risks(predictors)
        means = self._at_risk(risks * X) / self._at_risk(risks)
        return _gram(X, self._expected(risks)[:, 0]) - _gram(means, self.counts)

    def scores(self, X: np.ndarray, predictors: np.ndarray) -> np.ndarray:
        risks = self._risks(predictors)
        means = self._at_risk(risks * X) / self._at_risk(risks)
        mean_at_event = (self._of_events(means) / self.ties[:, None])[self.moment]
        observed = (self.weights * self.event)[:, None] * mean_at_event
        return X * self.residuals(predictors) - observed + self._expected(risks, means)

    def _risks(self, predictors: np.ndarray) -> np.ndarray:
        return self.weights[:, None] * np.exp(np.maximum(predictors - predictors.max(), LEAST_RISK))

    def _at_risk(self, values: np.ndarray) -> np.ndarray:
        """For each event, the sum of the rows' values over its risk set."""
        followed = self._by_moment(values)[::-1].cumsum(axis=0)[::-1]
        tied = self._by_moment(values * self.event[:, None])
        return followed[self.struck] - self.gone[:, None] * tied[self.struck]

    def _expected(self, risks: np.ndarray, marks: np.ndarray | float = 1.0) -> np.ndarray:
        """For each row, the number of events that it is expected to have had, each times its event's mark."""
        hazards = marks * self.counts[:, None] / self._at_risk(risks)
        lived = self._of_events(hazards).cumsum(axis=0)[self.moment]
        missed = self._of_events(hazards * self.gone[:, None])[self.moment]
        return risks * (lived - self.event[:, None] * missed)

    def _by_moment(self, values: np.ndarray) -> np.ndarray:
        return np.add.reduceat(values[self.by_time], self.starts)

    def _of_events(self, values: np.ndarray) -> np.ndarray:
        """The events' values, summed at each moment."""
        sums = np.zeros((len(self.starts), values.shape[1]))
        np.add.at(sums, self.struck, values)
        return sums


def likelihood_of(target: Target, weights: np.ndarray) -> Likelihood:
    """The usual model of this kind of target. The weights must be positive."""
    if isinstance(target, Survival):
        return Efron(target, weights)
    return Multinomial(target, weights) if target.is_class else Gaussian(target, weights)


def _gram(X: np.ndarray, weights: np.ndarray) -> np.ndarray:
    scaled = X * np.sqrt(weights)[:, None]
    return scaled.T @ scaled


def _by_output(X: np.ndarray, factors: np.ndarray) -> np.ndarray:
    return (factors[:, :, None] * X[:, None, :]).reshape(len(X), -1)
