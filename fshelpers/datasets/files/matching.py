"""A later file matched to a `Reading`: the options that open it, where each column stands, and what it says anew."""

from collections import defaultdict
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import Any

import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from fshelpers.core.messages import nearest_names, some_of
from fshelpers.datasets.files.formats.statistical import READERS
from fshelpers.datasets.files.joins import with_joins
from fshelpers.datasets.files.layout import AbsentColumnError, find_table
from fshelpers.datasets.files.numbers import decimal_marks_for, marks_shown
from fshelpers.datasets.files.options import FileOptions, as_list
from fshelpers.datasets.files.reading import ColumnReading, Reading
from fshelpers.datasets.files.sheet import Cells, Sheet, as_text, name_key, tidy
from fshelpers.datasets.files.sources import Source, is_path, is_workbook, read_source
from fshelpers.datasets.files.value_labels import for_codes_or_labels, may_be_confused, with_own_labels
from fshelpers.datasets.files.written import WrittenColumn

LEAST_EVIDENCE = 3  # different cells with another decimal mark, before a file that looks unchanged is believed


def open_known(
    source: Source, reading: Reading, names: list[str], given: dict[str, Any], most_cells: int | None = None
) -> Sheet:
    """The source as a table that has all of `names`, with those of the files to join that it needs."""
    options = {name: value for name, value in given.items() if name not in ("join", "key")}
    table, encoding = _best_attempt(source, reading, names, options, most_cells)
    if is_path(source) and not len(table.rows):
        _require(table, reading, names)
        raise ValueError("The table has a header but no rows of data. Check the export.")
    present = positions_of(table.names, reading)
    useful = as_list([*names, reading.weights]) if reading.target in names else names
    absent = [name for name in useful if name not in present]
    table = with_joins(table, given.get("join"), given.get("key") or reading.key, encoding, needed=absent)
    _require(table, reading, names)
    return table


def _best_attempt(
    source: Source, reading: Reading, names: list[str], given: dict[str, Any], most_cells: int | None
) -> tuple[Sheet, str]:
    """The reading that finds the most known columns, and its encoding.

    A file may have been saved anew since training, so it is first read on its own terms, and only then with the
    training file's options. The other order would let a legacy encoding garble UTF-8 without an error.
    """
    errors = []
    tables = []
    clue = next(iter(names), None)
    for options in _attempts(source, reading, given):
        arrange = partial(find_table, header=options.header, known=reading)
        try:
            table = read_source(source, options, arrange, clue=clue, known=reading.by_name, most_cells=most_cells)
        except ValueError as error:
            errors.append(error)
            continue
        present = positions_of(table.names, reading)
        if set(names) <= set(present):
            return table, options.encoding
        tables.append((len(present), table, options.encoding))
    absent = [error for error in errors if isinstance(error, AbsentColumnError)]
    if not tables or (absent and not any(known for known, _, _ in tables)):
        raise (absent or errors)[0]
    _, table, encoding = max(tables, key=lambda found: found[0])
    return table, encoding


def _attempts(source: Source, reading: Reading, given: dict[str, Any]) -> list[FileOptions]:
    """The options to try, in order. Those that the caller has `given` hold in each."""
    fresh = FileOptions(**given)
    if not is_path(source):
        return list(dict.fromkeys([fresh, replace(fresh, transpose=given.get("transpose", reading.options.transpose))]))
    trained = replace(reading.options, **given)
    if not is_workbook(source):
        trained = replace(trained, sheet=fresh.sheet)
    if Path(str(source)).suffix.lower() in READERS and reading.options.delimiter is None:
        # These formats give no error under a wrong encoding, so the one that was named in training holds.
        fresh = replace(fresh, encoding=trained.encoding)
    options = [fresh, replace(fresh, transpose=trained.transpose), replace(trained, delimiter=fresh.delimiter), trained]
    if trained.sheet is not None:  # several sheets may have the same columns
        options.insert(0, replace(fresh, sheet=trained.sheet))
    return list(dict.fromkeys(options))


def _require(table: Sheet, reading: Reading, names: list[str]) -> None:
    """Refuse a table that lacks any of the columns."""
    positions = positions_of(table.names, reading)
    if absent := [name for name in names if name not in positions]:
        shown = some_of(map(repr, absent))
        noun = "column" if len(absent) == 1 else "columns"
        raise AbsentColumnError(
            f"The new table lacks the {noun} {shown}, which the training table had. "
            f"{nearest_names(absent[0], table.names)} Add or rename the {noun}, or join another file (--join)."
        )


def positions_of(written: list[str], reading: Reading) -> dict[str, int]:
    """Where each known column stands: under its own name, or else under the only other spelling of it."""
    exact = {name: position for position, name in enumerate(written)}
    found = {name: exact[tidy(name)] for name in reading.by_name if tidy(name) in exact}
    taken = set(found.values())
    alike = defaultdict(list)
    for position, name in enumerate(written):
        if position not in taken:
            alike[name_key(name)].append(position)
    for name in reading.by_name:
        if name not in found and len(alike[name_key(name)]) == 1:
            found[name] = alike[name_key(name)].pop()
    return found


def for_this_file(
    reading: Reading, name: str, table: Sheet, position: int, given: dict[str, Any]
) -> tuple[ColumnReading, dict[str, str]]:
    """A column's reading with what this file or the caller says otherwise, and how the file writes decimals."""
    column = reading.column(name)
    decimal_marks = _later_decimal_marks(column, reading, table, position, given.get("decimal"))
    day_first = given.get("day_first", column.day_first)
    column = replace(column, decimal=decimal_marks.get(","), day_first=day_first)
    if name == reading.event and column.value_labels:  # a stored reading may not say so
        column = replace(column, keeps_codes=True)
    if own := table.declared_for(table.names[position]).value_labels:
        column = with_own_labels(column, own)
    elif may_be_confused(column):
        column = for_codes_or_labels(column, _distinct_cells(table, position))
    return column, decimal_marks


def _distinct_cells(table: Sheet, position: int) -> set[str]:
    """Those of the whole column, even if it comes in parts, and the levels of a categorical that no row holds."""
    texts: set[str] = set()
    parts = table.parts([position], None) if table.parts else [(table.rows, [table.columns[position]])]
    for rows, (cells,) in parts:
        texts.update(WrittenColumn(cells, rows, {}).texts)
        if isinstance(cells, pd.Series) and cells.dtype == "category":
            texts.update(as_text(cells.cat.categories).to_pylist())
    return texts


def _later_decimal_marks(
    column: ColumnReading, reading: Reading, table: Sheet, position: int, decimal: str | None
) -> dict[str, str]:
    """The training file's decimal mark holds, unless this file clearly has another."""
    file = table.origin(table.names[position])
    shown = file.marks_shown
    resaved = file.delimiter != reading.options.delimiter
    unaided = decimal_marks_for(shown, file.delimiter, decimal)
    if decimal:
        return unaided
    if column.decimal is None:
        return _own_decimal_marks(table.columns[position]) or unaided
    if resaved and not shown:
        return {sign: meant for sign, meant in unaided.items() if meant == column.decimal}
    other = "." if column.decimal == "," else ","
    overruled = not shown[column.decimal] and shown[other] >= (1 if resaved else LEAST_EVIDENCE)
    return dict.fromkeys(".,", other if overruled else column.decimal)


def _own_decimal_marks(cells: Cells) -> dict[str, str]:
    """The decimal mark that a column's own cells show, if they show just one."""
    if not isinstance(cells, pa.Array) or not pc.any(pc.match_substring(cells, ",")).as_py():
        return {}
    shown = marks_shown([cells])
    return dict.fromkeys(".,", next(iter(shown))) if len(shown) == 1 else {}
