"""Data checks: what would bias a score or bend a selection, found before either is computed."""

from dataclasses import replace

import numpy as np
import pandas as pd

from fshelpers.core.inputs import read_problem
from fshelpers.core.table import Table
from fshelpers.core.target import Target
from fshelpers.core.types import RowValues
from fshelpers.datasets.dataset import Dataset
from fshelpers.report.data_checks.batches import confounded_batches
from fshelpers.report.data_checks.codes import codes_as_numbers
from fshelpers.report.data_checks.columns import identifiers, informative_gaps
from fshelpers.report.data_checks.copies import near_copies, repeated_rows
from fshelpers.report.data_checks.follow_up import unclear_follow_up
from fshelpers.report.data_checks.leaks import leaks
from fshelpers.report.data_checks.order import order_of_dates, order_of_the_file
from fshelpers.report.data_checks.sentinels import gap_codes
from fshelpers.report.data_checks.subjects import subject_codes, subjects, subjects_across
from fshelpers.report.data_checks.survival import unnamed_event
from fshelpers.report.data_checks.synthetic import synthetic_rows
from fshelpers.report.data_checks.target import rare_classes, target_outliers
from fshelpers.report.data_checks.trap import Remedy, Trap

__all__ = ["Remedy", "Trap", "find_traps", "leave_out"]


def find_traps(
    data: Dataset, *, groups: RowValues | None = None, time: RowValues | bool | None = None, task: str = "auto"
) -> list[Trap]:
    """Look for the common ways in which a table misleads.

    Parameters
    ----------
    data : Dataset
    groups, time : column name or one value for each row, optional
        What the folds will respect. A fault that they already prevent is not reported.
    task : {"auto", "classify", "regress"}

    Returns
    -------
    list of Trap
        The gravest first. Their kinds are ``"survival"``, ``"late_entry"``, ``"leak"``, ``"target_outliers"``,
        ``"gap_code"`` (a sentinel), ``"synthetic_rows"``, ``"groups"``, ``"time_order"``, ``"near_copies"``,
        ``"batch"``, ``"repeated_rows"``, ``"codes"``, ``"informative_gaps"`` (missing values), ``"rare_classes"``
        and ``"identifier"``.
    """
    table, target = read_problem(data.X, data.y, task)
    target_name = data.y.columns[-1] if isinstance(data.y, pd.DataFrame) else data.y.name
    groups = _column(data, groups) if isinstance(groups, str) else groups
    in_time = time is not None and time is not False
    if groups is not None:
        dependence = _beyond_groups(data, table, target, subject_codes(pd.Series(groups)))
    else:
        dependence = [] if in_time else _dependence(data, table, target, target_name)
    named = next(
        (_column(data, trap.columns[0]) for trap in dependence if trap.kind == "groups" and trap.remedy), groups
    )
    known = None if named is None else subject_codes(pd.Series(named))
    return [
        *unnamed_event(data, target),
        *unclear_follow_up(data, target),
        *leaks(table, target, known),
        *target_outliers(data, table, target),
        *gap_codes(table, target, target_name),
        *synthetic_rows(table, target),
        *dependence,
        *confounded_batches(data, target),
        *repeated_rows(table, target, groups),
        *codes_as_numbers(table, target, known),
        *informative_gaps(table, target),
        *rare_classes(target, target_name, groups),
        *identifiers(data, table, target),
    ]


def leave_out(data: Dataset, kind: str, task: str = "auto") -> Dataset:
    """The table without the rows that a study leaves out for one kind of fault, such as ``"synthetic_rows"``."""
    kept = np.ones(len(data.X), dtype=bool)
    for trap in find_traps(data, task=task):
        if trap.kind == kind and trap.remedy is not None and trap.remedy.left_out is not None:
            kept[trap.remedy.left_out] = False
    return data.take(kept)


def _dependence(data: Dataset, table: Table, target: Target, target_name: object) -> list[Trap]:
    """Subjects and dates are named in the table. Only without them is the order or the likeness of the rows asked."""
    grouped = subjects(data, table, target)
    repeating = [trap for trap in grouped if trap.remedy is not None]
    codes = subject_codes(_column(data, repeating[0].columns[0])) if repeating else None
    dated = order_of_dates(data, table, target, codes)
    if repeating:
        return [*repeating[:1], *(trap for trap in dated if trap.remedy is not None)]
    if any(trap.remedy is not None for trap in dated):
        return [*grouped, *dated]
    ordered = order_of_the_file(table, target, target_name)
    if any(trap.remedy is not None for trap in ordered):
        return [*grouped, *ordered]
    return [*grouped, *(dated or ordered), *near_copies(table, target)]


def _beyond_groups(data: Dataset, table: Table, target: Target, groups: np.ndarray) -> list[Trap]:
    """What folds by these groups do not prevent. The groups were asked for, so there is no remedy to apply."""
    dated = [replace(trap, remedy=None) for trap in order_of_dates(data, table, target, groups) if trap.remedy]
    return [*subjects_across(data, table, groups), *dated]


def _column(data: Dataset, name: str) -> pd.Series:
    for part in (data.set_aside, data.X):
        if name in (names := [str(label) for label in part.columns]):
            return part.iloc[:, names.index(name)]
    raise ValueError(f"groups names {name!r}, which the table lacks.")
