"""Predicting which events come first."""

from typing import Self

import numpy as np
from numpy.typing import ArrayLike
from sklearn.base import BaseEstimator

from fshelpers.core.target import Survival, Target
from fshelpers.models.linear import Linear
from fshelpers.models.rows import TrainingRows
from fshelpers.models.scale import Scale
from fshelpers.models.tasks.base import Task
from fshelpers.stats.cox import fit_cox, ridge_cox
from fshelpers.stats.partial_likelihood import PartialLikelihood
from fshelpers.stats.regression.likelihoods import Cox

LEAST_WEIGHT = 1e-12
LEAST_EXPECTED = 1e-6
REFERENCE_PENALTY = 10.0


class DummyRisk(BaseEstimator):
    """The survival model that gives every row the same risk."""

    def fit(self, X: np.ndarray, y: ArrayLike, sample_weight: ArrayLike | None = None) -> Self:
        """Learn nothing."""
        return self

    def predict(self, X: np.ndarray) -> np.ndarray:
        """Zeros."""
        return np.zeros(len(X))


class TimeToEvent(Task):
    """Outputs are log hazard ratios. A martingale residual is about the event rate times one of those."""

    name = "survival"
    plain_metric = recommended_metric = "concordance"
    linear_model = "ridge Cox regression"
    effect = "hazard ratio"
    blends = False
    has_unit_noise = True

    def dummy(self) -> DummyRisk:
        return DummyRisk()

    def default_model(self, metric: str) -> tuple[str, str]:
        return "Cox", "linear"

    def scale(self, rows: TrainingRows) -> Scale:
        return Scale(self.name, spread=_event_rate(rows.target))

    def restore(self, scale: Scale, outputs: np.ndarray) -> np.ndarray:
        return outputs

    def fit_linear(self, rows: TrainingRows) -> Linear:
        assert isinstance(rows.target, Survival)
        return Linear(fit_cox(rows.X, rows.target, rows.weights, rows.folds)[:, None], np.zeros(1))

    def likelihood(self, target: Target, weights: np.ndarray) -> Cox:
        assert isinstance(target, Survival)
        return Cox(target, weights)

    def row_losses(
        self, target: Target, weights: np.ndarray, own: np.ndarray, baseline: np.ndarray
    ) -> tuple[np.ndarray, np.ndarray]:
        likelihood = _partial_likelihood(target, weights)
        return likelihood.row_losses(own[:, 0]), likelihood.row_losses(baseline[:, 0])

    def unexplained(self, target: Target, weights: np.ndarray, outputs: np.ndarray) -> np.ndarray:
        """The martingale residuals."""
        likelihood = _partial_likelihood(target, weights)
        return ((likelihood.events - likelihood.evaluate(outputs[:, 0])[1]) / likelihood.weights)[:, None]

    def informative_rows(self, target: Target) -> np.ndarray:
        assert isinstance(target, Survival)
        return target.event.astype(bool)

    def working_response(self, rows: TrainingRows) -> tuple[np.ndarray, np.ndarray]:
        """The quadratic approximation of the partial likelihood, about a ridge Cox model of these rows."""
        likelihood = _partial_likelihood(rows.target, rows.weights)
        risks = rows.X @ ridge_cox(rows.X, likelihood, REFERENCE_PENALTY)
        expected = np.maximum(likelihood.evaluate(risks)[1] / likelihood.weights, LEAST_EXPECTED)
        return (risks + (likelihood.events / likelihood.weights - expected) / expected)[:, None], expected

    def linear_residuals(self, train: Target, test: Target, outputs: np.ndarray) -> np.ndarray:
        return test.matrix() - _event_rate(train) * outputs


def _partial_likelihood(target: Target, weights: np.ndarray) -> PartialLikelihood:
    assert isinstance(target, Survival)
    return PartialLikelihood(target, np.maximum(weights, LEAST_WEIGHT))


def _event_rate(target: Target) -> float:
    assert isinstance(target, Survival)
    return float(target.event.mean()) or 1.0
