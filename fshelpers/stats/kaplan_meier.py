"""Kaplan-Meier curves: the share of rows that are still free of the event, as time passes."""

import numpy as np
import pandas as pd
from scipy.stats import norm


def kaplan_meier(time: np.ndarray, event: np.ndarray, weights: np.ndarray | None = None) -> pd.DataFrame:
    """By time, from 0: the `survival` just after it, with a 95% pointwise interval from `low` to `high`.

    The interval is Greenwood's, on the log-log scale. With weights, each risk set counts as its effective number of
    rows, so only the ratios of the weights matter. SciPy's and statsmodels' estimators lack that.
    """
    weights = np.ones(len(time)) if weights is None else weights
    rows = pd.DataFrame({"rows": weights, "squares": weights**2, "events": weights * event})[weights > 0]
    leaving = rows.groupby(time[weights > 0]).sum()
    at_risk = leaving[::-1].cumsum()[::-1]
    hazard = (leaving["events"] / at_risk["rows"]).clip(upper=1).to_numpy()
    effective = (at_risk["rows"] ** 2 / at_risk["squares"]).to_numpy()
    survival = np.cumprod(1 - hazard)
    with np.errstate(divide="ignore", invalid="ignore"):
        error = np.sqrt(np.cumsum(hazard / (1 - hazard) / effective)) / -np.log(survival)
    power = np.exp(norm.ppf(0.975) * np.nan_to_num(error, nan=0, posinf=0, neginf=0))
    curve = pd.DataFrame({"survival": survival, "low": survival**power, "high": survival ** (1 / power)}, leaving.index)
    return pd.concat([pd.DataFrame(1.0, [0.0], curve.columns), curve]).rename_axis("time")
