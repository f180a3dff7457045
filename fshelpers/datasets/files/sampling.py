"""A sample of a table that is too long to hold. The same table always gives the same rows."""

from collections.abc import Iterator
from dataclasses import replace

import numpy as np
import pandas as pd
import pyarrow as pa

from fshelpers.core.messages import some_of
from fshelpers.core.target import as_target
from fshelpers.datasets.files import sheet
from fshelpers.datasets.files.choices import Choices
from fshelpers.datasets.files.columns import read_column
from fshelpers.datasets.files.sheet import Cells, Part, Sheet, stacked, taken

USUAL_ROWS = 100_000
MOST_ROWS = 50_000_000
LEAST_OF_A_CLASS = 20
LEAST_GROUPS = 200
LEAST_FAIR_WEIGHT = 0.95


def sampled(table: Sheet, choices: Choices, max_rows: int | None) -> Sheet:
    """The table in memory, with at most about `max_rows` rows, and a note on how they were drawn.

    A first pass reads only the target and the first column that is set aside. A second one fetches the rows.
    """
    room = sheet.MOST_CELLS // len(table.names)
    if table.parts is None and len(table.rows) <= min(max_rows or room, room):
        return table
    if max_rows is not None and max_rows > room:
        raise ValueError(
            f"max_rows can be {room:,} at most for this table, as the limit is {sheet.MOST_CELLS:,} cells."
        )
    outcome = choices.by_role.get("event", choices.by_role.get("target"))
    grouping = choices.by_role.get("aside")
    guides = [position for position in (outcome, grouping) if position is not None] or [0]
    rows, columns = gathered(_parts(table, guides, None))
    cells = dict(zip(guides, columns, strict=True))
    size = max_rows or (len(rows) if len(rows) <= room else min(USUAL_ROWS, room))
    wanted, weights = np.arange(len(rows)), None
    if size < len(rows):
        classes, labels = _classes(table, choices, outcome, cells, rows)
        groups = None if grouping is None else _numbered(cells[grouping])
        wanted, whole_groups = draw(classes, groups, size, room)
        weights = _weights(classes, wanted)
        table.notes.append(_note(classes, labels, wanted, weights))
        if groups is not None and grouping is not None:
            table.notes[-1] += _note_on_groups(table.names[grouping], groups, wanted, whole_groups)
    share = len(wanted) / len(rows)
    rows, columns = gathered(_parts(table, list(range(len(table.names))), wanted))
    return replace(table, columns=columns, rows=rows, share=share, sampling_weights=weights, parts=None)


def draw(classes: np.ndarray, groups: np.ndarray | None, size: int, room: int) -> tuple[np.ndarray, bool]:
    """The sorted positions of about `size` rows, and whether they are whole groups. A class of -1 is never drawn.

    Where whole groups would be too few for a study, or too large, each group gives its share of rows.
    """
    rng = np.random.default_rng(0)
    usable = np.flatnonzero(classes >= 0)
    share = min(1.0, size / len(usable))
    if groups is not None:
        groups = pd.factorize(groups[usable])[0]
        if share * (groups.max() + 1) >= LEAST_GROUPS:
            rarity = np.argsort(np.argsort(np.bincount(classes[usable])))
            rarest = pd.Series(rarity[classes[usable]]).groupby(groups).min().to_numpy()
            chosen = _evenly(rarest, np.bincount(groups), share, rng)
            wanted = usable[np.isin(groups, chosen)]
            if len(wanted) <= min(1.2 * size, room):
                return wanted, True
    return np.sort(usable[_evenly(classes[usable], groups, share, rng)]), False


def gathered(parts: Iterator[Part]) -> Part:
    """The parts as one, unless they are past a limit."""
    rows = []
    pieces = []
    count = 0
    size = 0
    for labels, columns in parts:
        rows.append(labels)
        pieces.append(columns)
        count += len(labels)
        size += sum(cells.nbytes for cells in columns if isinstance(cells, pa.Array))
        if count > MOST_ROWS:
            raise ValueError(f"The table is past the limit of {MOST_ROWS:,} rows. Save a part of it, and read that.")
        if size > 2 * sheet.MOST_BYTES:
            raise ValueError(f"The text in {count:,} rows is past the limit. Set max_rows (--max-rows) lower.")
    return rows[0].append(rows[1:]), [stacked(list(column)) for column in zip(*pieces, strict=True)]


def _parts(table: Sheet, positions: list[int], wanted: np.ndarray | None) -> Iterator[Part]:
    if table.parts is not None:
        yield from table.parts(positions, wanted)
    elif wanted is None:
        yield table.rows, [table.columns[position] for position in positions]
    else:
        yield table.rows[wanted], [taken(table.columns[position], wanted) for position in positions]


def _classes(
    table: Sheet, choices: Choices, outcome: int | None, cells: dict[int, Cells], rows: pd.Index
) -> tuple[np.ndarray, list[str]]:
    """Each row's class, or -1 without one, and the classes' labels. A numeric target is one class without a label."""
    if outcome is None:
        return np.zeros(len(rows), dtype=np.intp), []
    values = read_column(table, choices, outcome, cells[outcome], rows).values
    present = ~pd.isna(values)
    task = "auto" if "event" in choices.by_role else choices.task
    if isinstance(values, pd.DatetimeIndex) or len(pd.unique(values[present])) < 2:
        return np.where(present, 0, -1), []
    target = as_target(pd.Series(values[present], name=table.names[outcome]), task)
    classes = np.full(len(rows), -1)
    classes[present] = target.class_codes
    labels = [] if target.classes is None else sheet.as_text(target.classes.tolist()).to_pylist()
    return classes, labels


def _numbered(cells: Cells) -> np.ndarray:
    if isinstance(cells, pd.Series):
        return pd.factorize(cells, use_na_sentinel=False)[0]
    return cells.dictionary_encode().indices.to_numpy()


def _evenly(strata: np.ndarray, within: np.ndarray | None, share: float, rng: np.random.Generator) -> np.ndarray:
    """Each stratum, ordered by `within` and then by position, is cut into equal stretches, and each gives one unit."""
    order = np.argsort(strata, kind="stable") if within is None else np.lexsort((within, strata))
    chosen = []
    start = 0
    for count in np.bincount(strata):
        if count:
            stretches = max(round(share * count), min(count, LEAST_OF_A_CLASS if strata.max() else 1))
            edges = start + np.arange(stretches + 1) * count // stretches
            chosen.append(order[rng.integers(edges[:-1], edges[1:])])
        start += count
    return np.concatenate(chosen)


def _weights(classes: np.ndarray, wanted: np.ndarray) -> np.ndarray | None:
    """For each drawn row, a weight that gives its class the table's own rate; None if each class has about that."""
    every = np.bincount(classes[classes >= 0])
    drawn = np.bincount(classes[wanted], minlength=len(every))
    by_class = every / np.maximum(drawn, 1) * len(wanted) / every.sum()
    return by_class[classes[wanted]] if by_class[drawn > 0].min() < LEAST_FAIR_WEIGHT else None


def _note(classes: np.ndarray, labels: list[str], wanted: np.ndarray, weights: np.ndarray | None) -> str:
    note = (
        f"A random sample of {len(wanted):,} of the table's {len(classes):,} rows is used (see max_rows), "
        "drawn from all of its length and kept in its order."
    )
    if absent := int((classes < 0).sum()):
        note += f" The {absent:,} rows without a target were not drawn from."
    if labels:
        every = np.bincount(classes[classes >= 0])
        drawn = np.bincount(classes[wanted], minlength=len(every))
        rarest = every.argmin()
        note += f" The rarest class, {labels[rarest]!r}, has {drawn[rarest]:,} of its {every[rarest]:,} rows in it."
        if weights is not None:
            shown = some_of(repr(labels[code]) for code in np.unique(classes[wanted][weights < LEAST_FAIR_WEIGHT]))
            return f"{note} So as not to be lost, {shown} got more than its share, and weights make up for that."
        note += " Each class has its share."
    return note


def _note_on_groups(name: str, groups: np.ndarray, wanted: np.ndarray, whole: bool) -> str:
    drawn = f"{len(np.unique(groups[wanted])):,} of the {groups.max() + 1:,} values of {name!r}"
    return f" It has all the rows of {drawn}." if whole else f" It has some of the rows of {drawn}."
