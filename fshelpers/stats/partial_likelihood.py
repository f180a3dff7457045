"""Cox's partial likelihood, in a few running sums over the rows."""

from typing import Literal

import numpy as np

from fshelpers.core.risk_table import RiskTable
from fshelpers.core.target import Survival
from fshelpers.stats.ties import Breslow, Efron

# A risk this far below the highest counts as no lower, so that no sum of hazards underflows to 0.
LEAST_RISK = -300.0
TIES: dict[str, type[Breslow | Efron]] = {"breslow": Breslow, "efron": Efron}


def ties_for(target: Survival) -> Literal["breslow", "efron"]:
    """The rule for a model that predicts. Breslow's would shrink its risks if the times are coarse."""
    return "efron" if target.is_coarse else "breslow"


class PartialLikelihood:
    """The likelihood of a risk score: the logarithm of each row's hazard, up to a constant.

    Breslow's rule for `ties` is faster, and under it a whole-number weight counts as that many copies of its row.
    Efron's is less biased where many events are tied.
    """

    def __init__(
        self, target: Survival, weights: np.ndarray | None = None, ties: Literal["breslow", "efron"] = "breslow"
    ) -> None:
        self.weights = np.ones(len(target.time)) if weights is None else weights
        self.events = self.weights * target.event
        self._has_event = self.events > 0
        self._table = RiskTable(target.time, np.unique(target.time[self._has_event]), target.entry)
        self._terms = TIES[ties](self._table, self.events)

    def evaluate(self, risk: np.ndarray) -> tuple[float, np.ndarray]:
        """Minus the log-likelihood, and the number of events that each row is expected to have had.

        The gradient by the risk is ``expected - events``: minus the weighted martingale residuals.
        """
        risk, hazards, at_risk = self._hazards(risk)
        counts = self._terms.counts
        return float(counts @ np.log(at_risk) - self.events @ risk), hazards * self._terms.row_sums(counts / at_risk)

    def information(self, X: np.ndarray, risk: np.ndarray, expected: np.ndarray) -> np.ndarray:
        """The Hessian of the loss by the coefficients of X, given what `evaluate` expected at this risk."""
        _, hazards, at_risk = self._hazards(risk)
        means = self._terms.risk_set_sums(X * hazards[:, None]) * (np.sqrt(self._terms.counts) / at_risk)[:, None]
        scaled = X * np.sqrt(expected)[:, None]
        return scaled.T @ scaled - means.T @ means

    def score_residuals(self, X: np.ndarray, risk: np.ndarray) -> np.ndarray:
        """Each row's part in the gradient of the log-likelihood by the coefficients of X."""
        _, hazards, at_risk = self._hazards(risk)
        means = self._terms.risk_set_sums(X * hazards[:, None]) / at_risk[:, None]
        increments = (self._terms.counts / at_risk)[:, None]
        observed = self.events[:, None] * (X - self._at_own_event(means))
        expected = hazards[:, None] * (X * self._terms.row_sums(increments) - self._terms.row_sums(increments * means))
        return observed - expected

    def leverages(self, X: np.ndarray, risk: np.ndarray, inverse: np.ndarray) -> np.ndarray:
        """Each row's share of the information, whose `inverse` is given. They add up to the number of columns."""
        _, hazards, at_risk = self._hazards(risk)
        means = self._terms.risk_set_sums(X * hazards[:, None]) / at_risk[:, None]
        increments = self._terms.counts / at_risk
        own = ((X @ inverse) * X).sum(axis=1) * self._terms.row_sums(increments)
        mixed = ((X @ inverse) * self._terms.row_sums(increments[:, None] * means)).sum(axis=1)
        return hazards * (own - 2 * mixed + self._terms.row_sums(increments * ((means @ inverse) * means).sum(axis=1)))

    def baseline(self, risk: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """The times of the events, and the hazard at each of a row whose risk is 0."""
        steps = self._terms.counts / self._hazards(risk)[2] * np.exp(-risk.max())
        return self._table.times, self._terms.time_sums(steps)

    def row_losses(self, risk: np.ndarray) -> np.ndarray:
        """Each row's loss in the Poisson form, whose weighted sum is the whole loss. The weights must be positive."""
        risk, _, at_risk = self._hazards(risk)
        expected = np.exp(risk) * self._terms.row_sums(self._terms.counts / at_risk)
        return self._has_event * (self._at_own_event(np.log(at_risk)) - risk - 1) + expected

    def _hazards(self, risk: np.ndarray) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
        """The risk relative to the highest, each row's weighted hazard, and their sum over each term's risk set."""
        risk = np.maximum(risk - risk.max(), LEAST_RISK)
        hazards = self.weights * np.exp(risk)
        return risk, hazards, self._terms.risk_set_sums(hazards)

    def _at_own_event(self, values: np.ndarray) -> np.ndarray:
        """For each row, the mean of the terms' values at the time of its event; 0 for a censored row."""
        found = np.zeros((len(self.events), *values.shape[1:]))
        found[self._has_event] = self._terms.time_means(values)[self._table.last[self._has_event]]
        return found
