"""A censored time as a numeric target that tells nothing of how long a row was followed."""

import numpy as np

from fshelpers.core.risk_table import RiskTable
from fshelpers.core.target import Numbers, Survival

GOLDEN = (np.sqrt(5) - 1) / 2


def completed(target: Survival, weights: np.ndarray | None) -> Numbers:
    """Kaplan and Meier's chance of outliving each row's event, where a censored row is given one of the later events.

    Martingale residuals would not do. Their mean is free of the censoring but their spread is not, and information
    finds that: a feature such as the year of entry would be kept. The later events are drawn with their Kaplan-Meier
    chances, by an evenly spread sequence in place of a seed. A row that is drawn to outlive them all gets 0.
    """
    weights = np.ones(len(target.time)) if weights is None else weights / weights.max()
    table = RiskTable(target.time, entry=target.entry)
    after = np.cumprod(1 - table.hazard(target.event, weights))
    moment = table.last.copy()
    censored = np.flatnonzero(~target.event)
    censored = censored[np.argsort(moment[censored], kind="stable")]
    draws = after[moment[censored]] * (np.arange(1, len(censored) + 1) * GOLDEN % 1)
    moment[censored] = np.searchsorted(-after, -draws)
    halfway = (np.append(1, after[:-1]) + after) / 2
    chances = np.append(halfway, 0)[moment]
    if target.entry is not None:  # the chance of a row that is known to have reached its entry
        reached = np.append(1, after)[np.searchsorted(table.times, target.entry, side="right")]
        chances = np.divide(chances, reached, out=np.full(len(chances), 0.5), where=reached > 0)
    return Numbers(chances)
