"""The search over sets on one lot of training rows, in terms of the design's units."""

from collections.abc import Collection
from dataclasses import replace
from functools import cached_property
from math import log

import numpy as np
import pandas as pd

from fshelpers.core.design import Design
from fshelpers.models.learners import Shape
from fshelpers.models.rows import TrainingRows
from fshelpers.models.tasks import task_of
from fshelpers.selection.auto.sets.criterion import Criterion, dense_evidence
from fshelpers.selection.auto.sets.moves import Moves, Set
from fshelpers.selection.auto.sets.response import WorkingResponse
from fshelpers.selection.auto.sets.shortlist import shortlist
from fshelpers.selection.auto.sets.terms import LEADING_UNITS, Basis, flexible_terms, linear_terms, with_differences
from fshelpers.selection.auto.size_rule import SizeRule, squared_error_per_score
from fshelpers.selection.auto.units import Units

LARGEST_SWAPPED = 10
LARGEST_GROWN = 30
LOOK_AHEAD = 2  # sizes, since a pair may help where neither half does
MOST_CURVED_FIXED = 30
MOST_ROWS_FOR_DENSE = 2000
LEAST_LUCK = 2.0  # nats for each unit, however few are left to choose from
LEAST_EVIDENCE = 3.0  # nats
PRIOR_POWER = 3.0  # the prior odds of a unit fall as this power of its place in the ranking
PRIOR_OFFSET = 2
NEAR_COPY = 0.9  # a correlation
REDUNDANCY_POWER = 6.0


class SetSearch:
    """Sizes count the free units. Small sets are searched in full, larger ones grow one unit at a time.

    `order` ranks the free units, and `rows` are encoded, with the unit that `owners` says owns each column. `shape`
    says which effects the search looks for.
    """

    def __init__(
        self,
        design: Design,
        rows: TrainingRows,
        owners: np.ndarray,
        units: Units,
        order: np.ndarray,
        *,
        metric: str,
        shape: Shape,
        rule: SizeRule,
    ) -> None:
        self._units = units
        self._rule = rule
        self._rows, self._is_fixed = rows, np.isin(owners, units.fixed)
        self._evidence: dict[Set, float] = {}
        self._error_per_score = squared_error_per_score(task_of(rows.target))
        leading = np.isin(owners, [*units.fixed, *order[:LEADING_UNITS]])
        response = WorkingResponse.of(rows.with_columns(leading), design, metric)
        listed, pairs = shortlist(rows.X, owners, order, leading, response, shape == "interactions")
        self._listed = pd.unique(np.concatenate([listed, units.cheap_ones(order)]))
        number = {unit: place for place, unit in enumerate(self._listed.tolist())}
        pairs = [(number[one], number[other]) for one, other in pairs]
        places = pd.Index(order).get_indexer(self._listed)
        in_pairs = np.unique(np.array(pairs, dtype=np.intp))
        places[in_pairs] = np.minimum(places[in_pairs], LEADING_UNITS)  # a ranking cannot see what the scan saw
        log_prior = -np.log(PRIOR_OFFSET + places)
        blocks = [rows.X[:, owners == unit] for unit in [*self._listed, *units.fixed]]
        if shape != "lines" and len(units.fixed) <= MOST_CURVED_FIXED:
            terms = flexible_terms(blocks, np.pad(log_prior, (0, len(units.fixed))), response, shape == "interactions")
        else:
            terms = linear_terms(blocks, response)
        self._terms = with_differences(terms, pairs, response)
        self._criterion = Criterion(self._terms, len(self._listed), response)
        self._moves = self._allowed_moves(PRIOR_POWER * log_prior, pairs)

    def best(self, size: int) -> np.ndarray:
        """The best set, with its most useful unit first. Beyond the sizes that are searched, the largest set."""
        while len(self._sets) <= min(size, LARGEST_GROWN) and (grown := self._moves.grown(self._sets[-1])):
            self._sets.append(grown)
        return self._named(self._sets[min(size, len(self._sets) - 1)])

    def good(self, size: int) -> np.ndarray:
        """As `best`, from a shorter search, and in no order. It serves in inner folds, which need only a few sizes."""
        units = self._marker if size and self._marker else self._moves.good_set(min(size, LARGEST_SWAPPED))
        return self._listed[sorted(self._moves.grown_to(units, min(size, LARGEST_GROWN)))]

    def supported_size(self, largest: int) -> int:
        """The size that the evidence speaks for, after the luck of a search and the size penalty are allowed for."""
        reach = min(largest, LARGEST_SWAPPED)
        while True:
            self.best(reach)
            size = self._best_size(self._sets[: reach + 1])
            if size + LOOK_AHEAD <= reach or reach >= min(largest, LARGEST_GROWN):
                return size
            reach += 1

    def dense_support(self) -> float:
        """The evidence for many small effects, over that for the best small set. It is 0 unless rows are few."""
        if not self._rows.wide or len(self._rows.X) > MOST_ROWS_FOR_DENSE:
            return 0.0
        dense = dense_evidence(self._rows.X, self._is_fixed, self._criterion.response)
        sets = self._sets if self._marker is None else self._moves.best_sets(LARGEST_SWAPPED)
        return dense / max(*map(self._support, sets), LEAST_EVIDENCE)

    def within(self, budget: float, largest: int) -> np.ndarray:
        """The set that the evidence speaks for, of up to ten free units, among those that cost at most this."""
        sets = replace(self._moves, budget=budget).best_sets(min(largest, LARGEST_SWAPPED))
        return self._named(sets[self._best_size(sets)])

    def without(self, banned: Collection[int], size: int) -> np.ndarray:
        """A good set of that size, or as near to it as there is one, that has none of these units."""
        moves = replace(self._moves, costs=np.where(np.isin(self._listed, list(banned)), np.inf, self._moves.costs))
        return self._named(moves.grown_to(moves.good_set(min(size, LARGEST_SWAPPED)), size))

    def replacements(self, chosen: np.ndarray, unit: int) -> pd.Series:
        """By other unit, the share that it wins back of the evidence that the `chosen` lose without this one."""
        places = pd.Index(self._listed).get_indexer(chosen)
        if (places < 0).any():
            return pd.Series(dtype=float)
        rest = frozenset(places[chosen != unit].tolist())
        gains = pd.Series(self._criterion.with_each(rest) - self._criterion.evidence(rest), index=self._listed)
        return gains.drop(chosen) / gains[unit] if gains[unit] > 0 else pd.Series(dtype=float)

    @cached_property
    def _sets(self) -> list[Set]:
        """By size. Larger sets grow from a perfect marker, if there is one."""
        if self._marker is None:
            return self._moves.best_sets(LARGEST_SWAPPED)
        sizes = range(1, LARGEST_SWAPPED + 1)
        return [frozenset(), *dict.fromkeys(self._moves.grown_to(self._marker, size) for size in sizes)]

    @cached_property
    def _marker(self) -> Set | None:
        """A unit that alone separates two classes. Least squares may prefer another, whose classes are tighter."""
        if self._rows.target.n_classes != 2 or self._units.has_costs:
            return None
        markers = np.flatnonzero(_are_apart(self._terms.leading[:, : len(self._listed)], self._rows.target.values))
        return frozenset(markers[:1].tolist()) or None

    @cached_property
    def _plainly_relevant(self) -> Set:
        """The units that alone are more likely to matter than not, if about as many do as there are leading units."""
        against = max(log(len(self._units.free) / LEADING_UNITS), 0)
        return frozenset(np.flatnonzero(self._criterion.with_each(frozenset()) > against).tolist())

    def _support(self, units: Set, relevant: Set = frozenset()) -> float:
        """The evidence, less the log of the number of sets of that size: the best of them gains that much by luck.

        A unit that is known to be `relevant` was picked among those alone, and has no least charge.
        """
        if units not in self._evidence:
            self._evidence[units] = self._criterion.evidence_in_turn(self._moves.best_first(units))
        known = len(units & relevant)
        luck_of_the_rest = _luck(len(self._units.free), range(known, len(units)), LEAST_LUCK)
        return self._evidence[units] - _luck(len(relevant), range(known), 0) - luck_of_the_rest

    def _best_size(self, sets: list[Set]) -> int:
        """A lead of t standard errors in a log-likelihood is one of about 2t² nats.

        Once two classes are separated, least squares can still gain but a classifier cannot, so the sizes end there.
        """
        last = next((size for size in range(1, len(sets)) if self._separates(sets[size])), len(sets))
        sets = sets[: last + 1]
        supports = np.array([self._support(units, self._plainly_relevant) for units in sets])
        shares = self._criterion.share_explained(supports)
        kept, listed = len(self._units.kept), self._listed
        charges = np.array([self._rule.charge(kept + len(one), self._units.cost(listed[list(one)])) for one in sets])
        penalties = self._error_per_score * shares.max() * charges
        at_most = self._criterion.share_explained(supports + 2 * self._rule.tolerance**2)
        close = np.flatnonzero(at_most - penalties >= (shares - penalties).max())
        return int(close[charges[close].argmin()])

    def _separates(self, units: Set) -> bool:
        """Whether the set's model puts every row of one of two classes above every row of the other."""
        target, response = self._rows.target, self._criterion.response
        if units == self._marker:
            return True
        if target.n_classes != 2 or self._criterion.share_explained(np.array(self._criterion.evidence(units))) < 0.5:
            return False
        held = [*units, *range(len(self._listed), len(self._listed) + len(self._units.fixed))]
        own = np.isin(self._terms.first, held) & np.isin(self._terms.second, held)
        return bool(_are_apart(response.Y - response.residuals(self._terms.values[:, own]), target.values)[0])

    def _allowed_moves(self, log_prior: np.ndarray, useful_pairs: list[tuple[int, int]]) -> Moves:
        count, units = len(self._listed), self._units
        redundancy, beside_fixed = np.hsplit(_redundancy(self._terms)[:count], [count])
        if units.has_costs:  # between near-copies it is the cost that decides, and not the ranking
            log_prior = np.maximum(log_prior, np.where(redundancy > 0, log_prior, -np.inf).max(axis=1))
        for one, other in useful_pairs:
            redundancy[one, other] = redundancy[other, one] = 0
        return Moves(
            self._criterion,
            log_prior - beside_fixed.sum(axis=1),
            redundancy,
            [pair for pair in self._terms.pairs if max(pair) < count],
            units.costs[self._listed],
            units.budget,
            self._rule.base_cost + units.cost([]),
            self._rule.cost_penalty * self._nats_of_the_improvement() if units.has_costs else 0.0,
        )

    def _nats_of_the_improvement(self) -> float:
        """The rate at which a small share of the improvement over the baseline turns into evidence."""
        criterion = self._criterion
        leading = frozenset(range(min(criterion.count, LEADING_UNITS)))
        share = float(criterion.share_explained(np.array(criterion.evidence(leading))))
        nats = criterion.response.rows * criterion.response.outputs / 2 * share / max(1 - share, 1e-6)
        return self._error_per_score * nats

    def _named(self, units: Set) -> np.ndarray:
        return self._listed[self._moves.best_first(units)]


def _luck(count: int, turns: range, least: float) -> float:
    """What some turns of picking among so many add to the log of the number of sets, each at least so much."""
    return sum(max(log((count - taken) / (taken + 1)), least) for taken in turns)


def _are_apart(columns: np.ndarray, codes: np.ndarray) -> np.ndarray:
    """For each column, whether the ranges of two classes do not meet."""
    one, other = columns[codes == 0], columns[codes == 1]
    return (one.min(axis=0) > other.max(axis=0)) | (other.min(axis=0) > one.max(axis=0))


def _redundancy(terms: Basis) -> np.ndarray:
    """Units by units, in nats. Evidence charges little for a near-copy, which could then fill a place for nothing."""
    firsts = terms.leading
    firsts = firsts / np.maximum(np.linalg.norm(firsts, axis=0), 1e-12)
    unshared = np.maximum(1 - (firsts.T @ firsts) ** 2, 0.002)
    np.fill_diagonal(unshared, 1)
    return REDUNDANCY_POWER * np.maximum(np.log((1 - NEAR_COPY**2) / unshared), 0)
