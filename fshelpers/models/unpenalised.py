"""The unpenalised regression of a design's target, for effects and tests."""

import numpy as np

from fshelpers.core.design import Design
from fshelpers.models.tasks import task_of
from fshelpers.stats.regression import Fit, maximise


def fit_regression(X: np.ndarray, design: Design) -> Fit:
    """Linear, logistic or Cox regression on standardised columns, none of which is a combination of the others.

    Only the ratios of the weights matter, and they must be positive.
    """
    weights = np.ones(len(X)) if design.weights is None else design.weights / design.weights.mean()
    return maximise(task_of(design.target).likelihood(design.target, weights), X)
