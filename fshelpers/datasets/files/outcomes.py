"""The columns that are no features: the target, the event of a follow-up time, and the weights."""

import re
from collections.abc import Mapping
from dataclasses import replace

import numpy as np
import pandas as pd

from fshelpers.core.messages import some_of
from fshelpers.datasets.files.codes import as_labels, codes_of
from fshelpers.datasets.files.infer import Column
from fshelpers.datasets.files.labels import LabelFinder
from fshelpers.datasets.files.reading import Reading
from fshelpers.datasets.files.sheet import Values
from fshelpers.datasets.files.written import WrittenColumn

# Under such a name or value label, 1 often means that there was no event.
_NAMED_AS_NO_EVENT = re.compile(r"censor|cnsr|alive|survived|free", re.IGNORECASE)
_PLAIN_CODINGS = {"1": ["0", "1"], "true": ["false", "true"]}


def target_of(reading: Reading, values: Mapping[str, Values], index: pd.Index) -> pd.Series | pd.DataFrame | None:
    """The target among these columns, in the form of `Dataset.y`."""
    if reading.target is None:
        return None
    if reading.event is None:
        return pd.Series(values[reading.target], index=index, name=reading.target)
    ended = pd.Categorical(values[reading.event])
    happened = ended.isin(reading.events)
    if (unknown := ended.isna()).any():
        happened = pd.arrays.BooleanArray(happened, unknown)
    return pd.DataFrame({reading.event: happened, reading.target: values[reading.target].astype(float)}, index=index)


def read_event(
    column: Column, written: WrittenColumn, value: str | None, value_labels: dict[str, str]
) -> tuple[Column, list[str]]:
    """The event's column as labels, and those of them that mean an event. `value` is what the user typed for that."""
    name = column.reading.name
    if column.kind == "date":
        raise ValueError(f"The event {name!r} holds dates. It must say whether the event happened, as 1 or 0.")
    levels = codes_of(column)
    shown = [f"{level!r} ({value_labels[level]})" if level in value_labels else repr(level) for level in levels]
    folded = {level.casefold() for level in levels}
    coding = next(((event, both) for event, both in _PLAIN_CODINGS.items() if folded <= set(both)), None)
    if coding:  # TRUE is then found as true, even in a column that the user named as categorical
        column = replace(column, reading=replace(column.reading, exact=False))
    column = replace(column, reading=replace(column.reading, keeps_codes=bool(value_labels)))
    column = as_labels(column, written, coding[1] if coding else levels)
    if value is None:
        if coding is None or _NAMED_AS_NO_EVENT.search(f"{name} {value_labels.get('1', '')}"):
            example = f"{name}={levels[0 if coding else -1]}"
            raise ValueError(
                f"Column {name!r} holds {some_of(shown)}. Say which value means that the event happened, for example "
                f'event={example!r} (--event "{example}"). Rows with any other value count as censored.'
            )
        events = [coding[0]]
    else:
        events = _events(name, value, list(column.labels.categories), value_labels, shown)
    if not column.labels.isin(events).any():
        raise ValueError(f"No row has an event in {name!r}, so there is nothing to predict. Check event (--event).")
    return column, events


def _events(name: str, value: str, levels: list[str], value_labels: dict[str, str], shown: list[str]) -> list[str]:
    """The levels that the user means, by code or by label. Several are separated by commas."""
    labelled = {code: label for code, label in value_labels.items() if code in levels}
    find = LabelFinder([*levels, *labelled.values()], exact=False).find
    whole = find(value)
    typed = [value] if whole is not None and value.count(",") == str(whole).count(",") else value.split(",")
    found = [find(text.strip()) for text in typed]
    if None in found:
        raise ValueError(f"event names the value {value!r}, but column {name!r} holds {some_of(shown, 10)}.")
    by_label = [code for code, label in labelled.items() if label in found and label not in levels]
    return [*(str(level) for level in found if level in levels), *by_label]


def check_amounts(role: str, name: str, values: Values, rows: pd.Index) -> None:
    """Follow-up times and weights are numbers, and none is negative."""
    if isinstance(values, pd.DatetimeIndex):
        raise ValueError(f"Column {name!r} holds dates. The {role} must be a number, such as the days between two.")
    if not isinstance(values, np.ndarray):
        raise ValueError(f"Column {name!r} holds labels, but the {role} must be a number. Choose another column.")
    if (negative := values < 0).any():
        first = values[negative][0]
        raise ValueError(
            f"Column {name!r} is {first:g} in row {rows[negative.argmax()]}, and the {role} cannot be negative "
            f"({negative.sum():,} of {len(values):,} are). Mend it or, if it marks a missing value, name it with "
            f'missing (--missing "{name}={first:g}").'
        )


def event_note(name: str, events: list[str], value_labels: dict[str, str], happened: np.ndarray) -> str:
    """What counts as an event, so that a reader can see a coding that is the wrong way round."""
    meaning = " or ".join(f"{level} ({value_labels[level]})" if level in value_labels else level for level in events)
    return (
        f"An event is a row where {name!r} is {meaning}: there are {happened.sum():,} in {len(happened):,} rows, "
        "and the other rows are censored."
    )
