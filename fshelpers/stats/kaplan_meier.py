"""Kaplan-Meier curves: the share of rows that are still free of the event, as time passes."""

import numpy as np
import pandas as pd
from scipy.stats import norm

from fshelpers.core.risk_table import RiskTable


def kaplan_meier(
    time: np.ndarray,
    event: np.ndarray,
    weights: np.ndarray | None = None,
    *,
    entry: np.ndarray | None = None,
    competing: np.ndarray | None = None,
) -> pd.DataFrame:
    """By time, from 0: the `survival` just after it, with a 95% pointwise interval from `low` to `high`.

    With `competing` events that is 1 less the cumulative incidence, by Aalen and Johansen's estimator.

    The interval is Greenwood's, or its like by the delta method, on the log-log scale. With weights, each risk set
    counts as its effective number of rows, so only the ratios of the weights matter. SciPy's and statsmodels'
    estimators lack that.
    """
    weights = np.ones(len(time)) if weights is None else weights
    ended = event if competing is None else event | competing
    counted = weights > 0
    table, weights = RiskTable(time[counted], entry=None if entry is None else entry[counted]), weights[counted]
    own, total = (np.minimum(table.hazard(rows[counted], weights), 1) for rows in (event, ended))
    effective = table.at_risk(weights) ** 2 / table.at_risk(weights**2)
    before = np.append(1, np.cumprod(1 - total))[:-1]
    survival = np.cumprod(1 - own) if competing is None else np.maximum(1 - np.cumsum(before * own), 0)
    with np.errstate(divide="ignore", invalid="ignore"):
        error = np.sqrt(_variance(survival, before, own, total, effective)) / (survival * -np.log(survival))
    power = np.exp(norm.ppf(0.975) * np.nan_to_num(error, nan=0, posinf=0, neginf=0))
    curve = pd.DataFrame({"survival": survival, "low": survival**power, "high": survival ** (1 / power)}, table.times)
    return pd.concat([pd.DataFrame(1.0, [0.0], curve.columns), curve]).rename_axis("time")


def _variance(
    survival: np.ndarray, before: np.ndarray, own: np.ndarray, total: np.ndarray, rows: np.ndarray
) -> np.ndarray:
    """A sum over the earlier times of ``a d² - 2 b d + c``, where d is how far the curve has fallen since."""
    a = np.divide(total, (1 - total) * rows, out=np.zeros(len(total)), where=total < 1)
    b = before * own / rows
    c = before * b * (1 - own)
    return (
        survival**2 * a.cumsum()
        - 2 * survival * (a * survival - b).cumsum()
        + (a * survival**2 - 2 * b * survival + c).cumsum()
    )
