"""How good predicted risks of an event by some time are, although some rows were not followed that long."""

from typing import NamedTuple, Self

import numpy as np

from fshelpers.core.risk_table import RiskTable
from fshelpers.core.target import Survival
from fshelpers.stats.concordance import auc

LEAST_WEIGHT = 1e-12


class Outcomes(NamedTuple):
    """Whether each row `had` the event by the horizon, and its `share` of the population.

    A row whose outcome is unknown has no share, and those that were followed longer stand in for it. That is
    weighting by the inverse probability of censoring (Graf et al., 1999). The shares are the steps of the
    Kaplan-Meier curve, so they allow for late entry too. A row with a competing event did not have the event.
    """

    had: np.ndarray
    share: np.ndarray

    @classmethod
    def at(cls, horizon: float, target: Survival, weights: np.ndarray) -> Self:
        """Those of the rows of a target."""
        weights = np.maximum(weights, LEAST_WEIGHT)
        table = RiskTable(target.time, entry=target.entry)
        ended = target.ended & (target.time <= horizon)
        free = np.append(1, np.cumprod(1 - np.minimum(table.hazard(ended, weights), 1)))
        share = ended * weights * (free[:-1] / table.at_risk(weights))[table.last]
        lasting = weights * (~ended & (target.time >= horizon))
        if target.entry is not None:
            lasting *= target.entry < horizon
        return cls(ended & target.event, share + lasting * free[-1] / (lasting.sum() or 1))

    @property
    def incidence(self) -> float:
        """The share of the population that has the event by the horizon."""
        return float(self.share @ self.had)

    def brier(self, risk: np.ndarray) -> float:
        """The mean squared error of the risks."""
        return float(self.share @ (self.had - risk) ** 2 / self.share.sum()) if self.share.any() else np.nan

    def auc(self, risk: np.ndarray) -> float:
        """The chance that a row which had the event by then was given a higher risk than one which had not."""
        return auc(self.had, risk, self.share)
