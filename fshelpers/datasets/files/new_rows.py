"""`read_again`: new rows, read as the training table was."""

from collections.abc import Hashable, Iterable, Iterator
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd

from fshelpers.core.messages import some_of
from fshelpers.datasets.dataset import Dataset
from fshelpers.datasets.files.apply import apply
from fshelpers.datasets.files.deviations import Deviations
from fshelpers.datasets.files.matching import for_this_file, open_known, positions_of
from fshelpers.datasets.files.options import as_list
from fshelpers.datasets.files.outcomes import check_amounts, target_of
from fshelpers.datasets.files.plain import finished
from fshelpers.datasets.files.reading import Reading, reading_of
from fshelpers.datasets.files.sampling import gathered
from fshelpers.datasets.files.sheet import Cells, Part, Values
from fshelpers.datasets.files.sources import Source, is_path
from fshelpers.datasets.files.written import WrittenColumn

PART_CELLS = 5_000_000
NOT_SCORED = "rows are not scored because"


@dataclass(frozen=True, eq=False)
class NewRows:
    """Every row of a new table, in its order.

    Attributes
    ----------
    X : DataFrame
        The columns that were asked for, under their training names. A cell that cannot be read is missing.
    identifiers : DataFrame
        Those of the training table's identifiers that the new one has, as they are written.
    y : Series, DataFrame or None
        The target, if it was asked for, in the form of `Dataset.y`. Rows without one are kept, with a missing value.
    notes : tuple of str
        A sentence for each thing that was mended, could not be read, or was not seen in training.
    weights : Series or None
        With the target, if both tables have the column of weights.
    times : Series or None
        The time of each row, where a study needs that.
    """

    X: pd.DataFrame
    identifiers: pd.DataFrame
    y: Any
    notes: tuple[str, ...]
    weights: pd.Series | None = None
    times: pd.Series | None = None

    def with_target(self) -> "NewRows":
        """The rows that can be scored: those that have their target, and their weight if there are weights."""
        known = pd.concat([self.y, self.weights], axis=1).notna().all(axis=1).to_numpy()
        y = self.y[known]
        if isinstance(y, pd.DataFrame):
            y = y.astype({y.columns[0]: bool})
        notes = self.notes
        if not known.all():
            notes += (f"{(~known).sum():,} of {len(known):,} {NOT_SCORED} their outcome is missing.",)
        weights = None if self.weights is None else self.weights[known]
        return NewRows(self.X[known], self.identifiers[known], y, notes, weights)


def read_again(
    source: Source, reading: Reading | Dataset, columns: Iterable[Hashable], *, target: bool = False, **options: Any
) -> NewRows:
    """Read new rows with the kinds, conventions and labels of the training table, and drop none that holds data.

    Parameters
    ----------
    source : path, DataFrame or Dataset
        In any format that `load_table` reads, not only that of the training file.
    reading : Reading or Dataset
        ``data.reading``, or the training `Dataset` itself.
    columns : names
        The training columns to read. The source may hold them in any order, among any others.
    target : bool
        Whether to read the target too.
    **options
        `sheet`, `header`, `skip_rows`, `delimiter`, `decimal`, `day_first`, `encoding`, `transpose` or `key`, as in
        `load_table`, where this file needs others than the training file did; and `join`, files that may hold the
        columns which the source lacks.

    Raises
    ------
    ValueError
        If a column is absent, or most of its cells are not what it held in training.
    """
    table = KnownTable(source, reading, columns, target, options, most_cells=None)
    return table.read(gathered(table.parts()) if table.sheet.parts else next(table.parts()))


def read_in_parts(
    source: Source, reading: Reading | Dataset, columns: Iterable[Hashable], *, target: bool = False, **options: Any
) -> Iterator[NewRows]:
    """As `read_again`, but a long CSV or Parquet table comes in parts of some megabytes, and has no limit on its rows.

    Each part's notes cover all the rows so far, so those of the last part are complete.
    """
    table = KnownTable(source, reading, columns, target, options, most_cells=PART_CELLS)
    parts = table.parts()
    part = next(parts)
    for following in parts:
        yield table.read(part)
        part = following
    yield table.read(part)


class KnownTable:
    """A new table that is open, with the reading of each column that is wanted of it."""

    def __init__(
        self,
        source: Source,
        reading: Reading | Dataset,
        columns: Iterable[Hashable],
        target: bool,
        options: dict[str, Any],
        most_cells: int | None,
    ) -> None:
        self.reading = reading if isinstance(reading, Reading) else reading_of(reading)
        if target and self.reading.target is None:
            raise ValueError("The training table had no target, so none can be read.")
        given = {name: value for name, value in options.items() if value is not None}
        self.features = as_list(columns)
        self.target = target
        self.keep_index = not is_path(source)
        self.rows_read = 0
        outcome = as_list([self.reading.target, self.reading.event, self.reading.entry]) if target else []
        names = [self.reading.column(name).name for name in [*self.features, *outcome]]
        self.sheet = open_known(source, self.reading, names, given, most_cells)
        found = positions_of(self.sheet.names, self.reading)
        if target and self.reading.weights in found:
            names.append(str(self.reading.weights))
        elif target and self.reading.weights is not None:
            self.sheet.notes.append(f"The new table has no column {self.reading.weights!r}, so its rows count equally.")
        self.decimal_marks: dict[str, dict[str, str]] = {}
        self.deviations: dict[str, Deviations] = {}
        for name in names:
            column, self.decimal_marks[name] = for_this_file(self.reading, name, self.sheet, found[name], given)
            self.deviations[name] = Deviations(column)
        self.identifiers = [name for name in self.reading.identifiers if name in found]
        self.positions = {name: found[name] for name in [*names, *self.identifiers]}

    def parts(self) -> Iterator[Part]:
        """The cells of the wanted columns."""
        positions = list(self.positions.values())
        if self.sheet.parts is None:
            return iter([(self.sheet.rows, [self.sheet.columns[position] for position in positions])])
        return self.sheet.parts(positions, None)

    def read(self, part: Part) -> NewRows:
        """The next part's cells as values."""
        rows, columns = part
        cells = dict(zip(self.positions, columns, strict=True))
        index = rows if self.keep_index else pd.RangeIndex(self.rows_read, self.rows_read + len(rows))
        self.rows_read += len(rows)
        values = {name: self._values(name, cells[name], rows) for name in self.deviations}
        X = pd.DataFrame({name: values[str(name)] for name in self.features}, index=index)
        identifiers = pd.DataFrame({name: _as_written(cells[name]) for name in self.identifiers}, index=index)
        notes = (*self.sheet.notes, *(note for column in self.deviations.values() for note in column.notes()))
        if not self.target:
            return NewRows(X, identifiers, None, notes)
        self._check_survival(values, rows)
        weights = None
        if (name := self.reading.weights) is not None and name in values:
            check_amounts("weight", name, values[name], rows)
            weights = pd.Series(values[name], index=index, name=name, dtype=float)
        return NewRows(X, identifiers, target_of(self.reading, values, index), notes, weights)

    def _values(self, name: str, cells: Cells, rows: pd.Index) -> Values:
        written = WrittenColumn(cells, rows, self.decimal_marks[name])
        parsed = apply(self.deviations[name].reading, written)
        self.deviations[name].add(parsed, written)
        return finished(parsed.values) if isinstance(parsed.values, np.ndarray) else parsed.values

    def _check_survival(self, values: dict[str, Values], rows: pd.Index) -> None:
        if (event := self.reading.event) is None:
            return
        target = str(self.reading.target)
        check_amounts("follow-up time", target, values[target], rows)
        if unseen := self.deviations[event].unseen:
            raise ValueError(
                f"The event {event!r} was {some_of(map(repr, self.reading.column(event).labels))} in training, but is "
                f"{some_of(unseen)} here, so it is not known which rows had an event. Code it as it was in training."
            )


def _as_written(cells: Cells) -> pd.api.extensions.ExtensionArray:
    return cells.array if isinstance(cells, pd.Series) else cells.to_pandas().array
