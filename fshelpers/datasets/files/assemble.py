"""A sheet's columns, with their meanings, as a `Dataset`."""

from dataclasses import replace
from typing import Any

import numpy as np
import pandas as pd

from fshelpers.core.target import as_target
from fshelpers.datasets.dataset import Dataset
from fshelpers.datasets.files.choices import Choices
from fshelpers.datasets.files.columns import Column
from fshelpers.datasets.files.meanings import meanings_in, read_columns
from fshelpers.datasets.files.outcomes import check_amounts, event_note, read_event
from fshelpers.datasets.files.plain import finished
from fshelpers.datasets.files.reading import ColumnReading, Reading, typed_reading
from fshelpers.datasets.files.sheet import Sheet

OUTCOME_ROLES = ["target", "event", "weights"]
SAMPLING_WEIGHT = "sampling weight"
ROLES = {"target": "target", "event": "event", "weights": "weights", "keep": "feature", "aside": "set aside"}


def assemble(name: str, table: Sheet, choices: Choices, keep_index: bool) -> Dataset:
    """The Dataset, with the record of how its columns were read. `keep_index` keeps the labels of the rows."""
    columns = read_columns(table, choices)
    special = {role: choices.by_role[role] for role in OUTCOME_ROLES if role in choices.by_role}
    events: list[str] = []
    if (spot := special.get("event")) is not None:
        value_labels = table.value_labels.get(table.names[spot], {})
        columns[spot], events = read_event(table.names[spot], columns[spot], choices.event_value, value_labels)
    known = _usable_rows(table, columns, special)
    rows = table.rows[known] if keep_index else pd.RangeIndex(known.sum())
    values = [None if column.values is None else finished(column.values[known]) for column in columns]
    summary = _summary(table, columns, values, choices)

    def frame(*roles: str) -> pd.DataFrame:
        chosen = [spot for spot in np.flatnonzero(summary["role"].isin(roles)) if values[spot] is not None]
        return pd.DataFrame({table.names[spot]: values[spot] for spot in chosen}, index=rows)

    series = {role: pd.Series(values[spot], index=rows, name=table.names[spot]) for role, spot in special.items()}
    y = _target(series, events, table, choices.task)
    if (weights := series.get("weights")) is not None and not weights.any():
        raise ValueError(f"The weights in {weights.name!r} are all zero. Choose another column.")
    if table.sampling_weights is not None:
        given = pd.Series(1.0, index=rows, name=SAMPLING_WEIGHT) if weights is None else weights
        weights = given * table.sampling_weights[known]
    if isinstance(y, pd.Series):
        values[special["target"]] = y.array
    if events:
        values[special["event"]] = columns[special["event"]].values  # with a level that no row may have
    reading = Reading(
        _column_readings(table, columns, values, summary, choices),
        identifiers=tuple(summary.index[(summary["kind"] == "identifier") | (summary["role"] == "set aside")]),
        width=len(table.names) - len(table.joined),
        trimmed=table.trimmed,
        events=tuple(events),
        target=_name_of(series, "target"),
        event=_name_of(series, "event"),
        weights=_name_of(series, "weights"),
    )
    return Dataset(
        name,
        frame("feature"),
        y,
        f"The table {name}.",
        set_aside=frame("set aside", "left out"),
        columns=summary,
        notes=tuple(table.notes),
        reading=reading,
        weights=None if weights is None else weights.astype(float),
        labels=table.labels,
    )


def _name_of(series: dict[str, pd.Series], role: str) -> str | None:
    return series[role].name if role in series else None


def _usable_rows(table: Sheet, columns: list[Column], special: dict[str, int]) -> np.ndarray:
    """The rows that have a target, an event and a weight, as far as the table has those."""
    known = np.ones(len(table.rows), dtype=bool)
    target_is = "follow-up time" if "event" in special else "target"
    for role, position in special.items():
        name = table.names[position]
        values = columns[position].values
        meaning = {"target": target_is, "event": "event", "weights": "weight"}[role]
        if meaning in ("follow-up time", "weight"):
            check_amounts(meaning, name, values, table.rows)
        elif columns[position].kind == "date":
            raise ValueError(f"The target {name!r} holds dates. Turn them into a number of days, or a class.")
        if lost := (known & pd.isna(values)).sum():
            table.notes.append(f"{lost:,} of {len(known):,} rows are left out because their {meaning} is missing.")
        known &= ~pd.isna(values)
    if not known.any():
        raise ValueError(f"No row is left. {table.notes[-1]}")
    return known


def _summary(table: Sheet, columns: list[Column], values: list[Any], choices: Choices) -> pd.DataFrame:
    described = []
    for position, (column, kept) in enumerate(zip(columns, values, strict=True)):
        usual = "feature" if column.kind in ("number", "category") else "left out"
        role = ROLES.get(choices.roles.get(position, ""), usual)
        described.append((column.kind, role, 0 if kept is None else int(pd.isna(kept).sum()), column.note))
    index = pd.Index(table.names, name="column")
    summary = pd.DataFrame(described, index=index, columns=["kind", "role", "gaps", "note"])
    if not (summary["role"] == "feature").any():
        kinds = summary["kind"][summary["role"] != "target"][:8]
        others = ", ".join(f"{name!r} ({kind})" for name, kind in kinds.items())
        raise ValueError(f"No feature is left; the other columns are {others}. Name those to use with keep (--keep).")
    return summary


def _target(series: dict[str, pd.Series], events: list[str], table: Sheet, task: str) -> Any:
    """None, a Series, or a frame of the event and the follow-up time."""
    y = series.get("target")
    if y is None:
        return None
    if (event := series.get("event")) is not None:
        happened = event.isin(events)
        table.notes.append(event_note(event.name, events, table.value_labels.get(event.name, {}), happened.to_numpy()))
        return pd.DataFrame({event.name: happened.to_numpy(), y.name: y.to_numpy(dtype=float)}, index=y.index)
    return y.astype("category") if as_target(y, task).is_class and not as_target(y).is_class else y


def _column_readings(
    table: Sheet, columns: list[Column], values: list[Any], summary: pd.DataFrame, choices: Choices
) -> tuple[ColumnReading, ...]:
    recorded = []
    for position, (name, column, role) in enumerate(zip(table.names, columns, summary["role"], strict=True)):
        if values[position] is None:
            continue
        typed = typed_reading(name, values[position], position)
        in_use = role not in ("set aside", "left out")
        written = replace(
            typed,
            labels=typed.labels if in_use else (),
            value_labels=tuple(table.value_labels.get(name, {}).items()) if in_use else (),
            missing=column.missing,
            decimal=column.decimal or meanings_in(table.origin(name), choices.decimal).get(","),
            unit=column.unit,
            duration=column.duration,
            day_first=column.day_first,
            exact=choices.kinds.get(position) == "categorical",
        )
        recorded.append(written)
    return tuple(recorded)
