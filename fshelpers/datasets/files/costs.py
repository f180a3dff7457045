"""A table of costs: a column of names, a column of costs, and perhaps a column of groups.

Such a table is short and has many empty cells, so `layout` would take rows of it for titles or footnotes. Here the
header and the columns are found by the features' names instead, which are known.
"""

import re
from collections import Counter
from collections.abc import Callable
from typing import NamedTuple

import numpy as np
import pandas as pd
import pyarrow as pa

from fshelpers.core.messages import listed
from fshelpers.datasets.files.apply import apply
from fshelpers.datasets.files.numbers import GAPS, decimal_marks_for, leading_number, number_and_unit
from fshelpers.datasets.files.options import FileOptions
from fshelpers.datasets.files.reading import ColumnReading
from fshelpers.datasets.files.sheet import Sheet, as_text, text_of, tidy
from fshelpers.datasets.files.sources import Source, read_source
from fshelpers.datasets.files.trimming import SUMMARY
from fshelpers.datasets.files.written import WrittenColumn

IsKnown = Callable[[str], bool]

FEATURE = re.compile(r"^(feature|variable|column|predictor|name)s?([ _]?name)?$", re.IGNORECASE)
COST = re.compile(r"(?<![a-z])(costs?|prices?|fees?|kosten|preis|prix|co[uû]t)(?![a-z])", re.IGNORECASE)
GROUP = re.compile(r"^((feature|cost)[ _]?)?groups?([ _]?name)?$", re.IGNORECASE)
TOTAL = re.compile(rf"{SUMMARY.pattern}|(sub-?)?total( costs?)?\W*", re.IGNORECASE)
NO_COST = {gap for gap in GAPS if not gap.startswith("#")}  # a dash may mean free, and #REF! is a fault
NAME_COLUMNS = "Name the columns 'feature', 'cost' and, if there are groups, 'group' in a row above them."


class Entry(NamedTuple):
    """What one row says. An empty name or group is "", and an empty cost is None."""

    name: str
    cost: float | None
    group: str = ""


def read_cost_table(source: Source, is_known: IsKnown, encoding: str = "utf-8") -> list[Entry]:
    """The rows of a file or a frame. `is_known` tells whether a text is the name of a feature or a group."""
    table = _read(source, encoding)
    grid = pd.DataFrame(
        dict(enumerate(text_of(cells).to_pylist() for cells in table.columns)), table.rows, dtype=object
    )
    lengths = grid.notna().sum(axis=1)
    grid = grid.map(lambda text: tidy(text or ""))
    grid = grid[(grid != "").any(axis=1)]
    if table.has_header:
        header = pd.Series(table.names)
    else:
        header, grid = _split_header(grid, is_known)
    grid = _without_remarks(grid, is_known)
    grid = grid.loc[:, (grid != "").any() | (header != "")]
    if not len(grid) or grid.shape[1] < 2:
        raise ValueError(
            "No costs were found. Give a row for each feature: its name in one column, its cost in another."
        )
    name, cost, group = _roles(grid, header.str.normalize("NFKC"), is_known)
    if table.delimiter == "," and header.name is not None and cost + 1 in grid:
        is_split = (lengths[grid.index] > lengths[header.name]) & grid[cost + 1].str.match(r"\d")
        if is_split.any():
            raise ValueError(
                f"The cost of {grid[name][is_split.idxmax()]!r} seems to hold a comma, which also separates the "
                "columns. Write it with a decimal point, and without a mark for thousands."
            )
    groups = (
        [""] * len(grid) if group is None else ["" if text.casefold() in GAPS | {"-"} else text for text in grid[group]]
    )
    costs = _amounts(grid[cost], grid[name], table.delimiter)
    return [Entry(*row) for row in zip(grid[name], costs, groups, strict=True) if row != ("", None, "")]


def _read(source: Source, encoding: str) -> Sheet:
    """All the cells of a text file or a workbook; for a source with types, its named columns."""

    def every_cell(columns: list[pa.Array]) -> Sheet:
        return Sheet([], columns, pd.RangeIndex(1, len(columns[0]) + 1), has_header=False)

    if isinstance(source, pd.DataFrame):
        has_names = source.index.dtype.kind == "O" or source.index.name is not None
        source = source.reset_index(drop=not has_names or source.index.name in source.columns)
    try:
        return read_source(source, FileOptions(encoding=encoding), every_cell, clue="cost")
    except ValueError as error:  # the option `sheet` is for the dataset
        message = re.sub(r"Name \w+ with sheet \(--sheet\)", "Save the costs in a workbook of their own", str(error))
        raise ValueError(f"The costs cannot be read. {message}") from None


def _is_number(text: str) -> bool:
    return leading_number(text) is not None


def _split_header(grid: pd.DataFrame, is_known: IsKnown) -> tuple[pd.Series, pd.DataFrame]:
    """Of the rows above the first known feature with a cost, the one most like a header; and the rows below it."""
    ranks = {}
    for row, *texts in grid.itertuples():
        cells = [text for text in texts if text]
        words = [text for text in cells if any(role.search(text) for role in (FEATURE, COST, GROUP))]
        known = [text for text in cells if is_known(text)]
        has_number = any(map(_is_number, cells))
        if len(cells) > 1 and has_number and known:
            break
        if len(cells) > 1 and set(known) <= set(words) and (not has_number or any(map(FEATURE.search, cells))):
            ranks[row] = (len(words), len(cells), row)
    if not ranks:
        return pd.Series("", grid.columns), grid
    row = max(ranks, key=ranks.__getitem__)
    below = grid[grid.index > row]
    return grid.loc[row], below[(below != grid.loc[row]).any(axis=1)]


def _without_remarks(grid: pd.DataFrame, is_known: IsKnown) -> pd.DataFrame:
    """Leave out totals, and lone cells above and below the table."""
    rows, remarks = [], []
    for row, *texts in grid.itertuples():
        first, *others = filter(None, texts)
        words = [text for text in (first, *others) if not _is_number(text)]
        if words and TOTAL.fullmatch(words[0]) and not any(map(is_known, words)):
            continue
        rows.append(row)
        # "MRI 400" in one cell is a faulty row, and no remark.
        remarks.append(not others and not is_known(first) and not is_known(re.sub(r"[\s,;:=]+[^ ]*$", "", first)))
    inside = np.flatnonzero(np.logical_not(remarks))
    if not len(inside):
        return grid.iloc[:0]
    return grid.loc[rows[inside[0] : inside[-1] + 1]]


def _roles(grid: pd.DataFrame, header: pd.Series, is_known: IsKnown) -> tuple[int, int, int | None]:
    """The columns of the names, the costs and the groups."""
    filled = {column: [text for text in grid[column] if text.casefold() not in GAPS] for column in grid}
    numeric = [column for column, texts in filled.items() if sum(map(_is_number, texts)) * 2 >= max(len(texts), 1)]
    group = next((column for column in grid if GROUP.search(header[column]) and grid.shape[1] > 2), None)
    others = [column for column in grid if column != group]
    priced = [column for column in others if COST.search(header[column])]

    def likeness_to_names(column: int) -> tuple[int, ...]:
        known = sum(map(is_known, set(filled[column])))
        is_headed, is_text = bool(FEATURE.search(header[column])), column not in numeric
        return known > 0 and is_headed, column not in priced, known > 0 and is_text, known, is_text

    name, second, *_ = sorted(others, key=likeness_to_names, reverse=True)
    if name in numeric and likeness_to_names(name) == likeness_to_names(second):
        raise ValueError(f"In the costs, two columns of numbers could hold the features' names. {NAME_COLUMNS}")
    others.remove(name)
    priced = [column for column in priced if column != name]
    likely = priced or others
    cost, *rivals = [column for column in likely if column in numeric] or likely
    if rivals:
        shown = [header[column] or f"column {column + 1}" for column in (cost, *rivals)]
        raise ValueError(
            f"The costs could be in any of {listed(shown)}. Name one of them 'cost', and no other like it."
        )
    others.remove(cost)
    if not header.any() and any(len(set(filled[column])) < len(filled[column]) for column in others):
        raise ValueError(f"The costs have a further column, which could hold groups or notes. {NAME_COLUMNS}")
    return name, cost, group


def _amounts(cells: pd.Series, names: pd.Series, delimiter: str | None) -> list[float | None]:
    """The costs as numbers, which must all be in one unit."""
    spelt = [number_and_unit(text) for text in cells]
    units = {unit for by_mark, unit in spelt if any(by_mark.values())}
    # A spreadsheet adds and strips a currency at will, but 5k among plain numbers is not 5.
    if len(units - {""}) > 1 or (len(units) > 1 and any(map(str.islower, units))) or units & {"k", "K"}:
        shown = listed(sorted(unit or "no unit" for unit in units))
        raise ValueError(f"The costs are written with {shown}. Write them all as plain numbers in one unit.")
    marks = Counter(next(iter(by_mark)) for by_mark, _ in spelt if len(by_mark) == 1)
    if not marks and units & {"$", "£"}:
        marks["."] = 1
    decimal_marks = decimal_marks_for(marks, delimiter, None)
    return [_amount(text, name, decimal_marks) for text, name in zip(cells, names, strict=True)]


def _amount(text: str, name: str, decimal_marks: dict[str, str]) -> float | None:
    if text.casefold() in NO_COST:
        return None
    written = WrittenColumn(as_text([text]), pd.RangeIndex(1), decimal_marks)
    try:
        (cost,) = apply(ColumnReading("cost", "number"), written).values
    except ValueError:
        raise ValueError(
            f"The cost of {name!r} is {text!r}, which could be a fraction or thousands. "
            "Write thousands without a mark, or add a 0 to the end of a fraction."
        ) from None
    if not cost >= 0:
        raise ValueError(f"The cost of {name!r} is {text!r}. Give a number of 0 or more.")
    return float(cost)
