"""How a table was read, as a small value that is saved with a model so that later files are read in the same way."""

from collections.abc import Hashable, Iterable
from dataclasses import asdict, dataclass, field, replace
from functools import cached_property
from typing import Any, TypeAlias

import numpy as np
import pandas as pd

from fshelpers.core.disclosure import may_be_named
from fshelpers.core.messages import nearest_names
from fshelpers.datasets.dataset import Dataset
from fshelpers.datasets.files.numbers import leading_number
from fshelpers.datasets.files.options import FileOptions

COMPETING = "competing"
FORMAT = 2

Label: TypeAlias = str | bool | int | float


@dataclass(frozen=True)
class ColumnReading:
    """How one column was read.

    Attributes
    ----------
    name : str
    kind : {"number", "category", "date", "unread"}
        A column is "unread" until its kind is inferred, and stays so if it is dropped or empty.
    position : int
        From 0. It finds the column in a file without a header.
    missing : tuple of str
        The marks of a missing value that the user gave, in any letter case.
    decimal : str or None
        The decimal mark, if the training file showed one.
    unit : str
        The unit or currency that was written beside the numbers.
    duration : {"", "clock", "days"}
        Whether the numbers were written like 1:30, or were typed durations and are counted in days.
    day_first : bool or None
        The order of day and month, if the dates depended on it.
    labels : tuple
        A category's levels. Those of identifiers and free text are not recorded.
    exact : bool
        Whether labels are taken as they are written, without mending their spelling.
    value_labels : tuple of pairs
        The codes of an SPSS or Stata file, each with its label. That is "" if too few rows held it.
    pooled : bool
        Whether the category also had labels that too few rows held for them to be recorded.
    missing_ranges : tuple of pairs
        The lowest and the highest value of each range that an SPSS file declared missing.
    unit_optional : bool
        Whether the user said that a number without the `unit` is in that unit too.
    coded : bool
        Whether a category's cells were numbers, so that 1000, 1000.0 and 1e3 are one label.
    declared_missing : tuple of str
        The codes that an SPSS or Stata file declared missing, and their labels. Those of a duration are in seconds.
    keeps_codes : bool
        Whether a category's levels are the codes and not their value labels, as those of an event are.
    holds_labels : bool
        Whether the file at hand was found to hold value labels where the training file held their codes.
    case_sensitive : tuple of str
        The labels that are another label in another letter case, such as AB beside Ab.
    period : str
        The display format of Stata's weeks, months, quarters or half years, which an export may hold as numbers.
    rare_marks : tuple of str
        The labels among `declared_missing` that too few rows held for a saved study to record them.
    zone : str
        The time zone of dates that had one. They are held in UTC, and a later one without a zone is in this one.
    """

    name: str
    kind: str
    position: int = 0
    missing: tuple[str, ...] = ()
    decimal: str | None = None
    unit: str = ""
    duration: str = ""
    day_first: bool | None = None
    labels: tuple[Label, ...] = ()
    exact: bool = False
    value_labels: tuple[tuple[str, str], ...] = ()
    pooled: bool = False
    missing_ranges: tuple[tuple[float, float], ...] = ()
    unit_optional: bool = False
    coded: bool = False
    declared_missing: tuple[str, ...] = ()
    keeps_codes: bool = False
    holds_labels: bool = False
    case_sensitive: tuple[str, ...] = ()
    period: str = ""
    rare_marks: tuple[str, ...] = ()
    zone: str = ""

    @property
    def values_are_codes(self) -> bool:
        """Whether the column's values are the codes of an SPSS or Stata file, and not their value labels."""
        return self.kind == "number" or self.keeps_codes

    def without_rare_marks(self) -> "ColumnReading":
        """The reading without the labels of missing values that too few rows held. Their codes stay missing."""
        if not self.rare_marks:
            return self
        marks = tuple(mark for mark in self.declared_missing if mark not in self.rare_marks)
        return replace(self, declared_missing=marks, rare_marks=())

    def without_rare_labels(self, values: pd.Series) -> "ColumnReading":
        """The reading without the labels that too few of the column's `values` hold."""
        counts = values.value_counts()
        common = {str(label) for label in counts.index[may_be_named(counts.to_numpy())]}
        rare = {str(label) for label in self.labels} - common
        numbers = {leading_number(label) for label in common} - {None}
        # A rare label's code is forgotten too, unless it would then be taken for a label that is spelt like it.
        value_labels = tuple(
            (code, "" if label in rare else label)
            for code, label in self.value_labels
            if label not in rare or code in common or leading_number(code) in numbers
        )
        return replace(
            self,
            labels=tuple(label for label in self.labels if str(label) in common),
            value_labels=value_labels,
            case_sensitive=tuple(label for label in self.case_sensitive if label in common),
            pooled=self.pooled or bool(rare),
        )


@dataclass(frozen=True, repr=False)
class Reading:
    """How a table was read.

    Attributes
    ----------
    columns : tuple of ColumnReading
    target : str or None
    identifiers : tuple of str
        The columns that say which row is which. They are carried through to predictions.
    options : FileOptions
        With the delimiter that was found, and `header` False if the file had none.
    width : int
        The number of columns in the file.
    trimmed : bool
        Whether rows of units, totals or footnotes were left out, so that they are expected in later files too.
    event : str or None
        The column that says how each follow-up ended, if the target is a time to an event.
    events : tuple of str
        Those of its labels that mean an event.
    weights : str or None
    key : tuple of str
        The key for joining, if the user named one.
    censored : tuple of str
        The event's labels that mean censoring, if there are several besides `events` and their meaning is known.
    entry : str or None
        The column of the time at which each row came under observation.
    """

    columns: tuple[ColumnReading, ...]
    target: str | None = None
    identifiers: tuple[str, ...] = ()
    options: FileOptions = field(default_factory=FileOptions)
    width: int = 0
    trimmed: bool = False
    event: str | None = None
    events: tuple[str, ...] = ()
    weights: str | None = None
    key: tuple[str, ...] = ()
    censored: tuple[str, ...] = ()
    entry: str | None = None

    def __repr__(self) -> str:
        return f"Reading({len(self.columns):,} columns, target {self.target!r})"

    @cached_property
    def by_name(self) -> dict[str, ColumnReading]:
        """Each column under its name."""
        return {column.name: column for column in self.columns}

    @property
    def other_outcomes(self) -> tuple[str, ...]:
        """The event's labels that do not mean the event."""
        labels = () if self.event is None else self.column(self.event).labels
        return tuple(str(label) for label in labels if label not in self.events)

    @property
    def competing(self) -> tuple[str, ...]:
        """The event's labels that mean a competing event."""
        return tuple(label for label in self.other_outcomes if self.censored and label not in self.censored)

    def column(self, name: Hashable) -> ColumnReading:
        """The column of that name."""
        if str(name) not in self.by_name:
            raise ValueError(f"The training table had no column {name!r}. {nearest_names(name, self.by_name)}")
        return self.by_name[str(name)]

    def only(self, names: Iterable[Hashable]) -> "Reading":
        """A reading that knows these columns, the outcome, the weights and the identifiers, and no others."""
        kept = {self.column(name).name for name in names} | {self.target, self.event, self.entry, self.weights}
        columns = [
            column if column.name in kept else ColumnReading(column.name, column.kind, column.position)
            for column in self.columns
            if column.name in kept or column.name in self.identifiers
        ]
        return replace(self, columns=tuple(columns))

    def without_rare_labels(self, X: pd.DataFrame) -> "Reading":
        """A reading that can be handed over: of the features in X, it records no label of under five rows."""
        features = {str(name): values for name, values in X.items()}
        columns = [
            column.without_rare_labels(features[column.name]) if column.labels and column.name in features else column
            for column in self.columns
        ]
        return replace(self, columns=tuple(column.without_rare_marks() for column in columns))

    def to_dict(self) -> dict[str, Any]:
        """Plain values for `json.dumps`."""
        return {"format": FORMAT, **_with_sequences_as(list, asdict(self))}

    @classmethod
    def from_dict(cls, stored: dict[str, Any]) -> "Reading":
        """The reverse of `to_dict`."""
        fields = _with_sequences_as(tuple, stored)
        if (version := fields.pop("format", None)) not in range(1, FORMAT + 1):
            raise ValueError(f"The stored reading has format {version}, and {FORMAT} is known. Upgrade fshelpers.")
        fields["columns"] = tuple(ColumnReading(**one) for one in fields["columns"])
        fields["options"] = FileOptions(**fields["options"])
        return cls(**fields)


def reading_of(data: Dataset) -> Reading:
    """A `Dataset`'s reading. For one that `load_table` did not make, it follows from the types of the columns."""
    if data.reading is not None:
        return data.reading
    frame = as_frame(data)
    aside = data.set_aside.shape[1]
    columns = [_typed_reading(str(name), column, spot) for spot, (name, column) in enumerate(frame.items())]
    columns[:aside] = [replace(column, labels=()) for column in columns[:aside]]
    reading = Reading(tuple(columns), identifiers=tuple(column.name for column in columns[:aside]), width=len(columns))
    if data.weights is not None:
        reading = replace(reading, weights=columns[aside + data.X.shape[1]].name)
    if isinstance(data.y, pd.DataFrame):
        event, *entry, _ = columns[-_outcome_frame(data.y).shape[1] :]
        censored = ("false",) if COMPETING in event.labels else ()
        columns[event.position] = replace(
            event, kind="category", labels=event.labels if censored else ("false", "true")
        )
        reading = replace(reading, columns=tuple(columns), event=event.name, events=("true",), censored=censored)
        reading = replace(reading, entry=entry[0].name if entry else None)
    return reading if data.y is None else replace(reading, target=columns[-1].name)


def as_frame(data: Dataset) -> pd.DataFrame:
    """All the columns of a `Dataset`, with the target last."""
    parts = [data.set_aside, data.X]
    y = _outcome_frame(data.y) if isinstance(data.y, pd.DataFrame) else data.y
    for part, usual_name in ((data.weights, "weights"), (y, "target")):
        parts.append(part.rename(usual_name) if isinstance(part, pd.Series) and part.name is None else part)
    return pd.concat(parts, axis=1)


def _outcome_frame(y: pd.DataFrame) -> pd.DataFrame:
    """As a file has it: the event, with any competing ones in its column, then any entry, and the time."""
    flags = y.select_dtypes("bool")
    y = y[[*flags.columns, *y.drop(columns=flags.columns).mean().sort_values(kind="stable").index]]
    if flags.shape[1] < 2:
        return y
    event, competing = flags.columns
    merged = y.drop(columns=competing)
    merged[event] = np.select([y[event], y[competing]], ["true", COMPETING], "false")
    return merged


def _typed_reading(name: str, values: pd.Series, position: int) -> ColumnReading:
    """What the type of its values says of a column."""
    dtype = values.infer_objects().dtype
    if dtype.kind == "M":
        return ColumnReading(name, "date", position)
    if dtype.kind in "iufm":
        return ColumnReading(name, "number", position, duration="days" if dtype.kind == "m" else "")
    levels = pd.Categorical(values).categories.tolist()
    labels = tuple(level if isinstance(level, str | int | float) else str(level) for level in levels)
    return ColumnReading(name, "category", position, labels=labels)


def _with_sequences_as(kind: type, value: Any) -> Any:
    if isinstance(value, dict):
        return {name: _with_sequences_as(kind, item) for name, item in value.items()}
    return kind(_with_sequences_as(kind, item) for item in value) if isinstance(value, list | tuple) else value
