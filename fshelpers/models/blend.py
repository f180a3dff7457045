"""A weighted mean of models as one scikit-learn estimator, with its calibration and its decision rule."""

from dataclasses import dataclass
from typing import Self

import numpy as np
from sklearn.base import BaseEstimator
from sklearn.utils import Tags
from sklearn.utils.metaestimators import available_if

from fshelpers.core.design import Design
from fshelpers.core.encoder import Coding
from fshelpers.core.target import Classes, Survival
from fshelpers.core.target.strays import stray_classes
from fshelpers.core.types import Features, RowValues
from fshelpers.models.calibration import Calibration, as_scores
from fshelpers.models.committee import FAMILIES, Committee
from fshelpers.models.competing import fit_competing
from fshelpers.models.hazards import Hazards
from fshelpers.models.rows import TrainingRows
from fshelpers.models.tasks import TASKS, Task
from fshelpers.networks.blas import one_thread


@dataclass(frozen=True, eq=False)
class Recipe:
    """What was settled on inner folds.

    `weights` has one entry for each member of the `families`. The predicted class is the one with the largest
    ``probability / rate ** lean``. This prior exponent, which has that name in saved models, is best at 0 for accuracy
    and at 1 for balanced accuracy.
    """

    task: str
    families: list[str]
    weights: np.ndarray
    lean: float = 0.0
    calibration: Calibration | None = None

    @property
    def is_plain(self) -> bool:
        """Whether the model can be written down as a formula."""
        return len(self.families) == 1 and FAMILIES[self.families[0]].is_plain

    @property
    def shares(self) -> dict[str, float]:
        """The weight of each family."""
        owners = np.repeat(self.families, [FAMILIES[family].size for family in self.families])
        return {family: float(self.weights[owners == family].sum()) for family in self.families}


class Blend(BaseEstimator):
    """The models of a `recipe`, on features as `TableEncoder` encodes them."""

    def __init__(self, recipe: Recipe) -> None:
        self.recipe = recipe

    def fit(self, X: Features, y: RowValues, sample_weight: RowValues | None = None) -> Self:
        """Fit the members. Their weights and the calibration stay as the recipe has them."""
        return self.fit_design(np.asarray(X, float), Design.read(X, y, self.recipe.task, sample_weight=sample_weight))

    def fit_design(self, encoded: np.ndarray, design: Design, coding: Coding | None = None) -> Self:
        """Fit on a design, of whose chosen features `encoded` is the encoding."""
        rows = TrainingRows.of(encoded, design, coding=coding)
        with one_thread():
            self.committee_ = Committee.fit(self.recipe.families, rows, self._task.scale(rows))
            if isinstance(rows.target, Survival):
                self.competing_ = fit_competing(self.committee_, rows)
                self.hazards_ = Hazards.fit(rows.target, rows.weights, self._log_ratios(rows.X))
        return self.learn_classes(design)

    def learn_classes(self, design: Design) -> Self:
        """Note the classes, if the target has any, and the rates by which the decision rule divides.

        Dividing by the rate of a stray class would only blow up noise, so it gets the rate of the commonest.
        """
        if isinstance(design.target, Classes):
            self.classes_ = design.target.class_labels
            self.rates_ = np.average(design.target.matrix(), axis=0, weights=design.weights)
            self.rates_[stray_classes(design.target.values)] = self.rates_.max()
        return self

    def threshold_of(self, code: int) -> float:
        """Of two classes, the probability above which the one at that position is predicted."""
        return float(self.bars[code] / self.bars.sum())

    def codes_for(self, probabilities: np.ndarray) -> np.ndarray:
        """The position of the class that the decision rule gives each row of `predict_proba`."""
        return (probabilities / self.bars).argmax(axis=1)

    def predict(self, X: Features) -> np.ndarray:
        """The class by the recipe's decision rule, the value, or the log hazard ratio."""
        if not self._task.has_probabilities:
            return self._mean(X)[:, 0]
        return self.classes_[self.codes_for(self.predict_proba(X))]

    @available_if(lambda self: self._task.has_probabilities)
    def predict_proba(self, X: Features) -> np.ndarray:
        """The probability of each of `classes_`."""
        mean, calibration = self._mean(X), self.recipe.calibration
        return mean if calibration is None else calibration.probabilities(as_scores(mean))

    def predict_risk(self, X: Features, horizon: float) -> np.ndarray:
        """For a time to an event, the probability of the event by then."""
        return self.hazards_.risk(self._log_ratios(X), horizon)

    def _log_ratios(self, X: Features) -> np.ndarray:
        """Rows by causes: the event, and any competing ones."""
        if self.competing_ is None:
            return self._mean(X)
        return np.hstack([self._mean(X), self.competing_.outputs(self.committee_.clipped(np.asarray(X, dtype=float)))])

    @property
    def _task(self) -> Task:
        return TASKS[self.recipe.task]

    @property
    def bars(self) -> np.ndarray:
        """What the decision rule divides each class's probability by."""
        return np.where(self.rates_ > 0, self.rates_**self.recipe.lean, np.inf)

    def _mean(self, X: Features) -> np.ndarray:
        return np.tensordot(self.recipe.weights, self._member_outputs(X), 1)

    def _member_outputs(self, X: Features) -> np.ndarray:
        return self.committee_.outputs(np.asarray(X, dtype=float))

    def __sklearn_tags__(self) -> Tags:
        return self._task.tag(super().__sklearn_tags__())


class AnsweredBlend(Blend):
    """A blend whose members have already answered for the test rows, so that trying a recipe costs no fit."""

    def __init__(self, recipe: Recipe, answers: np.ndarray) -> None:
        super().__init__(recipe)
        self.answers = answers

    def _member_outputs(self, X: Features) -> np.ndarray:
        return self.answers
