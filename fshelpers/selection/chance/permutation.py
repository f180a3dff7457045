"""Whether the best of all features is closer to the target than the best is to any of 99 permuted targets.

A model can fail to beat the baseline although a feature matters, as accuracy does with a rare class. These tests need
no model. Each is at the 1% level, and permutes the rows in the way that suits the design.
"""

from collections.abc import Callable, Iterator
from functools import partial

import numpy as np

from fshelpers.core.design import Design
from fshelpers.core.encoder import fit_encoder
from fshelpers.core.sampling import sample_design
from fshelpers.core.target import Survival
from fshelpers.information.api import mutual_info
from fshelpers.selection.probe.covariates import Covariates
from fshelpers.stats.association import squared_covariances, weighted_residuals

PERMUTATIONS = 99
MOST_ROWS = 30_000

# From the row whose target each row takes to the strength of the best feature.
Statistic = Callable[[np.ndarray], float]


def some_feature_stands_out(design: Design, rng: np.random.Generator) -> bool:
    """With covariates, whether some feature adds to them."""
    design = sample_design(design, MOST_ROWS, weighted=True)
    statistics = _beyond_covariates(design) if design.adjust else _marginal(design)
    return any(_stands_out(statistic, design, rng) for statistic in statistics)


def _marginal(design: Design) -> Iterator[Statistic]:
    """Correlation, which has more power on few rows, and then information."""
    encoded = fit_encoder(design.table).transform(design.table)
    # Ranking martingale residuals would let a feature that only sets the length of the follow-up stand out.
    outputs = (design.target if isinstance(design.target, Survival) else design.target.ranked()).matrix()
    weights = np.ones(design.n_rows) if design.weights is None else design.weights
    yield partial(_most_correlation, encoded, weighted_residuals(outputs, weights))
    yield partial(_most_information, design)


def _beyond_covariates(design: Design) -> Iterator[Statistic]:
    """Correlation between what the covariates leave of the features and of the target, if the rows allow."""
    encoder = fit_encoder(design.table)
    encoded = encoder.transform(design.table)
    known = np.isin(encoder.owners_, design.adjust)
    if known.all() or known.sum() > design.n_rows / 3:
        return
    weights = np.ones(design.n_rows) if design.weights is None else np.maximum(design.weights, 1e-12)
    covariates = Covariates.of(encoded[:, known], weights / weights.mean())
    if isinstance(design.target, Survival):
        left = (design.target.event - covariates.expected_events(design.target))[:, None]
    else:
        outputs = design.target.ranked().matrix()
        covariates = covariates.with_link(outputs)
        left = covariates.residuals(outputs)
    yield partial(_most_correlation, covariates.remove_from(encoded[:, ~known]), weights[:, None] * left)


def _most_correlation(features: np.ndarray, residuals: np.ndarray, rows: np.ndarray) -> float:
    return float(squared_covariances(features, residuals[rows]).max())


def _most_information(design: Design, rows: np.ndarray) -> float:
    weights = None if design.weights is None else design.weights[rows]
    return float(mutual_info(design.table, design.target.take(rows), "binned", bins=4, sample_weight=weights).max())


def _stands_out(statistic: Statistic, design: Design, rng: np.random.Generator) -> bool:
    """The shifts of a series are much alike, so there the lead must be twofold."""
    real = statistic(np.arange(design.n_rows)) / (1 if design.times is None else 2)
    return all(statistic(design.permute(rng)) < real * (1 - 1e-9) for _ in range(PERMUTATIONS))
