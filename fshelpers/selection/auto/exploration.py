"""Which candidates are cross-validated, and which of them wins.

A set search proposes a size from its evidence on all rows, and another candidate must clearly beat that one. A few
inner folds are too noisy to be given more say. A ranking proposes nothing, and is scored at increasing sizes.
"""

from collections.abc import Callable, Iterable
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np

from fshelpers.selection.auto.candidates import Candidate, CandidateScores
from fshelpers.selection.auto.rankings.methods import FILTERS, JOINT_MI
from fshelpers.selection.auto.rankings.orders import Orders
from fshelpers.selection.auto.size_rule import SizeRule, choose_size, noise_against, noise_of
from fshelpers.selection.auto.sizes import LARGER_SIZES, MOST_FEATURES, SMALL_SIZES, dense_size

FILTER_SIZES = (1, 2, 3, 4, 6, 8)
USUAL_SIZE = 10
REFINEMENTS = 2
LARGEST_REFINED = 35
LARGEST_COMPARED = 150
MANY_TIMES = 10
LEAST_STEP = 1.3  # from one size that is scored to the next
LEAST_LEAD = 0.01  # of the improvement over the baseline, by which a candidate must beat the favoured one
CLEAR_LEAD, VERY_CLEAR_LEAD = 1.0, 2.0  # standard errors, likewise. The latter where the rows give no second test
WHOLE_IMPROVEMENT = 1.0  # as a handicap, it puts a candidate out of the running
LEVEL_OF_A_LARGER_SET = 0.025  # one-sided, as the end of a 95% interval is
# The evidence for many small effects over that for a few large ones, from which many features are proposed.
DENSE, DENSE_WITHIN_A_BUDGET = 1.25, 0.5


@dataclass(frozen=True)
class Exploration:
    """`whole` ranks and searches on all rows.

    `methods` maps a name to a user's selector or to None, and `step` is called after each trial.
    """

    tried: CandidateScores
    whole: Orders
    methods: dict[str, Any]
    max_features: int | None
    rule: SizeRule
    step: Callable[[], object]

    @property
    def leader(self) -> str:
        """The method that wins unless another is clearly better."""
        return next(iter(self.methods))

    @cached_property
    def smallest(self) -> int:
        """The smallest size that may be recommended."""
        return max(len(self.tried.units.kept), 1)

    @cached_property
    def largest(self) -> int:
        """The largest size that may be recommended. Thousands of features are no answer, unless asked for."""
        return min(self.tried.units.most_affordable, self.max_features or max(MOST_FEATURES, self.smallest))

    @cached_property
    def proposals(self) -> list[Candidate]:
        """What the leader's evidence speaks for, the favourite first. Beside many features, it proposes a few too."""
        if (search := self.whole.search(self.leader)) is None:
            return []
        forced = len(self.tried.units.kept)
        supported = search.supported_size(self.largest - forced)
        sizes = [max(forced + supported, 1)]
        if search.dense_support() > (DENSE_WITHIN_A_BUDGET if self.rule.within_a_budget else DENSE):
            sizes.insert(0, min(max(dense_size(self.tried.units.count), sizes[0]), self.largest))
        return [self.candidate(self.leader, size) for size in dict.fromkeys(sizes)]

    def run(self) -> Candidate:
        """The winner. Nothing is known of a user's estimator, so for one every method is tried."""
        tried = self.tried
        is_guided = bool(self.proposals) and tried.scorer.learner.is_named
        usual = self.proposals[-1] if is_guided else self.candidate(self.leader, self._usual_size)
        tried.scorer.narrow(tried.sets(usual))
        for candidate in (tried.baseline, tried.everything, *self.proposals):
            self.attempt(candidate)
        if is_guided:
            self._go_beyond(self.proposals[0])
        else:
            self.scan_sizes(self.leader)
        for method, own in self.methods.items():
            if own is not None or method == JOINT_MI:
                self.try_own_size(method)
            elif not tried.scorer.learner.is_named and method in FILTERS:
                self._try_sizes(method, FILTER_SIZES)
        if not is_guided or self._misses_something(self.proposals[0]):
            self.try_rivals()
        return self.refined()

    def candidate(self, method: str, size: int) -> Candidate:
        """At the largest size, every method gives the same set."""
        return self.tried.everything if size == self.tried.units.count else Candidate(method, size)

    def method_of(self, candidate: Candidate) -> str:
        """The method that orders the candidate's features. No features and all of them take the leader's."""
        return self.leader if candidate in (self.tried.baseline, self.tried.everything) else candidate.method

    def scan_sizes(self, method: str) -> None:
        """Score small sets, and larger ones for as long as one may still be worth its size penalty."""
        self._try_sizes(method, sorted({self.smallest, *SMALL_SIZES, min(self.max_features or 1, self.largest)}))
        for size in self._steps(LARGER_SIZES):
            candidates = [one for one in self.tried.trials if one.method == method]
            net = self.penalised_gains(candidates).mean(axis=1) if candidates else np.empty(0)
            room = 1 - self.rule.size_penalty * np.log2(size) > net.max(initial=-np.inf) + self.rule.size_penalty
            rising = not candidates or candidates[int(net.argmax())].size == max(one.size for one in candidates)
            if not (room or rising):
                return
            self._try_sizes(method, [size])

    def try_own_size(self, method: str) -> None:
        """Score a selector at the size that it chooses for itself, and below that where it is the best."""
        size = min(round(np.median([fold.own_size(method) for fold in self.tried.orders])), self.largest)
        self._try_sizes(method, [size])
        if self.best().method == method:
            self._try_sizes(method, [smaller for smaller in SMALL_SIZES if smaller < size])

    def try_rivals(self) -> None:
        """Compare the other built-in methods with the leader, and score any that is clearly better at more sizes."""
        for size in self._sizes_to_compare():
            for rival in self._clear_rivals(size):
                self.scan_sizes(rival)

    def penalised_gains(self, candidates: list[Candidate]) -> np.ndarray:
        """Candidates by folds: the relative gain of each, less its size penalty."""
        gains = self.tried.relative_gains([self.tried.trials[one] for one in candidates])
        return gains - np.array([[self.rule.charge(one.size, self.tried.cost(one))] for one in candidates])

    def best(self) -> Candidate:
        """The candidate that the rule picks among those tried so far."""
        candidates = [one for one in self.tried.trials if one != self.tried.baseline and one.size <= self.largest]
        net, overlap = self.penalised_gains(candidates), self.tried.overlap
        own = [self.methods.get(one.method) is not None for one in candidates]
        if self.proposals:
            favoured = [one == self.proposals[0] for one in candidates]
            noise = noise_against(net, favoured.index(True), overlap)
        else:
            favoured = [self.method_of(one) == self.leader for one in candidates]
            noise = noise_of(net, overlap)
        is_noisy = len(self.proposals) > 1 or (self.proposals and not self.tried.scorer.learner.is_named)
        margin = max(VERY_CLEAR_LEAD if is_noisy else CLEAR_LEAD, self.rule.tolerance)
        handicap = max(LEAST_LEAD, margin * noise) * ~np.logical_or(favoured, own)
        handicap[[self._may_be_luck(one) for one in candidates]] += WHOLE_IMPROVEMENT
        sizes = np.array([one.size for one in candidates])
        return candidates[choose_size(net - handicap[:, None], sizes, overlap, self.rule.tolerance)]

    def refined(self) -> Candidate:
        """Try the sizes halfway between the best and its neighbours, unless it is a set search's own proposal."""
        best = self.best()
        if len(self.proposals) == 1 and best.size > (proposed := self.proposals[0].size) and proposed <= USUAL_SIZE:
            # A larger set may have won only because the proposal holds some features by luck.
            self._try_sizes(self.leader, [size for size in SMALL_SIZES if size < proposed])
            best = self.best()
        for _ in range(REFINEMENTS):
            if best.size > LARGEST_REFINED or best in self.proposals:
                break
            method = self.method_of(best)
            sizes = [one.size for one in self.tried.trials if one.method == method]
            below = max((size for size in sizes if size < best.size), default=best.size)
            above = min((size for size in (*sizes, self.largest) if size > best.size), default=best.size)
            wanted = [round(np.sqrt(below * best.size))]
            if above - best.size <= USUAL_SIZE and not (self.proposals and method == self.leader):
                wanted.append(int(np.sqrt(above * best.size) + 0.5))
            self._try_sizes(method, [size for size in wanted if below < size < above])
            best = self.best()
        return best

    def attempt(self, candidate: Candidate) -> None:
        """Score a candidate."""
        self.tried.trial(candidate)
        self.step()

    def _go_beyond(self, proposal: Candidate) -> None:
        """Score larger sets while they keep gaining, or while all features show that more is to be had."""
        count = self.tried.units.count
        best = proposal
        is_rising = count > MANY_TIMES * proposal.size  # so many others would hide the gain of a few more
        limit = [self.largest] if self.rule.within_a_budget else []
        for size in self._steps(sorted({USUAL_SIZE, 2 * USUAL_SIZE, *LARGER_SIZES, *limit})):
            if not proposal.size < size < count or (size < 2 * proposal.size and size not in limit):
                continue
            needed = LEAST_LEAD + self.rule.size_penalty * np.log2(size / best.size)
            if not is_rising and self._lead(self.tried.everything, best)[0] < needed:
                return
            self.attempt(larger := Candidate(self.leader, size))
            if is_rising := self._lead(larger, best)[0] > needed:
                best = larger

    def _may_be_luck(self, candidate: Candidate) -> bool:
        """Whether a larger set than the proposal lacks a sure gain on the held-out rows. Folds can agree by luck."""
        trials = self.tried.trials
        if not self.proposals or candidate.size <= self.proposals[0].size or trials[candidate].outputs is None:
            return False
        return not self.tried.is_surely_better(trials[candidate], trials[self.proposals[0]], LEVEL_OF_A_LARGER_SET)

    def _misses_something(self, proposal: Candidate) -> bool:
        """Whether all features do clearly better, as they may if the search's own model does not suit the target."""
        lead, noise = self._lead(self.tried.everything, proposal)
        return lead > max(5 * LEAST_LEAD, 2 * noise)

    def _lead(self, one: Candidate, other: Candidate) -> tuple[float, float]:
        """The difference of two relative gains, and its standard error."""
        gains = self.tried.relative_gains([self.tried.trials[one], self.tried.trials[other]])
        return float((gains[0] - gains[1]).mean()), noise_against(gains, 1, self.tried.overlap)

    def _steps(self, sizes: Iterable[int]) -> list[int]:
        """Those that are the largest size, or are well below it."""
        return [size for size in sizes if size == self.largest or LEAST_STEP * size < self.largest]

    @property
    def _usual_size(self) -> int:
        return max(min(USUAL_SIZE, self.largest), self.smallest)

    def _sizes_to_compare(self) -> list[int]:
        """A little below the size that is best so far. If that is tiny, a method may have missed features too."""
        best, units = self.best(), self.tried.units
        scored = [one.size for one in self.tried.trials if one.method == self.leader]
        at_the_limit = best.size == self.largest < units.count
        size = best.size if at_the_limit else max((size for size in scored if size < best.size), default=best.size)
        size = min(size, LARGEST_COMPARED)
        sizes = {size, min(self._usual_size, max(units.count // 3, 3))} if size < 5 else {size}
        return sorted(size for size in sizes if len(units.kept) < size < units.count and size <= self.largest)

    def _clear_rivals(self, size: int) -> list[str]:
        """The best method in a quick trial at that size, if it clearly beats the leader."""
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

    def _try_sizes(self, method: str, sizes: Iterable[int]) -> None:
        for size in sizes:
            if self.smallest <= size <= self.largest:
                self.attempt(self.candidate(method, size))
