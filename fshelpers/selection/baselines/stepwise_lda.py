"""Stepwise linear discriminant analysis."""

from typing import Any

import numpy as np
import pandas as pd

from fshelpers.core.messages import check_number
from fshelpers.core.table import Table
from fshelpers.core.target import Target
from fshelpers.core.types import FeatureNames
from fshelpers.selection.base import BaseSelector, Selection
from fshelpers.selection.baselines.wilks import (
    MOST_CELLS,
    MOST_INPUTS,
    MOST_STEPS,
    TOO_MANY_STEPS,
    LinearProblem,
    PartialTest,
)
from fshelpers.selection.limits import check_size


class StepwiseLDASelector(BaseSelector):
    """Add the column that separates the classes best beside those chosen, and remove any that no longer helps.

    Each step is an F test of the partial Wilks' lambda. With a numeric target this is stepwise regression. It sees
    linear effects only, and takes up to 2,000 inputs, 25 million cells and 200 steps.

    Parameters
    ----------
    enter : float
        A column enters at a p-value below this. Nothing allows for the search, so that share of the useless columns
        gets in.
    remove : float
        A column leaves at a p-value above this, which is at least `enter`.
    keep : names or positions, or None
        Columns that are in from the start and never leave.
    task : {"auto", "classify", "regress"}

    Attributes
    ----------
    order_ : ndarray of int
        Positions of the kept columns, in the order of entry.
    history_ : DataFrame
        One row a step: `action` (``"add"`` or ``"remove"``), `feature`, its partial `wilks` and its `p_value`.
    reason_ : str
    """

    def __init__(
        self, enter: float = 0.05, remove: float = 0.1, *, keep: FeatureNames = None, task: str = "auto"
    ) -> None:
        self.enter = enter
        self.remove = remove
        self.keep = keep
        self.task = task

    def _select(self, table: Table, target: Target, keep: list[int]) -> Selection:
        check_number("enter", self.enter, 0, 1)
        check_number("remove", self.remove, self.enter, 1, closed=True)
        check_size(self, table, MOST_INPUTS, MOST_CELLS)
        problem, chosen = LinearProblem(table, target), list(keep)
        steps: list[tuple[str, Any, float, float]] = []
        met: set[frozenset[int]] = set()  # categories of unequal width could otherwise take turns for ever
        while frozenset(chosen) not in met and len(steps) < MOST_STEPS:
            met.add(frozenset(chosen))
            if step := self._removal(problem, chosen, keep) or self._entry(problem, chosen, table):
                action, gain = step
                (chosen.append if action == "add" else chosen.remove)(gain.column)
                steps.append((action, table.names[gain.column], gain.wilks, gain.p_value))
        history = pd.DataFrame(steps, columns=["action", "feature", "wilks", "p_value"])
        if len(steps) == MOST_STEPS:
            return Selection(chosen, history, TOO_MANY_STEPS)
        if not chosen:
            return Selection(chosen, history, f"No linear signal: no column has a p-value below {self.enter:g}.")
        return Selection(chosen, history, f"No other column enters at {self.enter:g}, or leaves at {self.remove:g}.")

    def _removal(self, problem: LinearProblem, chosen: list[int], keep: list[int]) -> tuple[str, PartialTest] | None:
        gains = [problem.gains([one], [other for other in chosen if other != one])[0] for one in chosen[len(keep) :]]
        return ("remove", max(gains)) if gains and max(gains).p_value > self.remove else None

    def _entry(self, problem: LinearProblem, chosen: list[int], table: Table) -> tuple[str, PartialTest] | None:
        gains = problem.gains(np.setdiff1d(np.flatnonzero(table.varies), chosen), chosen)
        return ("add", gains[0]) if gains and gains[0].p_value < self.enter else None
