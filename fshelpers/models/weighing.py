"""The weights of a blend's members, from their held-out residuals."""

from functools import cache
from itertools import combinations_with_replacement

import numpy as np
from scipy.special import softmax

STEPS = 10
ROWS_WORTH = 0.25  # each row's worth as evidence: held-out errors are heavy-tailed, and folds share their training rows


def residual_products(residuals: np.ndarray, weights: np.ndarray) -> np.ndarray:
    """Members by members, from members by rows by outputs. A blend's squared error is ``w @ products @ w``."""
    flat = (residuals * np.sqrt(weights)[:, None]).reshape(len(residuals), -1)
    return flat @ flat.T


def blend_weights(products: np.ndarray, rows: int) -> np.ndarray:
    """The mean of all mixtures, each weighted by its likelihood under normal errors.

    With few rows that is near the plain average, and with many it is the best mixture. Picking the best member by a
    noisy score does worse than either.
    """
    mixtures = _mixtures(len(products))
    errors = np.einsum("mi,ij,mj->m", mixtures, products, mixtures)
    return softmax(-ROWS_WORTH * rows / 2 * np.log(np.maximum(errors, 1e-300))) @ mixtures


@cache
def _mixtures(members: int) -> np.ndarray:
    picks = combinations_with_replacement(range(members), STEPS)
    return np.array([np.bincount(pick, minlength=members) for pick in picks]) / STEPS
