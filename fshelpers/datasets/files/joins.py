"""Columns from further files, such as outcomes or a sample sheet, added to a table's rows."""

from collections.abc import Collection, Iterable, Iterator
from dataclasses import replace
from pathlib import Path

import numpy as np
import pandas as pd

from fshelpers.datasets.files.formats.frames import series_cells
from fshelpers.datasets.files.keys import Matcher, key_columns
from fshelpers.datasets.files.options import FileOptions, as_list
from fshelpers.datasets.files.sheet import Part, Sheet, check_size, distinct_names, name_key, stacked, taken
from fshelpers.datasets.files.sources import Source, is_path, read_source


def with_joins(
    table: Sheet,
    sources: Source | Iterable[Source] | None,
    key: object,
    encoding: str,
    needed: Collection[str] | None = None,
) -> Sheet:
    """The table with the columns of each source. It keeps all its rows, in their order, and gains none.

    A source that has none of the `needed` columns is passed over, so that one list of files serves two cohorts.
    """
    if as_list(key) and not as_list(sources) and needed is None:
        raise ValueError("key says how to join another file, but none is given. Name it with join (--join).")
    if as_list(sources):
        table = _with_index(table)
    for name, other in _read_all(as_list(sources), encoding):
        if needed is None or set(map(name_key, needed)) & set(map(name_key, other.names)):
            table = _joined(table, other, name, as_list(key))
    return table


def _with_index(table: Sheet) -> Sheet:
    """A frame's index is one more column if it has a name, since it may be the key."""
    levels = [name for name in table.rows.names if name is not None and str(name) not in table.names]
    columns = [series_cells(pd.Series(table.rows.get_level_values(name))) for name in levels]
    keys = {str(name): "It is the frame's index." for name in levels}
    return replace(table, names=[*table.names, *keys], columns=[*table.columns, *columns], keys=table.keys | keys)


def _read_all(sources: list[Source], encoding: str) -> list[tuple[str, Sheet]]:
    """Each table with its name. Files with the same columns are one table, as the outcomes of two cohorts are."""
    alike: dict[frozenset[str], list[tuple[str, Sheet]]] = {}
    for source in sources:
        name = Path(source).name if is_path(source) else "the other table"
        if isinstance(source, pd.DataFrame) and any(source.index.names):
            source = source.reset_index()
        try:
            other = read_source(source, FileOptions(header=True, encoding=encoding))
        except ValueError as error:
            raise ValueError(f"In {name}, which is to be joined: {error}") from None
        if other.parts is not None:
            raise ValueError(f"{name} is past the limit for a joined file. Make it the main table, and join the other.")
        other.notes[:] = [f"In {name}: {note}" for note in other.notes]
        alike.setdefault(frozenset(other.names), []).append((name, other))
    return [
        (" and ".join(name for name, _ in named), _one_below_another([other for _, other in named]))
        for named in alike.values()
    ]


def _one_below_another(tables: list[Sheet]) -> Sheet:
    first, *others = tables
    if not others:
        return first
    by_name = [dict(zip(table.names, table.columns, strict=True)) for table in tables]
    columns = [stacked([table[name] for table in by_name]) for name in first.names]
    rows = first.rows.append([table.rows for table in others])
    return replace(first, columns=columns, rows=rows, notes=[note for table in tables for note in table.notes])


def _joined(table: Sheet, other: Sheet, other_name: str, key: list[object]) -> Sheet:
    ours, theirs = (list(side) for side in zip(*key_columns(table, other, other_name, key), strict=True))
    added = [position for position in range(len(other.names)) if position not in theirs]
    if not added:
        raise ValueError(f"{other_name} has no column that the table lacks. Joining adds columns, and never rows.")
    width = len(table.names)
    check_size(1, width + len(added))
    check_size(len(table.rows), len(added))
    table.notes.extend(other.notes)
    names = distinct_names([*table.names, *(other.names[position] for position in added)], table.notes)
    renamed = {name: other.names[position] for name, position in zip(names[width:], added, strict=True)}
    matcher = Matcher(other, other_name, theirs)
    spots = matcher.match([table.columns[position] for position in ours])
    if table.parts is None:
        table.notes.append(matcher.note())

    def parts(positions: list[int], wanted: np.ndarray | None) -> Iterator[Part]:
        assert table.parts is not None
        matcher = Matcher(other, other_name, theirs)
        own = sorted({*ours, *(position for position in positions if position < width)})
        for rows, columns in table.parts(own, wanted):
            cells = dict(zip(own, columns, strict=True))
            spots = matcher.match([cells[position] for position in ours])
            cells |= {spot: taken(other.columns[added[spot - width]], spots) for spot in positions if spot >= width}
            yield rows, [cells[position] for position in positions]
        if wanted is None:
            table.notes.append(matcher.note())

    return replace(
        table,
        names=names,
        columns=[*table.columns, *(taken(other.columns[position], spots) for position in added)],
        labels=table.labels | {new: other.labels[old] for new, old in renamed.items() if old in other.labels},
        declared=table.declared | {new: other.declared[old] for new, old in renamed.items() if old in other.declared},
        joined=table.joined | dict.fromkeys(renamed, other),
        keys={table.names[ours[0]]: f"It is the key to {other_name}."} | table.keys,
        parts=None if table.parts is None else parts,
    )
