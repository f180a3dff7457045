"""Kaplan-Meier curves: the share of rows that are still free of the event, as time passes."""

import numpy as np
import pandas as pd
from scipy.stats import norm

from fshelpers.core.risk_table import RiskTable


def kaplan_meier(time: np.ndarray, event: np.ndarray, weights: np.ndarray | None = None) -> pd.DataFrame:
    """By time, from 0: the `survival` just after it, with a 95% pointwise interval from `low` to `high`.

    The interval is Greenwood's, on the log-log scale. With weights, each risk set counts as its effective number of
    rows, so only the ratios of the weights matter. SciPy's and statsmodels' estimators lack that.
    """
    weights = np.ones(len(time)) if weights is None else weights
    counted = weights > 0
    table, event, weights = RiskTable(time[counted]), event[counted], weights[counted]
    hazard = np.minimum(table.hazard(event, weights), 1)
    effective = table.at_risk(weights) ** 2 / table.at_risk(weights**2)
    survival = np.cumprod(1 - hazard)
    with np.errstate(divide="ignore", invalid="ignore"):
        error = np.sqrt(np.cumsum(hazard / (1 - hazard) / effective)) / -np.log(survival)
    power = np.exp(norm.ppf(0.975) * np.nan_to_num(error, nan=0, posinf=0, neginf=0))
    curve = pd.DataFrame({"survival": survival, "low": survival**power, "high": survival ** (1 / power)}, table.times)
    return pd.concat([pd.DataFrame(1.0, [0.0], curve.columns), curve]).rename_axis("time")
