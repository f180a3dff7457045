"""Which candidates are tried. One ranking is scored at increasing sizes, and another only if it beats that one."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

import numpy as np

from fshelpers.selection.auto.candidates import Candidate, CandidateScores
from fshelpers.selection.auto.rankings.methods import FILTERS, JOINT_MI
from fshelpers.selection.auto.size_rule import choose_size, noise_of, penalised

PANEL_SIZES = (1, 2, 3, 5, 10, 20)
LARGER_SIZES = (35, 70, 150, 400, 1000)
FILTER_SIZES = (1, 2, 3, 4, 6, 8)
USUAL_SIZE = 10
MOST_FEATURES = LARGER_SIZES[-1]
REFINEMENTS = 2
LARGEST_REFINED = 35
LARGEST_COMPARED = 150
LEAST_LEAD = 0.01  # of the improvement over the baseline, by which another ranking must beat the first


@dataclass(frozen=True)
class Exploration:
    """`methods` maps a name to a user's selector or to None, and `step` is called after each trial."""

    tried: CandidateScores
    methods: dict[str, Any]
    max_features: int | None
    size_penalty: float
    tolerance: float
    step: Callable[[], object]

    @property
    def leader(self) -> str:
        """The ranking that wins unless another is clearly better."""
        return next(iter(self.methods))

    @property
    def largest(self) -> int:
        """The largest size that may be recommended. Thousands of features are no answer, unless asked for."""
        count = self.tried.units.count
        return min(count, self.max_features or max(MOST_FEATURES, len(self.tried.units.kept)))

    @property
    def panel_sizes(self) -> list[int]:
        """The sizes that are always scored. They depend on the arguments and the width alone, so folds agree."""
        sizes = {len(self.tried.units.kept), *PANEL_SIZES, min(self.max_features or 1, self.largest)}
        return sorted(size for size in sizes if max(len(self.tried.units.kept), 1) <= size <= self.largest)

    def run(self, try_filters: bool) -> Candidate:
        """The winner. With `try_filters`, each information filter is scored at every small size."""
        tried = self.tried
        tried.scorer.narrow(tried.sets(self.candidate(self.leader, self._usual_size)))
        for candidate in (tried.baseline, tried.everything):
            self.attempt(candidate)
        self.scan_sizes(self.leader)
        for method, own in self.methods.items():
            if own is not None or method == JOINT_MI:
                self.try_own_size(method)
            elif try_filters and method in FILTERS:
                self._try_sizes(method, FILTER_SIZES)
        for size in self._sizes_to_compare():
            for rival in self._clear_rivals(size):
                self.scan_sizes(rival)
        return self.refined()

    def candidate(self, method: str, size: int) -> Candidate:
        """At the largest size, every ranking gives the same set."""
        return self.tried.everything if size == self.tried.units.count else Candidate(method, size)

    def ranking_of(self, candidate: Candidate) -> str:
        """The ranking that orders the candidate's features. No features and all of them take the leader's."""
        return self.leader if candidate in (self.tried.baseline, self.tried.everything) else candidate.method

    def scan_sizes(self, method: str) -> None:
        """Score the panels, and larger sets for as long as one may still be worth its size penalty."""
        self._try_sizes(method, self.panel_sizes)
        for size in (size for size in LARGER_SIZES if size == self.largest or 1.3 * size < self.largest):
            candidates = [one for one in self.tried.trials if one.method == method]
            net = self.penalised_gains(candidates).mean(axis=1) if candidates else np.empty(0)
            room = 1 - self.size_penalty * np.log2(size) > net.max(initial=-np.inf) + self.size_penalty
            rising = not candidates or candidates[int(net.argmax())].size == max(one.size for one in candidates)
            if not (room or rising):
                return
            self._try_sizes(method, [size])

    def try_own_size(self, method: str) -> None:
        """Score a selector at the size that it chooses for itself, and below that where it is the best."""
        size = min(round(np.median([fold.own_size(method) for fold in self.tried.orders])), self.largest)
        self._try_sizes(method, [size])
        if self.best().method == method:
            self._try_sizes(method, [smaller for smaller in self.panel_sizes if smaller < size])

    def penalised_gains(self, candidates: list[Candidate]) -> np.ndarray:
        """Candidates by folds: the relative gain of each, less its size penalty."""
        gains = self.tried.relative_gains([self.tried.trials[one] for one in candidates])
        return penalised(gains, np.array([one.size for one in candidates]), self.size_penalty)

    def best(self) -> Candidate:
        """The candidate that the rule picks among those tried so far."""
        candidates = [one for one in self.tried.trials if one != self.tried.baseline and one.size <= self.largest]
        sizes = np.array([one.size for one in candidates])
        net = self.penalised_gains(candidates)
        favoured = [one.method == self.leader or self.methods.get(one.method, True) is not None for one in candidates]
        handicap = max(LEAST_LEAD, noise_of(net, self.tried.overlap)) * ~np.array(favoured)
        return candidates[choose_size(net - handicap[:, None], sizes, self.tried.overlap, self.tolerance)]

    def refined(self) -> Candidate:
        """Try the sizes halfway between the best and its neighbours."""
        for _ in range(REFINEMENTS):
            best = self.best()
            if best.size > LARGEST_REFINED:
                break
            method = self.ranking_of(best)
            sizes = [one.size for one in self.tried.trials if one.method == method]
            below = max((size for size in sizes if size < best.size), default=best.size)
            above = min((size for size in (*sizes, self.largest) if size > best.size), default=best.size)
            wanted = [round(np.sqrt(below * best.size))]
            if above - best.size <= USUAL_SIZE:
                wanted.append(int(np.sqrt(above * best.size) + 0.5))
            self._try_sizes(method, [size for size in wanted if below < size < above])
        return self.best()

    @property
    def _usual_size(self) -> int:
        return max(min(USUAL_SIZE, self.largest), len(self.tried.units.kept))

    def _sizes_to_compare(self) -> list[int]:
        """A little below the size that is best so far. If that is tiny, a ranking may have missed features too."""
        best, units = self.best(), self.tried.units
        scored = [one.size for one in self.tried.trials if one.method == self.leader]
        at_the_limit = best.size == self.largest < units.count
        size = best.size if at_the_limit else max((size for size in scored if size < best.size), default=best.size)
        size = min(size, LARGEST_COMPARED)
        sizes = {size, self._usual_size} if best.size < 5 and units.count > 3 * USUAL_SIZE else {size}
        return sorted(size for size in sizes if len(units.kept) < size < units.count)

    def _clear_rivals(self, size: int) -> list[str]:
        """The best ranking in a quick trial at that size, if it clearly beats the leader."""
        rivals = [method for method, own in self.methods.items() if own is None and method != JOINT_MI]
        if len(rivals) < 2:
            return []
        trials = []
        for method in rivals:
            trials.append(self.tried.quick_trial(Candidate(method, size)))
            self.step()
        gains = self.tried.relative_gains(trials)
        leads = gains.mean(axis=1) - gains[0].mean()
        clear = leads.max() > max(2 * LEAST_LEAD, noise_of(gains, self.tried.overlap))
        return [rivals[int(leads.argmax())]] if clear else []

    def _try_sizes(self, method: str, sizes: Any) -> None:
        for size in sizes:
            if max(len(self.tried.units.kept), 1) <= size <= self.largest:
                self.attempt(self.candidate(method, size))

    def attempt(self, candidate: Candidate) -> None:
        """Score a candidate."""
        self.tried.trial(candidate)
        self.step()
