"""What every learner offers, and the inner folds on which it works."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import ClassVar, Literal, NamedTuple, Self, TypeVar

import numpy as np

from fshelpers.core.threads import in_threads
from fshelpers.core.types import Estimator, Matrix
from fshelpers.models.calibration import Calibration, calibrate
from fshelpers.models.fold import EncodedFold
from fshelpers.models.gain import Gain, HeldOut, held_out_gain
from fshelpers.models.metrics import Metric
from fshelpers.models.tasks import Task, task_of

Result = TypeVar("Result")
Sets = Sequence[np.ndarray]  # the positions of the features to use in each fold
Shape = Literal["lines", "curves", "interactions"]


class FoldScores(NamedTuple):
    """The name of a model and its score in each fold. A named one adds its outputs and squared errors, row by row."""

    model: str
    scores: np.ndarray
    losses: list[np.ndarray] | None = None
    outputs: list[np.ndarray] | None = None


class TunedModel(NamedTuple):
    """An unfitted estimator, and the calibration of its scores if it does not calibrate itself.

    Where a blend competed with the models that can be written down, `plain` is the best of those.
    """

    estimator: Estimator
    calibration: Calibration | None = None
    plain: Estimator | None = None


@dataclass(frozen=True)
class InnerFolds:
    """The folds of one design, and the number of threads that share them."""

    folds: list[EncodedFold]
    threads: int = 1

    @property
    def task(self) -> Task:
        """The task of the design."""
        return task_of(self.folds[0].train.target)

    @property
    def metric(self) -> Metric:
        """What the folds are scored by."""
        return self.folds[0].metric

    @property
    def tested_rows(self) -> int:
        """The number of distinct test rows, which repeated folds do not raise."""
        first = self.folds[0]
        return min(sum(fold.test.n_rows for fold in self.folds), first.train.n_rows + first.test.n_rows)

    def each(self, work: Callable[[EncodedFold, np.ndarray], Result], sets: Sets) -> list[Result]:
        """Do ``work(fold, features)`` in every fold."""
        return in_threads(work, self.folds, sets, threads=self.threads)

    def gain(self, own: list[np.ndarray], other: list[np.ndarray]) -> Gain:
        """The share of one model's held-out loss that another saves, from their outputs in each fold."""
        gain = held_out_gain(self.compared(own, other))
        if not self.folds[0].test.independent:
            return gain
        repeats = sum(fold.test.n_rows for fold in self.folds) / max(
            fold.train.n_rows + fold.test.n_rows for fold in self.folds
        )
        return gain._replace(error=gain.error * np.sqrt(max(repeats, 1)))  # a row is tested again under a new number

    def compared(self, own: list[np.ndarray], other: list[np.ndarray]) -> list[HeldOut]:
        """Two models' outputs in each fold, with its test rows."""
        starts = np.cumsum([0, *(fold.test.n_rows for fold in self.folds)])
        return [
            HeldOut(fold.test, start + np.arange(fold.test.n_rows), fold.test_weights, *outputs)
            for fold, start, *outputs in zip(self.folds, starts, own, other, strict=False)
        ]

    def calibration(self, scores: list[np.ndarray], trust: float) -> Calibration:
        """The calibration of each fold's held-out scores, rows by classes."""
        codes = np.concatenate([fold.test.target.values for fold in self.folds])
        weights = np.concatenate([fold.test_weights for fold in self.folds])
        return calibrate(np.concatenate(scores), codes, weights, trust)


class Learner(ABC):
    """A way to fit a model on any set of features. It never changes.

    Attributes
    ----------
    is_named : bool
        Whether it is one of ours. Those take weights, are tuned for each set, train on all rows and can be saved.
    sample_rows : int
        The most rows on either side of an inner fold, unless the user says otherwise.
    """

    is_named: ClassVar[bool]
    sample_rows: ClassVar[int]

    @property
    @abstractmethod
    def model(self) -> str | Estimator:
        """The model as the user gave it."""

    @abstractmethod
    def default_folds(self, rows: int) -> tuple[int, int]:
        """The number of inner folds, and how often they are drawn. There are more where rows are few."""

    @abstractmethod
    def score(self, inner: InnerFolds, sets: Sets, quick: bool = False) -> FoldScores:
        """Fit and score in every fold. A `quick` score may come from a cheaper model, and compares only with such."""

    @abstractmethod
    def tune(self, inner: InnerFolds, sets: Sets, afresh: bool = False) -> TunedModel:
        """The model for such sets. `afresh` gives what `narrowed` left out another chance."""

    def shape(self, task: Task) -> Shape:
        """The effects that the model can fit, as far as that is known."""
        return "interactions"

    def held_out(self, inner: InnerFolds, sets: Sets, model: Estimator) -> list[np.ndarray]:
        """In each fold, what a `draft` of a tuned model gives for the test rows, as rows by outputs."""

        def outputs(fold: EncodedFold, features: np.ndarray) -> np.ndarray:
            columns = inner.task.prediction_columns(*self.draft(model, fold, features), fold.train.target)
            return inner.task.outputs_in(columns, fold.train.target)

        return inner.each(outputs, sets)

    def draft(self, model: Estimator, fold: EncodedFold, features: np.ndarray) -> tuple[Estimator, Matrix]:
        """As `EncodedFold.fit` of a tuned `model`, but coarser where that is much quicker."""
        return fold.fit(model, features)

    def narrowed(self, inner: InnerFolds, sets: Sets) -> Self:
        """The learner without the parts that are of no use on these sets."""
        return self
