"""y as one array of numbers. This is the one place that decides whether a target is a class or a quantity."""

import warnings
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd
from sklearn.exceptions import DataConversionWarning

from fshelpers.core.messages import check_choice

MOST_NUMBERED_CLASSES = 20


@dataclass(frozen=True)
class Target:
    """Codes from 0 into the sorted `classes`, or floats (and no `classes`) for a quantity."""

    values: np.ndarray
    classes: np.ndarray | None

    @property
    def is_class(self) -> bool:
        """Whether the target is a class."""
        return self.classes is not None

    @property
    def task(self) -> str:
        """``"classify"`` or ``"regress"``."""
        return "classify" if self.is_class else "regress"

    @property
    def n_classes(self) -> int:
        """The number of classes; 0 for a quantity."""
        return 0 if self.classes is None else len(self.classes)

    def take(self, rows: Any) -> "Target":
        """Some rows, with the same codes. A class may be absent from them."""
        return Target(self.values[rows], self.classes)


def as_target(y: Any, task: str = "auto") -> Target:
    """Read a target.

    With ``task="auto"`` it is a class if it is text or a pandas category, has two values, or is at most 20 whole
    numbers with two rows to a value on average. Otherwise it is a quantity.
    """
    if isinstance(y, Target):
        return y
    check_choice("task", task, ("auto", "classify", "regress"))
    column = _as_column(y)
    label = "The target" if column.name is None else f"The target {column.name!r}"
    if gaps := int(column.isna().sum()):
        raise ValueError(f"{label} is NaN in {gaps} row(s). Drop those rows: they can neither teach nor test.")
    if column.dtype.kind == "c":
        raise ValueError(f"Complex data not supported: {label.lower()} must be real.")
    numeric = column.dtype.kind in "biuf"
    if numeric and np.isinf(column.to_numpy(dtype=float)).any():
        raise ValueError(f"{label} holds infinity. Drop those rows, or replace it with a finite number.")
    codes, distinct = pd.factorize(column.astype(object) if column.dtype.kind == "O" else column, sort=True)
    if len(distinct) < 2:
        raise ValueError(
            f"{label} has one class or value only, in {len(column)} sample(s), so there is nothing to predict. "
            "Add rows with another outcome, or choose another target."
        )
    if task == "regress" or (task == "auto" and numeric and not _looks_like_classes(distinct, len(column))):
        return Target(_as_quantity(column, label), None)
    if len(distinct) > max(MOST_NUMBERED_CLASSES, len(column) / 2):
        raise ValueError(
            f"Unknown label type: {label[0].lower()}{label[1:]} has {len(distinct)} values in {len(column)} rows, "
            "too many for classes. If it is continuous, pass numbers and regress on them; else merge its classes."
        )
    return Target(codes.astype(np.intp), np.asarray(distinct.infer_objects()))


def _as_column(y: Any) -> pd.Series:
    if y is None:
        raise ValueError("This requires y to be passed, but the target y is None.")
    if isinstance(y, pd.Series):
        return y.infer_objects()
    values = np.array(y, dtype=object) if isinstance(y, list | tuple) else np.asarray(y)
    if values.ndim == 2 and values.shape[1] == 1:
        warnings.warn("A column-vector y was passed when a 1d array was expected.", DataConversionWarning, stacklevel=2)
        return _as_column(y.iloc[:, 0] if isinstance(y, pd.DataFrame) else values[:, 0])
    if values.ndim != 1:
        raise ValueError(f"y should be a 1d array, got the shape {values.shape}. Pass one target column at a time.")
    return pd.Series(values).infer_objects()


def _looks_like_classes(distinct: pd.Index, rows: int) -> bool:
    whole = bool((distinct.to_numpy(dtype=float) % 1 == 0).all())
    return len(distinct) == 2 or (whole and len(distinct) <= min(MOST_NUMBERED_CLASSES, rows / 2))


def _as_quantity(column: pd.Series, label: str) -> np.ndarray:
    try:
        return column.to_numpy(dtype=float)
    except (TypeError, ValueError) as error:
        raise ValueError(f"{label} is not a number ({error}). Classify it, or convert it to numbers.") from None
