"""What every judge offers."""

from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np

from fshelpers.models.calibration import Calibration, calibrate
from fshelpers.selection.scoring.fold import FoldScorer

Sets = Sequence[np.ndarray]  # the positions of the features to use in each fold


class FoldScores(NamedTuple):
    """The name of a model and its score in each fold. A named one adds its outputs and squared errors, row by row."""

    model: str
    scores: np.ndarray
    losses: list[np.ndarray] | None = None
    outputs: list[np.ndarray] | None = None


class InnerJudge:
    """Fits a model in every inner fold, and fits nothing twice."""

    def __init__(self, folds: list[FoldScorer], threads: int) -> None:
        self.folds = folds
        self.threads = threads

    def trial(self, sets: Sets) -> FoldScores:
        """Score the model."""
        raise NotImplementedError

    def quick_trial(self, sets: Sets) -> FoldScores:
        """Score a cheaper model that still tells good sets from bad ones. Compare it with other quick trials only."""
        return self.trial(sets)

    def narrow(self, sets: Sets) -> None:
        """From now on, leave out the members of a blend that are of no use on these sets."""

    def model_for(self, sets: Sets, afresh: bool = False) -> tuple[Any, Calibration | None]:
        """The unfitted model for such sets, and the calibration of its scores if it does not calibrate itself.

        `afresh` gives the members that were left out another chance.
        """
        raise NotImplementedError

    def weights_of(self, fold: FoldScorer) -> np.ndarray:
        """The weights of a fold's test rows, scaled to average about 1."""
        if fold.test.weights is None or fold.train.weights is None:
            return np.ones(fold.test.n_rows)
        return fold.test.weights / np.concatenate([fold.train.weights, fold.test.weights]).mean()

    def calibration(self, scores: list[np.ndarray], trust: float) -> Calibration:
        """The calibration of each fold's held-out scores, rows by classes."""
        codes = np.concatenate([fold.test.target.values for fold in self.folds])
        weights = np.concatenate([self.weights_of(fold) for fold in self.folds])
        return calibrate(np.concatenate(scores), codes, weights, trust)
