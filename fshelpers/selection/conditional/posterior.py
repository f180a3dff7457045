"""Draws from the posterior over models: a few short runs to find the terms that matter, then a long one."""

from dataclasses import dataclass

import numpy as np
from scipy.linalg import orth

from fshelpers.core.design import Design
from fshelpers.core.progress import progress
from fshelpers.selection.conditional.design_effect import design_effect
from fshelpers.selection.conditional.model import BayesianRegression
from fshelpers.selection.conditional.response import Response
from fshelpers.selection.conditional.rivals import exchange, features_of, find_swaps, is_near_copy, rivals
from fshelpers.selection.conditional.sampler import Chain
from fshelpers.selection.conditional.screening import promising_curves, promising_products
from fshelpers.selection.conditional.terms import Dictionary, Terms, is_spread

CHAINS = 4
SCREENS = 3
PILOT_SWEEPS = 8
SWEEPS_A_STAGE = 25
MOST_STAGES = 16
# The standard error that is allowed in any feature's probability.
PRECISION = 0.025
SPARE_SLOTS = 25
MOST_SLOTS = 300
MOST_SCREENED = 100
SCREENED_CELLS = 1_000_000
WORTH_ANOTHER_SEARCH = 0.8


@dataclass(frozen=True)
class Posterior:
    """The models that were drawn.

    Attributes
    ----------
    included : ndarray of bool, of shape (chains, draws, features)
    terms : Terms
    frequencies : ndarray
        The share of draws that hold each term.
    design_effect : float
    crowded : bool
        Whether the models were often as large as they may be.
    """

    included: np.ndarray
    terms: Terms
    frequencies: np.ndarray
    design_effect: float
    crowded: bool

    def terms_of(self, features: np.ndarray) -> np.ndarray:
        """The most frequent term of these features, and any other that most models hold."""
        own = np.flatnonzero(np.isin(self.terms.owners, features).any(axis=1))
        frequencies = self.frequencies[own]
        return own[(frequencies > 0.5) | (np.arange(len(own)) == frequencies.argmax())]


class Sampling:
    """The state of the sampling: the terms on offer, each chain's model, and the design effect."""

    def __init__(self, design: Design, dictionary: Dictionary, response: Response, tested: np.ndarray) -> None:
        self.design = design
        self.dictionary = dictionary
        self.response = response
        self.tested = tested
        self.numbers = np.where(tested, np.cumsum(tested) - 1, tested.sum())
        self.terms = dictionary.plain.take(tested[dictionary.plain.owners[:, 0]] & is_spread(dictionary.plain.values))
        self.models: list[list[int]] = [[] for _ in range(CHAINS)]
        self.design_effect = design_effect(design, dictionary.bounded, response.values)
        self._unexplained = np.inf  # when all pairs were last searched

    def run(self, rng: np.random.Generator, most_steps: float) -> Posterior:
        """Sample until the probabilities are precise, or until about `most_steps` Gibbs steps are spent."""
        for _ in range(SCREENS):
            self.pilot(rng)
            self._screen()
        self.pilot(rng)
        held = self.terms.take(self._common_terms(1))
        swaps = find_swaps(self.dictionary, held, self.tested)
        self._offer(rivals(self.dictionary, held, swaps))
        chains = self._chains(rng, [exchange(self.terms, swap) for swap in swaps])
        copies = [exchange(self.terms, swap) for swap in swaps if is_near_copy(self.dictionary, swap)]
        stages: list[list[list[list[int]]]] = []
        included = []
        steps = 0
        for _ in progress(range(MOST_STAGES), label="Sampling models"):
            stages.append([[chain.sweep() for _ in range(SWEEPS_A_STAGE)] for chain in chains])
            included.append(np.array([[self._features(model, copies) for model in draws] for draws in stages[-1]]))
            steps += sum(len(model) + 1 for draws in stages[-1] for model in draws)
            if steps > most_steps or (len(stages) > 1 and _error(included) < PRECISION):
                break
        models = [model for stage in stages for draws in stage for model in draws]
        counts = np.bincount([term for model in models for term in model], minlength=len(self.terms))
        crowded = np.mean([len(model) for model in models]) > 0.9 * chains[0].problem.slots
        drawn = np.concatenate(included, axis=1)
        return Posterior(drawn, self.terms, counts / len(models), self.design_effect, bool(crowded))

    def pilot(self, rng: np.random.Generator) -> np.ndarray:
        """Move the chains on a little, update the design effect, and return the chains' mean residuals."""
        self.models = [[chain.sweep() for _ in range(PILOT_SWEEPS)][-1] for chain in self._chains(rng, [])]
        residuals = np.mean([self._residuals(self._basis(model)) for model in self.models], axis=0)
        self.design_effect = design_effect(self.design, self.dictionary.bounded, residuals)
        return residuals

    def _chains(self, rng: np.random.Generator, exchanges: list[dict[int, int]]) -> list[Chain]:
        rows = self.response.degrees / self.design_effect
        room = SPARE_SLOTS + 2 * max(map(len, self.models))
        problem = BayesianRegression(
            np.vstack([self.response.align(self.terms.values), self.response.values.T]),
            self.numbers[self.terms.owners],
            np.log(self.terms.weights),
            int(self.tested.sum()),
            rows,
            int(np.clip(min(rows / 3, room), 2, MOST_SLOTS)),
        )
        return [Chain(problem, model, exchanges, rng) for model in self.models]

    def _screen(self) -> None:
        """Offer the curves and products that explain most of what the terms common to the chains leave."""
        fitted = self._basis(self._common_terms(CHAINS - 1).tolist())
        residuals = self._residuals(fitted)
        near = self._near(np.append(self.terms.owners[self._common_terms(1)], np.flatnonzero(~self.tested)))
        count = int(np.clip(SCREENED_CELLS // self.design.n_rows, 10, MOST_SCREENED))
        curves = promising_curves(self.dictionary, self.response, fitted, residuals, near, 2 * count)
        unexplained = float((residuals**2).sum())
        if all_pairs := unexplained < WORTH_ANOTHER_SEARCH * self._unexplained:
            self._unexplained = unexplained
        weighted = residuals * self.response.roots[:, None]
        products = promising_products(self.dictionary, weighted, near, count, all_pairs)
        self._offer(curves.join(products))

    def _offer(self, found: Terms) -> None:
        testable = self.tested[found.owners].any(axis=1) | (found.owners[:, 0] != found.owners[:, 1])
        self.terms = self.terms.join(found.take(testable & is_spread(found.values))).without_repeats()

    def _common_terms(self, least: int) -> np.ndarray:
        """The terms that so many chains hold."""
        return np.flatnonzero(np.bincount([term for model in self.models for term in model]) >= least)

    def _near(self, features: np.ndarray) -> np.ndarray:
        """The plain terms of these features, and the few that are most like each, which could stand in for it."""
        values = self.dictionary.bounded
        own = np.flatnonzero(np.isin(self.dictionary.plain.owners[:, 0], features) & values.any(axis=1))
        likeness = np.abs(values[own] @ values.T) / values.shape[1]
        closest = np.argsort(-likeness, axis=1)[:, :6]
        return np.union1d(own, closest[np.take_along_axis(likeness, closest, axis=1) > 0.5])

    def _basis(self, model: list[int]) -> np.ndarray:
        aligned = self.response.align(self.terms.values[model]).T
        return orth(aligned) if model else aligned

    def _residuals(self, basis: np.ndarray) -> np.ndarray:
        return self.response.values - basis @ (basis.T @ self.response.values)

    def _features(self, model: list[int], copies: list[dict[int, int]]) -> np.ndarray:
        features = np.zeros(len(self.tested), dtype=bool)
        features[features_of(model, self.terms, copies)] = True
        return features & self.tested


def _error(stages: list[np.ndarray]) -> float:
    """The largest standard error of a feature's probability, from how far the chains and their stages differ."""
    means = np.array([stage.mean(axis=1) for stage in stages])
    between_chains = means.mean(axis=0).std(axis=0, ddof=1) / np.sqrt(CHAINS)
    between_stages = means.std(axis=(0, 1), ddof=1) / np.sqrt(CHAINS * len(stages))
    return float(np.maximum(between_chains, between_stages).max())
