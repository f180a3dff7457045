"""Whether each feature is related to the target, given the covariates alone."""

from dataclasses import replace

import numpy as np
from scipy.linalg import orth
from scipy.special import stdtr
from scipy.stats import false_discovery_control

from fshelpers.core.design import Design
from fshelpers.models.unpenalised import fit_regression
from fshelpers.selection.conditional.terms import Dictionary
from fshelpers.stats.regression import Dependence, independent_columns

BLOCK_CELLS = 1_000_000
EXPLAINED = 1e-9


def related_q_values(design: Design, dictionary: Dictionary) -> np.ndarray:
    """Benjamini-Hochberg q-values of score tests; NaN for a covariate or a constant.

    A number is tested by its normal score and the square of that, and a category by each level, against each class.
    A feature's p-value is the least of those, times their number.
    """
    tested = design.table.varies & ~np.isin(np.arange(len(design.table.names)), design.adjust)
    covariates = dictionary.of_covariates(list(design.adjust)).values.T
    covariates = covariates[:, independent_columns(covariates)]
    owners = dictionary.plain.owners[:, 0]
    test = _ScoreTest(design, covariates)
    least = np.ones(len(tested))
    step = max(1, BLOCK_CELLS // design.n_rows)
    for start in range(0, len(owners), step):
        block = np.arange(start, min(start + step, len(owners)))
        np.minimum.at(least, owners[block], test.p_values(dictionary.scores[block].T))
        curved = np.intersect1d(block, dictionary.curved)
        np.minimum.at(least, owners[curved], test.p_values(dictionary.scores[curved].T ** 2))
    counts = np.bincount(np.append(owners, owners[dictionary.curved]), minlength=len(tested))
    q_values = np.full(len(tested), np.nan)
    if tested.any():
        q_values[tested] = false_discovery_control(np.minimum(least * counts, 1)[tested])
    return q_values


class _ScoreTest:
    """Tests columns against the residuals of the model that holds the covariates."""

    def __init__(self, design: Design, covariates: np.ndarray) -> None:
        weights = np.ones(design.n_rows) if design.weights is None else design.weights / design.weights.mean()
        self.roots = np.sqrt(weights)[:, None]
        self.known = orth(np.column_stack([np.ones(design.n_rows), covariates]) * self.roots)
        self.dependence = Dependence.of(design)
        if design.target.task == "regress":
            design = replace(design, target=design.target.ranked())
        residuals = fit_regression(covariates, design).residuals
        if residuals.shape[1] > 1:
            residuals = np.column_stack([residuals, -residuals.sum(axis=1)])  # the reference class
        self.residuals = residuals / weights[:, None]
        self.variances = (self.residuals**2).sum(axis=0) / max(design.n_rows - self.known.shape[1], 1)

    def p_values(self, columns: np.ndarray) -> np.ndarray:
        """A score's variance is the larger of the model's and the robust one: each is too small in some tables."""
        scaled = columns * self.roots
        own = scaled - self.known @ (self.known.T @ scaled)
        is_new = (own**2).sum(axis=0) > EXPLAINED * (scaled**2).sum(axis=0)
        own *= self.roots
        squares = (own**2).sum(axis=0)
        largest = np.zeros(columns.shape[1])
        for residuals, variance in zip(self.residuals.T, self.variances, strict=True):
            if variance > EXPLAINED:
                robust = (self.dependence.pool(own * residuals[:, None]) ** 2).sum(axis=0)
                errors = np.sqrt(np.maximum(robust, variance * squares))
                largest = np.maximum(largest, np.abs(residuals @ own) / np.where(is_new, errors, np.inf))
        return np.minimum(2 * stdtr(self.dependence.degrees, -largest) * len(self.variances), 1)
