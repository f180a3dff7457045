"""Judging with a user's own estimator."""

from typing import Any

import numpy as np

from fshelpers.core.target import Classes
from fshelpers.core.threads import in_threads
from fshelpers.models.calibration import Calibration, class_scores
from fshelpers.selection.scoring.fold import FoldScorer
from fshelpers.selection.scoring.trial import FoldScores, InnerJudge, Sets

TRUST = 0.1


class EstimatorJudge(InnerJudge):
    """The estimator is used as it is given."""

    def __init__(self, estimator: Any, folds: list[FoldScorer], threads: int) -> None:
        super().__init__(folds, threads)
        self.estimator = estimator

    def trial(self, sets: Sets) -> FoldScores:
        scores = in_threads(self._score, self.folds, sets, threads=self.threads)
        return FoldScores(type(self.estimator).__name__, np.array(scores))

    def model_for(self, sets: Sets, afresh: bool = False) -> tuple[Any, Calibration | None]:
        if not isinstance(self.folds[0].train.target, Classes):
            return self.estimator, None
        scores = in_threads(self._class_scores, self.folds, sets, threads=self.threads)
        return self.estimator, self.calibration(scores, TRUST)

    def _score(self, fold: FoldScorer, features: np.ndarray) -> float:
        return fold.score(self.estimator, features)

    def _class_scores(self, fold: FoldScorer, features: np.ndarray) -> np.ndarray:
        assert isinstance(fold.train.target, Classes)
        return class_scores(*fold.fit(self.estimator, features), fold.train.target.class_labels)
