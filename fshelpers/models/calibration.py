"""From a model's scores to probabilities that match the rates of the classes."""

from typing import NamedTuple

import numpy as np
from scipy.optimize import minimize
from scipy.special import softmax

from fshelpers.core.types import Estimator, Features
from fshelpers.models.scorers import probabilities_of

LEAST_PROBABILITY = 1e-6


class Calibration(NamedTuple):
    """Probabilities are ``softmax(slope * scores + offsets)``. For two classes this is Platt's scaling."""

    slope: float
    offsets: np.ndarray

    def probabilities(self, scores: np.ndarray) -> np.ndarray:
        """Rows by classes, from a score for each class."""
        return softmax(self.slope * scores + self.offsets, axis=1)


def for_each_class(scores: np.ndarray) -> np.ndarray:
    """Rows by classes. A single column is the second class's lead over the first."""
    scores = scores.reshape(len(scores), -1)
    return scores * [-0.5, 0.5] if scores.shape[1] == 1 else scores


def as_scores(probabilities: np.ndarray) -> np.ndarray:
    """The scores of which these probabilities are the softmax."""
    return np.log(np.maximum(probabilities, LEAST_PROBABILITY))


def calibrate(scores: np.ndarray, codes: np.ndarray, weights: np.ndarray, trust: float = 0.01) -> Calibration:
    """Minimise the log-loss of held-out scores, rows by classes.

    `trust` is the precision of a normal prior that leaves the scores as they are. As Platt proposed, each row counts
    a little for the other classes too, so that scores which separate the classes do not become certainties.
    """
    classes = scores.shape[1]
    doubt = 1 / (np.bincount(codes, minlength=classes)[codes] + 2) / 4
    truth = (np.arange(classes)[:, None] == codes) * (1 - doubt) + doubt / classes
    by_class = np.ascontiguousarray(scores.T)
    unchanged = np.eye(classes + 1)[0]

    def loss(guess: np.ndarray) -> tuple[float, np.ndarray]:
        logs = guess[0] * by_class + guess[1:, None]
        logs -= logs.max(axis=0)
        logs -= np.log(np.exp(logs).sum(axis=0))
        excess = weights * (np.exp(logs) - truth)
        gradient = np.concatenate([[np.vdot(excess, by_class)], excess.sum(axis=1)])
        moved = guess - unchanged
        return trust * (moved @ moved) / 2 - np.vdot(weights * truth, logs), gradient + trust * moved

    bounds = [(0, None), *[(None, None)] * classes]
    best = minimize(loss, unchanged, jac=True, method="L-BFGS-B", bounds=bounds, options={"ftol": 1e-5}).x
    return Calibration(float(best[0]), best[1:])


def class_scores(model: Estimator, X: Features, classes: np.ndarray) -> np.ndarray:
    """Rows by `classes`, from the finest answer that a fitted classifier gives."""
    if hasattr(model, "predict_proba"):
        return as_scores(probabilities_of(model, X, classes))
    if hasattr(model, "decision_function"):
        margins = for_each_class(model.decision_function(X))
        if margins.shape[1] == len(model.classes_):  # not one for each pair of classes
            known = np.asarray(model.classes_)[:, None] == classes
            return np.where(known.any(axis=0), margins @ known, np.log(LEAST_PROBABILITY))
    return (np.ravel(model.predict(X))[:, None] == classes).astype(float)
