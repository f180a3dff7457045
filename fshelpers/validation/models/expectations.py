"""What a model expects of new rows, and the signs that a feature has changed its unit or its coding since training."""

from collections.abc import Hashable, Iterator
from dataclasses import dataclass
from typing import NamedTuple, Self

import numpy as np
import pandas as pd

from fshelpers.core.disclosure import LEAST_ROWS, block_means
from fshelpers.core.levels import Labels
from fshelpers.core.messages import listed, plural
from fshelpers.core.table import Table

QUANTILES = np.array([0.05, 0.25, 0.5, 0.75, 0.95])
LEAST_TRAINING_VALUES = 4 * LEAST_ROWS
ENOUGH_ROWS = 10  # for new rows to have a distribution of their own
EVIDENT_FACTOR = 40.0  # between the medians: 100, with room for chance and for another population
SUSPECT_FACTOR = 2.0


class NewRowsWarning(UserWarning):
    """New rows hold something that the training rows did not, or that had to be mended."""


class Doubt(NamedTuple):
    """A sentence on the `"unit"` or the `"labels"` of a feature. If it is `evident`, predictions would be wrong."""

    feature: Hashable
    kind: str
    message: str
    evident: bool = False


@dataclass(frozen=True, eq=False)
class Expectations:
    """Summaries of the training rows, by the position of the feature.

    `magnitudes` has the `QUANTILES` of a number's absolute values other than zero, from means of five rows. `pooled`
    has the share of a category's recorded rows whose label has no code of its own.
    """

    magnitudes: dict[int, list[float]]
    pooled: dict[int, float]

    @classmethod
    def of(cls, table: Table) -> Self:
        """The summaries of a training table."""
        magnitudes, pooled = {}, {}
        for position, column in enumerate(table.values.T):
            if position in table.schema.levels:
                others = column[~np.isnan(column)] == len(table.schema.levels[position])
                pooled[position] = float(others.mean()) if others.size else 0.0
            elif len(sizes := _sizes(column)) >= LEAST_TRAINING_VALUES:
                magnitudes[position] = [float(f"{size:.3g}") for size in _quantiles(block_means(sizes))]
        return cls(magnitudes, pooled)

    def doubts(self, table: Table, training_labels: dict[int, pd.Index]) -> Iterator[Doubt]:
        """What is amiss in rows that were read like the training rows.

        `training_labels` has all the labels of each category, rare ones too, where they are still known.
        """
        for position, quantiles in self.magnitudes.items():
            yield from _unit_doubts(table.names[position], _sizes(table.values[:, position]), np.array(quantiles))
        for position, labels in table.labels.items():
            known = training_labels.get(position, table.schema.levels[position])
            pooled = self.pooled.get(position, 0.0)
            complete = position in training_labels or not pooled
            yield from _label_doubts(table.names[position], labels, known, pooled, complete)


def _sizes(column: np.ndarray) -> np.ndarray:
    """Zero is zero in any unit, so it is left out."""
    sizes = np.abs(column.astype(float))
    return sizes[sizes > 0]


def _quantiles(values: np.ndarray) -> np.ndarray:
    """As `np.quantile`, whose overhead would add up over thousands of features."""
    return np.interp(QUANTILES * (len(values) - 1), np.arange(len(values)), np.sort(values))


def _unit_doubts(name: Hashable, sizes: np.ndarray, trained: np.ndarray) -> Iterator[Doubt]:
    """Another unit multiplies every quantile alike. Another population overlaps the old one, or has another shape."""
    if not len(sizes):
        return
    new = _quantiles(sizes)
    ratio = new[2] / trained[2]
    factor = max(ratio, 1 / ratio)
    apart = new[4] < trained[0] or new[0] > trained[4]
    if len(sizes) < ENOUGH_ROWS:
        seldom_near_zero = trained[0] > trained[2] / 5
        evident, suspect = False, factor >= EVIDENT_FACTOR and apart and (len(sizes) > 2 or seldom_near_zero)
    else:
        new_width, old_width = (np.log(quantiles[3] / quantiles[1]) for quantiles in (new, trained))
        alike = old_width / 3 - 0.02 <= new_width <= 3 * old_width + 0.02
        middles_apart = new[3] < trained[1] or new[1] > trained[3]
        evident = factor >= EVIDENT_FACTOR and apart and alike
        suspect = middles_apart and factor >= (SUSPECT_FACTOR if alike else EVIDENT_FACTOR)
    if suspect or evident:
        found = (
            f"Column {name!r} is about {float(f'{factor:.2g}'):g} times {'larger' if ratio > 1 else 'smaller'} than in "
            f"training: a typical value is {new[2]:.3g} here, and was {trained[2]:.3g}."
        )
        yield Doubt(name, "unit", f"{found} {_remedy(ratio, evident)}", bool(evident))


def _remedy(ratio: float, evident: bool) -> str:
    if 1 / 250 < ratio <= 1 / EVIDENT_FACTOR:
        return "If percentages are given as fractions, multiply it by 100; otherwise convert it to the training unit."
    if EVIDENT_FACTOR <= ratio < 250:
        return "If fractions are given as percentages, divide it by 100; otherwise convert it to the training unit."
    return "Convert it to the training unit." if evident else "If its unit has changed, convert it back."


def _label_doubts(name: Hashable, labels: Labels, known: pd.Index, pooled: float, complete: bool) -> Iterator[Doubt]:
    """A new site or two is no error. A whole new set of labels is another coding, unless most labels were rare."""
    counts = np.bincount(labels.positions + 1, minlength=len(labels.distinct) + 1)[1:]
    unknown = (counts > 0) & ~labels.spelt_as(known).distinct.isin(known)
    if not unknown.any():
        return
    new, rows = listed(labels.distinct[unknown]), int(counts[unknown].sum())
    if rows == counts.sum() >= ENOUGH_ROWS and unknown.sum() >= max(2, len(known) / 2) and len(known) and pooled < 0.2:
        message = (
            f"Column {name!r} holds {new}, but none of its training labels, which are {listed(known)}. Code it as it "
            "was in training, or leave it empty if these labels really are new."
        )
        yield Doubt(name, "labels", message, evident=True)
    else:
        seen = "never had" if complete else "seldom or never had"
        message = f"Column {name!r}: the training rows {seen} {new}, found in {plural(rows, 'row')}."
        yield Doubt(name, "labels", f"{message} The model treats all such labels alike.")
