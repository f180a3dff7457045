"""What the three estimators have in common."""

from typing import Protocol

import numpy as np

from fshelpers.core.target import Target

ALL = slice(None)

Positions = np.ndarray | slice


class InformationEstimator(Protocol):
    """A table prepared once. Each method gives bits, one entry for each feature X_j; an estimate can be below 0."""

    varies: np.ndarray

    def relevance(self, target: Target) -> np.ndarray:
        """I(X_j; Y)."""

    def shared(self, column: int, among: Positions = ALL) -> np.ndarray:
        """I(X_j; X_column), for the features j at the positions `among`."""

    def own(self) -> np.ndarray:
        """I(X_j; X_j): the most that this estimator can find in the feature."""

    def added(self, column: int, target: Target) -> np.ndarray:
        """I(X_j; Y | X_column)."""
