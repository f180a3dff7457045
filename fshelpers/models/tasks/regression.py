"""Predicting a number."""

import numpy as np
from scipy.stats import skew
from sklearn.dummy import DummyRegressor
from sklearn.utils import RegressorTags, Tags

from fshelpers.core.disclosure import round_outward
from fshelpers.core.target import Target
from fshelpers.core.types import Estimator
from fshelpers.models.linear import Linear
from fshelpers.models.ridge import fit_ridge
from fshelpers.models.rows import TrainingRows
from fshelpers.models.scale import Scale
from fshelpers.models.svm import scaled_svr
from fshelpers.models.tasks.base import Task
from fshelpers.stats.regression.likelihoods import Gaussian

LEAST_SKEWNESS = 1.0
MOST_ROWS_FOR_THE_SCALE, MOST_COLUMNS_FOR_THE_SCALE = 5000, 50


class Regression(Task):
    """A named model fits the standardised target, or its logarithm where that predicts better."""

    name = "regress"
    plain_metric = recommended_metric = "r2"
    linear_model = "ridge regression"
    effect = "slope"
    has_risks = False

    def dummy(self) -> DummyRegressor:
        return DummyRegressor()

    def default_model(self, metric: str) -> tuple[str, Estimator]:
        return "SVM", scaled_svr()

    def scale(self, rows: TrainingRows) -> Scale:
        given = rows.target.values
        log = _log_fits_better(rows.at_most(MOST_ROWS_FOR_THE_SCALE)) and bool(given.min() > 0)
        values = np.log(given) if log else given
        spread = float(values.std()) or 1.0
        ceiling = float(round_outward(values.min(), values.max() + spread)[1])
        return Scale(self.name, log, float(values.mean()), spread, ceiling, limits_of(given))

    def restore(self, scale: Scale, outputs: np.ndarray) -> np.ndarray:
        values = outputs * scale.spread + scale.centre
        values = np.exp(np.minimum(values, scale.ceiling)) if scale.log else values
        return values if scale.limits == (None, None) else np.clip(values, *scale.limits)

    def fit_linear(self, rows: TrainingRows) -> Linear:
        return self.readout(fit_ridge(rows.X, rows.Y, rows.weights, rows.folds), rows)

    def likelihood(self, target: Target, weights: np.ndarray) -> Gaussian:
        return Gaussian(target, weights)

    def row_losses(
        self, target: Target, weights: np.ndarray, own: np.ndarray, baseline: np.ndarray
    ) -> tuple[np.ndarray, np.ndarray]:
        return (target.values - own[:, 0]) ** 2, (target.values - baseline[:, 0]) ** 2

    def tag(self, tags: Tags) -> Tags:
        tags.estimator_type, tags.regressor_tags = "regressor", RegressorTags()
        return tags


def limits_of(values: np.ndarray) -> tuple[float | None, float | None]:
    """What a target with these values cannot pass: 0 if none is negative, and 1 or 100 if that is the highest."""
    if values.min() < 0:
        return None, None
    return 0.0, float(values.max()) if values.max() in (1, 100) else None


def _log_fits_better(rows: TrainingRows) -> bool:
    """Whether the target is positive and skewed, and ridge regression on its log errs less in its own units."""
    y = rows.Y
    if not rows.X.shape[1] or y.min() <= 0 or not rows.target.varies or skew(y[:, 0]) < LEAST_SKEWNESS:
        return False
    rows = rows.with_columns(np.argsort(-rows.squared_covariances(), kind="stable")[:MOST_COLUMNS_FOR_THE_SCALE])
    plain, logged = (fit_ridge(rows.X, values, rows.weights, rows.folds) for values in (y, np.log(y)))
    truth = y[plain.tested]
    restored = np.exp(np.minimum(logged.held_out, np.log(y.max())))
    restored *= truth.mean() / restored.mean()
    return bool(np.abs(restored - truth).mean() < np.abs(plain.held_out - truth).mean())
