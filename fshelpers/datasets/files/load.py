"""`load_table`: a source, the files joined to it, a sample if it is too long, and then each column's reading."""

from collections.abc import Iterable
from dataclasses import replace
from pathlib import Path
from typing import TypeAlias

import pyarrow as pa

from fshelpers.core.messages import check_choice, check_count
from fshelpers.datasets.dataset import Dataset
from fshelpers.datasets.files.assemble import assemble
from fshelpers.datasets.files.choices import Choices, named_by, sentinels, split_event
from fshelpers.datasets.files.joins import with_joins
from fshelpers.datasets.files.options import FileOptions, as_list
from fshelpers.datasets.files.reading import reading_of
from fshelpers.datasets.files.sampling import sampled
from fshelpers.datasets.files.sheet import Sheet
from fshelpers.datasets.files.sources import Source, is_path, read_source
from fshelpers.datasets.files.transposing import HINT, looks_transposed

# A column by its name or position, and one such or several.
ColumnName: TypeAlias = str | int
Columns: TypeAlias = ColumnName | Iterable[ColumnName]


def load_table(
    source: Source,
    target: str | int | None = None,
    *,
    task: str = "auto",
    event: str | int | None = None,
    censored: str | int | None = None,
    entry: str | int | None = None,
    weights: str | int | None = None,
    keep: Columns = (),
    drop: Columns = (),
    aside: Columns = (),
    categorical: Columns = (),
    numeric: Columns = (),
    codes: bool | None = None,
    missing: object = (),
    na_label: bool | None = None,
    join: Source | Iterable[Source] = (),
    key: Columns = (),
    transpose: bool = False,
    max_rows: int | None = None,
    sheet: str | int | None = None,
    header: bool | None = None,
    skip_rows: int = 0,
    delimiter: str | None = None,
    decimal: str | None = None,
    day_first: bool | None = None,
    encoding: str = "utf-8",
) -> Dataset:
    """Read a table of your own. One of over 50 million cells, in CSV, Parquet or a frame, is sampled.

    A column is given by its name, in any letter case, or by its position from 0. An argument that takes columns
    takes one or a list.

    Parameters
    ----------
    source : path, DataFrame or Dataset
        CSV or TSV (also as .gz, .bz2, .xz, .zst or .zip), Excel, OpenDocument, Parquet (a file or a folder), SPSS,
        Stata, SAS or ARFF; or a pandas or Polars frame.
    target : column or False, optional
        What is to be predicted; by default the last column. Rows without it are left out. False means none.
    task : {"auto", "classify", "regress"}
        What the target has to be fit for.
    event : column, optional
        Makes the target a follow-up time, which ended in an event where this column is 1 or true and is censored
        elsewhere. For another coding, name the event's value: ``"status=2"``, or ``"status=relapse,death"``.
    censored : value, optional
        If the event's column has several other values, those that mean censoring, such as ``"0"`` or ``"alive,lost"``.
        The rest are competing events. By default 0, and such words as these, mean censoring.
    entry : column, optional
        The time at which each row came under observation, on the scale of the follow-up time.
    weights : column, optional
        The weight of each row.
    keep : columns
        Features, even if they look like identifiers, dates or free text, which are otherwise left out.
    drop : columns
        Left out unread.
    aside : columns
        Read, but put in `set_aside` and not in `X`: the subject or the time of each row. A sample keeps rows together
        that agree in the first of them.
    categorical, numeric : columns
        Read as labels, exactly as they are written, or as numbers.
    codes : bool, optional
        Whether whole numbers under names such as "zip" or "class" are labels. By default they get a note.
    missing : values, or a dict of column to values
        Further marks of a missing value, such as ``-999``. ``"glucose=0"`` is a mark for one column.
    na_label : bool, optional
        Whether ``NA`` among labels is a label, meaning "has none". By default it is missing, with a note.
    join : paths or frames
        Tables whose columns are added, matched by `key`. Those with the same columns are put one below another.
    key : columns
        By default, the columns that two tables share. ``"id=patient"`` gives its name in each.
    transpose : bool
        Whether each feature is a row of the source and each sample a column.
    max_rows : int, optional
        The size of the sample; by default 100,000, and only for a table that is past the limit.
    sheet : str or int, optional
        The workbook's sheet; needed only if several could hold the table.
    header : bool, optional
        Whether the first row holds names; needed only if that is in doubt.
    skip_rows : int
        Rows at the top to pass over.
    delimiter, decimal : str, optional
        What stands between values, and ``"."`` or ``","`` for numbers such as 1,234 that could mean two things.
    day_first : bool, optional
        Whether 01/02/2024 is in February, if the other dates do not tell.
    encoding : str
        Of a text file.

    Returns
    -------
    Dataset
        `columns` says how each column was understood and used, and `notes` what was decided about the rest.

    Raises
    ------
    ValueError
        If the file can be read in more than one way, or in none. The message names the option that settles it.

    Examples
    --------
    >>> import fshelpers as fs
    >>> data = fs.load_dataset("wdbc")
    >>> data.X.join(data.y).to_csv("cells.csv", sep=";", decimal=",", index=False)
    >>> fs.load_table("cells.csv", target="diagnosis").X.shape
    (569, 30)
    """
    check_choice("task", task, ("auto", "classify", "regress"))
    check_choice("codes", codes, (None, True, False))
    check_choice("na_label", na_label, (None, True, False))
    if max_rows is not None:
        check_count("max_rows", max_rows, 2)
    if event is not None and (target is False or task == "classify"):
        raise ValueError("With event, the target is the follow-up time. Name that column, and leave out task.")
    options = FileOptions(sheet, header, skip_rows, delimiter, decimal, day_first, encoding, transpose)
    table = read_source(source, options, clue=target)
    if not transpose and looks_transposed(table, None if as_list(join) else target):
        table.notes.append(HINT)
    found = replace(options, delimiter=table.delimiter, header=None if table.has_header else False)
    if isinstance(source, Dataset):
        target, event, entry, weights = _as_before(source, target, event, entry, weights)
    if event is None and (entry is not None or censored is not None):
        raise ValueError("entry (--entry) and censored (--censored) are for a time to an event. Name event (--event).")
    table = with_joins(table, join, key, encoding)
    if len(table.names) < (1 if target is False else 2) or len(table.rows) < 2:
        raise ValueError(f"A table needs two rows and two columns; got {len(table.rows)} and {len(table.names)}.")
    if target is None:
        table.notes.append(f"No target was named, so it is the last column, {table.names[-1]!r}.")
        target = -1
    event, event_value = split_event(table, event)
    single = {"target": [None if target is False else target], "event": [event], "entry": [entry], "weights": [weights]}
    roles = named_by(table, **single, keep=keep, drop=drop, aside=aside)
    if isinstance(source, Dataset):
        roles |= {position: "aside" for position in range(source.set_aside.shape[1]) if position not in roles}
    kinds = named_by(table, categorical=categorical, numeric=numeric)
    choices = Choices(roles, kinds, sentinels(table, missing), task, event_value, codes, na_label, decimal, day_first)
    choices.censored = None if censored is None else str(censored)
    name = Path(str(source)).name if is_path(source) else "table"
    data = assemble(name, sampled(table, choices, max_rows), choices, keep_index=not is_path(source))
    data = replace(data, reading=replace(reading_of(data), options=found, key=tuple(map(str, as_list(key)))))
    pa.default_memory_pool().release_unused()  # Arrow would hold on to all that reading took
    return _in_place_of(source, data) if isinstance(source, Dataset) else data


def column_name(data: Dataset, typed: str | int) -> str:
    """The name of the column that `load_table` understood by `typed`, which may be loosely spelt or a position."""
    names = [str(name) for name in (data.X.columns if data.columns is None else data.columns.index)]
    return names[Sheet(names, [], data.X.index).find(typed, "A column")]


def _as_before(
    data: Dataset,
    target: ColumnName | None,
    event: ColumnName | None,
    entry: ColumnName | None,
    weights: ColumnName | None,
) -> tuple[ColumnName | None, ...]:
    """A Dataset keeps its target, event, entry and weights unless others are named."""
    before = reading_of(data)
    if target is None:
        target = False if data.y is None else before.target
    if event is None and before.event is not None and target == before.target:
        event = f"{before.event}=true"
        entry = before.entry if entry is None else entry
    if weights is None and data.weights is not None:
        weights = before.weights or data.weights.name
    return target, event, entry, weights


def _in_place_of(source: Dataset, data: Dataset) -> Dataset:
    """A Dataset that was read again still knows how its file was written, so that later files are read alike."""
    data = replace(data, name=source.name, about=source.about)
    before, now = source.reading, reading_of(data)
    if before is None or (before.target, before.event) != (now.target, now.event):
        return data
    columns = []
    for column in now.columns:
        if old := before.by_name.get(column.name):
            same = old.kind == column.kind or old.name == before.event
            kept = old if same else replace(column, position=old.position)
            columns.append(replace(kept, missing=tuple(sorted({*old.missing, *column.missing}))))
    weights = now.weights if now.weights in before.by_name else None
    identifiers = tuple(dict.fromkeys([*before.identifiers, *now.identifiers]))
    reading = replace(before, columns=tuple(columns), identifiers=identifiers, weights=weights, entry=now.entry)
    return replace(data, reading=reading, notes=tuple(dict.fromkeys([*source.notes, *data.notes])))
