"""A fitted model that takes the kept features as the user has them."""

import warnings
from collections.abc import Hashable, Iterable
from copy import copy
from pathlib import Path
from typing import Any, Self

import numpy as np
import pandas as pd
from sklearn.base import BaseEstimator
from sklearn.utils import Tags
from sklearn.utils.metaestimators import available_if
from sklearn.utils.validation import check_is_fitted

from fshelpers.core.design import Design
from fshelpers.core.encoder import Coding, fit_encoder
from fshelpers.core.frames import as_pandas
from fshelpers.core.inputs import check_aligned
from fshelpers.core.levels import Labels
from fshelpers.core.messages import listed, plural
from fshelpers.core.rows import as_weights
from fshelpers.core.table import Schema, Table, as_table, as_two_dimensional
from fshelpers.core.target import Classes, Numbers, Target, as_target
from fshelpers.core.target.positive import default_positive
from fshelpers.core.types import Estimator, Features, RowValues, Scoring
from fshelpers.models.blend import Blend
from fshelpers.models.calibration import Calibration, class_scores
from fshelpers.models.committee import FAMILIES
from fshelpers.models.errors import LEVEL, ErrorModel
from fshelpers.models.expectations import Doubt, Expectations, NewRowsWarning
from fshelpers.models.fitting import fit_model
from fshelpers.models.hazards import check_horizon
from fshelpers.models.held_out import HeldOutRows
from fshelpers.models.metrics import read_metric
from fshelpers.models.rare_values import without_rare_values
from fshelpers.models.tasks import TASKS, Task

RUN_AGAIN = "Fit the selector, or run the report, again."


class Predictor(BaseEstimator):
    """An encoder and a model. `calibration` turns the scores of a user's own classifier into probabilities.

    `positive` is the label of the class of interest, as in `AutoSelector`.

    New rows are checked. A feature that is evidently in another unit or coding than in training is an error, and
    a doubtful one or an unseen label gives a `NewRowsWarning`.

    Attributes
    ----------
    encoder_ : TableEncoder or None
        None if there are no features.
    model_ : estimator
        The fitted model. It takes ``encoder_.transform(X)``, unless it is a pipeline that prepares its own input.
    classes_ : ndarray
    positive_ : label or None
        Of two classes, the one that recall, precision and their kin are about.
    """

    _errors: ErrorModel | None = None

    def __init__(
        self, model: Estimator, task: str, calibration: Calibration | None = None, positive: Hashable | None = None
    ) -> None:
        self.model = model
        self.task = task
        self.calibration = calibration
        self.positive = positive

    def fit(self, X: Features, y: RowValues, sample_weight: RowValues | None = None) -> Self:
        """Fit the model again, on all the columns of X."""
        return self.fit_design(Design.read(X, y, self.task, sample_weight=sample_weight, positive=self.positive))

    def fit_design(self, design: Design) -> Self:
        """Fit on all the features of a design."""
        can_be_saved = isinstance(self.model, Blend)
        table = without_rare_values(design.table) if can_be_saved else design.table
        self._schema: Schema = table.schema
        self._errors = None
        self.encoder_ = fit_encoder(table, design.target, to_keep=can_be_saved) if len(table.names) else None
        self._expectations: Expectations | None = Expectations.of(table)
        self._training_labels = {position: column.distinct for position, column in table.labels.items()}
        encoded = np.empty((design.n_rows, 0)) if self.encoder_ is None else self.encoder_.transform(table)
        coding = self.encoder_ and self.encoder_.coding
        self.model_, self._as_given = fit_model(self.model, design, np.arange(len(table.names)), encoded, coding)
        if isinstance(design.target, Classes):
            self.classes_ = design.target.classes
            self._labels = design.target.class_labels
            self._positive = design.target.positive
        return self

    def learn_errors(self, held_out: HeldOutRows, features: np.ndarray, target: Numbers) -> None:
        """Learn the intervals from held-out rows, among whose features the model's are at these positions."""
        encoded, coding = np.empty((len(held_out.outputs), 0)), Coding.unchanged(0)
        if self.encoder_ is not None:
            encoded, coding = held_out.encoded(self.encoder_, self._schema, features), self.encoder_.coding
        self._errors = ErrorModel.fit(held_out, encoded, coding, target)

    @property
    def errors(self) -> ErrorModel | None:
        """What the intervals come from, if the model has any."""
        return self._errors

    @property
    def schema(self) -> Schema:
        """The names and the levels of the features."""
        return self._schema

    @property
    def has_risks(self) -> bool:
        """Whether `predict_risk` can answer."""
        return isinstance(self.model_, Blend) and hasattr(self.model_, "hazards_")

    @property
    def positive_(self) -> Hashable | None:
        """The class of interest, as it was settled in training."""
        check_is_fitted(self, "model_")
        code = getattr(self, "_positive", None)
        return None if code is None else self.classes_.tolist()[code]

    @property
    def description(self) -> str:
        """The model in words."""
        if not isinstance(self.model_, Blend):
            return type(self.model_).__name__
        words = {name: family.words for name, family in FAMILIES.items()} | {"linear": self._task.linear_model}
        shares = sorted(self.model_.recipe.shares.items(), key=lambda pair: -pair[1])
        *first, last = [f"{words[family]} ({share:.0%})" for family, share in shares]
        text = f"a blend of {', '.join(first)} and {last}" if first else words[shares[0][0]]
        return f"{text}, on the logarithm of the target" if self.model_.committee_.scale.log else text

    @property
    def threshold_(self) -> float | None:
        """Of two classes, the probability of the second above which it is predicted.

        It is None for more classes, and for a user's estimator, which decides by its own rule.
        """
        decides = isinstance(self.model_, Blend) and len(getattr(self, "classes_", ())) == 2
        return self.model_.threshold_of(1) if decides else None

    def predict(self, X: Features) -> np.ndarray:
        """The class, the value, or for a time to an event the risk: higher is earlier."""
        inputs = self.model_inputs(X)
        return self.classes_of(inputs) if self._task.has_probabilities else np.ravel(self.model_.predict(inputs))

    @available_if(lambda self: self._task.has_probabilities)
    def predict_proba(self, X: Features) -> np.ndarray:
        """The calibrated probability of each of `classes_`."""
        return self.probabilities_of(self.model_inputs(X))

    def classes_of(self, inputs: Any) -> np.ndarray:
        """As `predict`, from `model_inputs`."""
        return self.classes_[pd.Index(self._labels).get_indexer(np.ravel(self.model_.predict(inputs)))]

    def predict_with_probabilities(self, X: Features) -> tuple[np.ndarray, np.ndarray]:
        """The classes and their probabilities, for the price of one if the model is a named one."""
        inputs = self.model_inputs(X)
        probabilities = self.probabilities_of(inputs)
        if not isinstance(self.model_, Blend):
            return self.classes_of(inputs), probabilities
        return self.classes_[self.model_.codes_for(probabilities)], probabilities

    def probabilities_of(self, inputs: Any) -> np.ndarray:
        """As `predict_proba`, from `model_inputs`."""
        if self.calibration is None:
            return self.model_.predict_proba(inputs)
        return self.calibration.probabilities(class_scores(self.model_, inputs, self._labels))

    def predict_interval(self, X: Features, level: float = LEVEL) -> np.ndarray:
        """For a numeric target, rows by the two ends of a range that holds the truth with that probability."""
        return self.predict_with_interval(X, level)[1]

    def predict_with_interval(self, X: Features, level: float = LEVEL) -> tuple[np.ndarray, np.ndarray]:
        """The predictions and their intervals, for the price of one."""
        if self.task != "regress":
            raise ValueError(f"An interval is for a numeric target, and the task here is {self.task!r}.")
        if self._errors is None:
            raise ValueError(f"This model holds no held-out errors, so it gives no interval. {RUN_AGAIN}")
        inputs = self.model_inputs(X)
        predictions = np.ravel(self.model_.predict(inputs)).astype(float)
        encoded = self.encoder_.transform(self.read(X)) if self.encoder_ and self._as_given else inputs
        return predictions, self._errors.interval(encoded, predictions, level)

    def predict_risk(self, X: Features, horizon: float) -> np.ndarray:
        """For a time to an event, the probability of the event by then. It counts from time 0, whatever the entry."""
        if self.task != "survival":
            raise ValueError(f"A risk by a time is for a time to an event, and the task here is {self.task!r}.")
        inputs = self.model_inputs(X)
        if not isinstance(self.model_, Blend):
            raise ValueError('A risk by a time needs a named model, such as "auto". Use your own model\'s method.')
        if not self.has_risks:
            raise ValueError(f"This model holds no baseline hazard, so it gives no risk by a time. {RUN_AGAIN}")
        check_horizon(horizon, self.model_.hazards_.end)
        return self.model_.predict_risk(inputs, horizon)

    def without_single_rows(self, horizons: Iterable[float] = ()) -> Self:
        """The model as it is saved: its risks are exact at round times and at these, and interpolated between."""
        if not self.has_risks:
            return self
        saved = copy(self)
        saved.model_ = copy(self.model_)
        saved.model_.hazards_ = self.model_.hazards_.without_single_rows(horizons)
        return saved

    def score(
        self, X: Features, y: RowValues, sample_weight: RowValues | None = None, scoring: Scoring = None
    ) -> float:
        """The score on these rows. Without `scoring` it is accuracy, R² or Harrell's C."""
        inputs = self.model_inputs(X)
        check_aligned(X, y, "y")
        if self._task.has_probabilities:
            known = pd.Index(self.classes_).get_indexer(np.ravel(y))
            if (known < 0).any():
                raise ValueError(f"y holds {listed(np.unique(np.ravel(y)[known < 0]))}, which no training row had.")
            target: Target = Classes(known, self.classes_, self._positive)
        else:
            target = as_target(y, self.task)
        weights = None if sample_weight is None else as_weights(sample_weight, len(target.values))
        return read_metric(scoring, target)(self.model_, inputs, target.labels, weights)

    def doubts(self, X: Features) -> list[Doubt]:
        """The features of new rows whose unit or labels are not those of training."""
        return [] if self.encoder_ is None else self._doubts(self.read(X))

    def read(self, X: Features) -> Table:
        """The model's own features of new rows, coded as they were in training."""
        return as_table(self._own_columns(X), self._schema)

    def unchecked(self) -> Self:
        """The same model without its checks of new rows, for rows that are known to be right."""
        trusting = copy(self)
        trusting._expectations = None
        return trusting

    def save(self, path: str | Path) -> None:
        """Write a named model as plain arrays. Opening the file runs no code from it."""
        from fshelpers.models.storage import save_predictor

        save_predictor(self.without_single_rows(), Path(path))

    @staticmethod
    def load(path: str | Path) -> "Predictor":
        """Read what `save` wrote."""
        from fshelpers.models.storage import load_predictor

        return load_predictor(Path(path))

    @property
    def _task(self) -> Task:
        return TASKS[self.task]

    def average_inputs(self) -> tuple[np.ndarray, np.ndarray]:
        """The `model_inputs` of an average row, and the feature that each belongs to.

        A pipeline that takes the user's own columns gets the medians and the commonest labels.
        """
        assert self.encoder_ is not None
        if not self._as_given:
            return np.zeros(len(self.encoder_.owners_)), self.encoder_.owners_
        levels, positions = self._schema.levels, range(len(self._schema.names))
        typical = [
            next(iter(levels[one]), np.nan) if one in levels else self.encoder_.imputed(one) for one in positions
        ]
        return np.array(typical, dtype=object if levels else float), np.array(positions)

    def model_inputs(self, X: Features) -> Any:
        """New rows, checked, as `model_` takes them."""
        check_is_fitted(self, "model_")
        if self.encoder_ is None:
            return np.empty((np.shape(as_pandas(X))[0], 0))
        columns = self._own_columns(X)
        table = as_table(columns, self._schema)
        doubts = self._doubts(table)
        if refusals := [doubt.message for doubt in doubts if doubt.evident]:
            raise ValueError("\n".join(refusals))
        if doubts:
            warnings.warn("\n".join(doubt.message for doubt in doubts), NewRowsWarning, stacklevel=3)
        return self._spelt_as_in_training(columns) if self._as_given else self.encoder_.transform(table)

    def _doubts(self, table: Table) -> list[Doubt]:
        return [] if self._expectations is None else list(self._expectations.doubts(table, self._training_labels))

    def _spelt_as_in_training(self, columns: Any) -> Any:
        """The user's own columns, with "1" in the place of 1 if a category had that in training, and the reverse."""
        frame = pd.DataFrame(columns).copy(deep=False)
        respelt = False
        for position, known in (self._schema.levels | self._training_labels).items():
            given = Labels.of(frame.iloc[:, position])
            if not (labels := given.spelt_as(known).distinct).equals(given.distinct):
                frame.isetitem(position, pd.Categorical(np.append(labels, np.nan)[given.positions]))
                respelt = True
        if not respelt:
            return columns
        return frame if isinstance(columns, pd.DataFrame) else frame.to_numpy()

    def _own_columns(self, X: Features) -> Any:
        """The features by name, among any others; or else by position."""
        data = as_two_dimensional(X)
        names = self._schema.names
        if isinstance(data, pd.DataFrame) and self._schema.named and not data.columns.equals(names):
            if missing := [name for name in names if name not in data.columns]:
                raise ValueError(f"X lacks {listed(missing)}, which the model needs. Add the missing columns.")
            data = data[names]
        if data.shape[1] != len(names):
            raise ValueError(
                f"X has {plural(data.shape[1], 'column')}, but the model needs {listed(names)}, once each."
            )
        return pd.DataFrame(data, columns=names) if self._schema.named else data

    def __sklearn_tags__(self) -> Tags:
        tags = self._task.tag(super().__sklearn_tags__())
        tags.input_tags.allow_nan = True
        return tags


def unstated_positive(classes: np.ndarray | None, rates: np.ndarray | None) -> int | None:
    """The code of the positive class of a stored model that names none."""
    if classes is None or len(classes) != 2:
        return None
    return default_positive(classes, np.array([1, 0]) if rates is None else rates)
