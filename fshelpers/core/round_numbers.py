"""Round numbers that part a feature's values into ranges. They are easy to read, and give no single row away."""

from collections.abc import Iterator
from decimal import Decimal
from itertools import count
from math import floor, log10

import numpy as np
from numpy.typing import ArrayLike

from fshelpers.core.disclosure import LEAST_ROWS

MOST_VALUES_APART = 12  # as on a rating scale


def round_cuts(values: ArrayLike, shares: ArrayLike, least: int = LEAST_ROWS) -> np.ndarray:
    """Round numbers that part the values into ranges of at least `least` rows, as near as may be to these quantiles.

    A value that equals a cut belongs to the range above it. Equal values stay together, so there may be fewer cuts.
    """
    ordered = np.sort(np.asarray(values, dtype=float))
    wanted = np.unique(np.round(np.asarray(shares) * len(ordered)).astype(int))
    is_rating = np.count_nonzero(np.diff(ordered)) < MOST_VALUES_APART
    cuts: list[float] = []
    start = 0
    for position, following in zip(wanted, np.append(wanted, len(ordered))[1:], strict=True):
        if position <= start or start + 2 * least > len(ordered):
            continue
        first = max(position, start + least)
        tied_from, tied_to = (np.searchsorted(ordered, ordered[first - 1], side) for side in ("left", "right"))
        # A run of equal values that would swallow the next range too gets a range of its own.
        places = [tied_from, tied_to] if tied_to >= following > first else [tied_to]
        # A cut may pass a few rows to be rounder. One that hugs a rare value would spell it out.
        may_pass = tied_to == first or (tied_to - tied_from < LEAST_ROWS and not is_rating)
        for place in places:
            if start + least <= place <= len(ordered) - least:
                slack = max(min(place - start, following - place) // 3, 1) if may_pass else 0
                cuts.append(roundest(ordered[place - 1], ordered[min(place + slack, len(ordered) - least)]))
                start = int(np.searchsorted(ordered, cuts[-1]))
    return np.array(cuts)


def equal_shares(ranges: int) -> np.ndarray:
    """The quantiles that part so many equally full ranges."""
    return np.arange(1, ranges) / ranges


def range_of(values: ArrayLike, cuts: np.ndarray) -> np.ndarray:
    """The number of each value's range, from 0."""
    return np.searchsorted(cuts, np.asarray(values, dtype=float), side="right")


def with_ends(values: ArrayLike, cuts: np.ndarray) -> np.ndarray:
    """The cuts, after a round number that no value is below and before one that every value is below."""
    lowest, highest = float(np.min(values)), float(np.max(values))
    below = ((cuts[0] if len(cuts) else highest) - lowest) or abs(lowest) / 10 or 1.0
    above = (highest - (cuts[-1] if len(cuts) else lowest)) or abs(highest) / 10 or 1.0
    start = roundest(lowest - below / 2, lowest)
    return np.array([max(start, 0.0) if lowest >= 0 else start, *cuts, roundest(highest, highest + above / 2)])


def roundest(low: float, high: float) -> float:
    """The number with the fewest digits that is above `low` and not above `high`."""
    if not low < high:
        return float(high)
    candidates = (float(floor(_decimal(high) / step) * step) for step in _steps(max(abs(low), abs(high))))
    return next(candidate for candidate in candidates if low < candidate <= high)


def _steps(size: float) -> Iterator[Decimal]:
    """Such as 100, 50, 20, 10, 5 and so on, from above `size`."""
    for power in count(floor(log10(size)), -1):
        yield from (Decimal(digit).scaleb(power) for digit in (10, 5, 2))


def _decimal(value: float) -> Decimal:
    """The number as it is written, so that 0.3 is a multiple of 0.1."""
    return Decimal(repr(float(value)))
