"""A user's own estimator, which is used as it is given."""

from dataclasses import dataclass

import numpy as np

from fshelpers.core.target import Classes
from fshelpers.core.types import Estimator
from fshelpers.models.calibration import class_scores
from fshelpers.models.fold import EncodedFold
from fshelpers.models.learners.base import FoldScores, InnerFolds, Learner, Sets, TunedModel

TRUST = 0.1


@dataclass(frozen=True)
class UserEstimator(Learner):
    """Nothing is tuned, but a classifier's scores are calibrated."""

    estimator: Estimator

    is_named = False
    sample_rows = 2000

    @property
    def model(self) -> Estimator:
        return self.estimator

    def default_folds(self, rows: int) -> tuple[int, int]:
        return 5, 2 if rows < 200 else 1

    def score(self, inner: InnerFolds, sets: Sets, quick: bool = False) -> FoldScores:
        scores = inner.each(lambda fold, features: fold.score(self.estimator, features), sets)
        return FoldScores(type(self.estimator).__name__, np.array(scores))

    def tune(self, inner: InnerFolds, sets: Sets, afresh: bool = False) -> TunedModel:
        if not inner.task.has_probabilities:
            return TunedModel(self.estimator)
        return TunedModel(self.estimator, inner.calibration(inner.each(self._class_scores, sets), TRUST))

    def _class_scores(self, fold: EncodedFold, features: np.ndarray) -> np.ndarray:
        assert isinstance(fold.train.target, Classes)
        return class_scores(*fold.fit(self.estimator, features), fold.train.target.class_labels)
