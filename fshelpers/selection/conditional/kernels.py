"""The two loops of a Gibbs step. Each runs over all terms."""

import numpy as np

from fshelpers.information._kernels.compiled import kernel

# A term whose log odds are this far below those of another is never drawn.
NEGLIGIBLE = 25.0
# A term of which the model already explains all but this share cannot be added.
LEAST_NEW = 1e-4


@kernel
def cumulative_odds(
    squares: np.ndarray,
    products: np.ndarray,
    along: np.ndarray,
    whitening: np.ndarray,
    rows: float,
    log_weights: np.ndarray,
    owners: np.ndarray,
    absent: np.ndarray,
    penalties: np.ndarray,
    log_none: float,
) -> np.ndarray:
    """The running sum of the odds of adding no term, and then of adding each.

    `squares` and `products` are the terms' residual sums of squares and their products with the outputs. `along` is a
    direction that is first given back to those residuals. `whitening` turns a product into a share of the variance.
    """
    terms, outputs = len(squares), len(whitening)
    gains = np.zeros(terms)
    for row in range(outputs):
        whitened = np.zeros(terms)
        for output in range(row + 1):
            factor, shift = whitening[row, output], along[terms + output]
            for term in range(terms):
                whitened[term] += factor * (products[output, term] + shift * along[term])
        for term in range(terms):
            gains[term] += whitened[term] * whitened[term]
    best = 0
    for term in range(terms):
        square = squares[term] + along[term] * along[term]
        gains[term] = min(gains[term] / square, 1 - 1e-12) if square > LEAST_NEW else -1.0
        if gains[term] > gains[best]:
            best = term
    penalty = penalties[absent[owners[best, 0]] + absent[owners[best, 1]]]
    top = max(log_none, log_weights[best] + penalty - rows / 2 * np.log(1 - gains[best]))
    least_gain = max(0.0, 1 - np.exp((penalties[0] + NEGLIGIBLE - top) * 2 / rows))
    sums = np.empty(terms + 1)
    total = sums[0] = np.exp(log_none - top)
    for term in range(terms):
        if gains[term] >= least_gain:
            penalty = penalties[absent[owners[term, 0]] + absent[owners[term, 1]]]
            total += np.exp(log_weights[term] + penalty - rows / 2 * np.log(1 - gains[term]) - top)
        sums[term + 1] = total
    return sums


@kernel
def add_outer(matrix: np.ndarray, left: np.ndarray, right: np.ndarray) -> None:
    """Add the outer product to the first rows and columns of the matrix, in place."""
    for row in range(len(left)):
        factor = left[row]
        for column in range(len(right)):
            matrix[row, column] += factor * right[column]
