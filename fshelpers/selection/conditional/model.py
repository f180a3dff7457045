"""The posterior odds of adding a term to a sparse linear model, for every term at once."""

import math
from dataclasses import dataclass, field

import numpy as np

from fshelpers.selection.conditional.kernels import LEAST_NEW, add_outer, cumulative_odds

MOST_CACHED_CELLS = 16_000_000
EXPECTED_FEATURES = 2


@dataclass
class BayesianRegression:
    """Least squares with Zellner's g-prior on the coefficients, and a prior on which features are in.

    The number of features has a beta-binomial prior that expects about two, so a feature's penalty grows with the
    number on offer. That is what corrects for the many tests.

    Attributes
    ----------
    columns : ndarray
        The aligned terms and then the response's outputs, by rows.
    owners : ndarray of shape (terms, 2)
        Features, numbered from 0 to `features`. That last number stands for any covariate, which costs nothing.
    rows : float
        The effective number of rows.
    slots : int
        The most terms in a model.
    """

    columns: np.ndarray
    owners: np.ndarray
    log_weights: np.ndarray
    features: int
    rows: float
    slots: int
    _products: dict[int, np.ndarray] = field(default_factory=dict)
    _log_posteriors: dict[tuple[int, ...], float] = field(default_factory=dict)

    def __post_init__(self) -> None:
        self.terms = len(self.owners)
        self.outputs = len(self.columns) - self.terms
        self.g = self.rows / self.outputs
        self.owners = self.owners.copy()
        self.owners[self.owners[:, 0] == self.owners[:, 1], 1] = self.features  # a feature is paid for once
        self.squares = np.einsum("ij,ij->i", self.columns[: self.terms], self.columns[: self.terms])
        self.with_outputs = self.columns[self.terms :] @ self.columns.T

    def products(self, term: int) -> np.ndarray:
        """The term's inner product with every column. Once many are asked for, one matrix product gives them all."""
        size = len(self.columns)
        if term not in self._products and size**2 <= MOST_CACHED_CELLS and len(self._products) > size / 20:
            self._products = dict(enumerate(self.columns @ self.columns.T))
        if term not in self._products:
            if len(self._products) * size > MOST_CACHED_CELLS:
                self._products.clear()
            self._products[term] = self.columns @ self.columns[term]
        return self._products[term]

    def log_posterior(self, terms: list[int]) -> float:
        """Of the model with these terms, over that of the model with none."""
        key = tuple(terms)
        if key not in self._log_posteriors:  # a chain often stays at a model, and proposes the same change again
            self._log_posteriors[key] = self._log_posterior(terms)
        return self._log_posteriors[key]

    def _gram(self, terms: list[int]) -> np.ndarray:
        if terms and all(term in self._products for term in terms):
            places = np.array(terms)
            return np.array([self._products[term][places] for term in terms])
        columns = self.columns[terms]
        return columns @ columns.T

    def _log_posterior(self, terms: list[int]) -> float:
        try:
            root = np.linalg.cholesky(self._gram(terms))
        except np.linalg.LinAlgError:
            return -np.inf
        if (np.diag(root) ** 2 <= LEAST_NEW).any():
            return -np.inf
        explained = np.linalg.solve(root, self.with_outputs[:, terms].T)
        left = np.eye(self.outputs) - explained.T @ explained * self.g / (1 + self.g)
        size = len(set(self.owners[terms].ravel().tolist()) - {self.features})
        prior = self.log_weights[terms].sum() + sum(self.feature_price(before) for before in range(size))
        return float(prior + len(terms) * self.term_price - self.rows / 2 * np.linalg.slogdet(left)[1])

    @property
    def term_price(self) -> float:
        """The log Bayes factor of a term that explains nothing."""
        return -self.outputs / 2 * math.log1p(self.g)

    def feature_price(self, size: int) -> float:
        """The log prior odds of adding a given feature to a model that has `size` of them."""
        return math.log((size + 1) / max(self.features * (1 + 1 / EXPECTED_FEATURES) - size - 1, 1 / EXPECTED_FEATURES))


class LinearModel:
    """A set of terms, with every column regressed on them. Adding or dropping a term is an update of rank one."""

    def __init__(self, problem: BayesianRegression, terms: list[int]) -> None:
        self.problem = problem
        self.terms: list[int] = []
        self._inverse = np.empty((problem.slots, problem.slots))
        self._slopes = np.empty((problem.slots, len(problem.columns)))
        self._squares = problem.squares.copy()
        self._with_outputs = problem.with_outputs.copy()
        self._uses = np.zeros(problem.features + 1, dtype=np.intp)
        self._uses[-1] = 1  # covariates are always in
        self._ridge = np.eye(problem.outputs) / problem.g
        for term in terms:
            if self._squares[term] > LEAST_NEW and len(self.terms) < problem.slots:
                self.add(term)

    def add(self, term: int) -> None:
        """Put a term in."""
        size = len(self.terms)
        products = self.problem.products(term)
        new = products - products[self.terms] @ self._slopes[:size]
        square = max(new[term], LEAST_NEW)
        own = np.append(-self._slopes[:size, term], 1)
        self._inverse[size] = self._inverse[:, size] = self._slopes[size] = 0
        add_outer(self._inverse, own / square, own)
        add_outer(self._slopes, own / square, new)
        self._shift(new / math.sqrt(square), -1)
        self._uses[self.problem.owners[term]] += 1
        self.terms.append(term)

    def drop(self, term: int) -> None:
        """Take a term out. The last one moves to its place."""
        size, place = len(self.terms), self.terms.index(term)
        self._shift(self._own_direction(term), 1)
        own = self._inverse[place, :size].copy()
        add_outer(self._slopes, -own / own[place], self._slopes[place].copy())
        add_outer(self._inverse, -own / own[place], own)
        self._slopes[place] = self._slopes[size - 1]
        self._inverse[place] = self._inverse[size - 1]
        self._inverse[:, place] = self._inverse[:, size - 1]
        self.terms[place] = self.terms[-1]
        self.terms.pop()
        self._uses[self.problem.owners[term]] -= 1

    def cumulative_odds(self, instead_of: int | None, log_none: float) -> np.ndarray:
        """The running sum of the posterior odds of adding no term, and then each; or of putting it in another's place.

        `log_none` is added to the log odds of no term.
        """
        problem = self.problem
        if not problem.terms:
            return np.ones(1)
        uses = self._uses.copy()
        along = np.zeros(len(problem.columns))
        if instead_of is not None:
            along = self._own_direction(instead_of)
            uses[problem.owners[instead_of]] -= 1
        size = int(np.count_nonzero(uses)) - 1
        one, two = problem.feature_price(size), problem.feature_price(size + 1)
        penalties = problem.term_price + np.array([0, one, one + two])
        back = along[problem.terms :]
        left = self._with_outputs[:, problem.terms :] + back[:, None] * back + self._ridge
        whitening = left**-0.5 if problem.outputs == 1 else np.linalg.inv(np.linalg.cholesky(left))
        fit = self._squares, self._with_outputs, along, whitening, problem.rows
        return cumulative_odds(
            *fit, problem.log_weights, problem.owners, (uses == 0).view(np.uint8), penalties, log_none
        )

    def _own_direction(self, term: int) -> np.ndarray:
        """Every column's product with the unit vector that this term adds to the others."""
        place = self.terms.index(term)
        return self._slopes[place] / math.sqrt(self._inverse[place, place])

    def _shift(self, along: np.ndarray, sign: int) -> None:
        """Give a direction back to the residuals, or take it away."""
        terms = self.problem.terms
        self._squares += sign * along[:terms] ** 2
        add_outer(self._with_outputs, sign * along[terms:], along)
