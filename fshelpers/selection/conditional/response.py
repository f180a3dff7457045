"""Any target as a least-squares problem from which the covariates are already removed."""

from dataclasses import dataclass
from typing import Self

import numpy as np
from scipy.linalg import orth

from fshelpers.core.design import Design
from fshelpers.core.target import Survival, Target
from fshelpers.models.unpenalised import fit_regression
from fshelpers.stats.regression import independent_columns

LEAST_ROWS_A_CLASS = 5
EXPLAINED = 1e-10


@dataclass(frozen=True)
class Response:
    """What is left to explain, with each row scaled by the root of its weight.

    Attributes
    ----------
    values : ndarray of shape (rows, outputs)
        Orthonormal columns that span the numbers, the indicators of the classes, or the martingale residuals.
    known : ndarray
        Orthonormal columns that span a constant and the covariates' terms.
    """

    values: np.ndarray
    known: np.ndarray
    roots: np.ndarray

    @classmethod
    def of(cls, design: Design, covariates: np.ndarray) -> Self:
        """`covariates` is terms by rows."""
        weights = np.ones(design.n_rows) if design.weights is None else design.weights / design.weights.mean()
        roots = np.sqrt(weights)
        known = orth(np.vstack([roots, covariates * roots]).T, rcond=1e-8)
        outputs = _outputs(design.target)
        if len(covariates) and isinstance(design.target, Survival):
            columns = covariates.T[:, independent_columns(covariates.T)]
            outputs = fit_regression(columns, design).residuals / weights[:, None]
        outputs = (outputs - outputs.mean(axis=0)) * roots[:, None]
        left, sizes, _ = np.linalg.svd(outputs - known @ (known.T @ outputs), full_matrices=False)
        return cls(left[:, sizes**2 > EXPLAINED * (outputs**2).sum()], known, roots)

    @property
    def degrees(self) -> int:
        """The rows, less those that the covariates have used up."""
        return self.known.shape[0] - self.known.shape[1]

    def align(self, terms: np.ndarray) -> np.ndarray:
        """Standardised terms, weighted and rid of the covariates. One that shares nothing with them has length 1."""
        aligned = terms * (self.roots / np.sqrt(len(self.roots)))
        aligned -= (aligned @ self.known) @ self.known.T
        return aligned


def _outputs(target: Target) -> np.ndarray:
    """The target as columns. A class of very few rows gets none, since some feature would mark them by chance."""
    outputs = target.matrix()
    if not target.is_class:
        return outputs
    common = outputs.sum(axis=0) >= LEAST_ROWS_A_CLASS
    if common.sum() < 2:
        return outputs[:, [outputs.sum(axis=0).argmax()]]
    # The rare classes are set at the others' mean, where they speak for none.
    outputs = outputs[:, common]
    among = outputs.sum(axis=1) > 0
    return np.where(among[:, None], outputs - outputs[among].mean(axis=0), 0.0)
