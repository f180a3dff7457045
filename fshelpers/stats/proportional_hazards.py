"""Whether a feature's hazard ratio stays the same as time passes."""

import numpy as np
from scipy.special import chdtrc
from scipy.stats import rankdata

from fshelpers.core.risk_table import RiskTable
from fshelpers.core.target import Survival
from fshelpers.stats.cox import ridge_cox
from fshelpers.stats.partial_likelihood import PartialLikelihood

PENALTY = 0.01  # only so that the fit exists


def drift_p_values(X: np.ndarray, target: Survival, weights: np.ndarray) -> np.ndarray:
    """For each column, the test of a trend of its Schoenfeld residuals in the rank of the event's time.

    It is the score test of Grambsch and Therneau (1994), in a Cox model of all the columns. The variance is taken
    from the residuals themselves, so that it holds under weights.
    """
    hazards = weights * np.exp(X @ ridge_cox(X, PartialLikelihood(target, weights), PENALTY))
    events = np.flatnonzero(target.event & (weights > 0))
    table = RiskTable(target.time, np.unique(target.time[events]), target.entry)
    means = table.at_risk(X * hazards[:, None]) / table.at_risk(hazards)[:, None]
    residuals = weights[events, None] * (X[events] - means[table.last[events]])
    ranks = rankdata(target.time[events])
    terms = (ranks - np.average(ranks, weights=weights[events]))[:, None] * residuals
    return chdtrc(1, terms.sum(axis=0) ** 2 / np.maximum((terms**2).sum(axis=0), 1e-300))
