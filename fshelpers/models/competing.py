"""The hazard of the competing events, without which the risk of the event itself would be overstated."""

from dataclasses import replace

import numpy as np

from fshelpers.core.target import Survival
from fshelpers.models.committee import MOST_ROWS_FOR_LINEAR, Committee, Member
from fshelpers.models.points import Points
from fshelpers.models.rows import TrainingRows
from fshelpers.models.tasks import task_of


def fit_competing(committee: Committee, rows: TrainingRows) -> Member | None:
    """A Cox model of the same features; None without competing events.

    Beside a points score it is a model of the total, so that one table still leads from the total to the risk.
    """
    target = rows.target
    assert isinstance(target, Survival)
    if target.competing is None:
        return None
    rows = replace(rows, target=Survival.of(target.time, target.competing, target.entry)).at_most(MOST_ROWS_FOR_LINEAR)
    score = committee.members[0]
    if not isinstance(score, Points):
        return task_of(target).fit_linear(rows)
    totals = score.totals(rows.X)
    mean, spread = totals.mean(), totals.std() or 1.0
    unit = task_of(target).fit_linear(replace(rows, X=(totals - mean) / spread)).coefficients.item() / spread
    return replace(score, unit=unit, intercept=np.array([-unit * mean]))
