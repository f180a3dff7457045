"""A warning about a table, and what the searches for one share."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from typing import Any

import numpy as np
import pandas as pd
from scipy.special import fdtrc

from fshelpers.core.messages import listed
from fshelpers.core.table import Table

MOST_ROWS = 5_000
LEAST_ROWS = 20
MOST_COLUMNS = 200


@dataclass(frozen=True, eq=False)
class Remedy:
    """The safe reading of a table that has an evident fault.

    Attributes
    ----------
    message : str
        What was seen and what was done, for a study that took this reading.
    options : dict
        Arguments of `study`.
    left_out : ndarray or None
        The positions of rows to do without.
    clusters : ndarray or None
        A number for each row. Rows that share one must stay in one fold.
    """

    message: str
    options: dict[str, Any] = field(default_factory=dict)
    left_out: np.ndarray | None = None
    clusters: np.ndarray | None = None


@dataclass(frozen=True)
class Trap:
    """One warning.

    Attributes
    ----------
    kind : str
    columns : sequence of str
        Every column that it concerns; none if it is about the rows.
    message : str
        Plain text that says what was seen and what to do.
    mild : bool
        Whether it matters only if one of its columns is used in the model.
    remedy : Remedy or None
        What a study does about it, if the fault is evident and one reading is safe.
    private : str
        A sentence that names or quotes single rows, and so is not for handing over.
    minor, mended : bool
        In a finished study: whether it is unlikely to change the answer, and whether the study acted on it.
    """

    kind: str
    columns: Sequence[str]
    message: str
    mild: bool = False
    remedy: Remedy | None = field(default=None, compare=False, repr=False)
    private: str = ""
    minor: bool = False
    mended: bool = False

    def to_dict(self) -> dict[str, Any]:
        """What is handed over of a study's warning. ``Trap(**values)`` is the reverse."""
        told = {"kind": self.kind, "columns": list(self.columns), "message": self.message}
        return told | {"minor": self.minor, "mended": self.mended}


def trap_on(
    kind: str, columns: Iterable[object], message: str, mild: bool = False, remedy: Remedy | None = None
) -> list[Trap]:
    """A trap whose message has the columns in the place of ``{}``, or no trap if there are no columns."""
    names = tuple(map(str, columns))
    return [Trap(kind, names, message.replace("{}", listed(names), 1), mild, remedy)] if names else []


def flag(option: str, value: object) -> str:
    """A remedy that works where it is read: on the command line, and in `study`."""
    return f'--{option.replace("_", "-")} "{value}" (in Python, {option}={str(value)!r})'


def some_rows(rows: int) -> np.ndarray:
    """At most `MOST_ROWS` positions, shuffled so that the file's own order plays no part."""
    return np.random.default_rng(0).permutation(rows)[:MOST_ROWS]


def numeric_ranks(table: Table) -> tuple[np.ndarray, pd.Index]:
    """Centred ranks of a spread of the numeric features, and their names. A missing value takes the middle rank."""
    usable = np.flatnonzero(table.varies & ~table.categorical)
    usable = usable[:: 1 + len(usable) // MOST_COLUMNS]
    ranks = pd.DataFrame(table.values[:, usable]).rank()
    return (ranks - ranks.mean()).fillna(0).to_numpy(), table.names[usable]


def lag_correlation(values: np.ndarray, pairs: Any = slice(None)) -> np.ndarray:
    """Each column's correlation between a row and the next, over the chosen `pairs`."""
    centred = values - values.mean(axis=0)
    products = (centred[1:] * centred[:-1])[pairs]
    return products.sum(axis=0) / max(len(products), 1) / np.maximum(centred.var(axis=0), 1e-9)


def variance_between(values: np.ndarray, codes: np.ndarray) -> tuple[float, float]:
    """The share of the columns' variance that lies between groups of rows, beyond chance, and its F test's p-value."""
    frame = pd.DataFrame(values)
    groups, total = len(np.unique(codes)), float(frame.var().sum())
    spare = len(codes) - groups
    if groups < 2 or spare < 1 or not total > 0:
        return 0.0, 1.0
    within = float(((frame - frame.groupby(codes).transform("mean")) ** 2).to_numpy().sum()) / spare
    between = (total * (len(codes) - 1) - within * spare) / (groups - 1)
    return 1 - within / total, float(fdtrc(groups - 1, spare, between / max(within, 1e-300)))
