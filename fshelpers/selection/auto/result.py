"""What a search found: the features, the panels of other sizes, and the model for each."""

from collections.abc import Hashable
from dataclasses import dataclass, replace
from typing import Self

import numpy as np
import pandas as pd

from fshelpers.core.design import Design
from fshelpers.core.messages import plural
from fshelpers.core.quiet import ignoring
from fshelpers.core.sampling import sample_design
from fshelpers.core.types import Estimator
from fshelpers.models.learners import Learner, TunedModel
from fshelpers.models.metrics import RARE_CLASS_WARNINGS, within_range
from fshelpers.models.predictor import Predictor
from fshelpers.selection.auto.candidates import Candidate, CandidateScores
from fshelpers.selection.auto.exploration import Exploration
from fshelpers.selection.auto.size_rule import state_rule
from fshelpers.selection.base import Selection
from fshelpers.stats.intervals import interval

FINAL_ROWS = 5  # times the rows of an inner fold, for a user's estimator: a kernel's time grows with their square


@dataclass(frozen=True, kw_only=True, eq=False)
class SearchResult(Selection):
    """It holds the design and its inner folds, so an estimator keeps only what it needs of it.

    Attributes
    ----------
    verdict : {"selected", "keep_all", "no_signal"}
    method : str
        The ranking that orders the features.
    size : int
        The number of units that are kept. Those that are forced in stay even without signal.
    ranking : ndarray
        The free units, ranked on all rows.
    positions : ndarray
        Where each feature that was searched stands in the design. They differ if the design was screened.
    """

    verdict: str
    method: str
    size: int
    ranking: np.ndarray
    design: Design
    positions: np.ndarray
    exploration: Exploration
    max_rows: int | None

    @classmethod
    def of(
        cls, design: Design, exploration: Exploration, winner: Candidate, ranking: np.ndarray, max_rows: int | None
    ) -> Self:
        """The result of a finished exploration. Every panel is scored, so that the history holds it."""
        tried, method = exploration.tried, exploration.ranking_of(winner)
        size = max(winner.size, len(tried.units.kept))
        for panel_size in _sizes_to_show(exploration, winner.size):
            _panel_scores(exploration, method, panel_size)
        features = tried.units.features(ranking, size)
        return cls(
            features,
            tried.history(winner),
            _reason(tried, winner, len(np.setdiff1d(features, design.adjust)), bool(design.adjust)),
            panels={size: tried.units.features(ranking, size) for size in exploration.panel_sizes},
            verdict={tried.baseline: "no_signal", tried.everything: "keep_all"}.get(winner, "selected"),
            method=method,
            size=size,
            ranking=ranking,
            design=design,
            positions=np.arange(len(design.table.names)),
            exploration=exploration,
            max_rows=max_rows,
        )

    @property
    def rule(self) -> str:
        """How size was traded for score, in words."""
        return state_rule(self.exploration.size_penalty, self.exploration.tolerance)

    def features_at(self, size: int) -> np.ndarray:
        """The positions of the covariates and of the first units."""
        return self.positions[self.exploration.tried.units.features(self.ranking, size)]

    def panel_table(self) -> pd.DataFrame:
        """For each size: the names of the features, their inner score with its interval, and if it is recommended."""
        tried = self.exploration.tried
        recommended = 0 if self.verdict == "no_signal" else self.size
        rows = []
        for size in _sizes_to_show(self.exploration, recommended):
            score, low, high = interval(_panel_scores(self.exploration, self.method, size), tried.overlap)
            ends = within_range(low, high, tried.scorer.inner.metric.name)
            rows.append((size, self._names_at(size), score, *ends, size == recommended))
        return pd.DataFrame(rows, columns=["size", "features", "score", "low", "high", "recommended"])

    def tuned_model(self, learner: Learner, features: np.ndarray) -> Estimator | None:
        if not len(features) or not learner.is_named or learner != self._learner:
            return None
        varies = self.design.table.varies
        wanted = set(features[varies[features]])
        for size in sorted({*self.exploration.panel_sizes, self.size, self.exploration.tried.units.count}):
            own = self.features_at(size)
            if set(own[varies[own]]) == wanted:
                return self._tune(size).estimator
        return None

    def fit_predictor(self, positive: Hashable | None) -> Predictor:
        """The model on the kept features, fitted on all rows."""
        model, calibration = self._tune(self.size)
        design = self.design.with_features(np.sort(self.features_at(self.size)))
        if not self._learner.is_named:
            design = sample_design(design, FINAL_ROWS * (self.max_rows or self._learner.sample_rows))
        with ignoring(RARE_CLASS_WARNINGS):
            predictor = Predictor(model, design.target.task, calibration, positive)
            return predictor.fit_design(replace(design, table=design.table.dense()))

    @property
    def _learner(self) -> Learner:
        return self.exploration.tried.scorer.learner

    def _tune(self, size: int) -> TunedModel:
        tried = self.exploration.tried
        candidate = self.exploration.candidate(self.method, size) if size else tried.baseline
        with ignoring(RARE_CLASS_WARNINGS):
            return tried.scorer.tune(tried.sets(candidate), afresh=size == self.size)

    def _names_at(self, size: int) -> list[Hashable]:
        features = self.features_at(size)
        return self.design.table.names[features[~np.isin(features, self.design.adjust)]].tolist()


def _sizes_to_show(exploration: Exploration, recommended: int) -> list[int]:
    return sorted({*exploration.panel_sizes, recommended} - {0})


def _panel_scores(exploration: Exploration, method: str, size: int) -> np.ndarray:
    """Each fold is scored with the ranking that the other folds prefer, so that choosing one adds no optimism."""
    rivals = [exploration.candidate(rival, size) for rival in dict.fromkeys([exploration.leader, method])]
    scores = exploration.tried.scores([exploration.tried.trial(rival) for rival in rivals])
    preferred = (scores.sum(axis=1, keepdims=True) - scores).argmax(axis=0)
    return scores[preferred, np.arange(scores.shape[1])]


def _reason(tried: CandidateScores, winner: Candidate, kept: int, adjusted: bool) -> str:
    """Why the search ended where it did."""
    metric = tried.scorer.inner.metric.name
    score = dict(zip(tried.trials, tried.scores(list(tried.trials.values())).mean(axis=1), strict=True))
    if winner == tried.baseline:
        baseline = "the covariates alone" if adjusted else "the dummy baseline"
        return (
            f"No signal: the best inner {metric}, {max(score.values()):.3g}, is within chance of the "
            f"{score[tried.baseline]:.3g} of {baseline}. More rows, other features or another model may show one."
        )
    on_all = f"{score[tried.everything]:.3g}"
    if winner == tried.everything:
        return f"Keep them all: no smaller set came close enough to their inner {metric} of {on_all}."
    return (
        f"{plural(kept, 'feature')}, ranked by {winner.method}: the best trade of size for "
        f"score, with an inner {metric} of {score[winner]:.3g} against {on_all} for all features."
    )
