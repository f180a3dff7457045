"""What a user says about the rows: their groups, their times and their weights."""

from typing import Any

import numpy as np
import pandas as pd

from fshelpers.core.frames import as_days, as_pandas
from fshelpers.core.messages import plural


def as_ranks(values: Any, argument: str, rows: int, if_one_value: str | None = None) -> np.ndarray:
    """The groups or the times of the rows, as ranks from 0 of their distinct values.

    `if_one_value` is the error's message, for a caller that may have been handed only some of the user's rows.
    """
    column, name = _as_column(values, argument, rows)
    if argument == "time" and as_days(column).dtype.kind not in "iuf":
        raise ValueError(f"{name} must be numbers or dates, since text does not sort by time. Use pd.to_datetime.")
    codes, distinct = pd.factorize(column, sort=True)
    if len(distinct) < 2:
        raise ValueError(
            if_one_value or f"{name} has one value only, so no rows can be held out. Choose another column."
        )
    return codes


def as_weights(values: Any, rows: int) -> np.ndarray:
    """The weights of the rows, as floats."""
    column, name = _as_column(values, "sample_weight", rows)
    weights = pd.to_numeric(column, errors="coerce").to_numpy(dtype=float)
    unusable = ~np.isfinite(weights) | (weights < 0)
    if unusable.any():
        raise ValueError(f"{name} holds {column[unusable].tolist()[0]!r}. Each weight must be a number from 0 up.")
    if not weights.any():
        raise ValueError(f"{name} has no weight above zero. Give some rows a positive weight.")
    return weights


def _as_column(values: Any, argument: str, rows: int) -> tuple[pd.Series, str]:
    """One value for each row, none of them missing, and what to call them in a message."""
    if isinstance(values, str):
        raise ValueError(f"{argument} takes a value for each row, not the name {values!r}. Pass the column itself.")
    values = as_pandas(values) if hasattr(values, "__len__") else np.asarray(values)
    if np.ndim(values) != 1:
        raise ValueError(f"{argument} needs one value for each row; got the shape {np.shape(values)}. Pass one column.")
    column = pd.Series(values).infer_objects()
    name = argument if column.name is None else f"{argument} (column {column.name!r})"
    if len(column) != rows:
        raise ValueError(f"{name} needs one value for each of the {rows} rows; got {len(column)}.")
    if missing := int(column.isna().sum()):
        raise ValueError(f"{name} is missing in {plural(missing, 'row')}. Fill those in, or drop the rows.")
    return column, name
