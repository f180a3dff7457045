"""A table that is ready for selection."""

from dataclasses import dataclass, field, replace
from typing import TYPE_CHECKING, Any, Self

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike

if TYPE_CHECKING:
    from fshelpers.datasets.files.reading import Reading


@dataclass(frozen=True, repr=False, eq=False)
class Dataset:
    """Features and a target, as they were recorded: nothing is filled in or scaled.

    Attributes
    ----------
    name : str
    X : DataFrame
        The features. A missing value is NaN.
    y : Series, DataFrame or None
        The target. For a time to an event it has two columns: whether the event happened, then the follow-up time.
        Between them may stand whether a competing event happened, and the time of entry.
    about : str
        What the table is, in a sentence or two.
    split : tuple of two arrays, or None
        Positions of the training and the test rows, where the table has an official split.
    set_aside : DataFrame
        Columns of the source that are no features, such as identifiers, row for row.
    columns : DataFrame or None
        For a user's file, one row for each of its columns: `kind`, `role`, `gaps` and `note`.
    truth : tuple
        For a generated table, the names of the columns that matter.
    notes : tuple
        For a user's file, a sentence for each decision on the file as a whole, such as rows that were left out.
    reading : Reading or None
        For a user's file, how it was read, so that later files can be read in the same way.
    weights : Series or None
        The weight of each row.
    labels : dict
        What the file says of a column, by the column's name: the variable labels of SPSS, Stata and SAS, or the
        descriptions in a transposed table.

    Examples
    --------
    >>> import fshelpers as fs
    >>> data = fs.load_dataset("thyroid")
    >>> data.X.shape, data.y.nunique()
    ((215, 5), 3)
    """

    name: str
    X: pd.DataFrame
    y: Any
    about: str = ""
    split: tuple[np.ndarray, np.ndarray] | None = None
    set_aside: pd.DataFrame = field(default_factory=pd.DataFrame)
    columns: pd.DataFrame | None = None
    truth: tuple[str, ...] = ()
    notes: tuple[str, ...] = ()
    reading: "Reading | None" = None
    weights: pd.Series | None = None
    labels: dict[str, str] = field(default_factory=dict)

    def take(self, rows: ArrayLike | slice) -> Self:
        """Some rows, by position or by a mask. An official split no longer holds."""
        parts = {"X": self.X, "y": self.y, "set_aside": self.set_aside, "weights": self.weights}
        taken = {name: part.iloc[rows] for name, part in parts.items() if part is not None and len(part)}
        return replace(self, split=None, **taken)

    def __repr__(self) -> str:
        if isinstance(self.y, pd.DataFrame):
            target = f"target {self.y.columns[-1]!r}, event {self.y.columns[0]!r}"
        else:
            target = "no target" if self.y is None else f"target {self.y.name!r}"
        return f"Dataset({self.name!r}: {len(self.X):,} rows, {self.X.shape[1]:,} features, {target})"
