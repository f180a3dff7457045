"""What the user will do with the model, settled before the long work."""

import re

import numpy as np

from fshelpers.core.disclosure import LEAST_ROWS
from fshelpers.core.round_numbers import roundest
from fshelpers.core.target import Survival
from fshelpers.datasets.files.reading import reading_of
from fshelpers.evaluation.use import Use
from fshelpers.models.hazards import check_horizon
from fshelpers.report.question import Question

# The horizons that people quote, by a word in the name of the follow-up time.
USUAL_HORIZONS = {"day": (7, 14, 30, 90, 180, 365, 730, 1095, 1825, 3650), "month": (1, 3, 6, 12, 24, 36, 60, 120)}
EARLIEST, LATEST = 0.4, 0.75  # shares of the rows whose follow-up has ended by the default horizon
LEAST_SHARE_OF_EVENTS = 0.3  # that have happened by then


def use_of(question: Question) -> Use:
    """The rule and the horizon, if they suit the target and the model."""
    target, rule, horizon = question.design.target, question.rule, question.horizon
    is_named = isinstance(question.model, str)
    if rule.is_set:
        flag = "--prevalence" if rule.value is None else f"--{rule.kind}"
        if target.n_classes != 2:
            has = f"has {target.n_classes} classes" if target.is_class else "is no class"
            raise ValueError(f"{flag} is for a target of two classes, and this one {has}. Leave it out.")
        if not is_named:
            raise ValueError(f'{flag} needs a named model, such as "auto". An estimator of your own has its own rule.')
    if isinstance(target, Survival):
        target = target.without_early_events()
    if horizon is None:
        if isinstance(target, Survival) and is_named:
            return Use(rule, default_horizon(target, str(reading_of(question.data).target)))
        return Use(rule)
    if not isinstance(target, Survival):
        raise ValueError("--horizon is for a time to an event. Name the event (--event), or leave the horizon out.")
    if not is_named:
        raise ValueError(
            '--horizon needs a named model, such as "auto". An estimator of your own gives only a ranking.'
        )
    check_horizon(horizon, float(target.time.max()))
    if not target.event[target.time <= horizon].any():
        raise ValueError(
            f"Too few events had happened by the horizon {horizon:g}, so every risk would be 0. Choose a later one "
            f"(--horizon), in the unit of the follow-up time, such as {default_horizon(target, ''):g}."
        )
    return Use(rule, float(horizon))


def default_horizon(target: Survival, name: str) -> float:
    """A round time by which a fair share of the events have happened, and to which many rows were still followed."""
    events = np.sort(target.time[target.event])
    enough_events = events[min(max(int(LEAST_SHARE_OF_EVENTS * len(events)), LEAST_ROWS), len(events) - 1)]
    low, high = np.quantile(target.time, [EARLIEST, LATEST], method="lower")
    low, high = max(min(low, high / 1.5), enough_events), max(high, enough_events)
    for word, horizons in USUAL_HORIZONS.items():
        if re.search(word, name, re.IGNORECASE) and (usual := [one for one in horizons if low <= one <= high]):
            return float(usual[-1])
    if low == high < target.time.max():
        high = min(1.5 * high, target.time.max())
    return roundest(float(np.nextafter(low, 0)), float(high)) or float(target.time.max())
