"""The amount of a number for which its effect is stated. One unit may exceed its range, or be next to nothing."""

import numpy as np

ROUND_DIGITS = np.array([1, 2, 5])


def round_step(values: np.ndarray) -> float:
    """The largest of 1, 2, 5, 10 and so on that the values' spread reaches; for just two values, their difference.

    The spread is the standard deviation or, if that is less, the interquartile range. Whole numbers get at least 1.
    """
    distinct = np.unique(values)
    if len(distinct) <= 2:
        return float(f"{np.ptp(distinct):.12g}") or 1.0
    low, high = np.quantile(values, [0.25, 0.75])
    spread = min(values.std(), high - low or np.inf)
    if not (distinct % 1).any():
        spread = max(spread, np.diff(distinct).min())
    power = int(np.floor(np.log10(spread)))
    return float(f"{ROUND_DIGITS[ROUND_DIGITS * 10.0**power <= spread].max(initial=1)}e{power}")
