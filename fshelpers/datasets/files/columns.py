"""Every column of a first file with its reading, and notes on what may have been misunderstood."""

from dataclasses import replace

import numpy as np
import pandas as pd

from fshelpers.core.messages import some_of
from fshelpers.datasets.files.choices import Choices
from fshelpers.datasets.files.codes import (
    as_labels,
    codes_of,
    with_classes_as_given,
    with_value_labels,
)
from fshelpers.datasets.files.identifiers import may_be_codes, recognise
from fshelpers.datasets.files.infer import Column, Inference
from fshelpers.datasets.files.numbers import decimal_marks_for
from fshelpers.datasets.files.reading import ColumnReading
from fshelpers.datasets.files.sheet import Cells, Sheet, left_out, taken
from fshelpers.datasets.files.totals import total_rows
from fshelpers.datasets.files.value_labels import distinct_labels
from fshelpers.datasets.files.written import WrittenColumn
from fshelpers.datasets.files.zones import zone_of


def read_columns(table: Sheet, choices: Choices) -> list[Column]:
    """Rows of totals are left out, here and in `table`."""
    columns = [read_column(table, choices, spot, cells, table.rows) for spot, cells in enumerate(table.columns)]
    if totals := total_rows(columns, len(table.rows)):
        columns = _without_totals(table, columns, totals)
    doubtful = []
    for position, column in enumerate(columns):
        role = choices.roles.get(position)
        if position in choices.kinds or role not in (None, "aside", "keep") or column.values is None:
            continue
        written = written_column(table, choices, position)
        column = column if role == "keep" else _recognised(table, column, written)
        if role != "aside" and choices.codes is not False and may_be_codes(column):
            doubtful.append(column.reading.name)
            if choices.codes:
                column = as_labels(column, written, codes_of(column))
                column = column if role == "keep" else recognise(column, written)
        columns[position] = column
    if (target := choices.by_role.get("target")) is not None and not choices.numeric_target:
        columns[target] = with_classes_as_given(columns[target], written_column(table, choices, target), choices.task)
    table.notes.extend(_notes(table.names, columns, choices, doubtful))
    return columns


def read_column(table: Sheet, choices: Choices, position: int, cells: Cells, rows: pd.Index) -> Column:
    """These cells of the column at that position."""
    name = table.names[position]
    role = choices.roles.get(position)
    if role == "drop":
        return Column(ColumnReading(name, "unread"), None, "unread", "Dropped on request.")
    written = written_column(table, choices, position, (cells, rows))
    declared = table.declared_for(name)
    value_labels = distinct_labels(declared.value_labels, set(written.texts)) if declared.value_labels else {}
    marks = choices.marks(position)
    marks += [code for code, label in declared.value_labels.items() if label in marks or value_labels[code] in marks]
    wanted = {"categorical": "category", "numeric": "number"}.get(choices.kinds.get(position, ""))
    given = ColumnReading(
        name,
        "unread",
        position,
        missing=tuple(sorted(set(marks))),
        declared_missing=declared.missing,
        rare_marks=declared.rare_marks,
        period=declared.period,
        missing_ranges=declared.missing_ranges,
        decimal=written.decimal_marks.get(","),
        exact=wanted == "category",
    )
    na_label = bool(choices.na_label) and role in (None, "keep")
    inference = Inference(given, written, wanted, role is not None, choices.day_first, na_label, declared)
    column = inference.column()
    if pd.isna(column.values).all():
        if role is not None:
            raise ValueError(f"Column {name!r}, given as {role}, is empty. Choose another.")
        return Column(given, None, "empty", "It holds no values.")
    if column.kind == "date":
        zone = zone_of(written, pd.DatetimeIndex(column.values))
        return replace(column, reading=replace(column.reading, zone=zone))
    if not declared.value_labels:
        return column
    column = replace(column, reading=replace(column.reading, value_labels=tuple(value_labels.items())))
    keeps_codes = (
        wanted == "number" or role in ("weights", "event", "entry") or (role == "target" and choices.numeric_target)
    )
    return column if keeps_codes else with_value_labels(column, written)


def written_column(
    table: Sheet, choices: Choices, position: int, part: tuple[Cells, pd.Index] | None = None
) -> WrittenColumn:
    """The table's cells at that position, or a `part` of that column: other cells, and their rows."""
    cells, rows = part or (table.columns[position], table.rows)
    file = table.origin(table.names[position])
    return WrittenColumn(cells, rows, decimal_marks_for(file.marks_shown, file.delimiter, choices.decimal))


def _without_totals(table: Sheet, columns: list[Column], totals: list[int]) -> list[Column]:
    table.notes.append(left_out(table.rows[totals], "a sum of other rows"))
    others = np.delete(np.arange(len(table.rows)), totals)
    table.rows = table.rows[others]
    table.columns = [taken(cells, others) for cells in table.columns]
    table.sampling_weights = None if table.sampling_weights is None else table.sampling_weights[others]
    table.trimmed = True
    return [column if column.values is None else replace(column, values=column.values[others]) for column in columns]


def _recognised(table: Sheet, column: Column, written: WrittenColumn) -> Column:
    column = recognise(column, written, table.share)
    if column.reading.name in table.keys and column.kind != "date":
        return replace(column, kind="identifier", note=table.keys[column.reading.name])
    return column


def _notes(names: list[str], columns: list[Column], choices: Choices, doubtful: list[str]) -> list[str]:
    """Sentences on the columns that are in use."""
    in_use = [
        (name, column)
        for position, (name, column) in enumerate(zip(names, columns, strict=True))
        if column.kind in ("number", "category") or position in choices.roles
    ]
    notes = [f"Column {name!r}: {remark}." for name, column in in_use for remark in column.remarks]
    if doubtful and choices.codes:
        notes.append(f"The numbers in {some_of(map(repr, doubtful), 10)} are read as labels.")
    elif doubtful:
        notes.append(
            f"The numbers in {some_of(map(repr, doubtful), 10)} may be codes, but are read as measurements. "
            "Set codes (--codes) to read them as labels."
        )
    outcomes = {names[position] for position, role in choices.roles.items() if role != "keep"}
    with_na = [name for name, column in in_use if column.has_na and name not in outcomes]
    if with_na and choices.na_label is None:
        notes.append(
            f"'NA' is read as missing among the labels of {some_of(map(repr, with_na))}. If it means \"has none\" or "
            '"does not apply", set na_label (--na-label) to make it a label in each.'
        )
    return notes
