"""The log marginal likelihood of any set of a shortlist, from one Gram matrix.

The coefficients have independent normal priors, so the evidence has a closed form. It charges for every term that a
set could have fitted noise with. Once the Gram matrix is known, its time does not depend on the number of rows.
"""

import numpy as np
from scipy.linalg import cholesky, orth, solve_triangular

from fshelpers.selection.auto.sets._factorising import fits_of_additions
from fshelpers.selection.auto.sets.response import WorkingResponse
from fshelpers.selection.auto.sets.terms import Basis

LEAST_LEFT = 1e-9  # of the sum of squares
EFFECT_VARIANCES = np.array([1.0, 0.25, 0.06]) ** 2  # multiples of the prior's
DENSE_VARIANCES = np.logspace(-2, 1.5, 12)  # of the sum of many small effects, over that of the noise


class Criterion:
    """The first `count` units of the terms may be chosen, and any others are in every set.

    Evidence is in nats, against the set that has those others alone.
    """

    def __init__(self, terms: Basis, count: int, response: WorkingResponse) -> None:
        self.count = count
        self.response = response
        root = np.sqrt(response.weights)[:, None]
        weighted = root * terms.values
        gram, moments = weighted.T @ weighted, weighted.T @ (root * response.Y)
        fixed = np.minimum(terms.first, terms.second) >= count
        self._gram, self._moments, explained = _beyond_the_fixed(gram, moments, fixed)
        left = max(response.total - explained, LEAST_LEFT * response.total, np.finfo(float).tiny)
        self._noise = float(response.rows), np.inf if response.unit_noise else left
        first, second = terms.first[~fixed], terms.second[~fixed]
        self._first, self._second = np.where(first < count, first, second), np.where(second < count, second, first)
        self._known: dict[frozenset[int], np.ndarray] = {}

    def evidence(self, units: frozenset[int]) -> float:
        """Of one set."""
        return float(self._with_each(units)[-1])

    def with_each(self, units: frozenset[int]) -> np.ndarray:
        """The evidence of the set with each unit added."""
        return self._with_each(units)[:-1]

    def evidence_in_turn(self, order: list[int]) -> float:
        """As `evidence`, but each unit's effect may be large or small. That is fairer to a set with weak members.

        The units enter in `order`. Each adds its mean likelihood ratio over those sizes, and stays at the best one.
        """
        places = np.full(self.count, len(order))
        places[order] = np.arange(len(order))
        turns = np.maximum(places[self._first], places[self._second])
        terms = np.argsort(turns, kind="stable")[: np.count_nonzero(turns < len(order))]
        gram, moments = self._gram[np.ix_(terms, terms)], self._moments[terms]
        evidence, explained = 0.0, np.zeros(1)
        for width in np.bincount(turns[terms]):
            values, axes = np.linalg.eigh(gram[:width, :width])
            own, shared = axes.T @ moments[:width], axes.T @ gram[:width, width:]
            precisions = np.maximum(values, 0) + 1 / EFFECT_VARIANCES[:, None]
            with_unit = explained + (1 / precisions) @ (own**2).sum(axis=1)
            volumes = np.log(precisions * EFFECT_VARIANCES[:, None]).sum(axis=1) / 2
            gains = log_fit(with_unit, *self._noise) - log_fit(explained, *self._noise) - volumes
            best = gains.argmax()
            evidence += gains[best] + np.log(np.exp(gains - gains[best]).mean())
            explained, slopes = with_unit[[best]], shared.T / precisions[best]
            gram, moments = gram[width:, width:] - slopes @ shared, moments[width:] - slopes @ own
        return self.response.outputs * float(evidence)

    def share_explained(self, evidence: np.ndarray) -> np.ndarray:
        """The R² that some evidence amounts to, by Cox and Snell's formula."""
        return -np.expm1(-2 * np.maximum(evidence, 0) / (self.response.rows * self.response.outputs))

    def _with_each(self, units: frozenset[int]) -> np.ndarray:
        if units not in self._known:
            held = np.zeros(self.count, dtype=bool)
            held[list(units)] = True
            explained, volume = fits_of_additions(self._gram, self._moments, self._first, self._second, held)
            self._known[units] = self.response.outputs * (log_fit(explained, *self._noise) - volume)
        return self._known[units]


def log_fit(explained: np.ndarray, rows: float, total: float) -> np.ndarray:
    """What an explained sum of squares adds to the log-likelihood. A `total` of infinity stands for unit noise."""
    return explained / 2 if total == np.inf else -rows / 2 * np.log(np.maximum(1 - explained / total, LEAST_LEFT))


def dense_evidence(X: np.ndarray, fixed: np.ndarray, response: WorkingResponse) -> float:
    """The evidence that every column has a small effect, beyond the `fixed` ones. No choice can flatter it."""
    root = np.sqrt(response.weights)[:, None]
    known = orth(np.hstack([root, root * X[:, fixed]]))
    inputs, outputs = (root * part - known @ (known.T @ (root * part)) for part in (X[:, ~fixed], response.Y))
    values, vectors = np.linalg.eigh(inputs @ inputs.T)
    ratios = DENSE_VARIANCES[:, None] * np.maximum(values, 0) / (values.mean() or 1)
    squares = ((vectors.T @ outputs) ** 2).sum(axis=1)
    total = np.inf if response.unit_noise else max(squares.sum(), np.finfo(float).tiny)
    fits = log_fit(ratios / (1 + ratios) @ squares, float(response.rows), total)
    return response.outputs * float((fits - np.log1p(ratios).sum(axis=1) / 2).max())


def _beyond_the_fixed(gram: np.ndarray, moments: np.ndarray, fixed: np.ndarray) -> tuple[np.ndarray, np.ndarray, float]:
    """The Schur complements of the other terms, and the sum of squares that the fixed ones explain."""
    if not fixed.any():
        return gram, moments, 0.0
    factor = cholesky(gram[np.ix_(fixed, fixed)] + np.eye(fixed.sum()), lower=True)
    cross, own = (solve_triangular(factor, part[fixed], lower=True) for part in (gram[:, ~fixed], moments))
    return gram[np.ix_(~fixed, ~fixed)] - cross.T @ cross, moments[~fixed] - cross.T @ own, float((own**2).sum())
