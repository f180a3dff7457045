"""Gibbs sampling of which terms are in the model.

A model has a fixed number of slots, each empty or holding a term. A step draws one slot's content afresh from all
terms at once, with the coefficients integrated out. So a feature changes places with a substitute in a single step,
however strongly the two correlate.
"""

import math

import numpy as np

from fshelpers.selection.conditional.model import BayesianRegression, LinearModel

EMPTY = -1
# Rounding errors gather with each update, so the model is worked out anew after this many.
MOST_UPDATES = 200
EXCHANGES_A_SWEEP = 5


class Chain:
    """One Markov chain.

    A feature that has several terms would seldom give way one term at a time. So each of the `exchanges`, which maps
    the terms of two similar features to each other's, is proposed as a whole, and accepted by Metropolis's rule.
    """

    def __init__(
        self, problem: BayesianRegression, terms: list[int], exchanges: list[dict[int, int]], rng: np.random.Generator
    ) -> None:
        self.problem = problem
        self.exchanges = exchanges
        self.rng = rng
        self._start(terms)

    def sweep(self) -> list[int]:
        """Visit every slot in a random order, try the exchanges, and return the terms that are then in."""
        if self._updates > MOST_UPDATES:
            self._start(self.model.terms)
        slots = self.rng.permutation(self.problem.slots).tolist()
        for slot, draw in zip(slots, self.rng.random(len(slots)).tolist(), strict=True):
            odds = self._odds(self._content[slot])
            mark = draw * odds[-1]
            self._fill(slot, EMPTY if mark < odds[0] else int(odds.searchsorted(mark, side="right")) - 1)
        if self.exchanges:
            for number in self.rng.integers(len(self.exchanges), size=min(len(self.exchanges), EXCHANGES_A_SWEEP)):
                self._exchange(self.exchanges[number])
        return list(self.model.terms)

    def _start(self, terms: list[int]) -> None:
        self.model = LinearModel(self.problem, terms)
        self._content = self.model.terms + [EMPTY] * (self.problem.slots - len(self.model.terms))
        self._known_odds: dict[int, np.ndarray] = {}
        self._updates = 0

    def _odds(self, content: int) -> np.ndarray:
        """Of a slot's being empty, and of each term. A term could be in any free slot, and these share its odds."""
        if content not in self._known_odds:
            free = self.problem.slots - len(self.model.terms) + (content != EMPTY)
            instead_of = None if content == EMPTY else content
            self._known_odds[content] = self.model.cumulative_odds(instead_of, math.log(free))
        return self._known_odds[content]

    def _fill(self, slot: int, new: int) -> None:
        old = self._content[slot]
        if new == old:
            return
        if old != EMPTY:
            self.model.drop(old)
        if new != EMPTY:
            self.model.add(new)
        self._content[slot] = new
        self._known_odds.clear()
        self._updates += 1

    def _exchange(self, exchange: dict[int, int]) -> None:
        terms = self.model.terms
        proposed = [exchange.get(term, term) for term in terms]
        if EMPTY in proposed or len(set(proposed) - set(terms)) < 2:
            return
        if self.problem.log_posterior(proposed) > self.problem.log_posterior(terms) - self.rng.exponential():
            self._start(proposed)
