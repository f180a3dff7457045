"""Whether each feature is related to the target, given the covariates alone."""

from dataclasses import replace

import numpy as np
from scipy.stats import false_discovery_control

from fshelpers.core.design import Design
from fshelpers.models.unpenalised import fit_regression
from fshelpers.selection.conditional.terms import Dictionary
from fshelpers.stats.association import RobustScoreTest
from fshelpers.stats.regression import Dependence, independent_columns

BLOCK_CELLS = 1_000_000


def related_q_values(design: Design, dictionary: Dictionary) -> np.ndarray:
    """Benjamini-Hochberg q-values of score tests; NaN for a covariate or a constant.

    A number is tested by its normal score and the square of that, and a category by each level, against each class.
    A feature's p-value is the least of those, times their number.
    """
    tested = design.table.varies & ~np.isin(np.arange(len(design.table.names)), design.adjust)
    covariates = dictionary.of_covariates(list(design.adjust)).values.T
    covariates = covariates[:, independent_columns(covariates)]
    owners = dictionary.plain.owners[:, 0]
    test = _score_test(design, covariates)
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


def _score_test(design: Design, covariates: np.ndarray) -> RobustScoreTest:
    weights = np.ones(design.n_rows) if design.weights is None else design.weights / design.weights.mean()
    if design.target.task == "regress":
        design = replace(design, target=design.target.ranked())
    residuals = fit_regression(covariates, design).residuals
    if residuals.shape[1] > 1:
        residuals = np.column_stack([residuals, -residuals.sum(axis=1)])  # the reference class
    return RobustScoreTest.of(residuals / weights[:, None], covariates, weights, Dependence.of(design))
