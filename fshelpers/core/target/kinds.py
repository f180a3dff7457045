"""The three kinds of target."""

from collections.abc import Hashable
from dataclasses import dataclass, field, replace
from typing import Any, ClassVar, Self

import numpy as np

from fshelpers.core.ranks import normal_scores
from fshelpers.core.risk_table import RiskTable
from fshelpers.core.target.outliers import find_outliers
from fshelpers.core.target.positive import default_positive, find_positive

COARSE = 0.05
ENOUGH_AT_RISK = 20


@dataclass(frozen=True)
class Target:
    """What every kind offers. `values` has one number for each row, and only `Classes` has `classes`."""

    values: np.ndarray
    classes: np.ndarray | None = None

    task: ClassVar[str]

    @property
    def is_class(self) -> bool:
        """Whether `values` are codes of classes."""
        return self.classes is not None

    @property
    def n_classes(self) -> int:
        """The number of classes; 0 for the other kinds."""
        return 0 if self.classes is None else len(self.classes)

    @property
    def varies(self) -> bool:
        """Whether there is anything to learn from these rows."""
        return bool((self.values != self.values[0]).any())

    @property
    def labels(self) -> np.ndarray:
        """The target as a model takes it."""
        return self.values

    @property
    def strata(self) -> np.ndarray | None:
        """Codes that each fold should hold in the same shares, if there are any."""
        return None

    @property
    def class_codes(self) -> np.ndarray:
        """Each row's class. Where there are no classes, all rows are of one."""
        return np.zeros(len(self.values), dtype=np.intp)

    @property
    def is_sorted(self) -> bool:
        """Whether the rows come in the order of their values, or class by class."""
        steps = np.diff(self.values)
        return bool((steps >= 0).all() or (steps <= 0).all())

    def take(self, rows: Any) -> Self:
        """Some rows. A class keeps its code, even if it is absent from them."""
        return replace(self, values=self.values[rows])

    def with_positive(self, label: Hashable) -> Self:
        """The target with that label as its positive class. None changes nothing."""
        if label is not None:
            raise ValueError(
                f"positive is for a target of two classes, and the task here is {self.task!r}. Leave it out."
            )
        return self

    def matrix(self, compact: bool = False) -> np.ndarray:
        """Rows by outputs: the values, or an indicator for each class. With `compact`, two classes get one."""
        return self.values[:, None]

    def ranked(self) -> "Target":
        """The same target on a scale that a heavy tail cannot dominate."""
        return Numbers(normal_scores(self.values))

    def outliers(self) -> np.ndarray:
        """The rows whose values lie so far out that they would decide any squared error."""
        return np.array([], dtype=np.intp)

    def winsorised(self) -> Self:
        """The target with each outlier moved to the nearest of the other values."""
        outliers = self.outliers()
        if not outliers.size:
            return self
        others = np.delete(self.values, outliers)
        return replace(self, values=np.clip(self.values, others.min(), others.max()))


@dataclass(frozen=True)
class Classes(Target):
    """`values` are codes from 0 into the sorted `classes`.

    Of two classes, `positive` is the code of the one of interest. It is settled when the target is made, so any of
    its rows agree on it.
    """

    classes: np.ndarray = field(default_factory=lambda: np.array([]))
    positive: int | None = None

    task = "classify"

    def __post_init__(self) -> None:
        if self.positive is None and self.n_classes == 2:
            counts = np.array([np.count_nonzero(self.values == code) for code in (0, 1)])
            object.__setattr__(self, "positive", default_positive(self.classes, counts))

    def with_positive(self, label: Hashable) -> Self:
        return self if label is None else replace(self, positive=find_positive(label, self.classes))

    @property
    def class_labels(self) -> np.ndarray:
        """The user's own classes; as text if scikit-learn would take them for a numeric target."""
        fractional = self.classes.dtype.kind == "f" and (self.classes % 1).any()
        return self.classes.astype(str) if self.classes.dtype == object or fractional else self.classes

    @property
    def labels(self) -> np.ndarray:
        return self.class_labels[self.values]

    @property
    def strata(self) -> np.ndarray:
        return self.values

    @property
    def class_codes(self) -> np.ndarray:
        return self.values

    @property
    def is_sorted(self) -> bool:
        return bool(np.count_nonzero(np.diff(self.values)) < self.n_classes)

    def matrix(self, compact: bool = False) -> np.ndarray:
        first = 1 if compact and self.n_classes == 2 else 0
        return (self.values[:, None] == np.arange(first, self.n_classes)).astype(float)

    def ranked(self) -> "Classes":
        """The classes that occur in these rows."""
        present, codes = np.unique(self.values, return_inverse=True)
        return Classes(codes, self.classes[present], self.positive if len(present) == self.n_classes else None)


@dataclass(frozen=True)
class Numbers(Target):
    """A numeric target, for regression."""

    task = "regress"

    def outliers(self) -> np.ndarray:
        return find_outliers(self.values)


@dataclass(frozen=True, kw_only=True)
class Survival(Target):
    """Right-censored times: each row was followed for `time`, which ended in the `event` or in censoring.

    `values` are the martingale residuals of a model without features: the event minus the Nelson-Aalen cumulative
    hazard at that time. They are high where an event came early, so a filter can treat them as a numeric target.

    With late `entry`, a row was watched only after that. `competing` marks the rows that another event ended, after
    which this one cannot happen. To the hazard they are censored, but not to the risk.
    """

    time: np.ndarray
    event: np.ndarray
    entry: np.ndarray | None = None
    competing: np.ndarray | None = None

    task = "survival"

    @classmethod
    def of(
        cls, time: np.ndarray, event: np.ndarray, entry: np.ndarray | None = None, competing: np.ndarray | None = None
    ) -> Self:
        """Work out the residuals from these rows alone."""
        table = RiskTable(time, entry=entry)
        cumulative_hazard = table.accumulated(table.hazard(event, np.ones(len(time))))
        return cls(event - cumulative_hazard, time=time, event=event, entry=entry, competing=competing)

    @property
    def labels(self) -> np.ndarray:
        """A structured array of `event` and `time`, as scikit-survival has it, and of any `entry`."""
        fields = {"event": self.event, "time": self.time} | ({} if self.entry is None else {"entry": self.entry})
        labels = np.empty(len(self.time), dtype=[(name, bool if name == "event" else float) for name in fields])
        for name, values in fields.items():
            labels[name] = values
        return labels

    @property
    def followed(self) -> np.ndarray:
        """How long each row was watched."""
        return self.time if self.entry is None else self.time - self.entry

    @property
    def is_coarse(self) -> bool:
        """Whether an event usually shares its time with a fair part of the rows at risk, as in whole years."""
        table = RiskTable(self.time, entry=self.entry)
        events = table.leaving(self.event)
        return bool(events @ ((events - 1) / table.at_risk(np.ones(len(self.time)))) > COARSE * events.sum())

    def without_early_events(self) -> Self:
        """With late entry, the events count as censoring until enough rows are at risk.

        One event among the first two or three rows would otherwise decide every absolute risk.
        """
        if self.entry is None:
            return self
        table = RiskTable(self.time, entry=self.entry)
        at_risk = table.at_risk(np.ones(len(self.time)))
        counts = table.last >= np.argmax(at_risk >= min(ENOUGH_AT_RISK, at_risk.max() / 2))
        return self.of(
            self.time, self.event & counts, self.entry, None if self.competing is None else self.competing & counts
        )

    @property
    def ended(self) -> np.ndarray:
        """Whether each row had this event or a competing one."""
        return self.event if self.competing is None else self.event | self.competing

    @property
    def strata(self) -> np.ndarray:
        return self.event.astype(np.intp)

    def take(self, rows: Any) -> Self:
        entry, competing = (None if part is None else part[rows] for part in (self.entry, self.competing))
        return self.of(self.time[rows], self.event[rows], entry, competing)
