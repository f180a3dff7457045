"""Predicting classes."""

from dataclasses import replace
from typing import TYPE_CHECKING

import numpy as np
from scipy.special import expit, softmax
from sklearn.dummy import DummyClassifier
from sklearn.ensemble import HistGradientBoostingClassifier
from sklearn.exceptions import ConvergenceWarning
from sklearn.linear_model import LogisticRegression
from sklearn.svm import SVC
from sklearn.utils import ClassifierTags, Tags

from fshelpers.core.quiet import ignoring
from fshelpers.core.target import Classes, Target
from fshelpers.core.types import Estimator, Features
from fshelpers.models.calibration import calibrate, for_each_class
from fshelpers.models.linear import Linear
from fshelpers.models.ridge import Ridge, fit_ridge
from fshelpers.models.rows import TrainingRows
from fshelpers.models.scale import Scale
from fshelpers.models.scorers import probabilities_of
from fshelpers.models.tasks.base import Task
from fshelpers.stats.regression.likelihoods import Multinomial

if TYPE_CHECKING:
    from fshelpers.networks.base import Network

FEW_ROWS = 5
LEAST_PRECISION = 0.005
ABSENT = -20.0  # the log-odds of a class that the training rows lack
SHRINKAGE = 0.01  # of a probability toward the baseline's, so that one sure mistake cannot outweigh all other rows
WEIGHS_CLASSES_EQUALLY = ("balanced_accuracy", "f1", "f1_macro", "recall_macro", "roc_auc", "matthews_corrcoef")
NEEDS_PROBABILITIES = ("neg_log_loss", "neg_brier", "roc_auc_ov", "d2_log_loss", "d2_brier")


class Classification(Task):
    """A named model's outputs are log-odds. Two classes share one output."""

    name = "classify"
    plain_metric = "accuracy"
    recommended_metric = "balanced_accuracy"
    linear_model = "ridge logistic regression"
    effect = "odds ratio"
    has_probabilities = True

    def dummy(self) -> DummyClassifier:
        return DummyClassifier()

    def default_model(self, metric: str) -> tuple[str, Estimator]:
        """A Gaussian SVM gives no probabilities, so a metric that needs them gets boosted trees."""
        if metric.startswith(NEEDS_PROBABILITIES):
            trees = HistGradientBoostingClassifier(max_iter=30, max_depth=3, early_stopping=False, random_state=0)
            return "boosted trees", trees
        return "SVM", SVC(C=3, class_weight="balanced" if metric in WEIGHS_CLASSES_EQUALLY else None, random_state=0)

    def scale(self, rows: TrainingRows) -> Scale:
        return Scale(self.name)

    def restore(self, scale: Scale, outputs: np.ndarray) -> np.ndarray:
        return softmax(for_each_class(outputs), axis=1)

    def fit_linear(self, rows: TrainingRows) -> Linear:
        ridge = fit_ridge(rows.X, rows.Y, rows.weights, rows.folds)
        if rows.wide:  # the classes are separable, and least squares then generalises better than the log-loss
            return self.readout(ridge, rows)
        # Log-odds are about a least-squares fit over its residual variance, which carries the tuned penalty over.
        variance = max(ridge.error / rows.Y.shape[1], 1e-3)
        steps, tolerance = (25, 2e-3) if rows.draft else (200, 1e-4)
        model = LogisticRegression(C=1 / (ridge.penalty * variance), max_iter=steps, tol=tolerance, random_state=0)
        with ignoring(category=ConvergenceWarning):  # stopping early only adds to the regularisation
            model.fit(rows.X, rows.target.values, sample_weight=rows.weights)
        return _for_all_classes(Linear(model.coef_.T, model.intercept_), model.classes_, rows.target.n_classes)

    def likelihood(self, target: Target, weights: np.ndarray) -> Multinomial:
        return Multinomial(target, weights)

    def row_losses(
        self, target: Target, weights: np.ndarray, own: np.ndarray, baseline: np.ndarray
    ) -> tuple[np.ndarray, np.ndarray]:
        given, plain = (np.maximum((outputs * target.matrix()).sum(axis=1), 1e-6) for outputs in (own, baseline))
        return -np.log((1 - SHRINKAGE) * given + SHRINKAGE * plain), -np.log(plain)

    def emphasis(self, rows: TrainingRows, metric: str) -> np.ndarray:
        """A class of a few rows is lifted less than in full, or those rows would decide everything."""
        if metric not in WEIGHS_CLASSES_EQUALLY:
            return super().emphasis(rows, metric)
        codes = rows.target.values
        sizes = np.bincount(codes, rows.weights)
        return 1 / (sizes + FEW_ROWS * sizes / np.maximum(np.bincount(codes), 1) + 1e-12)[codes]

    def informative_share(self, target: Target) -> float:
        commonest = max(np.bincount(target.values).max() / len(target.values), 0.5)
        return 4 * commonest * (1 - commonest)

    def response_beyond_lines(self, lines: TrainingRows) -> tuple[np.ndarray, np.ndarray]:
        """Of two classes, the likelihood's quadratic approximation. An indicator would bend wherever it is sure."""
        if lines.target.n_classes != 2:
            return super().response_beyond_lines(lines)
        log_odds = self.fit_linear(replace(lines, draft=True)).outputs(lines.X)
        probability = expit(log_odds)
        precision = np.maximum(probability * (1 - probability), LEAST_PRECISION)
        return log_odds + (lines.Y - probability) / precision, precision[:, 0]

    def fit_constant(self, rows: TrainingRows) -> Linear:
        rates = np.average(rows.target.matrix(), axis=0, weights=rows.weights)
        logs = np.log(np.maximum(rates, np.exp(ABSENT)))
        return Linear(np.zeros((rows.X.shape[1], rows.Y.shape[1])), _as_outputs(logs))

    def readout(self, ridge: Ridge, rows: TrainingRows) -> Linear:
        """A fit to the indicators of the classes becomes log-odds by the calibration of its held-out outputs."""
        tested = ridge.tested
        slope, offsets = calibrate(for_each_class(ridge.held_out), rows.target.values[tested], rows.weights[tested])
        return Linear(slope * ridge.coefficients, slope * ridge.intercept + _as_outputs(offsets))

    def responses(self, rows: TrainingRows) -> np.ndarray:
        return rows.target.values

    def boosting_objective(self, target: Target) -> dict[str, object]:
        if target.n_classes == 2:
            return {"objective": "binary"}
        return {"objective": "multiclass", "num_class": target.n_classes, "max_delta_step": 3.0}

    def mlp(self) -> type["Network"]:
        from fshelpers.networks.mlp import MLPNetworkClassifier

        return MLPNetworkClassifier

    def rbf(self) -> type["Network"]:
        from fshelpers.networks.rbf import GroupMeansClassifier

        return GroupMeansClassifier

    def output_layer(self, network: "Network", target: Target) -> Linear:
        return _for_all_classes(super().output_layer(network, target), np.asarray(network.classes_), target.n_classes)

    def prediction_columns(self, model: Estimator, X: Features, target: Target) -> dict[str, np.ndarray]:
        assert isinstance(target, Classes)
        columns = super().prediction_columns(model, X, target)
        if hasattr(model, "predict_proba"):
            probabilities = probabilities_of(model, X, target.class_labels)
            columns |= dict(zip(map(probability_column, target.classes), probabilities.T, strict=True))
        return columns

    def outputs_in(self, columns: dict[str, np.ndarray], target: Target) -> np.ndarray:
        """A classifier without probabilities gives 1 to the class that it predicts."""
        assert isinstance(target, Classes)
        predicted = columns["prediction"][:, None] == target.class_labels
        unknown = np.full(len(predicted), np.nan)
        given = np.array([columns.get(probability_column(label), unknown) for label in target.classes], dtype=float).T
        return np.where(np.isnan(given), predicted, given)

    def tag(self, tags: Tags) -> Tags:
        tags.estimator_type, tags.classifier_tags = "classifier", ClassifierTags()
        return tags


def probability_column(label: object) -> str:
    """The name of the column that holds a class's probability."""
    return f"probability_{label}"


def _as_outputs(by_class: np.ndarray) -> np.ndarray:
    return np.diff(by_class) if len(by_class) == 2 else by_class


def _for_all_classes(model: Linear, present: np.ndarray, n_classes: int) -> Linear:
    """A model that was fitted on the codes `present`, with an output for each of the target's classes."""
    if len(present) == n_classes:
        return model
    coefficients = np.zeros((len(model.coefficients), n_classes))
    intercept = np.full(n_classes, ABSENT)
    coefficients[:, present] = for_each_class(model.coefficients)
    intercept[present] = for_each_class(model.intercept[None])[0]
    return Linear(coefficients, intercept)
