"""Every column of a sheet with its kind, and notes on what may have been misunderstood."""

from dataclasses import replace

import numpy as np
import pandas as pd

from fshelpers.datasets.files.choices import Choices
from fshelpers.datasets.files.columns import Column, ColumnReader
from fshelpers.datasets.files.identifiers import may_be_codes, recognise
from fshelpers.datasets.files.numbers import decimal_meanings
from fshelpers.datasets.files.sheet import Cells, Sheet, as_text, distinct_names, left_out, some_of
from fshelpers.datasets.files.totals import total_rows


def read_columns(table: Sheet, choices: Choices) -> list[Column]:
    """Rows of totals are left out, here and in `table.rows`."""
    columns = [read_column(table, choices, spot, cells, table.rows) for spot, cells in enumerate(table.columns)]
    if totals := total_rows(columns, len(table.rows)):
        table.notes.append(left_out(table.rows[totals], "a sum of other rows"))
        others = np.delete(np.arange(len(table.rows)), totals)
        table.rows = table.rows[others]
        table.sampling_weights = None if table.sampling_weights is None else table.sampling_weights[others]
        table.trimmed = True
        columns = [one if one.values is None else replace(one, values=one.values[others]) for one in columns]
    doubtful = []
    for position, name in enumerate(table.names):
        role = choices.roles.get(position)
        if position in choices.kinds or role not in (None, "aside", "keep") or columns[position].values is None:
            continue
        column = columns[position] if role == "keep" else _recognised(table, name, columns[position])
        if role != "aside" and choices.codes is not False and may_be_codes(name, column):
            doubtful.append(name)
            if choices.codes:
                column = as_labels(column, {})
                column = column if role == "keep" else recognise(name, column)
        columns[position] = column
    table.notes.extend(_notes(table.names, columns, choices, doubtful))
    return columns


def read_column(table: Sheet, choices: Choices, position: int, cells: Cells, rows: pd.Index) -> Column:
    """These cells of the column at that position."""
    name = table.names[position]
    role = choices.roles.get(position)
    if role == "drop":
        return Column(None, "unread", "Dropped on request.")
    value_labels = table.value_labels.get(name, {})
    marks = choices.marks(position)
    marks += [code for code, label in value_labels.items() if label in marks]
    wanted = {"categorical": "category", "numeric": "number"}.get(choices.kinds.get(position, ""))
    meanings = meanings_in(table.origin(name), choices.decimal)
    na_label = bool(choices.na_label) and role in (None, "keep")
    reader = ColumnReader(name, rows, meanings, choices.day_first, marks, wanted, role is not None, na_label)
    column = reader.read(cells)
    if pd.isna(column.values).all():
        if role is not None:
            raise ValueError(f"Column {name!r}, given as {role}, is empty. Choose another.")
        return Column(None, "empty", "It holds no values.")
    column = replace(column, missing=tuple(sorted(reader.codes)))
    measured = role == "target" and (choices.task == "regress" or "event" in choices.by_role)
    if (
        value_labels
        and column.kind != "date"
        and wanted != "number"
        and role not in ("weights", "event")
        and not measured
    ):
        return _with_value_labels(column, value_labels)
    return column


def meanings_in(file: Sheet, decimal: str | None) -> dict[str, str]:
    """How to read 1.234 and 1,234 in this file."""
    return decimal_meanings(file.decimal_marks, file.delimiter, decimal)


def as_labels(column: Column, value_labels: dict[str, str]) -> Column:
    """The column as a category, in the order of its codes, each under its label if it has one."""
    spots, codes = _codes(column)
    labels = distinct_names([value_labels.get(code, code) for code in codes], [])
    return replace(column, values=pd.Categorical.from_codes(spots, labels), kind="category")


def _codes(column: Column) -> tuple[np.ndarray, list[str]]:
    spots, distinct = pd.factorize(column.values, sort=True)
    texts = as_text(distinct.tolist()).to_pylist()
    return spots, texts


def _with_value_labels(column: Column, value_labels: dict[str, str]) -> Column:
    """Numbers of which only some have a label stay numbers: a scale with named ends, or ages with 99 for "refused"."""
    _, codes = _codes(column)
    if column.kind == "category" or set(codes) <= set(value_labels):
        return replace(as_labels(column, value_labels), note="The file's value labels.")
    if named := [f"{code} ({value_labels[code]!r})" for code in codes if code in value_labels]:
        remark = (
            f"read as numbers, since only some values have a label: {some_of(named)}. "
            "If one of these is no measurement, name it with missing (--missing)"
        )
        return replace(column, note=f"Labelled values: {some_of(named)}.", remarks=(remark,))
    return column


def _recognised(table: Sheet, name: str, column: Column) -> Column:
    column = recognise(name, column, table.share)
    if name in table.keys and column.kind != "date":
        return replace(column, kind="identifier", note=table.keys[name])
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
