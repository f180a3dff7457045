"""Scoring sets of features on inner folds, and tuning the model that goes with a set."""

from dataclasses import dataclass
from typing import Self

import numpy as np
from sklearn.utils import check_random_state

from fshelpers.core.design import Design
from fshelpers.core.folds import Fold
from fshelpers.core.sampling import sample_fold
from fshelpers.core.sparse import SparseTable
from fshelpers.core.types import CrossValidation, Estimator
from fshelpers.models.fold import EncodedFold
from fshelpers.models.learners import FoldScores, InnerFolds, Learner, Sets, TunedModel
from fshelpers.models.metrics import Metric
from fshelpers.models.sparse import made_dense


@dataclass
class SubsetScorer:
    """A learner on the inner folds of a design. `splits` has the rows of each fold, before they were sampled."""

    learner: Learner
    inner: InnerFolds
    splits: list[Fold]

    @classmethod
    def of(
        cls,
        learner: Learner,
        design: Design,
        metric: Metric,
        rng: np.random.RandomState,
        cv: CrossValidation = None,
        max_rows: int | None = None,
        threads: int = 1,
    ) -> Self:
        """Draw the folds, and sample each side of each down to `max_rows`. The learner has defaults for both."""
        count, repeats = learner.default_folds(design.n_rows)
        splits = design.folds(count, repeats, rng) if cv is None else design.folds(cv, 1, rng)
        most = max_rows or learner.sample_rows
        folds = [EncodedFold(*sample_fold(design, split, most, rng, learner.is_named), metric) for split in splits]
        return cls(learner, InnerFolds(folds, threads), splits)

    @property
    def folds(self) -> list[EncodedFold]:
        """The inner folds."""
        return self.inner.folds

    def in_every_fold(self, features: np.ndarray) -> Sets:
        """One set of features, for a choice that does not depend on the fold."""
        return [features] * len(self.folds)

    def score(self, sets: Sets, quick: bool = False) -> FoldScores:
        """The held-out score in each fold. A `quick` one compares only with other quick ones."""
        return self.learner.score(self.inner, sets, quick)

    def narrow(self, sets: Sets) -> None:
        """From now on, leave out the members of a blend that are of no use on these sets."""
        self.learner = self.learner.narrowed(self.inner, sets)

    def tune(self, sets: Sets, afresh: bool = False) -> TunedModel:
        """The unfitted model for such sets. `afresh` gives the members that were left out another chance."""
        return self.learner.tune(self.inner, sets, afresh)


def tuned_for(learner: Learner, design: Design, features: np.ndarray, metric: Metric) -> str | Estimator:
    """The unfitted model for those features. A named one is tuned on inner folds of the design."""
    if not learner.is_named or not len(features):
        return learner.model
    if isinstance(design.table, SparseTable):
        design, features = made_dense(design, features), np.arange(len(features))
    scorer = SubsetScorer.of(learner, design, metric, check_random_state(0))
    return scorer.tune(scorer.in_every_fold(features)).estimator
