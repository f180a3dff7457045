"""The scores of the candidates that have been tried, on one scale."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
import pandas as pd

from fshelpers.core.threads import in_threads
from fshelpers.models.fold import ALL_COLUMNS, GUESSING
from fshelpers.models.gain import is_more_than_drift
from fshelpers.models.learners import FoldScores, Sets, TunedModel
from fshelpers.selection.auto.rankings.orders import Orders
from fshelpers.selection.auto.size_rule import squared_error_per_score
from fshelpers.selection.auto.units import Units
from fshelpers.selection.scorer import SubsetScorer
from fshelpers.stats.intervals import overlap, standard_error


class Candidate(NamedTuple):
    """A search or a ranking, and how many units it is to choose."""

    method: str
    size: int


class CandidateScores:
    """Tries a candidate when it is first asked for. `orders` are those of the scorer's folds.

    The `baseline` has the covariates alone, and is the dummy model if there are none.
    """

    def __init__(self, scorer: SubsetScorer, orders: list[Orders], units: Units) -> None:
        self.scorer = scorer
        self.orders = orders
        self.units = units
        self.overlap = overlap(scorer.splits)
        self.baseline = Candidate(GUESSING, 0)
        self.everything = Candidate(ALL_COLUMNS, units.count)
        self.trials: dict[Candidate, FoldScores] = {}
        self.quick_trials: dict[Candidate, FoldScores] = {}
        self._sets: dict[Candidate, Sets] = {}
        self._tuned: dict[tuple[Candidate, bool], TunedModel] = {}

    def sets(self, candidate: Candidate) -> Sets:
        """The candidate's features in each fold."""
        if candidate == self.baseline:
            return self.scorer.in_every_fold(np.setdiff1d(self.units.fixed, self.units.kept))
        if candidate.size in (len(self.units.kept), self.units.count):
            free = self.units.free[: candidate.size - len(self.units.kept)]
            return self.scorer.in_every_fold(self.units.features_of(free))
        if candidate not in self._sets:
            orders = in_threads(lambda fold: fold.at(*candidate), self.orders, threads=self.scorer.inner.threads)
            self._sets[candidate] = [self.units.features(order, candidate.size) for order in orders]
        return self._sets[candidate]

    def cost(self, candidate: Candidate) -> float:
        """In the average fold."""
        if not self.units.has_costs:
            return candidate.size
        return float(np.mean([self.units.cost_of(features) for features in self.sets(candidate)]))

    def trial(self, candidate: Candidate) -> FoldScores:
        """The candidate with the whole model."""
        if candidate not in self.trials:
            self.trials[candidate] = self.scorer.score(self.sets(candidate))
        return self.trials[candidate]

    def quick_trial(self, candidate: Candidate) -> FoldScores:
        """The candidate with the scorer's cheaper model."""
        if candidate not in self.quick_trials:
            self.quick_trials[candidate] = self.scorer.score(self.sets(candidate), quick=True)
        return self.quick_trials[candidate]

    def tuned(self, candidate: Candidate, afresh: bool) -> TunedModel:
        """The unfitted model for the candidate's sets, as `SubsetScorer.tune` gives it."""
        if (candidate, afresh) not in self._tuned:
            self._tuned[candidate, afresh] = self.scorer.tune(self.sets(candidate), afresh)
        return self._tuned[candidate, afresh]

    def scores(self, trials: Sequence[FoldScores]) -> np.ndarray:
        """Trials by folds, less the folds in which the metric is undefined."""
        scores = np.array([trial.scores for trial in trials])
        defined = scores[:, np.isfinite(scores).all(axis=0)]
        if not defined.size:
            metric = self.scorer.inner.metric.name
            raise ValueError(
                f"{metric} is undefined in every inner fold. Use fewer folds, more rows or another metric."
            )
        return defined

    def relative_gains(self, trials: Sequence[FoldScores]) -> np.ndarray:
        """Trials by folds: the improvement over the baseline, as a share of the best one so far.

        A count of right answers moves in jumps, so if there are probabilities their Brier score has half the say.
        """
        compared = [self.trial(self.baseline), *trials, *self.trials.values()]
        shares = _shares_of_the_best_gain(self.scores(compared))
        if self.scorer.inner.task.has_probabilities and compared[0].losses is not None:
            defined = np.isfinite([trial.scores for trial in compared]).all(axis=0)
            losses = np.array([self._mean_losses(trial) for trial in compared])
            shortfall = 1 - _shares_of_the_best_gain(-losses[:, defined])
            shares = (shares + 1 - shortfall / squared_error_per_score(self.scorer.inner.task)) / 2
        return shares[: len(trials)]

    def is_surely_better(self, trial: FoldScores, other: FoldScores, level: float) -> bool:
        """By the losses of two trials of a named model on the held-out rows, at a one-sided level."""
        inner, outputs = self.scorer.inner, (trial.outputs or [], other.outputs or [])
        return inner.gain(*outputs).p_value < level and is_more_than_drift(inner.compared(*outputs), level)

    def history(self, winner: Candidate) -> pd.DataFrame:
        """One row for each candidate that was tried."""
        trials = self.quick_trials | self.trials
        last = {self.everything: 1, self.baseline: 2}
        methods = list(dict.fromkeys(method for method, _ in self.trials | self.quick_trials))
        candidates = sorted(trials, key=lambda one: (last.get(one, 0), methods.index(one.method), one.size))
        scores = self.scores([trials[candidate] for candidate in candidates])
        return pd.DataFrame(candidates).assign(
            score=scores.mean(axis=1),
            standard_error=[standard_error(row, self.overlap) for row in scores],
            chosen=[candidate == winner for candidate in candidates],
            model=[trials[candidate].model for candidate in candidates],
        )

    def _mean_losses(self, trial: FoldScores) -> list[float]:
        pairs = zip(self.scorer.folds, trial.losses or [], strict=True)
        return [float(np.mean(fold.test_weights * losses)) for fold, losses in pairs]


def _shares_of_the_best_gain(scores: np.ndarray) -> np.ndarray:
    """Each later row's gain over the first. Where nothing gains much, the typical difference sets the scale."""
    gains = scores[1:] - scores[0]
    return gains / (max(gains.mean(axis=1).max(), 0.1 * np.abs(gains).mean()) or 1.0)
