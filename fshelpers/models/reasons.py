"""What each feature contributes to each row's prediction, for any model."""

from collections.abc import Callable
from typing import Any

import numpy as np
import pandas as pd
from scipy.special import logit

from fshelpers.core.types import Features
from fshelpers.models.predictor import Predictor

LEAST_PROBABILITY = 1e-9


def contributions(predictor: Predictor, X: Features) -> np.ndarray:
    """Rows by features: how far each value moves the prediction from that of a row which is average in everything.

    It is the mean of two changes: giving the average row this one value, and taking it from the row itself. That is
    the Shapley value where features interact at most in pairs, and for an additive model it is the feature's own term.
    The scale is the log-odds of the positive or else the predicted class, the target's own, or the log hazard ratio.
    """
    inputs = predictor.model_inputs(X)
    if predictor.encoder_ is None:
        return np.empty((len(inputs), 0))
    average, owners = predictor.average_inputs()
    output = _output(predictor, inputs)
    whole, usual = output(inputs), output(_mixed(inputs, average, np.zeros(len(owners), dtype=bool)))
    found = np.empty((len(whole), owners.max() + 1))
    for feature in range(found.shape[1]):
        alone, without = (output(_mixed(inputs, average, kept)) for kept in (owners == feature, owners != feature))
        found[:, feature] = (alone - usual + whole - without) / 2
    return found


def _output(predictor: Predictor, inputs: Any) -> Callable[[Any], np.ndarray]:
    if not hasattr(predictor, "classes_"):
        return lambda rows: np.ravel(predictor.model_.predict(rows))
    shown = predictor.classes_of(inputs) if predictor.positive_ is None else [predictor.positive_] * len(inputs)
    places = np.arange(len(inputs)), pd.Index(predictor.classes_).get_indexer(shown)
    return lambda rows: logit(predictor.probabilities_of(rows)[places].clip(LEAST_PROBABILITY, 1 - LEAST_PROBABILITY))


def _mixed(inputs: Any, average: np.ndarray, kept: np.ndarray) -> Any:
    """The rows with their `kept` columns, and the others as in the average row."""
    if not isinstance(inputs, pd.DataFrame):
        return np.where(kept, inputs, average)
    mixed = inputs.copy(deep=False)
    for position in np.flatnonzero(~kept):
        mixed.isetitem(position, np.full(len(inputs), average[position]))
    return mixed
