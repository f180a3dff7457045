"""A table with gaps and categories as the complete, scaled matrix that a model needs."""

from typing import Any, Self

import numpy as np
from sklearn.base import BaseEstimator, TransformerMixin
from sklearn.utils import Tags
from sklearn.utils.validation import _check_feature_names_in, check_is_fitted

from fshelpers.core.inputs import read_like_training, remember_columns
from fshelpers.core.table import Table, as_table


class TableEncoder(TransformerMixin, BaseEstimator):
    """Fill gaps, spread categories and standardise, all as learnt from the training rows.

    A number's gaps take its median, and it is scaled to mean 0 and variance 1. A category becomes one centred
    indicator for each level (a gap is a level; two levels need one indicator), scaled so that their variances sum
    to 1. Every column thus has the same weight in a distance. A constant column becomes zeros.

    Attributes
    ----------
    owners_ : ndarray of int
        For each column of the output, the position of the input column that it comes from.
    """

    def fit(self, X: Any, y: Any = None) -> Self:
        """Learn the medians, levels and scales."""
        table = as_table(X)
        remember_columns(self, table)
        self._levels = {position: _levels_to_mark(table.values[:, position]) for position in table.schema.levels}
        widths = np.ones(self.n_features_in_, dtype=np.intp)
        widths[list(self._levels)] = [len(levels) for levels in self._levels.values()]
        self.owners_ = np.repeat(np.arange(self.n_features_in_), widths)
        self._medians = _medians(table.values)
        spread = self._spread(table)
        varies = np.ptp(spread, axis=0) > 0
        self._centre = spread.mean(axis=0)
        deviation = np.sqrt(np.bincount(self.owners_, spread.var(axis=0)))[self.owners_]
        self._factor = np.divide(1.0, deviation, out=np.zeros_like(deviation), where=varies & (deviation > 0))
        return self

    def transform(self, X: Any) -> np.ndarray:
        """Encode rows as the training rows were encoded."""
        spread = self._spread(read_like_training(self, X))
        spread -= self._centre
        spread *= self._factor
        return spread

    def get_feature_names_out(self, input_features: Any = None) -> np.ndarray:
        """The output's names: a number keeps its own, and an indicator is ``column=level``."""
        check_is_fitted(self)
        names = np.asarray(_check_feature_names_in(self, input_features), dtype=object)[self.owners_]
        for position, codes in self._levels.items():
            levels, spots = [*self._schema.levels[position], "(other)", "(gap)"], self.owners_ == position
            names[spots] = [f"{names[spots][0]}={levels[int(code)]}" for code in codes]
        return names

    def _spread(self, table: Table) -> np.ndarray:
        spread = table.values[:, self.owners_].astype(float, copy=False)
        np.copyto(spread, self._medians[self.owners_], where=np.isnan(spread))
        for position, codes in self._levels.items():
            spread[:, self.owners_ == position] = np.nan_to_num(table.values[:, [position]], nan=-1) == codes
        return spread

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.input_tags.allow_nan = True
        return tags


def _levels_to_mark(codes: np.ndarray) -> np.ndarray:
    present = np.unique(np.nan_to_num(codes, nan=-1))
    return present[1:] if len(present) == 2 else present


def _medians(values: np.ndarray) -> np.ndarray:
    """Each column's median without its gaps, which a sort puts last; 0 where there is nothing else."""
    ordered, columns = np.sort(values, axis=0), np.arange(values.shape[1])
    count = np.maximum((~np.isnan(values)).sum(axis=0), 1)
    return np.nan_to_num(ordered[(count - 1) // 2, columns] / 2 + ordered[count // 2, columns] / 2)
