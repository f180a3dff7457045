"""Taking the safe reading of a table with an evident fault, or stopping where no reading is safe."""

from contextlib import suppress
from dataclasses import replace
from typing import NamedTuple

import numpy as np
import pandas as pd

from fshelpers.datasets.files import column_name
from fshelpers.datasets.files.options import as_list
from fshelpers.report.data_checks import Remedy, Trap, find_traps
from fshelpers.report.data_checks.batches import dropped_batch, is_named_as_batch, numbered_batch
from fshelpers.report.data_checks.copies import linked
from fshelpers.report.data_checks.trap import flag
from fshelpers.report.question import SAFEGUARDS, Question

LARGEST_CLUSTER = 0.2  # of the rows: one fold
MOST_ROUNDS = 4  # one sentinel can hide another


class Checked(NamedTuple):
    """The question that is safe to answer, the faults that were `mended` to make it so, and those that remain."""

    question: Question
    mended: list[Trap]
    remaining: list[Trap]


def make_safe(question: Question) -> Checked:
    """Apply each remedy in turn, and check the table again after it. Leakage is left to the search."""
    mended = []
    traps = _traps(question)
    for kind in (kind for kind in SAFEGUARDS if kind not in question.as_is):
        _stop_if_unsettled(kind, traps, question)
        for _ in range(MOST_ROUNDS if kind == "gap_code" else 1):
            remedies = [(trap, remedy) for trap in traps if trap.kind == kind and (remedy := _remedy(trap, question))]
            if not remedies:
                break
            for trap, remedy in remedies:
                question = question.with_remedy(kind, remedy)
                mended.append(replace(trap, remedy=remedy))
            traps = _traps(question)
    settled = {trap.kind for trap in mended} & {"target_outliers", "repeated_rows"}
    if (dropped := _dropped_batches(question)) and "batch" not in question.as_is:
        raise ValueError(dropped[0].message)
    return Checked(question, mended, [trap for trap in [*traps, *dropped] if trap.kind not in settled])


def _traps(question: Question) -> list[Trap]:
    traps = find_traps(question.data, groups=question.row_groups, time=question.row_times, task=question.task)
    numbered = [trap for name in question.adjust for trap in numbered_batch(question.data.X[name])]
    told = {trap.columns for trap in traps if trap.kind == "codes"}
    traps += [trap for trap in numbered if trap.columns not in told]
    return [trap for trap in traps if trap.kind != "batch" or trap.columns[0] not in question.adjust]


def _dropped_batches(question: Question) -> list[Trap]:
    """A batch that is left out of the model still shows in the features."""
    columns = [column for name, column in question.data.set_aside.items() if name != question.time]
    for name in filter(is_named_as_batch, question.dropped):
        with suppress(ValueError):  # it may have been dropped because it is empty, or cannot be read
            columns.append(question.column(name))
    design = question.design
    shared = [column for column in columns if not _stays_in_one_fold(column, design.group_codes)]
    return [trap for column in shared for trap in dropped_batch(column, design.table, design.target)]


def _stays_in_one_fold(column: pd.Series, groups: np.ndarray | None) -> bool:
    return (
        groups is not None
        and pd.Series(groups).groupby(column.astype(object).to_numpy(), sort=False).nunique().max() == 1
    )


def _remedy(trap: Trap, question: Question) -> Remedy | None:
    """The trap's remedy, as far as it does not go against what the user said."""
    remedy = trap.remedy
    if remedy is None:
        return None
    if trap.kind == "codes":
        as_numbers = {column_name(question.data, typed) for typed in as_list(question.options.get("numeric"))}
        return None if question.options.get("codes") is False or as_numbers & set(trap.columns) else remedy
    names_a_column = trap.kind in ("groups", "batch") or isinstance(remedy.options.get("time"), str)
    if names_a_column and trap.columns[0] in [*question.keep, *question.adjust]:
        return None
    if remedy.clusters is None:
        return remedy
    if question.time is not None:
        return None
    clusters = remedy.clusters if question.row_groups is None else _joined(remedy.clusters, question)
    leaves_folds = np.bincount(clusters).max() <= LARGEST_CLUSTER * len(clusters)
    return replace(remedy, clusters=clusters) if leaves_folds else None


def _joined(clusters: np.ndarray, question: Question) -> np.ndarray:
    """Rows that share a group or a cluster stay together."""
    rows = pd.Series(np.arange(len(clusters)))
    firsts = [rows.groupby(np.asarray(labels)).transform("first") for labels in (clusters, question.row_groups)]
    return linked(len(rows), np.tile(rows, 2), np.concatenate(firsts))


def _stop_if_unsettled(kind: str, traps: list[Trap], question: Question) -> None:
    by_kind = {trap.kind: trap for trap in reversed(traps)}
    named = {*question.keep, *question.adjust, question.groups, question.time}
    for trap in traps:
        if kind == trap.kind == "survival" and named.isdisjoint(trap.columns):
            raise ValueError(trap.message)
    both = [by_kind.get(one) for one in ("groups", "time_order")]
    if kind == "time_order" and "groups" not in question.as_is and all(one and _remedy(one, question) for one in both):
        subject, date = by_kind["groups"].columns[0], by_kind["time_order"].columns[0]
        raise ValueError(
            f"The subjects in {subject!r} repeat, and the target also drifts with {date!r}, so random folds would "
            f"overestimate the score. To predict for new subjects, use {flag('groups', subject)}. To predict later "
            f"rows, use {flag('time', date)}."
        )
