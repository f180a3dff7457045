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
from fshelpers.core.target import Numbers
from fshelpers.core.types import Estimator
from fshelpers.models.held_out import HeldOutRows
from fshelpers.models.learners import Learner, NamedModel, TunedModel
from fshelpers.models.metrics import RARE_CLASS_WARNINGS, within_range
from fshelpers.models.predictor import Predictor
from fshelpers.selection.auto.again import Choice
from fshelpers.selection.auto.candidates import Candidate, CandidateScores
from fshelpers.selection.auto.exploration import Exploration
from fshelpers.selection.auto.rankings.methods import SET_SEARCH
from fshelpers.selection.auto.sets.search import SetSearch
from fshelpers.selection.auto.sizes import panel_sizes
from fshelpers.selection.auto.units import Units
from fshelpers.selection.base import Panel, Selection
from fshelpers.stats.intervals import interval, standard_error

FINAL_ROWS = 5  # times the rows of an inner fold, for a user's estimator: a kernel's time grows with their square


@dataclass(frozen=True, kw_only=True, eq=False)
class SearchResult(Selection):
    """It holds the design and its inner folds, so an estimator keeps only what it needs of it.

    Attributes
    ----------
    verdict : {"selected", "keep_all", "no_signal"}
    method : str
        The search or the ranking that chooses the features.
    size : int
        The number of units that are kept. Those that are forced in stay even without signal.
    positions : ndarray
        Where each feature that was searched stands in the design. They differ if the design was screened.
    """

    verdict: str
    method: str
    size: int
    design: Design
    positions: np.ndarray
    exploration: Exploration

    @classmethod
    def of(cls, design: Design, exploration: Exploration, winner: Candidate, max_rows: int | None) -> Self:
        """The result of a finished exploration."""
        tried, method = exploration.tried, exploration.method_of(winner)
        size = max(winner.size, len(tried.units.kept))
        sizes = panel_sizes(exploration.smallest, exploration.largest, exploration.max_features)
        features = _chosen(exploration, method, size)
        keeps_all = winner == tried.everything and tried.units.affords_all
        return cls(
            features,
            tried.history(winner),
            _reason(tried, winner, len(np.setdiff1d(features, design.adjust)), bool(design.adjust)),
            panels={size: _chosen(exploration, method, size) for size in sizes if size},
            verdict="no_signal" if winner == tried.baseline else "keep_all" if keeps_all else "selected",
            method=method,
            size=size,
            design=design,
            positions=np.arange(len(design.table.names)),
            exploration=exploration,
            max_rows=max_rows,
        )

    def as_screened_from(self, design: Design, positions: np.ndarray, remark: str) -> Self:
        """The result as it holds for a wider design, of which even all the screened features are a selection."""
        return replace(
            self,
            order=positions[self.order],
            panels={size: positions[features] for size, features in self.panels.items()},
            reason=f"{self.reason} {remark}",
            verdict="selected" if self.verdict == "keep_all" else self.verdict,
            design=design,
            positions=positions,
        )

    def resized(self, size: int) -> Self:
        """The result, of a design that was not screened, with another of its panels as the choice."""
        if size == self.size and self.verdict != "no_signal":
            return self
        winner = self.exploration.candidate(self.method, size)
        self.exploration.attempt(winner)
        return type(self).of(self.design, self.exploration, winner, self.max_rows)

    @property
    def units(self) -> Units:
        """Those of the design that was searched."""
        return self.exploration.tried.units

    @property
    def set_search(self) -> SetSearch | None:
        """The search over sets on all rows, also where a ranking won. None if there is nothing to learn."""
        whole = self.exploration.whole
        return whole.search(self.method) or whole.search(self.exploration.leader) or whole.search(SET_SEARCH)

    @property
    def sizes(self) -> list[int]:
        """Those of the panels to show."""
        exploration = self.exploration
        sizes = panel_sizes(exploration.smallest, exploration.largest, exploration.max_features, self.size)
        return [size for size in sizes if size]

    def features_at(self, size: int) -> np.ndarray:
        """The positions of the covariates and of the best set of that size."""
        return self.positions[_chosen(self.exploration, self.method, size)]

    def features_for(self, panel: Panel) -> np.ndarray:
        if panel.family is not None:
            return self.features
        if panel.size is not None:
            return self.features_at(panel.size)
        if (search := self.set_search) is None or panel.budget is None:
            return self.features_at(0)
        free = search.within(self.units.left_of(panel.budget), self.exploration.largest - len(self.units.kept))
        return self.positions[self.units.features_of(free)]

    def names(self, features: np.ndarray) -> list[Hashable]:
        """Those of the features that are no covariates."""
        return self.design.table.names[features[~np.isin(features, self.design.adjust)]].tolist()

    def cost(self, features: np.ndarray) -> float:
        """Of the features at these positions of the design."""
        return self.units.cost_of(np.searchsorted(self.positions, features))

    def panel_table(self) -> pd.DataFrame:
        """For each size: the names of the features, their inner score with its interval, and if it is recommended."""
        tried = self.exploration.tried
        rows = []
        for size in self.sizes:
            score, low, high = interval(_panel_scores(self.exploration, self.method, size), tried.overlap)
            ends = within_range(low, high, tried.scorer.inner.metric.name)
            is_recommended = size == self.size and self.verdict != "no_signal"
            rows.append((size, self.names(self.features_at(size)), score, *ends, is_recommended))
        table = pd.DataFrame(rows, columns=["size", "features", "score", "low", "high", "recommended"])
        if self.units.has_costs:
            table["cost"] = [self.cost(self.features_at(size)) for size in self.sizes]
        return table

    def lead_of(self, features: np.ndarray) -> tuple[float, float]:
        """How much better another set scores than the chosen one on the same inner folds, and the standard error."""
        tried = self.exploration.tried
        sets = (np.searchsorted(self.positions, own) for own in (features, self.features))
        with ignoring(RARE_CLASS_WARNINGS):
            other, own = tried.scores([tried.scorer.score(tried.scorer.in_every_fold(one), quick=True) for one in sets])
        return float((other - own).mean()), standard_error(other - own, tried.overlap)

    def all_trials(self) -> pd.DataFrame:
        """The `history`, with whatever has been scored since."""
        chosen = self.history[self.history["chosen"]].iloc[0]
        return self.exploration.tried.history(Candidate(chosen["method"], chosen["size"]))

    def tuned_model(self, learner: Learner, features: np.ndarray) -> Estimator | None:
        if not len(features) or not learner.is_named or learner != self._learner:
            return None
        varies = self.design.table.varies
        wanted = set(features[varies[features]])
        for size in (self.size, len(self.units.kept), self.units.count):
            own = self.features_at(size) if size < self.units.count else self._all_features
            if set(own[varies[own]]) == wanted:
                return self._tune(size).estimator
        return None

    def panel_model(self, learner: Learner, features: np.ndarray) -> Estimator | None:
        """The model as it was tuned for the most similar size that the inner folds have scored."""
        if not learner.is_named or learner != self._learner:
            return None
        tried = self.exploration.tried
        sizes = [one.size for one in tried.trials if one.method == self.method] or [self.units.count]
        nearest = min(sizes, key=lambda size: abs(np.log(max(size, 1) / max(len(features), 1))))
        return self._tune(nearest, afresh=set(features) == set(self.features)).estimator

    def fit_predictor(self, positive: Hashable | None) -> Predictor:
        """The model on the kept features, fitted on all rows."""
        predictor = self._fitted(self._tune(self.size), self.features_at(self.size), positive)
        if isinstance(target := self.design.target, Numbers):
            searched = np.sort(_chosen(self.exploration, self.method, self.size))
            predictor.learn_errors(self.held_out(), searched, target)
        return predictor

    def fit_baseline(self) -> Predictor:
        """The model on the covariates alone, fitted on all rows."""
        return self._fitted(self._tune(0), np.array(self.design.adjust), None)

    @property
    def choice(self) -> Choice:
        """The winning method at the chosen size, for other rows of a design that was not screened."""
        return Choice(self.units, self.exploration.whole.aim, self.method, self.size)

    @property
    def plain_family(self) -> str | None:
        """The best of the models that can be written down, if ``"auto"`` chose among them and a blend."""
        plain = self._tune(self.size).plain
        return None if plain is None else plain.recipe.families[0]

    def model_of(self, family: str) -> Estimator:
        """Another named model, tuned for the kept features."""
        tried = self.exploration.tried
        with ignoring(RARE_CLASS_WARNINGS):
            return NamedModel(family).tune(tried.scorer.inner, tried.sets(self._candidate(self.size))).estimator

    def held_out(self) -> HeldOutRows:
        """What the tuned model gave for the test rows of the inner folds, each of which chose its own features."""
        tried = self.exploration.tried
        inner, sets = tried.scorer.inner, tried.sets(self._candidate(self.size))
        with ignoring(RARE_CLASS_WARNINGS):
            outputs = self._learner.held_out(inner, sets, self._tune(self.size).estimator)
        weights = np.concatenate([fold.test_weights for fold in inner.folds])
        return HeldOutRows([fold.test for fold in inner.folds], weights, np.concatenate(outputs))

    @property
    def _learner(self) -> Learner:
        return self.exploration.tried.scorer.learner

    @property
    def _all_features(self) -> np.ndarray:
        return self.positions[self.units.features_of(self.units.free)]

    def _fitted(self, tuned: TunedModel, features: np.ndarray, positive: Hashable | None) -> Predictor:
        design = self.design.with_features(np.sort(features))
        if not self._learner.is_named:
            design = sample_design(design, FINAL_ROWS * (self.max_rows or self._learner.sample_rows))
        with ignoring(RARE_CLASS_WARNINGS):
            predictor = Predictor(tuned.estimator, design.target.task, tuned.calibration, positive)
            predictor.fit_design(replace(design, table=design.table.dense()))
        return predictor

    def _candidate(self, size: int) -> Candidate:
        return self.exploration.candidate(self.method, size) if size else self.exploration.tried.baseline

    def _tune(self, size: int, afresh: bool = True) -> TunedModel:
        """Only the kept size is ever tuned `afresh`."""
        with ignoring(RARE_CLASS_WARNINGS):
            return self.exploration.tried.tuned(self._candidate(size), afresh and size == self.size)


def _chosen(exploration: Exploration, method: str, size: int) -> np.ndarray:
    units = exploration.tried.units
    return units.features(exploration.whole.at(method, size) if size > len(units.kept) else units.free, size)


def _panel_scores(exploration: Exploration, method: str, size: int) -> np.ndarray:
    """Each fold is scored with the method that the other folds prefer, so that choosing one adds no optimism."""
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
    if winner == tried.everything and not tried.units.affords_all:
        return f"Keep all that max_cost allows: no smaller set came close enough to their inner {metric} of {on_all}."
    if winner == tried.everything:
        return f"Keep them all: no smaller set came close enough to their inner {metric} of {on_all}."
    everything = "all features" if tried.units.lacks_none else "all the features that cost no more than max_cost"
    return (
        f"{plural(kept, 'feature')}, chosen by {winner.method}: the best trade of size for "
        f"score, with an inner {metric} of {score[winner]:.3g} against {on_all} for {everything}."
    )
