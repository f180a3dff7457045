"""What a column adds to a linear model of the target: the test that the two linear baselines share."""

from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np
from scipy.special import betainc

from fshelpers.core.encoder import fit_encoder
from fshelpers.core.table import Table
from fshelpers.core.target import Target
from fshelpers.networks.base import Outputs

MOST_INPUTS, MOST_CELLS = 2000, 25_000_000
MOST_STEPS = 200
TOO_MANY_STEPS = f"The search ends after {MOST_STEPS} steps, though more columns may matter. Try MRMRSelector."
LEAST_VARIANCE = 1e-9


class PartialTest(NamedTuple):
    """A column, its partial Wilks' lambda, and the chance that a normal probe of as many inputs does as well."""

    p_value: float
    wilks: float
    column: int


class LinearProblem:
    """The covariances of the encoded columns and the target, which has an indicator for each class."""

    def __init__(self, table: Table, target: Target) -> None:
        encoder = fit_encoder(table, target)
        outputs = Outputs.of(target).values
        both = np.hstack([encoder.transform(table), outputs - outputs.mean(axis=0)])
        self.rows, self.covariance = len(both), both.T @ both / len(both)
        self.owners, self.outputs = encoder.owners_, np.arange(len(encoder.owners_), both.shape[1])

    def gains(self, candidates: Sequence[int] | np.ndarray, given: Sequence[int]) -> list[PartialTest]:
        """Test each candidate beside the `given` columns; the best comes first.

        Once the given columns are projected out, ``Λ = Π (1 - r²)`` over the canonical correlations r of candidate and
        target. For one input and one output that is 1 - cos² of the angle between them.
        """
        known = np.flatnonzero(np.isin(self.owners, given))
        basis = _whitening(self.covariance[np.ix_(known, known)])
        explained = self.covariance[:, known] @ basis

        def left(a: np.ndarray, b: np.ndarray) -> np.ndarray:
            return self.covariance[a[..., :, None], b[..., None, :]] - explained[a] @ explained[b].mT

        outputs = _whitening(left(self.outputs, self.outputs))
        gains: list[PartialTest] = []
        candidates, widths = np.asarray(candidates, dtype=np.intp), np.bincount(self.owners)
        for width in np.unique(widths[candidates]):
            columns = candidates[widths[candidates] == width]
            blocks = np.searchsorted(self.owners, columns)[:, None] + np.arange(width)
            inputs = _whitening(left(blocks, blocks))
            correlations = np.linalg.svd(inputs.mT @ left(blocks, self.outputs) @ outputs, compute_uv=False)
            wilks = np.maximum(0, 1 - correlations**2).prod(axis=1)
            chance = _rao(wilks, _rank(inputs), _rank(outputs), self.rows - 1 - _rank(basis))
            gains += map(PartialTest, chance.tolist(), wilks.round(12).tolist(), columns.tolist())
        return sorted(gains)


def _whitening(covariance: np.ndarray) -> np.ndarray:
    """Weights that give uncorrelated parts of variance 1, and zeros for directions in which nothing is left."""
    variances, directions = np.linalg.eigh(covariance)
    return directions / np.sqrt(np.where(variances > LEAST_VARIANCE, variances, np.inf))[..., None, :]


def _rank(whitening: np.ndarray) -> Any:
    return whitening.any(axis=-2).sum(axis=-1)


def _rao(wilks: np.ndarray, p: np.ndarray, q: int, freedom: int) -> np.ndarray:
    """Rao's F test of Λ for p inputs and q outputs. It is exact if either is at most 2."""
    power = np.sqrt(np.where(p * q > 2, (p**2 * q**2 - 4) / np.maximum(p**2 + q**2 - 5, 1), 1))
    rest = (freedom - (p + q + 1) / 2) * power - p * q / 2 + 1
    testable = (p * q > 0) & (freedom >= p + q)
    return np.where(testable, betainc(np.maximum(rest, 1) / 2, np.maximum(p * q, 1) / 2, wilks ** (1 / power)), 1.0)
