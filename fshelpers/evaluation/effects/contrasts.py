"""Features as the columns of a regression whose coefficients are in the features' own units."""

from collections.abc import Hashable
from typing import NamedTuple

import numpy as np

from fshelpers.core.disclosure import LEAST_ROWS
from fshelpers.core.table import Table

MISSING = "(missing)"
OTHER = "(other)"


class Contrast(NamedTuple):
    """One column: a number, or the indicator of a `level`, which is compared with the `reference` level.

    `compared` marks the rows that it says something about.
    """

    position: int
    values: np.ndarray
    compared: np.ndarray
    level: Hashable = None
    reference: Hashable = None

    @property
    def rests_on_few_rows(self) -> bool:
        """Whether it is of a rare level, or of a number that has one value in all but a few rows."""
        counts = np.unique(self.values, return_counts=True)[1]
        return 0 < counts.sum() - counts.max() < LEAST_ROWS


def contrasts_of(table: Table, position: int) -> list[Contrast]:
    """A category's levels against its most frequent one. A number's missing values get an indicator of their own."""
    values = table.values[:, position].astype(float)
    missing, every = np.isnan(values), np.ones(len(values), dtype=bool)
    if position in table.schema.levels:
        names = [*table.schema.levels[position], OTHER, MISSING]
        codes = np.where(missing, len(names) - 1, values).astype(np.intp)
        reference, *others = np.unique(codes)
        levels = [
            Contrast(position, (codes == code) * 1.0, np.isin(codes, [code, reference]), names[code], names[reference])
            for code in others
        ]
        return levels or [Contrast(position, np.zeros(len(codes)), every)]
    if missing.all() or not missing.any():
        return [Contrast(position, np.nan_to_num(values), every)]
    present = values[~missing]
    if present.min() == present.max():
        return [Contrast(position, missing.astype(float), every, MISSING, "present")]
    median = np.median(present)
    imputed = Contrast(position, np.where(missing, median, values), ~missing)
    return [imputed, Contrast(position, missing.astype(float), every, MISSING, f"the median, {median:g}")]
