"""What every presenter provides."""

from abc import ABC, abstractmethod
from collections.abc import Callable
from typing import Any, ClassVar, Generic, NamedTuple, TypeAlias, TypeVar

import numpy as np
import pandas as pd

from fshelpers.core.target import Target
from fshelpers.evaluation.use import Use
from fshelpers.report.findings import Findings, Setting
from fshelpers.report.question import Question

Kind = TypeVar("Kind", bound=Target)
# From some rows and their weights to a class, a value, and the ends of the bar around that value.
GroupSummary: TypeAlias = Callable[[np.ndarray, np.ndarray], list[tuple[str, float, float, float]]]


class CohortTruth(NamedTuple):
    """A second cohort's target as the model has it, which of its rows are `unfit` to be scored, and the `reason`."""

    values: np.ndarray
    unfit: np.ndarray
    reason: str = ""


class Presenter(ABC, Generic[Kind]):
    """The tables, figures and words of one task. `loss` names the proper loss by which a gain is judged.

    Held-out `rows` have the columns of a prediction, and `fold`, `row`, `truth`, `weight` and `unit`: the
    row, subject or block of time that is independent of the others.
    """

    loss: ClassVar[str]

    def counts(self, target: Kind) -> dict[str, Any]:
        """The fields of `Setting` that describe the target."""
        return {}

    def as_used(self, rows: pd.DataFrame, target: Kind, use: Use) -> pd.DataFrame:
        """The held-out rows with the predictions that the saved model would give, and as the population has them."""
        return rows

    def in_units(self, rows: pd.DataFrame, target: Kind) -> dict[str, float]:
        """Figures on some predictions that need no metric to be understood."""
        return {}

    def nested_facts(self, rows: pd.DataFrame, baseline: pd.DataFrame, target: Kind) -> dict[str, float]:
        """What the words on the nested validation need."""
        return self.in_units(rows, target)

    def cohort_facts(self, rows: pd.DataFrame, target: Kind) -> dict[str, float]:
        """What the words on a second cohort need."""
        return self.in_units(rows, target)

    def for_effects(self, target: Kind) -> Kind:
        """The target, turned so that a rise is what the reader is interested in."""
        return target

    @abstractmethod
    def performance_tables(self, rows: pd.DataFrame, target: Kind, use: Use) -> dict[str, pd.DataFrame]:
        """The tables behind the figures on where the model is right and wrong."""

    @abstractmethod
    def group_summary(self, target: Kind) -> GroupSummary:
        """How a feature's profile sums up the target in each of its groups of rows."""

    @abstractmethod
    def cohort_truth(self, y: pd.Series | pd.DataFrame, target: Kind, question: Question) -> CohortTruth:
        """Read a second cohort's target, with the safeguards of training."""

    @abstractmethod
    def expectation(self, found: Findings, baseline: str) -> str:
        """What to expect of the model, in words that follow "On new rows,"."""

    def decision(self, found: Findings) -> str:
        """What a prediction is, if that needs saying."""
        return ""

    @abstractmethod
    def profile_axis(self, setting: Setting) -> str:
        """What the figure of a feature shows of the target."""

    def profile_bars(self, setting: Setting) -> str:
        """What a bar in that figure is."""
        return "A bar is a 95% interval."

    @abstractmethod
    def effects_model(self, found: Findings) -> str:
        """The regression behind the table of effects, in words that follow "one"."""


def fold_weights(rows: pd.DataFrame) -> pd.Series:
    """The rows' weights, scaled so that each fold counts once."""
    return rows["weight"] / rows.groupby("fold")["weight"].transform("sum")
