"""Taking out of the features, the probes and the target whatever the covariates explain."""

from dataclasses import dataclass
from itertools import combinations

import numpy as np
from scipy.linalg import orth

from fshelpers.core.target import Survival
from fshelpers.stats.cox import ridge_cox
from fshelpers.stats.partial_likelihood import PartialLikelihood

ROWS_A_TERM = 6
MOST_TERMS = 200
LEAST_KNOTS, MOST_KNOTS = 3, 16
# A feature that keeps a smaller share of its variance is a copy of the covariates, and the rest is rounding.
LEAST_SHARE = 1e-6


@dataclass(frozen=True)
class Covariates:
    """A model of the covariates. `basis` spans its terms, and is orthonormal under `weights`, whose mean is 1."""

    basis: np.ndarray
    weights: np.ndarray

    @classmethod
    def of(cls, inputs: np.ndarray, weights: np.ndarray) -> "Covariates":
        """Each encoded covariate and, as far as the rows allow, a spline of each and the product of each pair."""
        rows, width = inputs.shape
        if width > rows / 3:
            raise ValueError(
                f"adjust takes {width} terms, one for each number and each level, which is too many for {rows} rows. "
                "Adjust for fewer covariates, or merge their levels."
            )
        inputs = inputs.astype(float)
        spare = min(rows // ROWS_A_TERM, MOST_TERMS) - width
        curved = [column for column in inputs.T if len(np.unique(column)) > 2]
        knots = min(_knots(rows), max(spare, 0) // max(len(curved), 1))
        terms = [np.ones(rows), inputs, *(_spline(column, knots) for column in curved)]
        if width * (width - 1) / 2 <= spare - knots * len(curved):
            terms += [first * second for first, second in combinations(inputs.T, 2)]
        return cls._spanning(terms, weights)

    def with_link(self, outputs: np.ndarray) -> "Covariates":
        """Add a spline of the fitted target, since a probability or a rank is no sum of effects."""
        fitted = outputs - self.residuals(outputs)
        leading = fitted @ np.linalg.eigh(fitted.T @ fitted)[1][:, -1]
        knots = min(_knots(len(fitted)), len(fitted) // (2 * ROWS_A_TERM))
        return self._spanning([self.basis, _spline(leading, knots)], self.weights)

    def expected_events(self, target: Survival) -> np.ndarray:
        """What a Cox model of the covariates expects of each row by the end of its follow-up."""
        likelihood = PartialLikelihood(target, self.weights)
        terms = self.basis.astype(float) * len(self.basis) ** 0.5
        expected = likelihood.evaluate(terms @ ridge_cox(terms, likelihood, penalty=1.0))[1]
        return expected / self.weights

    def residuals(self, values: np.ndarray) -> np.ndarray:
        """What weighted least squares leaves of each column."""
        return values - self.basis @ ((self.basis.T * self.weights.astype(np.float32)) @ values)

    def remove_from(self, values: np.ndarray) -> np.ndarray:
        """The residuals, each stretched to the size of its column, so that all compete on equal terms."""
        flat = values.reshape(len(values), -1)
        left = self.residuals(flat)
        before, after = np.square(flat).sum(axis=0), np.square(left).sum(axis=0)
        left *= np.sqrt(np.divide(before, after, out=np.zeros_like(after), where=after > LEAST_SHARE * before))
        return left.reshape(values.shape)

    @classmethod
    def _spanning(cls, terms: list[np.ndarray], weights: np.ndarray) -> "Covariates":
        root = np.sqrt(weights)[:, None]
        return cls((orth(np.column_stack(terms) * root, rcond=1e-5) / root).astype(np.float32), weights)


def _knots(rows: int) -> int:
    """More rows would detect a smaller misfit, so they get a finer spline."""
    return int(np.clip(rows ** (1 / 3), LEAST_KNOTS, MOST_KNOTS))


def _spline(column: np.ndarray, knots: int) -> np.ndarray:
    """Hinges at the quantiles, which with the column itself span a linear spline."""
    return np.maximum(column[:, None] - np.unique(np.quantile(column, np.linspace(0, 1, knots + 2)[1:-1])), 0)
