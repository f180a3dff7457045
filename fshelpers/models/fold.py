"""How well a model does on held-out rows with some of the features."""

from dataclasses import replace
from functools import cached_property

import numpy as np

from fshelpers.core.design import Design
from fshelpers.core.encoder import Coding, TableEncoder, fit_encoder
from fshelpers.core.types import Estimator, Matrix
from fshelpers.models.committee import Committee
from fshelpers.models.fitting import Fitted, fit_model
from fshelpers.models.held_out import HeldOutRows
from fshelpers.models.metrics import Metric
from fshelpers.models.rows import TrainingRows
from fshelpers.models.scale import Scale
from fshelpers.models.tasks import task_of

ALL_COLUMNS = "all columns"
GUESSING = "guessing"
MOST_CELLS_IN_DOUBLE_PRECISION = 10_000_000  # beyond this, the encoded rows are held in single precision


class EncodedFold:
    """One fold, encoded once as its training rows dictate, on which many sets of features can be tried."""

    def __init__(self, train: Design, test: Design, metric: Metric) -> None:
        self.train = train
        self.test = test
        self.metric = metric
        self.truth = test.target.labels
        self._scores: dict[tuple[int, bytes], float] = {}
        self._draft_outputs: dict[tuple[str, bytes], np.ndarray] = {}

    @cached_property
    def test_weights(self) -> np.ndarray:
        """The weights of the test rows, scaled to average about 1."""
        if self.test.weights is None or self.train.weights is None:
            return np.ones(self.test.n_rows)
        return self.test.weights / np.concatenate([self.train.weights, self.test.weights]).mean()

    @cached_property
    def _draft_rows(self) -> TrainingRows:
        return TrainingRows.of(np.empty((self.train.n_rows, 0)), self.train, draft=True)

    @cached_property
    def _draft_scale(self) -> Scale:
        """One for all sets, since choosing it can take longer than a draft."""
        return task_of(self.train.target).scale(replace(self._draft_rows, X=self._columns_for_the_scale()))

    def _columns_for_the_scale(self) -> np.ndarray:
        return self._encoded[0]

    @cached_property
    def _encoder(self) -> TableEncoder:
        return fit_encoder(self.train.table, self.train.target)

    @cached_property
    def _encoded(self) -> tuple[np.ndarray, np.ndarray]:
        kind = np.float32 if self.train.table.values.size > MOST_CELLS_IN_DOUBLE_PRECISION else float
        train, test = (self._encoder.transform(part.table).astype(kind, copy=False) for part in (self.train, self.test))
        return train, test

    def usable(self, model: str | Estimator, features: np.ndarray) -> np.ndarray:
        """Those of the features that the model can be given: all, unless the table is sparse."""
        return features

    def owners(self, features: np.ndarray) -> np.ndarray:
        """For each column of the encoding of some features, the position of the feature that it comes from."""
        return self._encoder.owners_[np.isin(self._encoder.owners_, features)]

    def coding(self, features: np.ndarray) -> Coding | None:
        """That of the columns of the encoding of some features."""
        return self._encoder.coding.take(np.isin(self._encoder.owners_, features))

    def encoded_again(self, held_out: HeldOutRows, features: np.ndarray) -> np.ndarray:
        """Some features of rows that inner folds of the training rows held out, as `encoded` gives them."""
        return held_out.encoded(self._encoder, self.train.table.schema)[:, np.isin(self._encoder.owners_, features)]

    def encoded(self, features: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """The training and the test rows of some features, as `TableEncoder` gives them."""
        inputs = np.isin(self._encoder.owners_, features)
        train, test = self._encoded
        return (train, test) if inputs.all() else (train[:, inputs], test[:, inputs])

    def fit(self, model: Estimator, features: np.ndarray) -> tuple[Estimator, Matrix]:
        """The model fitted on those features, and the test rows as it takes them. With no feature it is a dummy."""
        features = np.unique(np.asarray(features, dtype=np.intp))
        train, test = self.encoded(features)
        fitted: Fitted = fit_model(model, self.train, features, train, self.coding(features))
        return fitted.model, self.test.as_given(features) if fitted.as_given else test

    def score_fitted(self, fitted: Estimator, X_test: Matrix) -> float:
        """The score of what `fit` returned; NaN where the metric is undefined on these test rows."""
        return self.metric(fitted, X_test, self.truth, self.test.weights)

    def score(self, model: Estimator, features: np.ndarray) -> float:
        """Fit and score, unless this model has already been tried on this set of features."""
        key = id(model), np.sort(np.asarray(features, dtype=np.intp)).tobytes()
        if key not in self._scores:
            self._scores[key] = self.score_fitted(*self.fit(model, features))
        return self._scores[key]

    def draft_outputs(self, families: list[str], features: np.ndarray) -> np.ndarray:
        """Members by test rows by outputs, from drafts of the named models. No family is fitted twice on one set."""
        key = np.sort(features).tobytes()
        if missing := [family for family in families if (family, key) not in self._draft_outputs]:
            train, test = self.encoded(features)
            rows = replace(self._draft_rows, X=train, coding=self.coding(features))
            scale = self._draft_scale if len(features) else task_of(rows.target).scale(rows)
            for family in missing:
                self._draft_outputs[family, key] = Committee.fit([family], rows, scale).outputs(test)
        return np.concatenate([self._draft_outputs[family, key] for family in families])

    def residuals(self, outputs: np.ndarray) -> np.ndarray:
        """How far a named model's outputs are from the test rows' target."""
        return task_of(self.train.target).linear_residuals(self.train.target, self.test.target, outputs)
