"""A classifier that only pickles of version 0.1.0 hold."""

from typing import Self

import numpy as np
from sklearn.base import BaseEstimator, ClassifierMixin, clone

from fshelpers.core.types import Estimator, Features, RowValues


class EqualPriors(ClassifierMixin, BaseEstimator):
    """Divide a model's probabilities by the classes' shares of the training rows: Bayes' rule for balanced accuracy.

    Parameters
    ----------
    estimator : classifier with `predict_proba`
    """

    def __init__(self, estimator: Estimator) -> None:
        self.estimator = estimator

    def fit(self, X: Features, y: RowValues) -> Self:
        """Fit a clone of the model, and count the classes."""
        self.estimator_ = clone(self.estimator).fit(X, y)
        self.classes_, self.counts_ = np.unique(y, return_counts=True)
        return self

    def predict_proba(self, X: Features) -> np.ndarray:
        """What the probabilities would be if the classes were equally common."""
        odds = self.estimator_.predict_proba(X) / self.counts_
        return odds / odds.sum(axis=1, keepdims=True)

    def predict(self, X: Features) -> np.ndarray:
        """The class that is likeliest by those probabilities."""
        return self.classes_[self.predict_proba(X).argmax(axis=1)]
