"""The term of each feature in a plain model.

The terms are found by asking the fitted model itself, one feature at a time. So they hold its imputation, coding,
scaling and clipping, and none of those is written a second time.
"""

from collections.abc import Callable, Hashable, Sequence
from dataclasses import dataclass, replace
from typing import Any, Self

import numpy as np

from fshelpers.core.encoder import TableEncoder
from fshelpers.core.levels import natural_order
from fshelpers.core.table import Schema, Table
from fshelpers.datasets.calendar import PARTS

STRAIGHT = 1e-10  # of a term's range: a knot that bends it by less is none


@dataclass(frozen=True, eq=False)
class NumberTerm:
    """A line through the `values` at the `knots`, which is level beyond them.

    If it is `stepped`, the knots are cut-offs instead: there is one more value, and a number at a cut-off gets the
    one above it. A missing number gets `missing`, which without a missing indicator is what `imputed` gets.
    """

    feature: Hashable
    knots: np.ndarray
    values: np.ndarray
    missing: float
    imputed: float
    stepped: bool

    @property
    def slopes(self) -> np.ndarray:
        """From each knot to the next."""
        return np.diff(self.values) / np.diff(self.knots)

    @property
    def is_line(self) -> bool:
        """Whether it is one slope, between two limits."""
        return not self.stepped and len(self.knots) == 2

    @property
    def origin(self) -> float:
        """The value that reads best as 0: the fewest points, or a line's value at 0."""
        if self.stepped:
            return min(self.values.min(), self.missing)
        return self.values[0] - self.slopes[0] * self.knots[0] if self.is_line else self.at(self.imputed)

    def at(self, number: float) -> float:
        """The term of a number that is not missing."""
        if self.stepped:
            return float(self.values[np.searchsorted(self.knots, number, side="right")])
        return float(np.interp(number, self.knots, self.values))

    def less(self, amount: float) -> Self:
        """The term, lowered."""
        return replace(self, values=self.values - amount, missing=self.missing - amount)


@dataclass(frozen=True, eq=False)
class LabelTerm:
    """A value for each of the `labels`, the commonest first, one for any `other` label, and one for none."""

    feature: Hashable
    labels: list[Any]
    values: np.ndarray
    other: float
    missing: float
    stepped: bool

    @property
    def in_order(self) -> list[tuple[int, str]]:
        """The position and the text of each label, as a reader would look for them."""
        texts = list(enumerate(map(str, self.labels)))
        for known in PARTS.values():
            if {text for _, text in texts} <= set(order := list(known.values())):
                return sorted(texts, key=lambda pair: order.index(pair[1]))
        return sorted(texts, key=lambda pair: natural_order(pair[1]))

    @property
    def origin(self) -> float:
        """The value that reads best as 0: the fewest points, or that of the commonest label."""
        every = [*self.values, self.other, self.missing]
        return float(min(every) if self.stepped else every[0])

    def less(self, amount: float) -> Self:
        """The term, lowered."""
        return replace(self, values=self.values - amount, other=self.other - amount, missing=self.missing - amount)


Term = NumberTerm | LabelTerm


@dataclass(frozen=True, eq=False)
class Sum:
    """An intercept and a term for each feature. The `name` is ours and plain; the `meaning` may hold a user's text."""

    name: str
    intercept: float
    terms: list[Term]
    meaning: str = ""


@dataclass(frozen=True, eq=False)
class Probe:
    """`limits` are the two ends to which each encoded column is clipped, and `knots` go by encoded column."""

    encoder: TableEncoder
    schema: Schema
    limits: Sequence[np.ndarray]
    knots: dict[int, np.ndarray]
    stepped: bool = False

    def sum_of(self, name: str, function: Callable[[np.ndarray], np.ndarray], meaning: str = "") -> Sum:
        """An additive function of the encoded features, as a sum."""
        intercept = blank = float(self._ask(function, 0, np.array([np.nan]))[0])
        terms: list[Term] = []
        for position in range(len(self.schema.names)):
            term = self._term(position, lambda values, at=position: self._ask(function, at, values) - blank)
            terms.append(term.less(term.origin))
            intercept += term.origin
        return Sum(name, intercept, terms, meaning)

    def _ask(self, function: Callable[[np.ndarray], np.ndarray], position: int, values: np.ndarray) -> np.ndarray:
        """The function of rows in which all other features are missing."""
        rows = np.full((len(values), len(self.schema.names)), np.nan)
        rows[:, position] = values
        return function(self.encoder.transform(Table(rows, self.schema)))

    def _term(self, position: int, ask: Callable[..., np.ndarray]) -> Term:
        feature = self.schema.names[position]
        if (levels := self.schema.levels.get(position)) is not None:
            values = ask(np.arange(len(levels) + 1.0))
            return LabelTerm(feature, levels.tolist(), values[:-1], float(values[-1]), 0.0, self.stepped)
        column = int(np.searchsorted(self.encoder.owners_, position))
        knots, imputed = self.knots.get(column, np.empty(0)), self.encoder.imputed(position)
        if self.stepped:
            below = knots[:1] - np.abs(knots[:1]) - 1 if len(knots) else [imputed]
            return NumberTerm(feature, knots, ask(np.append(below, knots)), 0.0, imputed, stepped=True)
        centre, factor = (part[column] for part in self.encoder.coding)
        ends = [end[column] / factor + centre for end in self.limits if factor and column < len(end)]
        knots = np.unique([*knots, *ends, *self.encoder.bounds(position)] or [imputed])
        return NumberTerm(feature, *bends(knots, ask(knots)), 0.0, imputed, stepped=False)


def bends(knots: np.ndarray, values: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """The knots at which a line that is level beyond its ends does bend, or one if it never does, and their values."""
    if len(knots) == 1:
        return knots, values
    turns = np.abs(np.diff(np.diff(values) / np.diff(knots), prepend=0, append=0))
    kept = turns * np.ptp(knots) > STRAIGHT * max(np.ptp(values), 1e-3 * np.abs(values).max())
    kept[0] |= not kept.any()
    return knots[kept], values[kept]
