"""A time series as a table, so that choosing lags becomes choosing columns."""

from collections.abc import Hashable, Iterable
from typing import Any

import numpy as np
import pandas as pd

from fshelpers.core.messages import check_count, nearest_names, plural
from fshelpers.datasets.dataset import Dataset


def lag_table(series: Any, lags: int | Iterable[int] = 12, *, horizon: int = 1, target: Hashable = None) -> Dataset:
    """Build the table for forecasting a series from its past.

    The row for time t has the target at t. Its column ``lag_k`` holds the value at t - k. No lag is shorter than
    the horizon, so a row uses nothing that was unknown when its forecast was due.

    Parameters
    ----------
    series : Series, 1-d array or DataFrame
        Equally spaced values, oldest first. A gap stays NaN in X; a row whose target is a gap is left out. Every
        column of a DataFrame is lagged, under names such as ``rain_lag_3``.
    lags : int or list of int
        How many of the latest known values to use (lags `horizon` to ``horizon + lags - 1``), or the lags themselves.
    horizon : int
        How many steps ahead the forecast looks. The naive forecast is the column ``lag_{horizon}``.
    target : name, optional
        The column to forecast, if `series` has several.

    Returns
    -------
    Dataset
        Rows in time order, indexed by the target's time. The first rows, which lack a full past, are left out.

    Examples
    --------
    >>> import fshelpers as fs
    >>> from fshelpers.datasets.bundled import load_sunspots
    >>> list(fs.lag_table(load_sunspots(), lags=3, horizon=2).X)
    ['lag_2', 'lag_3', 'lag_4']
    """
    steps = _lags(lags, horizon)
    frame = _in_time_order(series)
    y = _target_column(frame, target)
    prefixes = [f"{name}_" if frame.shape[1] > 1 else "" for name in frame.columns]
    shifted = [
        frame.iloc[:, position].shift(step).rename(f"{prefix}lag_{step}")
        for position, prefix in enumerate(prefixes)
        for step in steps
    ]
    rows = (np.arange(len(frame)) >= steps[-1]) & y.notna().to_numpy()
    if not rows.any():
        raise ValueError(
            f"The series has {len(frame)} values, which leaves no row after lag {steps[-1]}. Use fewer lags."
        )
    about = f"{y.name}, forecast {plural(horizon, 'step')} ahead from lags {steps[0]} to {steps[-1]}."
    return Dataset(f"{y.name}_lags", pd.concat(shifted, axis=1)[rows], y[rows], about)


def _lags(lags: int | Iterable[int], horizon: int) -> list[int]:
    check_count("horizon", horizon)
    if not isinstance(lags, Iterable):
        check_count("lags", lags)
        return list(range(horizon, horizon + lags))
    steps = list(lags)
    if not steps:
        raise ValueError("lags is empty. Pass a count, or at least one lag.")
    for step in steps:
        check_count(f"With horizon={horizon} nothing more recent is known, so each lag", step, horizon)
    return sorted(set(steps))


def _in_time_order(series: Any) -> pd.DataFrame:
    frame = pd.DataFrame(series)
    if frame.shape[1] == 1 and frame.columns[0] == 0:
        frame = frame.set_axis(["series"], axis=1)
    index = frame.index
    if index.dtype.kind in "iufMm" or isinstance(index, pd.PeriodIndex):
        if not (index.is_monotonic_increasing and index.is_unique):
            raise ValueError("The index of the series must rise. Call sort_index(), and merge rows of the same time.")
        if len(index) > 2 and not _equally_spaced(index):
            raise ValueError(
                "The times of the series are not equally spaced, so a lag would have no fixed length. Add the missing "
                "times as gaps with reindex() or asfreq(), or call reset_index(drop=True) to count lags in rows."
            )
    return frame


def _equally_spaced(index: pd.Index) -> bool:
    """Months and working days count as equal steps."""
    if index.dtype.kind in "Mm":
        return getattr(index, "freq", None) is not None or pd.infer_freq(index) is not None
    gaps = np.diff(index.astype("int64") if isinstance(index, pd.PeriodIndex) else index)
    return bool(np.allclose(gaps, gaps[0], rtol=1e-3, atol=0))


def _target_column(frame: pd.DataFrame, target: Hashable) -> pd.Series:
    if target is None and frame.shape[1] == 1:
        return frame.iloc[:, 0]
    if list(frame.columns).count(target) != 1:
        raise ValueError(f"target must name one column to forecast; got {target!r}. {nearest_names(target, frame)}")
    return frame[target]
