"""The generated table on which mutual information is timed."""

import numpy as np


def timing_table(rows, columns, seed=0):
    """Normal columns, a class and a quantity. The first 20 columns share a factor, and the targets depend on them."""
    rng = np.random.default_rng(seed)
    X = rng.standard_normal((rows, columns))
    X[:, :20] += rng.standard_normal((rows, 1))
    quantity = X[:, :20] @ rng.standard_normal(min(columns, 20)) + rng.standard_normal(rows)
    return X, (quantity > 0).astype(int), quantity
