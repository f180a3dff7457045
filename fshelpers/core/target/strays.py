"""Classes of a few rows beside real ones, as slips of the keyboard make."""

import numpy as np

LEAST_ROWS = 5
LEAST_SHARE = 0.005
MOST_SHARE_IN_ALL = 0.1


def stray_classes(codes: np.ndarray) -> np.ndarray:
    """The codes of the classes with under five rows, or under ten that are less than 0.5% of all.

    There are none if they would leave fewer than two classes, or hold over a tenth of the rows between them.
    """
    counts = np.bincount(codes)
    least = np.clip(LEAST_SHARE * len(codes), LEAST_ROWS, 2 * LEAST_ROWS)
    stray = np.flatnonzero((counts > 0) & (counts < least))
    is_exception = (counts >= least).sum() >= 2 and counts[stray].sum() <= MOST_SHARE_IN_ALL * len(codes)
    return stray if is_exception else stray[:0]
