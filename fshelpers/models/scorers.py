"""Scores that scikit-learn lacks, refuses when a fold lacks a class, or spends a millisecond on checking.

A nested search scores hundreds of small folds. On WDBC, `sklearn.metrics` would add a seventh to its time.
"""

from collections.abc import Callable
from functools import partial
from itertools import combinations

import numpy as np
from sklearn.metrics import roc_auc_score

from fshelpers.core.types import Estimator, Features
from fshelpers.stats.concordance import concordance

Weights = np.ndarray | None
Formula = Callable[[np.ndarray, np.ndarray, Weights], float]


def of_predictions(
    formula: Formula, model: Estimator, X: Features, y: np.ndarray, sample_weight: Weights = None
) -> float:
    """Score a model's predictions."""
    return formula(y, np.ravel(model.predict(X)), sample_weight)


def of_probabilities(
    formula: Formula, classes: np.ndarray, model: Estimator, X: Features, y: np.ndarray, sample_weight: Weights = None
) -> float:
    """Score a model's probabilities, against an indicator for each of `classes`."""
    return formula(y[:, None] == classes, probabilities_of(model, X, classes), sample_weight)


def probabilities_of(model: Estimator, X: Features, classes: np.ndarray) -> np.ndarray:
    """A probability for each of `classes`: 0 for one that the model's training rows lacked."""
    known = np.asarray(model.classes_)[:, None] == classes
    return model.predict_proba(X) @ known


def _accuracy(truth: np.ndarray, predicted: np.ndarray, weights: Weights) -> float:
    return float(np.average(truth == predicted, weights=weights))


def _balanced_accuracy(truth: np.ndarray, predicted: np.ndarray, weights: Weights) -> float:
    weights = np.ones(len(truth)) if weights is None else weights
    codes = np.unique(truth, return_inverse=True)[1]
    totals = np.bincount(codes, weights)
    right = np.bincount(codes, weights * (truth == predicted))
    return float(np.mean(right[totals > 0] / totals[totals > 0]))


def _r2(truth: np.ndarray, predicted: np.ndarray, weights: Weights) -> float:
    if len(truth) < 2:
        return np.nan
    error = np.average((truth - predicted) ** 2, weights=weights)
    variance = np.average((truth - np.average(truth, weights=weights)) ** 2, weights=weights)
    return float(1 - error / variance) if variance else float(error == 0)


def _log_loss(truth: np.ndarray, probabilities: np.ndarray, weights: Weights) -> float:
    given = np.clip(probabilities[truth], np.finfo(float).eps, 1)
    return float(np.average(-np.log(given), weights=weights))


def _brier(truth: np.ndarray, probabilities: np.ndarray, weights: Weights) -> float:
    squares = ((truth - probabilities) ** 2).sum(axis=1)
    return float(np.average(squares, weights=weights)) / (2 if truth.shape[1] == 2 else 1)


def _negative(loss: Formula, truth: np.ndarray, probabilities: np.ndarray, weights: Weights) -> float:
    return -loss(truth, probabilities, weights)


def _explained(loss: Formula, truth: np.ndarray, probabilities: np.ndarray, weights: Weights) -> float:
    """The share of the loss of the classes' own frequencies that the model saves."""
    frequencies = np.broadcast_to(np.average(truth, axis=0, weights=weights), truth.shape)
    baseline = loss(truth, frequencies, weights)
    return 1 - loss(truth, probabilities, weights) / baseline if baseline else np.nan


def _auc_of_each_class(by_size: bool, truth: np.ndarray, probabilities: np.ndarray, weights: Weights) -> float:
    """The mean AUC of each class that occurs against the rest."""
    present = np.flatnonzero(truth.any(axis=0))
    if len(present) < 2:
        return np.nan
    average = "weighted" if by_size else "macro"
    return roc_auc_score(truth[:, present], probabilities[:, present], average=average, sample_weight=weights)


def _auc_of_each_pair(by_size: bool, truth: np.ndarray, probabilities: np.ndarray, weights: Weights) -> float:
    """Hand and Till's mean AUC over the pairs of classes that occur."""
    pairs = [list(pair) for pair in combinations(np.flatnonzero(truth.any(axis=0)), 2)]
    areas, sizes = [], []
    for pair in pairs:
        rows = truth[:, pair].any(axis=1)
        own_weights = None if weights is None else weights[rows]
        areas.append(_auc_of_each_class(False, truth[rows][:, pair], probabilities[rows][:, pair], own_weights))
        sizes.append(rows.sum() if by_size else 1)
    return float(np.average(areas, weights=sizes)) if pairs else np.nan


QUICK: dict[str, Formula] = {
    "accuracy": _accuracy,
    "balanced_accuracy": _balanced_accuracy,
    "r2": _r2,
    "concordance": concordance,
}
OF_PROBABILITIES: dict[str, Formula] = {
    "neg_log_loss": partial(_negative, _log_loss),
    "neg_brier_score": partial(_negative, _brier),
    "d2_log_loss_score": partial(_explained, _log_loss),
    "d2_brier_score": partial(_explained, _brier),
    "roc_auc_ovr": partial(_auc_of_each_class, False),
    "roc_auc_ovr_weighted": partial(_auc_of_each_class, True),
    "roc_auc_ovo": partial(_auc_of_each_pair, False),
    "roc_auc_ovo_weighted": partial(_auc_of_each_pair, True),
}
