"""What a time to an event leaves in doubt: when each row's follow-up began, and what its other outcomes mean."""

import re

import numpy as np

from fshelpers.core.messages import listed
from fshelpers.core.target import Survival, Target
from fshelpers.datasets.dataset import Dataset
from fshelpers.datasets.files.outcomes import likeliest_censored
from fshelpers.datasets.files.reading import reading_of
from fshelpers.report.data_checks.trap import Trap, flag

CHANCE = 1e-9
# The share of the rows that would end before such a column if it were unrelated: for a warning, and for a question.
LEAST_OVERLAP, EVIDENT_OVERLAP = 0.02, 0.15
NAMED_AS_ENTRY = re.compile(r"entry|enter|enrol|start|begin|trunc|recruit|^t0$|time_?0", re.IGNORECASE)
SLIPS = 0.002  # of the rows, in which an entry may be recorded after the end


def unclear_follow_up(data: Dataset, target: Target) -> list[Trap]:
    """The questions that must be answered before a risk can be right."""
    if not isinstance(target, Survival):
        return []
    return [*_unnamed_censoring(data), *([] if target.entry is not None else _unnamed_entry(data, target))]


def _unnamed_censoring(data: Dataset) -> list[Trap]:
    reading = data.reading
    if reading is None or reading.censored or len(others := reading.other_outcomes) < 2:
        return []
    message = (
        f"Besides the event, {reading.event!r} holds {listed(others)}. A row that was only lost from sight may still "
        "have the event, but one that had a competing event cannot, and the risk depends on which it is. Name the "
        f"values that mean censoring, for example with {flag('censored', likeliest_censored(others))}. "
        "Separate several by commas."
    )
    return [Trap("survival", (str(reading.event),), message)]


def _unnamed_entry(data: Dataset, target: Survival) -> list[Trap]:
    """A number that never exceeds the row's own follow-up time, although it exceeds that of many other rows.

    A short one, such as a stay in hospital, can bias little. Unless its name says entry, it only gets a warning.
    """
    ends, traps = np.sort(target.time), []
    for name, column in data.X.select_dtypes("number", exclude="timedelta").items():
        values = column.to_numpy(dtype=float, na_value=np.nan)
        known = values[~np.isnan(values)]
        if not len(known) or known.min() < 0 or np.count_nonzero(values > target.time) > SLIPS * len(known):
            continue
        before = np.searchsorted(ends, known) / len(ends)
        if before.mean() >= LEAST_OVERLAP and np.prod(1 - before) < CHANCE:
            asks = before.mean() >= EVIDENT_OVERLAP or bool(NAMED_AS_ENTRY.search(str(name)))
            message = _question_on_entry(str(name), str(reading_of(data).target), asks)
            traps.append(Trap("survival" if asks else "late_entry", (str(name),), message, mild=not asks))
    return traps


def _question_on_entry(name: str, time: str, needs_answer: bool) -> str:
    otherwise = f"use {flag('keep', name)}" if needs_answer else "nothing needs to change"
    return (
        f"{name!r} is never later than the follow-up time {time!r}, so it looks like the time at which each row came "
        "under observation. No row can have had the event before that, so as a feature it would seem to predict even "
        f"pure chance. If so, use {flag('entry', name)}. If it was recorded during the follow-up, it is leakage: use "
        f"{flag('drop', name)}. If it is neither, {otherwise}."
    )
