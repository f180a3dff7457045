"""A few values of a numeric target that lie far beyond all others, as slips of a unit or a decimal point do."""

import numpy as np
import pandas as pd

from fshelpers.core.messages import plural

LEAST_LEAP = 4.0
MOST_SHARE = 0.02
GREAT_LEAP = 20.0
MOST_SHARE_AFTER_A_GREAT_LEAP = 0.05
LEAP_OF_LOGS = 1.6
MOST_NAMED = 10


class OutlierWarning(UserWarning):
    """A few values of the target lie far beyond all others, and were winsorised for the selection."""


def find_outliers(values: np.ndarray, least_leap: float = LEAST_LEAP) -> np.ndarray:
    """The rows that lie over four times as far from the median as any of the rest.

    They are at most three rows or 2%, or 5% if they lie twenty times as far, and at most a fifth of those that differ
    from the median at all. A long but unbroken tail has no such leap, and is left alone.
    """
    distances = np.abs(values - np.median(values))
    few = max(3, int(MOST_SHARE * len(values)))
    most = min(max(few, int(MOST_SHARE_AFTER_A_GREAT_LEAP * len(values))), int(np.count_nonzero(distances)) // 5)
    farthest = np.argsort(-distances, kind="stable")[: most + 1]
    needed = np.where(np.arange(most) < few, least_leap, GREAT_LEAP)
    leaps = np.flatnonzero(distances[farthest[:-1]] > needed * distances[farthest[1:]])
    return np.sort(farthest[: leaps[-1] + 1 if leaps.size else 0])


def find_slips(values: np.ndarray) -> np.ndarray:
    """The outliers, unless they are only the end of a long tail: of positive values, their logs stand out too."""
    rows = find_outliers(values)
    if not rows.size or values.min() < 0:
        return rows
    logs = np.log(np.where(values > 0, values, np.nan))
    distances = np.nan_to_num(np.abs(logs - np.nanmedian(logs)))
    return rows if distances[rows].min() > LEAP_OF_LOGS * np.delete(distances, rows).max() else rows[:0]


def describe_outliers(rows: np.ndarray, index: object = None) -> str:
    """A warning that names the rows by a pandas `index`, or else by position; empty if there are none."""
    if not rows.size:
        return ""
    names = index[rows] if isinstance(index, pd.Index) else rows
    shown = ", ".join(map(str, names[:MOST_NAMED])) + (" and more" if len(rows) > MOST_NAMED else "")
    return (
        f"The target has outliers far beyond all its other values, in {plural(len(rows), 'row')}: {shown}. For the "
        "selection they were winsorised, that is, moved to the nearest other value. Check them for a slip of the unit."
    )
