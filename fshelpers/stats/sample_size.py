"""The rows that a regression of all candidates needs, by the criteria of Riley et al. (2019).

Each function takes the number of candidate parameters and the R² to expect on new rows, which for classes and
events is Cox and Snell's. It gives the rows for each criterion, and the largest of those is the answer.

References
----------
Riley, Snell, Ensor, Burke, Harrell, Moons and Collins (2019). Minimum sample size for developing a multivariable
prediction model. Statistics in Medicine 38, 1262-1275 (part I, numbers) and 1276-1296 (part II, classes and events).
"""

from bisect import bisect_left
from collections.abc import Callable
from math import ceil, exp, log, sqrt

from scipy.special import stdtrit

SHRINKAGE = 0.9
OPTIMISM = 0.05
RISK_MARGIN, MEAN_MARGIN = 0.05, 0.1
NORMAL_95 = 1.96
ROWS_FOR_THE_NOISE = 234  # residual degrees of freedom, for a standard deviation within 10%
MOST_ROWS = 10**12

OVERFITTING = "overfitting of 10% at most"
FIT = "R² overstated by 0.05 at most"
RISK = "the overall risk within 5 points"


def for_two_classes(parameters: int, r2: float, prevalence: float) -> dict[str, int]:
    """By criterion."""
    risk = ceil((NORMAL_95 / RISK_MARGIN) ** 2 * prevalence * (1 - prevalence))
    return _against_overfitting(parameters, r2, highest_r2_of_classes(prevalence)) | {RISK: risk}


def for_events(parameters: int, r2: float, rate: float, follow_up: float, horizon: float) -> dict[str, int]:
    """By criterion. `rate` is the events in a unit of time, which is taken as constant, and `follow_up` the mean."""
    risk = ceil((NORMAL_95 / RISK_MARGIN * horizon * exp(-rate * horizon)) ** 2 * rate / follow_up)
    return _against_overfitting(parameters, r2, highest_r2_of_events(rate * follow_up)) | {RISK: risk}


def for_estimated_risk(rows: int, low: float, high: float) -> int:
    """The rows that would know a risk well enough, if these `rows` gave it the interval from `low` to `high`."""
    return ceil(rows * ((high - low) / 2 / RISK_MARGIN) ** 2) if high > low else 0


def for_numbers(parameters: int, r2: float, variation: float | None) -> dict[str, int]:
    """By criterion. `variation` is the standard deviation over the mean, for a target whose zero means none."""

    def shrinks_little(rows: int) -> bool:
        apparent = (r2 * (rows - parameters - 1) + parameters) / (rows - 1)
        return 1 + (parameters - 2) / (rows * log(1 - apparent)) >= SHRINKAGE

    needed = {
        OVERFITTING: _least(shrinks_little, parameters + 2),
        FIT: ceil(round(1 + parameters * (1 - r2) / OPTIMISM, 9)),
        "the typical error within 10%": ROWS_FOR_THE_NOISE + parameters,
    }
    if variation is None:
        return needed

    def knows_the_mean(rows: int) -> bool:
        return stdtrit(rows - parameters - 1, 0.975) * variation * sqrt((1 - r2) / rows) <= MEAN_MARGIN

    return needed | {"the mean within 10%": _least(knows_the_mean, parameters + 2)}


def highest_r2_of_classes(prevalence: float) -> float:
    """Cox and Snell's R² of a perfect model."""
    return 1 - exp(2 * (prevalence * log(prevalence) + (1 - prevalence) * log(1 - prevalence)))


def highest_r2_of_events(share: float) -> float:
    """The same, if this share of the rows have the event."""
    return 1 - exp(2 * share * (log(share) - 1))


def _against_overfitting(parameters: int, r2: float, highest: float) -> dict[str, int]:
    shrinkages = {OVERFITTING: SHRINKAGE, FIT: r2 / (r2 + OPTIMISM * highest)}
    return {name: ceil(parameters / ((kept - 1) * log(1 - r2 / kept))) for name, kept in shrinkages.items()}


def _least(is_enough: Callable[[int], bool], start: int) -> int:
    return start + bisect_left(range(start, MOST_ROWS), True, key=is_enough)
