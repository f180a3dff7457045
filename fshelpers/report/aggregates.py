"""Numbers that may be handed over: each sums up at least five rows, or is a round number that is no row's own."""

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike

from fshelpers.core.disclosure import LEAST_ROWS, round_outward

OTHER = "(other)"
# In every table `low` and `high` are the ends of an interval, so a spread has other names.
QUARTILES = "lower_quartile", "upper_quartile"
DECILES = "lower_decile", "upper_decile"


def outward(low: float, high: float, parts: float = 4) -> tuple[float, float]:
    """Round ends that enclose these. Each moves by less than one of so many `parts` of the width."""
    if low == high:
        low, high, parts = low - abs(low) / 100, high + abs(high) / 100, 0.4
    start, end = (float(f"{end:.15g}") for end in round_outward(float(low), float(high), parts))
    return start, end


def central_range(values: ArrayLike, weights: ArrayLike, share: float) -> tuple[float, float]:
    """The range that holds this share of the rows around the median, rounded outward: the fewer rows, the more."""
    values = np.asarray(values)
    tails = [0.5 - share / 2, 0.5 + share / 2]
    low, high = np.quantile(values, tails, weights=np.asarray(weights), method="inverted_cdf")
    return outward(low, high, parts=float(np.clip(len(values) / LEAST_ROWS, 4, 20)))


def common_labels(labels: pd.Series, most: int) -> list[str]:
    """The commonest of the labels that enough rows hold."""
    counts = labels.value_counts()
    return counts.index[counts >= LEAST_ROWS][:most].tolist()


def weighted_mean(values: pd.Series, weights: pd.Series) -> float:
    """NaN if nothing has a weight."""
    return float(np.average(values, weights=weights)) if weights.any() else np.nan


def repeats_of(rows: pd.DataFrame) -> float:
    """How many times the validation predicted each `row`."""
    return len(rows) / max(rows["row"].nunique(), 1)
