"""How a score grows with the number of training rows, and what more rows would give."""

from typing import NamedTuple

import numpy as np

from fshelpers.core.design import Design
from fshelpers.stats.intervals import interval

SHARES = (0.25, 0.5, 1.0)
LEAST_ROWS = 24
# What a score still lacks falls as a power of the rows. Three noisy points cannot tell which, so it is assumed.
USUAL_POWER, LEAST_POWER, MOST_POWER = 0.6, 0.3, 1.0


class Forecast(NamedTuple):
    """A gain in the score, and a range for it."""

    gain: float
    low: float
    high: float


def some_rows(design: Design, share: float) -> Design | None:
    """One or more quarters of the rows: whole subjects, or the latest of a series. None if they are too few."""
    if design.n_rows < LEAST_ROWS:
        return None
    if design.times is not None:
        rows = np.argsort(design.times, kind="stable")[-round(share * design.n_rows) :]
    elif len(quarters := design.folds(4)) == 4:
        rows = np.concatenate([test for _, test in quarters[: round(4 * share)]])
    else:
        return None
    return design.take(np.sort(rows))


def forecast(scores: np.ndarray, times: float, overlap: float) -> Forecast:
    """The gain from so many `times` the rows. `scores` is folds by `SHARES`.

    The range joins the folds' 95% interval with the doubt about the power. More rows are taken to do no harm.
    """
    usual, slow, fast = (
        np.maximum(interval(_gains(scores, times, power), overlap), 0)
        for power in (USUAL_POWER, LEAST_POWER, MOST_POWER)
    )
    return Forecast(float(usual[0]), float(fast[1]), float(slow[2]))


def _gains(scores: np.ndarray, times: float, power: float) -> np.ndarray:
    """In each fold, by least squares of ``score = a - b / share ** power``."""
    lacking = np.array(SHARES) ** -power
    lacking -= lacking.mean()
    return -(scores @ lacking) / (lacking @ lacking) * (1 - times**-power)
