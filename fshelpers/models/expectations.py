"""What a model expects of new rows, and the signs that a feature has changed its unit or its coding since training."""

from collections.abc import Hashable, Iterator
from dataclasses import dataclass, field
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
    has the share of a category's recorded rows whose label has no code of its own. `largest` is the mean of a number's
    five largest absolute values, to two digits.
    """

    magnitudes: dict[int, list[float]]
    pooled: dict[int, float]
    largest: dict[int, float] = field(default_factory=dict)

    @classmethod
    def of(cls, table: Table) -> Self:
        """The summaries of a training table."""
        magnitudes, pooled, largest = {}, {}, {}
        for position, column in enumerate(table.values.T):
            if position in table.schema.levels:
                levels = table.schema.levels[position]
                codes = table.labels[position].coded(levels) if position in table.labels else column
                others = codes[~np.isnan(codes)] == len(levels)
                pooled[position] = float(others.mean()) if others.size else 0.0
            elif len(sizes := _sizes(column)) >= LEAST_TRAINING_VALUES:
                means = block_means(sizes)
                magnitudes[position] = [float(f"{size:.3g}") for size in _quantiles(means)]
                largest[position] = float(f"{means[-1]:.2g}")
        return cls(magnitudes, pooled, largest)

    def doubts(self, table: Table, training_labels: dict[int, pd.Index]) -> Iterator[Doubt]:
        """What is amiss in rows that were read like the training rows.

        `training_labels` has all the labels of each category, rare ones too, where they are still known.
        """
        for position, quantiles in self.magnitudes.items():
            sizes, largest = _sizes(table.values[:, position]), self.largest.get(position, quantiles[-1])
            yield from _unit_doubts(table.names[position], sizes, np.array(quantiles), largest)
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


def _unit_doubts(name: Hashable, sizes: np.ndarray, trained: np.ndarray, largest: float) -> Iterator[Doubt]:
    """Another unit multiplies every quantile alike. Another population overlaps the old one, or has another shape.

    Rows like the `largest` of training may be a small segment of it, such as its few big customers.
    """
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
        evident = factor >= EVIDENT_FACTOR and apart and alike and (ratio < 1 or new[2] > 2 * largest)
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
    """New sites are no error. Numbers in the place of words, or the reverse, and abbreviations are another coding."""
    counts = np.bincount(labels.positions + 1, minlength=len(labels.distinct) + 1)[1:]
    unknown = (counts > 0) & ~labels.spelt_as(known).distinct.isin(known)
    if not unknown.any():
        return
    new, rows = listed(labels.distinct[unknown]), int(counts[unknown].sum())
    are_all_new = rows == counts.sum() >= ENOUGH_ROWS and unknown.sum() >= 2 and len(known) and pooled < 0.2
    if are_all_new and _is_another_coding(labels.distinct[unknown], known):
        message = (
            f"Column {name!r} holds {new}, but none of its training labels, which are {listed(known)}. Code it as it "
            "was in training, or leave it empty if these labels really are new."
        )
        yield Doubt(name, "labels", message, evident=True)
    else:
        seen = "never had" if complete else "seldom or never had"
        message = f"Column {name!r}: the training rows {seen} {new}, found in {plural(rows, 'row')}."
        yield Doubt(name, "labels", f"{message} The model treats all such labels alike.")


def _is_another_coding(new: pd.Index, known: pd.Index) -> bool:
    now, before = ([str(label).casefold() for label in labels] for labels in (new, known))
    are_numbers = [pd.to_numeric(pd.Series(labels), errors="coerce").notna().all() for labels in (now, before)]
    if are_numbers[0] or are_numbers[1]:
        return bool(are_numbers[0] != are_numbers[1])
    pairs = [[sorted((one, old), key=len) for old in before] for one in now]
    return all(any(long.startswith(short) and not long[-1].isdigit() for short, long in own) for own in pairs)
