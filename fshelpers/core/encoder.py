"""A table with missing values and categories as the complete, scaled matrix that a model needs."""

from typing import Any, NamedTuple, Self

import numpy as np
from sklearn.base import BaseEstimator, OneToOneFeatureMixin, TransformerMixin
from sklearn.utils import Tags
from sklearn.utils.validation import check_is_fitted

from fshelpers.core.disclosure import middle_mean, round_outward
from fshelpers.core.inputs import read_like_training, remember_columns
from fshelpers.core.missing import LEAST_ROWS, relate_missingness
from fshelpers.core.table import Table, as_table
from fshelpers.core.target import Target, as_target
from fshelpers.core.target.outliers import GREAT_LEAP, find_outliers
from fshelpers.core.types import Features, RowValues

INDICATOR_LEVEL = 0.001
ANY_MISSING = object()  # in the place of a target: an indicator for each number that is missing in five rows or more


class Coding(NamedTuple):
    """How each column of an encoding follows from a value in the feature's own units, or from an indicator."""

    centre: np.ndarray
    factor: np.ndarray

    @classmethod
    def unchanged(cls, width: int) -> "Coding":
        """That of columns which are as they were given."""
        return cls(np.zeros(width), np.ones(width))

    def take(self, columns: np.ndarray) -> "Coding":
        """That of some columns."""
        return Coding(self.centre[columns], self.factor[columns])

    def encode(self, column: int, values: np.ndarray) -> np.ndarray:
        """With the encoder's own arithmetic, so that a value at a cut-off stays exactly at it."""
        return (values - self.centre[column]) * self.factor[column]

    def decode(self, column: int, encoded: np.ndarray) -> np.ndarray:
        """The values of a column that varies, without the last digits, which the encoding has blurred."""
        values = encoded.astype(float) / self.factor[column] + self.centre[column]
        digits = np.finfo(encoded.dtype).precision - 2
        size = np.abs(values - self.centre[column]).max() + abs(self.centre[column]) * 10.0 ** (digits - 13)
        return values.round(digits - int(np.ceil(np.log10(size or 1.0))))


class TableEncoder(TransformerMixin, BaseEstimator):
    """Impute, one-hot encode and standardise, all as learnt from the training rows.

    A number's missing values take its median. If being missing is related to the target (p < 0.001), the number also
    gets a missing indicator; a number with one value only, such as a tick box, becomes that indicator. A category
    becomes one centred indicator for each level (missing is a level; two levels need one indicator). Where two
    levels were all that training had, a missing value or another label is put at their mean.

    A few values that lie twenty times as far out as all others, as slips of a unit do, would crush the scale of the
    rest. Such a number is clipped to about the range of the others.

    The variances of each feature's outputs sum to 1, so every feature has the same weight in a distance. A constant
    feature becomes zeros.

    Attributes
    ----------
    owners_ : ndarray of int
        For each column of the output, the position of the feature that it comes from.

    Examples
    --------
    >>> import fshelpers as fs
    >>> import pandas as pd
    >>> table = pd.DataFrame({"age": [20, None, 40], "group": ["A", "B", "C"]})
    >>> fs.TableEncoder().fit_transform(table)[:, 0].round(2)
    array([-1.22,  0.  ,  1.22])
    """

    def fit(self, X: Features, y: RowValues | None = None) -> Self:
        """Learn the medians, levels and scales. Without y, no number gets an indicator beside it."""
        return self._fit(as_table(X), y)

    def _fit(self, table: Table, y: object, weights: np.ndarray | None = None, to_keep: bool = False) -> Self:
        remember_columns(self, table)
        present = {
            position: np.unique(np.nan_to_num(table.values[:, position], nan=-1)) for position in table.schema.levels
        }
        self._levels = {position: codes[1:] if len(codes) == 2 else codes for position, codes in present.items()}
        self._pairs = {position: codes for position, codes in present.items() if len(codes) == 2 and codes[0] >= 0}
        self._medians, two_valued = _imputed_values(table.values, weights)
        for position in np.flatnonzero(two_valued & to_keep):
            column = table.values[:, position]
            self._medians[position] = middle_mean(column[~np.isnan(column)])
        self._bounds = _bounds_against_wild_values(table, self._medians)
        self._indicated = _informatively_missing(table, y, ~table.categorical & two_valued)
        widths = np.ones(self.n_features_in_, dtype=np.intp)
        widths[list(self._levels)] = [len(levels) for levels in self._levels.values()]
        widths[self._indicated] = 2
        self.owners_ = np.repeat(np.arange(self.n_features_in_), widths)
        spread = self.unscaled(table)
        self._centre = np.average(spread, axis=0, weights=weights)
        is_constant = np.ptp(spread, axis=0) == 0
        spread -= self._centre
        own = np.average(np.square(spread, out=spread), axis=0, weights=weights)
        shared = np.where(table.categorical[self.owners_], np.bincount(self.owners_, own)[self.owners_], 0)
        deviation = np.sqrt(np.where(shared > 0, shared, own * widths[self.owners_]))
        varies = ~is_constant & (deviation > 0)
        self._factor = np.divide(1.0, deviation, out=np.zeros_like(deviation), where=varies)
        return self

    def transform(self, X: Features) -> np.ndarray:
        """Encode rows as the training rows were encoded."""
        table = read_like_training(self, X)
        spread = self.unscaled(table)
        spread -= self._centre
        for position, pair in self._pairs.items():  # one indicator cannot tell a third value from the first level
            spread[~np.isin(table.values[:, position], pair), np.searchsorted(self.owners_, position)] = 0
        spread *= self._factor
        return spread

    def get_feature_names_out(self, input_features: Any = None) -> np.ndarray:
        """The output's names: a number keeps its own, and an indicator is ``feature=level`` or ``feature=(gap)``."""
        check_is_fitted(self)
        names = OneToOneFeatureMixin.get_feature_names_out(self, input_features).astype(object)[self.owners_]
        for position, codes in self._levels.items():
            levels = [*self._schema.levels[position], "(other)", "(gap)"]
            spots = self.owners_ == position
            names[spots] = [f"{names[spots][0]}={levels[int(code)]}" for code in codes]
        names[self._indicator_spots] = [f"{name}=(gap)" for name in names[self._indicator_spots]]
        return names

    @property
    def coding(self) -> Coding:
        """The centre and the factor of each column of the output."""
        return Coding(self._centre, self._factor)

    def imputed(self, position: int) -> float:
        """What takes the place of a number that is missing."""
        return float(self._medians[position])

    def bounds(self, position: int) -> tuple[float, ...]:
        """The two ends to which a number with wild values is clipped; none for any other feature."""
        return tuple(self._bounds.get(position, ()))

    @property
    def _indicator_spots(self) -> np.ndarray:
        return np.searchsorted(self.owners_, self._indicated) + 1

    def unscaled(self, table: Table) -> np.ndarray:
        """A table that is already read, imputed and one-hot encoded but not standardised."""
        spread = table.values[:, self.owners_].astype(float, copy=False)
        np.copyto(spread, self._medians[self.owners_], where=np.isnan(spread))
        for position, bounds in self._bounds.items():
            spot = np.searchsorted(self.owners_, position)
            spread[:, spot] = spread[:, spot].clip(*bounds)
        for position, codes in self._levels.items():
            spread[:, self.owners_ == position] = np.nan_to_num(table.values[:, [position]], nan=-1) == codes
        spread[:, self._indicator_spots] = np.isnan(table.values[:, self._indicated])
        return spread

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.input_tags.allow_nan = True
        return tags


def fit_encoder(
    table: Table, target: Target | object = None, weights: np.ndarray | None = None, to_keep: bool = False
) -> TableEncoder:
    """A fitted encoder that gives arrays, whatever output the user has configured.

    Positive `weights` count the rows in its medians, means and variances. In an encoder `to_keep`, a median that
    fewer than five rows hold gives way to the mean of the middle five or six.
    """
    return TableEncoder().set_output(transform="default")._fit(table, target, weights, to_keep)


def _imputed_values(values: np.ndarray, weights: np.ndarray | None = None) -> tuple[np.ndarray, np.ndarray]:
    """What takes the place of each column's missing values, and whether the column has two values or more.

    That is the median. Beside a single value it is a lower one, so that the column shows where it was missing.
    """
    ordered = np.sort(values, axis=0)  # missing values come last
    columns = np.arange(values.shape[1])
    count = np.maximum((~np.isnan(values)).sum(axis=0), 1)
    lower, upper = ((count - 1) // 2, count // 2) if weights is None else _weighted_middle(values, weights)
    medians = np.nan_to_num(ordered[lower, columns] / 2 + ordered[upper, columns] / 2)
    two_valued = ordered[0] < ordered[count - 1, columns]
    return np.where(two_valued, medians, medians - np.maximum(np.abs(medians), 1)), two_valued


def _bounds_against_wild_values(table: Table, medians: np.ndarray) -> dict[int, tuple[float, float]]:
    """By position. Wild values are a few among many that differ, so a number that is mostly zero has none."""
    distances = table.values - medians.astype(table.values.dtype)
    np.abs(distances, out=distances)
    farthest = np.fmax.reduce(distances, axis=0)
    far, differing = (distances > farthest / GREAT_LEAP).sum(axis=0), (distances > 0).sum(axis=0)
    bounds = {}
    for position in np.flatnonzero(~table.categorical & (differing > len(distances) / 2) & (far <= differing / 5)):
        values = table.values[~np.isnan(table.values[:, position]), position]
        if (wild := find_outliers(values, GREAT_LEAP)).size:
            low, high = round_outward(*np.quantile(np.delete(values, wild), [0, 1]))
            bounds[int(position)] = float(low), float(high)
    return bounds


def _weighted_middle(values: np.ndarray, weights: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """In each sorted column, the places at which the weight of the recorded values reaches, and passes, one half."""
    recorded = np.where(np.isnan(values), 0, weights[:, None])
    running = np.take_along_axis(recorded, np.argsort(values, axis=0), axis=0).cumsum(axis=0)
    half = running[-1] / 2
    return (running >= half).argmax(axis=0), (running > half).argmax(axis=0)


def _informatively_missing(table: Table, y: object, eligible: np.ndarray) -> np.ndarray:
    """The positions, among the `eligible`, of the features whose being missing is related to the target."""
    missing = np.isnan(table.values)
    positions = np.flatnonzero(eligible & missing.any(axis=0))
    if y is None or not positions.size:
        return positions[:0]
    if y is ANY_MISSING:
        return positions[missing[:, positions].sum(axis=0) >= LEAST_ROWS]
    try:
        target = as_target(y)
    except ValueError:  # a pipeline's model may take a target that this package does not, such as several columns
        return positions[:0]
    return positions[relate_missingness(missing[:, positions], target)[1] < INDICATOR_LEVEL]
