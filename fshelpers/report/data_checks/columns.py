"""Identifiers, and missing values that depend on the target."""

import numpy as np

from fshelpers.core.missing import relate_missingness
from fshelpers.core.table import Table
from fshelpers.core.target import Target
from fshelpers.datasets.dataset import Dataset
from fshelpers.report.data_checks.trap import LEAST_ROWS, Trap, some_rows, trap_on

GAP_SHARE_EXPLAINED, GAP_LEVEL = 0.05, 0.001


def informative_gaps(table: Table, target: Target) -> list[Trap]:
    """Features whose missing values depend on the target, by a chi-squared test with Bonferroni's correction."""
    rows = some_rows(len(target.values))
    missing = np.isnan(table.values[rows])
    explained, p_values = relate_missingness(missing, target.take(rows))
    chance = p_values * np.count_nonzero(explained)
    related = np.flatnonzero((explained >= GAP_SHARE_EXPLAINED) & (chance < GAP_LEVEL))
    values = table.values[rows]
    return trap_on(
        "informative_gaps",
        table.names[[position for position in related if not _does_not_apply(missing[:, position], values)]],
        "Whether a value is missing says something about the target in {}. If the outcome decided what was "
        "recorded, the score will not carry over to new rows; leave such a column out with drop (--drop).",
        mild=True,
    )


def _does_not_apply(missing: np.ndarray, values: np.ndarray) -> bool:
    """Whether the value is missing just where another feature has one value: no garage's age where its area is 0."""
    usual = np.sort(values[missing], axis=0)[missing.sum() // 2]
    disagreeing = ((values == usual) != missing[:, None]).sum(axis=0)
    return bool(disagreeing.min() <= 0.05 * min(missing.sum(), (~missing).sum()))


def identifiers(data: Dataset, table: Table, target: Target) -> list[Trap]:
    """Identifiers that were left out, and features that rise or fall with the row number."""
    harm = (
        "The rows are sorted by the target, so the row number would predict it and mean nothing."
        if target.is_sorted
        else "A model can memorise an identifier, but learns nothing from it about new rows."
    )
    left_out = [] if data.columns is None else data.columns.query("kind == 'identifier' and role == 'left out'").index
    steps = np.diff(table.values[:1000], axis=0)
    rising = ((steps > 0).all(axis=0) | (steps < 0).all(axis=0)) & ~table.categorical & (len(steps) >= LEAST_ROWS)
    done = f"Left out as an identifier: {{}}. {harm} If it is a measurement, name it with keep (--keep)."
    doubt = f"The row number shows in {{}}. {harm} If it is one, leave it out with drop (--drop)."
    return [
        *trap_on("identifier", left_out, done, mild=True),
        *trap_on("identifier", table.names[rising], doubt, mild=True),
    ]
