"""A follow-up time or an event that is being treated as an ordinary target.

The values show it where follow-up ended at one time for all. Otherwise the names must show it. Each of the
pair has a telling word, and any words from outside this vocabulary are the same in both: `os_months` goes with
`os_status` and `time_to_stroke` with `stroke`, but `years_employed` does not go with `marital_status`.
"""

import re

import numpy as np
import pandas as pd
from scipy.stats import hypergeom

from fshelpers.core.target import Target
from fshelpers.datasets.dataset import Dataset
from fshelpers.report.data_checks.trap import Trap, flag

TIME_WORDS = {
    *("time", "days", "weeks", "months", "years", "duration", "tte", "survival", "surv", "follow", "followup"),
    *("lenfol", "futime", "survtime", "stime", "os", "pfs", "dfs", "rfs", "efs", "dss"),
}
EVENT_WORDS = {
    *("event", "status", "fstat", "fustat", "cens", "censor", "censored", "censoring", "observed", "delta"),
    *("dead", "death", "died", "deceased", "alive", "mortality", "relapse", "relapsed", "recurrence", "progression"),
    *("fail", "failed", "failure", "churn", "churned", "attrition", "os", "pfs", "dfs", "rfs", "efs", "dss"),
}
# A tenure is a censored time too. But it is known on the day of a prediction, so it is a fair feature for churn.
TARGET_TIME_WORDS = TIME_WORDS | {"tenure", "lifetime"}
OUTCOME_WORDS = {"yes", "no", "true", "false", "living", "survived", "active", "ongoing", "running", "a", "c", "d"}
OTHER_WORDS = {
    *("to", "until", "of", "in", "or", "is", "up", "fu", "last", "length", "overall", "free", "disease", "vital"),
    *("flag", "indicator", "ind", "day", "week", "month", "year"),
}
VOCABULARY = TARGET_TIME_WORDS | EVENT_WORDS | OTHER_WORDS
LEAST_TIMES = 8
OTHER_CEILINGS = (1, 255, 511, 1023, 4095, 65535)  # of a share, or of a counter that is full
LEAST_CENSORED = 0.03
CHANCE = 1e-4
MOST_OUTCOMES = 3  # such as censored, transplanted and dead


def unnamed_event(data: Dataset, target: Target) -> list[Trap]:
    """The target and another column, if they look like a follow-up time and the event that ended it."""
    if target.task == "survival":
        return []
    y = data.y
    is_time, is_event = _holds_times(y), _holds_outcomes(y)
    is_cut_off = is_time and _piles_up_at_its_end(y)
    for part in (data.X, data.set_aside):
        for position, name in enumerate(part.columns):
            named_as_event = is_time and _go_together(y.name, name, TARGET_TIME_WORDS)
            if not (named_as_event or is_cut_off or is_event):
                continue
            column = part.iloc[:, position]
            if (
                is_time
                and _holds_outcomes(column)
                and ((named_as_event and _may_be_an_event(column)) or _ends_with(y, column))
            ):
                harm = (
                    "A censored time is only a lower bound, so a regression on it is biased, and the event is not "
                    "known when a prediction is needed."
                )
                return [_trap(str(y.name), str(name), harm, str(name))]
            named_as_time = is_event and _go_together(name, y.name, TIME_WORDS) and _may_be_an_event(y)
            if is_event and (named_as_time or _ends_with(column, y)) and _holds_times(column):
                harm = (
                    "A row without the event may only have been followed too briefly, and the follow-up time is not "
                    "known when a prediction is needed."
                )
                return [_trap(str(name), str(y.name), harm, str(name))]
    return []


def _trap(time: str, event: str, harm: str, feature: str) -> Trap:
    message = (
        f"{time!r} looks like a follow-up time, and {event!r} like the event that ended it. {harm} "
        f'If so, this is survival data: use --target "{time}" --event "{event}" '
        f"(in Python, target={time!r}, event={event!r}). If not, use {flag('keep', feature)} or "
        f"{flag('drop', feature)}."
    )
    return Trap("survival", (time, event), message)


def _piles_up_at_its_end(time: pd.Series) -> bool:
    if time.dtype.kind not in "iuf":
        return False
    values = time.to_numpy(dtype=float, na_value=np.nan)
    end = np.fmax.reduce(values)
    return end not in OTHER_CEILINGS and bool((values == end).sum() >= max(LEAST_TIMES, LEAST_CENSORED * len(values)))


def _ends_with(time: pd.Series, event: pd.Series) -> bool:
    """Whether the rows at the longest time all have one outcome, and those just short of it mostly another."""
    if not _piles_up_at_its_end(time):
        return False
    rows = pd.DataFrame({"time": time, "event": event}).dropna().sort_values("time", ascending=False, kind="stable")
    ended = int((rows["time"] == rows["time"].max()).sum())
    if not LEAST_TIMES <= ended <= len(rows) - LEAST_TIMES:
        return False
    censored = (rows["event"] == rows["event"].iloc[:ended].mode().iloc[0]).to_numpy()
    at_end, before = censored[:ended], censored[ended:][: max(2 * LEAST_TIMES, (len(rows) - ended) // 5)]
    chance = hypergeom.sf(at_end.sum() - 1, ended + len(before), at_end.sum() + before.sum(), ended)
    return bool(at_end.mean() >= 0.95 and before.mean() <= 0.6 and chance < CHANCE)


def _go_together(time: object, event: object, time_words: set[str]) -> bool:
    of_time = _words(time)
    of_event = _words(event)
    subject = of_time - VOCABULARY
    if subject != of_event - VOCABULARY or not of_time & time_words:
        return False
    return bool(of_event & EVENT_WORDS or (subject and of_time & {"to", "until"}))


def _may_be_an_event(column: pd.Series) -> bool:
    """A "status" may be anything, such as single or married, so there the labels must agree."""
    labels = {word for label in column.dropna().unique() for word in _words(label)}
    return _words(column.name) != {"status"} or not labels or bool(labels & (EVENT_WORDS | OUTCOME_WORDS))


def _words(name: object) -> set[str]:
    return set(re.findall(r"[^\W\d_]+", re.sub(r"(?<=[a-z])(?=[A-Z])", " ", str(name)).lower()))


def _holds_times(column: pd.Series) -> bool:
    return column.dtype.kind in "iuf" and column.nunique() >= LEAST_TIMES and bool(column.min() >= 0)


def _holds_outcomes(column: pd.Series) -> bool:
    return 2 <= column.nunique() <= MOST_OUTCOMES
