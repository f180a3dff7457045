"""The columns that are no features: the target, the event of a follow-up time, and the weights."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import replace

import numpy as np
import pandas as pd

from fshelpers.core.messages import some_of
from fshelpers.core.target.reading import late_entry_message
from fshelpers.datasets.files.codes import as_labels, codes_of
from fshelpers.datasets.files.infer import Column
from fshelpers.datasets.files.labels import LabelFinder
from fshelpers.datasets.files.reading import COMPETING, Reading
from fshelpers.datasets.files.sheet import Values
from fshelpers.datasets.files.written import WrittenColumn

# Under such a name or value label, 1 often means that there was no event.
_NAMED_AS_NO_EVENT = re.compile(r"censor|cnsr|alive|survived|free", re.IGNORECASE)
_NAMED_AS_CENSORED = re.compile(
    r"censor|alive|living|surviv|\blost\b|withdr|drop.?out|ongoing|running|\bactive|free\b"
    r"|^(0|c|no|none|false|well|healthy)$|^no[ _]",
    re.IGNORECASE,
)
_NAMED_AS_COMPETING = re.compile(
    r"dea[dt]|died|deceased|transplant|relapse|recur|progress|compet|^[1-8]$", re.IGNORECASE
)
_NEGATED = re.compile(r"\bno[nt]\b|^non(?!e$)", re.IGNORECASE)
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
    columns = {reading.event: happened}
    if reading.competing:
        columns[f"{reading.event} ({COMPETING})"] = ended.isin(reading.competing)
    if reading.entry is not None and (late := int((values[reading.entry] > values[reading.target]).sum())):
        raise ValueError(late_entry_message(reading.entry, reading.target, late))
    times = [reading.target] if reading.entry is None else [reading.entry, reading.target]
    return pd.DataFrame(columns | {name: values[name].astype(float) for name in times}, index=index)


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
                f'event={example!r} (--event "{example}"). Rows with any other value did not have it.'
            )
        events = [coding[0]]
    else:
        events = _levels_meant("event", name, value, list(column.labels.categories), value_labels, shown)
    if not column.labels.isin(events).any():
        raise ValueError(f"No row has an event in {name!r}, so there is nothing to predict. Check event (--event).")
    return column, events


def censored_levels(column: Column, events: list[str], typed: str | None, value_labels: dict[str, str]) -> list[str]:
    """Among several other outcomes, those that mean censoring: as the user `typed` them, or as they are named.

    There are none if any of the others is named as both censoring and an event, or as neither.
    """
    levels = list(column.labels.categories)
    others = [level for level in levels if level not in events]
    if typed is None:
        words = {level: value_labels.get(level, level) for level in others}
        named = [level for level, word in words.items() if _NAMED_AS_CENSORED.search(word)]
        is_clear = all(
            bool(_NAMED_AS_COMPETING.search(word)) != (level in named) and not _NEGATED.search(word)
            for level, word in words.items()
        )
        return named if is_clear and len(others) > 1 else []
    name = column.reading.name
    censored = _levels_meant("censored", name, typed, levels, value_labels, [repr(level) for level in levels])
    if both := set(censored) & set(events):
        raise ValueError(f"{some_of(map(repr, sorted(both)))} in {name!r} cannot mean both the event and censoring.")
    return censored


def likeliest_censored(levels: Sequence[str]) -> str:
    """The outcome to suggest as censoring."""
    return max(levels, key=lambda level: bool(_NAMED_AS_CENSORED.search(level)))


def _levels_meant(
    argument: str, name: str, value: str, levels: list[str], value_labels: dict[str, str], shown: list[str]
) -> list[str]:
    """The levels that the user means, by code or by label. Several are separated by commas."""
    labelled = {code: label for code, label in value_labels.items() if code in levels}
    find = LabelFinder([*levels, *labelled.values()], exact=False).find
    whole = find(value)
    typed = [value] if whole is not None and value.count(",") == str(whole).count(",") else value.split(",")
    found = [find(text.strip()) for text in typed]
    if None in found:
        raise ValueError(f"{argument} names the value {value!r}, but column {name!r} holds {some_of(shown, 10)}.")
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


def event_note(reading: Reading, value_labels: dict[str, str], y: pd.DataFrame) -> str:
    """What counts as an event, so that a reader can see a coding that is the wrong way round."""

    def meaning(levels: tuple[str, ...]) -> str:
        return " or ".join(f"{level} ({value_labels[level]})" if level in value_labels else level for level in levels)

    start = (
        f"An event is a row where {reading.event!r} is {meaning(reading.events)}: there are "
        f"{y.iloc[:, 0].sum():,} in {len(y):,} rows"
    )
    if not reading.competing:
        return f"{start}, and the other rows are censored."
    return (
        f"{start}. The {y.iloc[:, 1].sum():,} where it is {meaning(reading.competing)} had a competing event, and "
        f"those where it is {meaning(reading.censored)} are censored. If that is wrong, set censored (--censored)."
    )
