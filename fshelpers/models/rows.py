"""What the named models are fitted on."""

from dataclasses import dataclass, replace
from typing import Self

import numpy as np

from fshelpers.core.design import Design
from fshelpers.core.encoder import Coding
from fshelpers.core.folds import Fold
from fshelpers.core.sampling import weighted_sample
from fshelpers.core.target import Target
from fshelpers.stats.association import squared_covariances, weighted_residuals

TUNING_FOLDS = 4


@dataclass(frozen=True, eq=False)
class TrainingRows:
    """Encoded features, their target, and that target as the matrix `Y` that least squares fits.

    `weights` average 1. `folds` tune a penalty where rows are grouped or in time order; otherwise they are None, and
    each row is left out in turn. A `draft` model is one of many that are only compared, and is fitted more coarsely.
    `coding` leads back from X to the features' own units, if it is known.
    """

    X: np.ndarray
    Y: np.ndarray
    target: Target
    weights: np.ndarray
    folds: list[Fold] | None = None
    draft: bool = False
    coding: Coding | None = None

    @classmethod
    def of(cls, X: np.ndarray, design: Design, draft: bool = False, coding: Coding | None = None) -> Self:
        """The rows of a design, of which X is the encoding."""
        target = design.target.winsorised()
        given = design.weights
        weights = given / given.mean() if given is not None and given.any() else np.ones(len(X))
        return cls(X, target.matrix(compact=True), target, weights, _tuning_folds(design), draft, coding)

    @property
    def wide(self) -> bool:
        """Whether there are so many columns that a model can fit the rows almost exactly."""
        return self.X.shape[1] > len(self.X) / 2

    def squared_covariances(self) -> np.ndarray:
        """Each column's squared covariance with the target, summed over the outputs."""
        return squared_covariances(self.X, weighted_residuals(self.Y, self.weights))

    def with_columns(self, columns: np.ndarray) -> Self:
        """Some columns of X."""
        return replace(self, X=self.X[:, columns], coding=self.coding and self.coding.take(columns))

    def take(self, rows: np.ndarray) -> Self:
        """Some rows, given in rising order."""
        folds = self.folds and [
            (np.flatnonzero(np.isin(rows, train)), np.flatnonzero(np.isin(rows, test))) for train, test in self.folds
        ]
        return replace(
            self, X=self.X[rows], Y=self.Y[rows], target=self.target.take(rows), weights=self.weights[rows], folds=folds
        )

    def at_most(self, count: int) -> Self:
        """A sample of about `count` rows, if there are more. It keeps a rare class or event, at a lower weight."""
        if len(self.X) <= count:
            return self
        rows, factors = weighted_sample(self.target, np.arange(len(self.X)), count)
        return replace(self.take(rows), weights=self.weights[rows] * factors)


def _tuning_folds(design: Design) -> list[Fold] | None:
    blocks = design.times if design.groups is None else design.group_codes
    return design.folds(TUNING_FOLDS) if blocks is not None and np.ptp(blocks) else None
