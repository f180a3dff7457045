"""Cox's partial likelihood, with Breslow's rule for tied times, in a few running sums over the rows."""

import numpy as np

from fshelpers.core.target import Survival

# A risk this far below the highest counts as no lower, so that no sum of hazards underflows to 0.
LEAST_RISK = -200.0


class PartialLikelihood:
    """The likelihood of a risk score: the logarithm of each row's hazard, up to a constant.

    A whole-number weight counts as that many copies of its row.
    """

    def __init__(self, target: Survival, weights: np.ndarray | None = None) -> None:
        self.weights = np.ones(len(target.time)) if weights is None else weights
        self.events = self.weights * target.event
        times = np.unique(target.time[self.events > 0])
        self._lived = np.searchsorted(times, target.time, side="right")  # how many of those times each row was at risk
        self._deaths = np.bincount(self._lived, self.events, len(times) + 1)[1:]
        self._latest_first = np.argsort(-self._lived, kind="stable")
        self._n_at_risk = self._sum_at_risk(np.ones(len(target.time))).astype(np.intp)

    def evaluate(self, risk: np.ndarray) -> tuple[float, np.ndarray]:
        """Minus the log-likelihood, and the number of events that each row is expected to have had.

        The gradient by the risk is ``expected - events``: minus the weighted martingale residuals.
        """
        risk = np.maximum(risk - risk.max(), LEAST_RISK)
        hazards = self.weights * np.exp(risk)
        at_risk = self._sum_at_risk(hazards)
        baseline = np.zeros(len(at_risk) + 1)
        np.cumsum(self._deaths / at_risk, out=baseline[1:])
        return float(self._deaths @ np.log(at_risk) - self.events @ risk), hazards * baseline[self._lived]

    def information(self, X: np.ndarray, risk: np.ndarray, expected: np.ndarray) -> np.ndarray:
        """The Hessian of the loss by the coefficients of X, given what `evaluate` expected at this risk."""
        hazards = self.weights * np.exp(np.maximum(risk - risk.max(), LEAST_RISK))
        sums = np.cumsum((X * hazards[:, None])[self._latest_first], axis=0)[self._n_at_risk - 1]
        means = sums * (np.sqrt(self._deaths) / self._sum_at_risk(hazards))[:, None]
        scaled = X * np.sqrt(expected)[:, None]
        return scaled.T @ scaled - means.T @ means

    def _sum_at_risk(self, values: np.ndarray) -> np.ndarray:
        """At each time of an event, the sum over the rows that are still followed."""
        return np.bincount(self._lived, values, len(self._deaths) + 1)[:0:-1].cumsum()[::-1]
