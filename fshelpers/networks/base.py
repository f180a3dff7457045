"""What the networks share as scikit-learn estimators: reading tables and targets, predicting, and the Keras model."""

from dataclasses import dataclass
from typing import Any, ClassVar, Self

import numpy as np
from scipy.special import expit, softmax
from sklearn.base import BaseEstimator, ClassifierMixin, RegressorMixin
from sklearn.utils import Tags
from sklearn.utils.validation import check_is_fitted

from fshelpers.core.encoder import fit_encoder
from fshelpers.core.inputs import check_aligned, read_like_training, read_problem, remember_columns
from fshelpers.core.rows import as_weights
from fshelpers.core.table import Table
from fshelpers.core.target import Target
from fshelpers.core.types import Features, RowValues
from fshelpers.networks.blas import one_thread


@dataclass(frozen=True)
class Outputs:
    """A target as a network's outputs, rows by outputs.

    Two classes are one indicator, and more are one each. A number is standardised: ``(y - centre) / spread``.
    """

    values: np.ndarray
    centre: float = 0.0
    spread: float = 1.0

    @classmethod
    def of(cls, target: Target, counts: np.ndarray | None = None) -> Self:
        """Encode a target, whose rows may have weights."""
        values = target.matrix(compact=True)
        if target.is_class:
            return cls(values)
        centre = np.average(values[:, 0], weights=counts)
        spread = np.sqrt(np.average((values[:, 0] - centre) ** 2, weights=counts)) or 1.0
        return cls((values - centre) / spread, centre, spread)


def class_chances(outputs: np.ndarray) -> np.ndarray:
    """Each class's probability, from a network's outputs before the sigmoid or softmax."""
    return expit(outputs * [-1, 1]) if outputs.shape[1] == 1 else softmax(outputs, axis=1)


class Network(BaseEstimator):
    """A subclass writes `_train`, which sets the output layer last in `coefs_` and `intercepts_`.

    The rows' weights are called `counts` here, to tell them from the network's.
    A subclass also gives its hidden layer twice: as NumPy in `_hidden`, and for Keras in `_keras_layer`.
    """

    _task: ClassVar[str]
    coefs_: list[np.ndarray]
    intercepts_: list[np.ndarray]

    def fit(self, X: Features, y: RowValues, sample_weight: RowValues | None = None) -> Self:
        """Train on X, an array or a DataFrame that may have missing values and categories, and the target y.

        A row with a `sample_weight` of 3 counts as three rows, also against the penalty. So scale weights that are not
        counts, such as a survey's, to a mean of 1.
        """
        table, target = read_problem(X, y, self._task)
        if sample_weight is None:
            return self._fit(table, target)
        counts = as_weights(sample_weight, len(target.values))
        check_aligned(X, sample_weight, "sample_weight")
        rows = np.flatnonzero(counts)
        return self._fit(table.take(rows), target.take(rows), counts[rows])

    def _fit(self, table: Table, target: Target, counts: np.ndarray | None = None, **how: Any) -> Self:
        """`how` is passed on to `_train`."""
        outputs = Outputs.of(target, counts)
        encoder = fit_encoder(table, target, counts)
        counts = np.ones(len(target.values)) if counts is None else counts
        with one_thread():
            self._train(encoder.transform(table), outputs.values, counts, target, **how)
        self.coefs_[-1] = self.coefs_[-1] * outputs.spread
        self.intercepts_[-1] = self.intercepts_[-1] * outputs.spread + outputs.centre
        remember_columns(self, table)
        self.encoder_, self._model = encoder, None
        if target.is_class:
            self.classes_ = target.classes
        return self

    @property
    def model_(self) -> Any:
        """The trained network as a Keras model, built when first asked for. It takes ``encoder_.transform(X)``."""
        check_is_fitted(self, "encoder_")
        if self._model is None:
            from fshelpers.networks.keras_models import assemble

            self._model = assemble(
                *self._keras_layer(), self.coefs_[-1], self.intercepts_[-1], self._task == "classify"
            )
        return self._model

    def _train(self, inputs: np.ndarray, outputs: np.ndarray, counts: np.ndarray, target: Target) -> None:
        raise NotImplementedError

    def _hidden(self, inputs: np.ndarray) -> np.ndarray:
        raise NotImplementedError

    def _keras_layer(self) -> tuple[Any, list[np.ndarray]]:
        raise NotImplementedError

    def _outputs(self, X: Features) -> np.ndarray:
        check_is_fitted(self, "encoder_")
        inputs = self.encoder_.transform(read_like_training(self, X))
        return self._hidden(inputs) @ self.coefs_[-1] + self.intercepts_[-1]

    def __getstate__(self) -> dict[str, Any]:
        """The Keras model is left out, so a pickle opens without Keras or JAX."""
        return {name: None if name == "_model" else value for name, value in super().__getstate__().items()}

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.input_tags.allow_nan = True
        return tags


class NetworkClassifier(ClassifierMixin, Network):
    """A network whose outputs are the log-odds of the classes."""

    _task = "classify"

    def predict_proba(self, X: Features) -> np.ndarray:
        """The probability of each class in `classes_`, for each row."""
        return class_chances(self._outputs(X))

    def predict(self, X: Features) -> np.ndarray:
        """The most probable class of each row."""
        most_probable = self.predict_proba(X).argmax(axis=1)
        return np.asarray(self.classes_)[most_probable]


class NetworkRegressor(RegressorMixin, Network):
    """A network with one output, in the target's own units."""

    _task = "regress"

    def predict(self, X: Features) -> np.ndarray:
        """The predicted value of each row."""
        return self._outputs(X)[:, 0]
