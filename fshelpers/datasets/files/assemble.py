"""The columns of a first file as a `Dataset`, with the `Reading` that gave their values."""

from dataclasses import replace

import numpy as np
import pandas as pd

from fshelpers.core.target import as_target
from fshelpers.datasets.dataset import Dataset
from fshelpers.datasets.files.choices import Choices
from fshelpers.datasets.files.columns import read_columns, written_column
from fshelpers.datasets.files.infer import Column
from fshelpers.datasets.files.outcomes import censored_levels, check_amounts, event_note, read_event, target_of
from fshelpers.datasets.files.plain import finished
from fshelpers.datasets.files.reading import ColumnReading, Reading
from fshelpers.datasets.files.sheet import Sheet, Values

OUTCOME_ROLES = ["target", "event", "entry", "weights"]
SAMPLING_WEIGHT = "sampling weight"
ROLES = {role: role for role in OUTCOME_ROLES} | {"keep": "feature", "aside": "set aside"}


def assemble(name: str, table: Sheet, choices: Choices, keep_index: bool) -> Dataset:
    """The Dataset, with the record of how its columns were read. `keep_index` keeps the labels of the rows."""
    columns = read_columns(table, choices)
    special = {role: choices.by_role[role] for role in OUTCOME_ROLES if role in choices.by_role}
    names = {role: table.names[spot] for role, spot in special.items()}
    events: list[str] = []
    censored: list[str] = []
    if (spot := special.get("event")) is not None:
        written = written_column(table, choices, spot)
        value_labels = table.declared_for(names["event"]).value_labels
        columns[spot], events = read_event(columns[spot], written, choices.event_value, value_labels)
        censored = censored_levels(columns[spot], events, choices.censored, value_labels)
    known = _usable_rows(table, columns, special)
    rows = table.rows[known] if keep_index else pd.RangeIndex(known.sum())
    read = [column for column in columns if column.values is not None]
    values = {column.reading.name: finished(column.values[known]) for column in read}
    summary = _summary(table, columns, values, choices)
    roles = summary["role"].to_dict()
    reading = Reading(
        tuple(_to_record(one.reading, values[one.reading.name], roles[one.reading.name]) for one in read),
        identifiers=tuple(summary.index[(summary["kind"] == "identifier") | (summary["role"] == "set aside")]),
        width=len(table.names) - len(table.joined),
        trimmed=table.trimmed,
        events=tuple(events),
        target=names.get("target"),
        event=names.get("event"),
        weights=names.get("weights"),
        censored=tuple(censored),
        entry=names.get("entry"),
    )
    y = target_of(reading, values, rows)
    if isinstance(y, pd.DataFrame):
        table.notes.append(event_note(reading, value_labels, y))
    elif y is not None:
        as_target(y, choices.task)  # refuses a target that is unfit for the task

    def frame(*wanted: str) -> pd.DataFrame:
        return pd.DataFrame({name: column for name, column in values.items() if roles[name] in wanted}, index=rows)

    sampling_weights = None if table.sampling_weights is None else table.sampling_weights[known]
    return Dataset(
        name,
        frame("feature"),
        y,
        f"The table {name}.",
        set_aside=frame("set aside", "left out"),
        columns=summary,
        notes=tuple(table.notes),
        reading=reading,
        weights=_weights(reading.weights, values, rows, sampling_weights),
        labels=table.labels,
    )


def _weights(
    name: str | None, values: dict[str, Values], rows: pd.Index, sampling: np.ndarray | None
) -> pd.Series | None:
    """The user's weights, times those that make up for the sampling."""
    if name is None:
        return None if sampling is None else pd.Series(sampling, index=rows, name=SAMPLING_WEIGHT)
    weights = pd.Series(values[name], index=rows, name=name, dtype=float)
    if not weights.any():
        raise ValueError(f"The weights in {name!r} are all zero. Choose another column.")
    return weights if sampling is None else weights * sampling


def _usable_rows(table: Sheet, columns: list[Column], special: dict[str, int]) -> np.ndarray:
    """The rows that have a target, an event, an entry time and a weight, as far as the table has those."""
    known = np.ones(len(table.rows), dtype=bool)
    target_is = "follow-up time" if "event" in special else "target"
    for role, position in special.items():
        name = table.names[position]
        values = columns[position].values
        meaning = {"target": target_is, "event": "event", "entry": "entry time", "weights": "weight"}[role]
        if meaning in ("follow-up time", "entry time", "weight"):
            check_amounts(meaning, name, values, table.rows)
        elif columns[position].kind == "date":
            raise ValueError(f"The target {name!r} holds dates. Turn them into a number of days, or a class.")
        if lost := (known & pd.isna(values)).sum():
            table.notes.append(f"{lost:,} of {len(known):,} rows are left out because their {meaning} is missing.")
        known &= ~pd.isna(values)
    if not known.any():
        raise ValueError(f"No row is left. {table.notes[-1]}")
    return known


def _summary(table: Sheet, columns: list[Column], values: dict[str, Values], choices: Choices) -> pd.DataFrame:
    described = []
    for position, column in enumerate(columns):
        usual = "feature" if column.kind in ("number", "category") else "left out"
        role = ROLES.get(choices.roles.get(position, ""), usual)
        missing = 0 if column.values is None else int(pd.isna(values[column.reading.name]).sum())
        described.append((column.kind, role, missing, column.note))
    index = pd.Index(table.names, name="column")
    summary = pd.DataFrame(described, index=index, columns=["kind", "role", "gaps", "note"])
    if not (summary["role"] == "feature").any():
        kinds = summary["kind"][summary["role"] != "target"][:8]
        others = ", ".join(f"{name!r} ({kind})" for name, kind in kinds.items())
        raise ValueError(f"No feature is left; the other columns are {others}. Name those to use with keep (--keep).")
    return summary


def _to_record(reading: ColumnReading, values: Values, role: str) -> ColumnReading:
    """The reading without the labels of identifiers, or of rows that are gone. An event keeps both its levels."""
    if role in ("set aside", "left out"):
        return replace(reading, labels=(), value_labels=(), case_sensitive=())
    if isinstance(values, pd.Categorical) and role != "event":
        return replace(reading, labels=tuple(values.categories.tolist()))
    return reading
