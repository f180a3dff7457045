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
Ends: TypeAlias = tuple[float, float, float]  # a value, and its 95% interval
Losses: TypeAlias = tuple[float, float]  # the mean held-out loss of the model, and of one without features

USUAL_SHARE_OF_R2 = 0.15  # what Riley et al. suggest where nothing is known
LEAST_R2, MOST_R2 = 0.001, 0.85  # at 0.9, their formula for the shrinkage has no solution


class CohortTruth(NamedTuple):
    """A second cohort's target as the model has it, which of its rows are `unfit` to be scored, and the `reason`."""

    values: np.ndarray
    unfit: np.ndarray
    reason: str = ""


class Presenter(ABC, Generic[Kind]):
    """The tables, figures and words of one task. `loss` names the proper loss by which a gain is judged,
    `dummy` says what the dummy baseline does, and `profile_ends` names the ends of a `group_summary`'s bar.

    Held-out `rows` have the columns of a prediction, and `fold`, `row`, `truth`, `weight` and `unit`: the
    row, subject or block of time that is independent of the others.
    """

    loss: ClassVar[str]
    dummy: ClassVar[str]
    profile_ends: ClassVar[tuple[str, str]] = ("low", "high")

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

    def calibration_table(self, rows: pd.DataFrame, target: Kind, use: Use) -> pd.DataFrame:
        """The `value` of each `measure` of calibration that these rows allow, from `low` to `high`."""
        rows = rows[rows["weight"] > 0]
        measures = {"slope": self.slope(rows, target), **self.bias(rows, target, use)}
        records = [(name, *ends) for name, ends in measures.items() if np.isfinite(ends).all() and ends[1] < ends[2]]
        return pd.DataFrame(records, columns=["measure", "value", "low", "high"])

    @abstractmethod
    def slope(self, rows: pd.DataFrame, target: Kind) -> Ends:
        """The calibration slope, of rows that have a weight."""

    @abstractmethod
    def bias(self, rows: pd.DataFrame, target: Kind, use: Use) -> dict[str, Ends]:
        """By name, the measure of how much too low the predictions are on the whole."""

    @abstractmethod
    def levels(self, rows: pd.DataFrame, target: Kind, use: Use) -> dict[str, float]:
        """The `observed` and the `predicted` mean, share or risk."""

    def level_words(self, setting: Setting) -> str:
        """What those are."""
        return f"the {self.profile_axis(setting)}"

    @abstractmethod
    def discrimination(self, rows: pd.DataFrame, target: Kind) -> str:
        """The name of the metric by which groups of these rows are compared."""

    @abstractmethod
    def rows_needed(self, target: Kind, parameters: int, losses: Losses | None, use: Use) -> dict[str, int]:
        """By published criterion. Without `losses`, a usual share of the highest R² is assumed."""

    @abstractmethod
    def as_target(self, truth: np.ndarray, y: pd.Series | pd.DataFrame, target: Kind) -> Kind:
        """A second cohort's target, which is `y` as it was read and `truth` as the model has it."""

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


def unit_weights(rows: pd.DataFrame) -> np.ndarray:
    """The rows' weights, scaled to average 1."""
    return (rows["weight"] / rows["weight"].mean()).to_numpy(dtype=float)


def cox_snell_r2(losses: Losses | None, highest: float) -> float:
    """The R² to expect, from losses that are minus log-likelihoods."""
    if losses is None:
        return USUAL_SHARE_OF_R2 * highest
    return float(np.clip(1 - np.exp(2 * (losses[0] - losses[1])), LEAST_R2 * highest, min(MOST_R2, 0.94 * highest)))
