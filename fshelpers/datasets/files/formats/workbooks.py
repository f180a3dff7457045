"""Excel's and OpenDocument's workbooks: which sheet, and its cells."""

import datetime
from collections.abc import Sequence
from pathlib import Path
from typing import Any

import pyarrow as pa
from python_calamine import CalamineSheet, CalamineWorkbook, SheetVisibleEnum

from fshelpers.core.messages import nearest_names
from fshelpers.datasets.files.formats.workbook_size import check_sheet, check_workbook
from fshelpers.datasets.files.header import HEAD_ROWS
from fshelpers.datasets.files.layout import find_table
from fshelpers.datasets.files.sheet import Arrange, Sheet, as_text, check_size, name_key


def read_workbook(path: Path, wanted: str | int | None, target: object, arrange: Arrange, skip_rows: int) -> Sheet:
    """The table on the sheet that is `wanted`, or else on the one that evidently holds it."""
    check_workbook(path)
    with path.open("rb") as stream:
        book = CalamineWorkbook.from_filelike(stream)
    name = _sheet_with_table(path, book, target) if wanted is None else _named_sheet(book.sheet_names, wanted)
    cells = _load(path, book, name)
    rows = cells.to_python(skip_empty_area=False)
    if not rows:
        raise ValueError(f"The sheet {name!r} holds no rows. Name another with sheet (--sheet).")
    for (top, left), (bottom, _) in cells.merged_cell_ranges or []:  # a cell merged downwards speaks for each row
        for row in rows[top + 1 : bottom + 1]:
            row[left : left + 1] = rows[top][left : left + 1]
    rows[:skip_rows] = [[""] * len(row) for row in rows[:skip_rows]]
    table = arrange([_as_cells(column) for column in zip(*rows, strict=True)])
    if len(book.sheet_names) > 1:
        table.notes.insert(0, f"The table is the sheet {name!r}.")
    return table


def _load(path: Path, book: CalamineWorkbook, name: str) -> CalamineSheet:
    check_sheet(path, name)
    cells = book.get_sheet_by_name(name)
    check_size(cells.total_height + 1, cells.total_width + 1)
    return cells


def _as_cells(column: Sequence[object]) -> pa.Array:
    """Under a format such as h:mm, a duration of over a day arrives as a date at the start of the calendar."""
    kinds = set(map(type, column))
    if kinds & {datetime.date, datetime.datetime}:
        years = [value.year for value in column if isinstance(value, datetime.date)]
        among_times = bool(kinds & {datetime.time, datetime.timedelta})
        if max(years) == 1900 or (among_times and max(years) < 1910):
            column = [_elapsed(value, min(years)) if isinstance(value, datetime.date) else value for value in column]
    return as_text(column)


def _elapsed(date: datetime.date, first_year: int) -> datetime.timedelta:
    moment = datetime.datetime.fromisoformat(date.isoformat())
    if first_year >= 1904:  # the calendar of old Macs
        return moment - datetime.datetime(1904, 1, 1)
    after_false_leap_day = moment >= datetime.datetime(1900, 3, 1)
    return moment - datetime.datetime(1899, 12, 30 if after_false_leap_day else 31)


def _named_sheet(names: list[str], wanted: str | int) -> str:
    alike = [name for name in names if name_key(name) == name_key(str(wanted))]
    if alike and not isinstance(wanted, int):
        return wanted if wanted in alike else alike[0]
    if str(wanted).isdecimal() and int(wanted) < len(names):
        return names[int(wanted)]
    raise ValueError(f"The workbook has no sheet {wanted!r}. {nearest_names(wanted, names)}")


def _sheet_with_table(path: Path, book: CalamineWorkbook, target: object) -> str:
    """The only visible sheet that holds anything, or else the only one whose header names the target."""
    shown = [about.name for about in book.sheets_metadata if about.visible == SheetVisibleEnum.Visible]
    if len(shown) < 2:
        return (shown or book.sheet_names)[0]
    heads = {name: _load(path, book, name).to_python(nrows=HEAD_ROWS) for name in shown}
    filled = [name for name, rows in heads.items() if rows] or shown[:1]
    tables = {name: names for name in filled if (names := _names(heads[name]))}
    naming = [name for name, names in tables.items() if isinstance(target, str) and name_key(target) in names]
    first, *others = naming or tables or filled
    if others:
        raise ValueError(f"The table could be on any of the sheets {[first, *others]}. Name one with sheet (--sheet).")
    return first


def _names(rows: list[list[Any]]) -> list[str]:
    """The keys of the names above the sheet's columns; none if it holds no table."""
    try:
        table = find_table([as_text(column) for column in zip(*rows, strict=True)], header=True)
    except ValueError:
        return []
    return [name_key(name) for name in table.names]
