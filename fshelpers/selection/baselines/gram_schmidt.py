"""Orthogonal forward regression, stopped by a random probe, after Stoppiglia, Dreyfus, Dubois and Oussar."""

from typing import Any

import numpy as np
import pandas as pd

from fshelpers.core.messages import check_number
from fshelpers.core.table import Table
from fshelpers.core.target import Target
from fshelpers.core.types import FeatureNames
from fshelpers.selection.base import BaseSelector, Selection
from fshelpers.selection.baselines.wilks import MOST_CELLS, MOST_INPUTS, MOST_STEPS, TOO_MANY_STEPS, LinearProblem
from fshelpers.selection.limits import check_size


class GramSchmidtSelector(BaseSelector):
    """Add the column at the smallest angle to what is left of the target, until a probe might have done as well.

    The chance that a normal probe beats one of the first n columns is ``G_n = G_(n-1) + P(cos² θ_n) (1 - G_(n-1))``,
    where P is the upper tail of Beta(½, (rows - n - 1) / 2). Several classes or levels use Wilks' lambda for 1 - cos².
    G treats the steps as independent, which errs on the safe side. The method sees linear effects only, and takes
    up to 2,000 inputs, 25 million cells and 200 steps.

    Parameters
    ----------
    risk : float
        Columns are kept while G is below this. The risk is against one probe, so of d useless columns about
        ``sqrt(2 * risk * d)`` get in.
    keep : names or positions, or None
        Columns that are projected out first, and kept.
    task : {"auto", "classify", "regress"}

    Attributes
    ----------
    order_ : ndarray of int
    history_ : DataFrame
        One row a step, the refused one included: `feature`, `cos2`, its tail `p_value`, G as `risk`, and `kept`.
    reason_ : str
    """

    def __init__(self, risk: float = 0.1, *, keep: FeatureNames = None, task: str = "auto") -> None:
        self.risk = risk
        self.keep = keep
        self.task = task

    def _select(self, table: Table, target: Target, keep: list[int]) -> Selection:
        check_number("risk", self.risk, 0, 1)
        check_size(self, table, MOST_INPUTS, MOST_CELLS)
        problem, chosen, risk = LinearProblem(table, target), list(keep), 0.0
        steps: list[tuple[Any, float, float, float, bool]] = []
        reason = "No column that varies is left to add."
        while gains := problem.gains(np.setdiff1d(np.flatnonzero(table.varies), chosen), chosen):
            if len(steps) == MOST_STEPS:
                reason = TOO_MANY_STEPS
                break
            best = gains[0]
            risk += best.p_value * (1 - risk)
            steps.append((table.names[best.column], 1 - best.wilks, best.p_value, risk, risk < self.risk))
            if risk >= self.risk:
                reason = f"With the next column, the chance that a probe beats a kept one would be {risk:.2g}."
                break
            chosen.append(best.column)
        history = pd.DataFrame(steps, columns=["feature", "cos2", "p_value", "risk", "kept"])
        return Selection(chosen, history, reason if chosen else f"No linear signal. {reason}")
