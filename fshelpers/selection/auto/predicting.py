"""What a selector offers once it has fitted a model on the features that it kept."""

from collections.abc import Hashable
from typing import Any

import numpy as np
import pandas as pd
from scipy.sparse import issparse
from sklearn.utils import ClassifierTags, Tags
from sklearn.utils.metaestimators import available_if
from sklearn.utils.validation import check_is_fitted

from fshelpers.core.frames import as_pandas
from fshelpers.core.inputs import check_columns
from fshelpers.core.table import as_two_dimensional
from fshelpers.core.types import Features, RowValues, Scoring
from fshelpers.models.errors import LEVEL
from fshelpers.models.predictor import Predictor
from fshelpers.models.tasks import TASKS
from fshelpers.selection.auto.expected_task import expected_task
from fshelpers.selection.base import BaseSelector


class PredictingSelector(BaseSelector):
    """A subclass stores `scoring`, and sets `estimator_` when it is fitted."""

    scoring: Scoring
    estimator_: Predictor

    def predict(self, X: Features) -> np.ndarray:
        """The class, the value or the risk of each row. X needs only the kept features."""
        return self._predictor.predict(self._kept_columns(X))

    @available_if(lambda self: self._known_task() in ("auto", "classify"))
    def predict_proba(self, X: Features) -> np.ndarray:
        """The calibrated probability of each of `classes_`. X needs only the kept features."""
        return self._predictor.predict_proba(self._kept_columns(X))

    def predict_interval(self, X: Features, level: float = LEVEL) -> np.ndarray:
        """For a numeric target, two columns: the ends of a range that holds a new row's value with that probability.

        It comes from the errors on the inner folds, and is wider where those were larger.
        """
        return self._predictor.predict_interval(self._kept_columns(X), level)

    def predict_risk(self, X: Features, horizon: float) -> np.ndarray:
        """For a time to an event, each row's probability of the event by the time `horizon`."""
        return self._predictor.predict_risk(self._kept_columns(X), horizon)

    def score(self, X: Features, y: RowValues, sample_weight: RowValues | None = None) -> float:
        """The score on these rows, by the metric that the features were selected for."""
        predictor = self._predictor
        scoring = TASKS[predictor.task].recommended_metric if self.scoring is None else self.scoring
        return predictor.score(self._kept_columns(X), y, sample_weight, scoring)

    @property
    def classes_(self) -> np.ndarray:
        """The classes, in the order of the probabilities."""
        return self._predictor.classes_

    @property
    def positive_(self) -> Hashable | None:
        """Of two classes, the one that recall, precision and their kin are about."""
        return self._predictor.positive_

    @property
    def threshold_(self) -> float | None:
        """The decision threshold of the model."""
        return self._predictor.threshold_

    @property
    def _predictor(self) -> Predictor:
        check_is_fitted(self, "estimator_")
        return self.estimator_

    def _kept_columns(self, X: Any) -> Features:
        """Named columns are found by the model itself. Without names, X has all the features or the kept ones."""
        support = self.get_support()
        if issparse(X):
            kept: Any = X if X.shape[-1] == support.sum() else check_columns(self, X)[:, support]
            return kept.toarray()
        data = as_pandas(X)
        if isinstance(data, pd.DataFrame) and self._schema.named and self._schema.names.is_unique:
            return data
        if np.ndim(data) == 2 and np.shape(data)[1] == support.sum():
            return data
        data = check_columns(self, as_two_dimensional(data))
        return data.iloc[:, support] if isinstance(data, pd.DataFrame) else data[:, support]

    def _known_task(self) -> str:
        return self.estimator_.task if hasattr(self, "estimator_") else self.stated_task()

    def __sklearn_tags__(self) -> Tags:
        task = self._known_task()
        tags = super().__sklearn_tags__()
        if known := TASKS.get(expected_task() if task == "auto" else task):
            tags = known.tag(tags)
        if task == "auto":  # scikit-learn expects these of whatever has `predict_proba`
            tags.classifier_tags = ClassifierTags()
        return tags
