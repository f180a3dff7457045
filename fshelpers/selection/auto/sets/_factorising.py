"""The Cholesky factor of a set's terms, extended by those of one more unit.

A term is in a model if its units `first` and `second` both are.
"""

from typing import Any

import numpy as np

from fshelpers.information._kernels.compiled import kernel

LEAST_PIVOT = 1e-9
LEAST_LEFT = 1e-9  # of the sum of squares


@kernel
def fits_of_additions(
    gram: np.ndarray, moments: np.ndarray, first: np.ndarray, second: np.ndarray, held: np.ndarray
) -> tuple[np.ndarray, np.ndarray]:
    """The explained sum of squares and half the log-determinant, of the `held` units with each other unit added.

    A unit that is held, and one more entry at the end, get the values of the held units alone.
    """
    terms = np.empty(len(first), np.int64)
    factor = np.empty((len(first), len(first)))
    solved = np.empty((moments.shape[1], len(first)))
    scales = np.ones(len(first))
    count = 0
    for term in range(len(first)):
        if held[first[term]] and held[second[term]]:
            terms[count] = term
            count += 1
    own_explained, own_volume = _extend(gram, moments, terms, scales, 0, count, factor, solved)
    explained = np.full(len(held) + 1, own_explained)
    volume = np.full(len(held) + 1, own_volume)
    for unit in range(len(held)):
        if held[unit]:
            continue
        stop = _add_terms(first, second, held, unit, terms, count)
        more_explained, more_volume = _extend(gram, moments, terms, scales, count, stop, factor, solved)
        explained[unit] += more_explained
        volume[unit] += more_volume
    return explained, volume


@kernel
def evidence_in_turn(
    gram: np.ndarray,
    moments: np.ndarray,
    first: np.ndarray,
    second: np.ndarray,
    order: np.ndarray,
    choices: np.ndarray,
    rows: float,
    total: float,
) -> float:
    """The evidence for each output, as the units enter in `order`, each with the best of the `choices` of a scale.

    Each unit adds its mean likelihood ratio over the choices, so that choosing is charged for.
    """
    terms, scales = np.empty(len(first), np.int64), np.empty(len(first))
    factor, solved = np.empty((len(first), len(first))), np.empty((moments.shape[1], len(first)))
    held = np.zeros(max(first.max(), second.max()) + 1, np.bool_)
    gains = np.empty(len(choices))
    count, explained, evidence = 0, 0.0, 0.0
    for unit in order:
        stop = _add_terms(first, second, held, unit, terms, count)
        for choice in range(len(choices)):
            scales[count:stop] = choices[choice]
            more, volume = _extend(gram, moments, terms, scales, count, stop, factor, solved)
            gains[choice] = log_fit(explained + more, rows, total) - log_fit(explained, rows, total) - volume
        evidence += gains.max() + np.log(np.exp(gains - gains.max()).mean())
        scales[count:stop] = choices[gains.argmax()]
        explained += _extend(gram, moments, terms, scales, count, stop, factor, solved)[0]
        held[unit], count = True, stop
    return evidence


@kernel
def log_fit(explained: Any, rows: float, total: float) -> Any:
    """What an explained sum of squares adds to the log-likelihood. A `total` of infinity stands for unit noise."""
    if total == np.inf:
        return explained / 2
    return -rows / 2 * np.log(np.maximum(1 - explained / total, LEAST_LEFT))


@kernel
def _add_terms(first: np.ndarray, second: np.ndarray, held: np.ndarray, unit: int, terms: np.ndarray, stop: int) -> int:
    """Write the terms that a unit brings to the held ones from `stop` on, and return where they end."""
    for term in range(len(first)):
        one, other = first[term], second[term]
        if (one == unit and (other == unit or held[other])) or (other == unit and held[one]):
            terms[stop] = term
            stop += 1
    return stop


@kernel
def _extend(
    gram: np.ndarray,
    moments: np.ndarray,
    terms: np.ndarray,
    scales: np.ndarray,
    start: int,
    stop: int,
    factor: np.ndarray,
    solved: np.ndarray,
) -> tuple[float, float]:
    """Write the rows `start` to `stop` of the factor, and of the forward solution for each output.

    The matrix is the identity plus the `gram` of these `terms`, each times its scale.
    """
    explained, volume = 0.0, 0.0
    for row in range(start, stop):
        for column in range(row + 1):
            entry = scales[row] * scales[column] * gram[terms[row], terms[column]] + (row == column)
            left = entry - _dot(factor[row], factor[column], column)
            factor[row, column] = left / factor[column, column] if column < row else np.sqrt(max(left, LEAST_PIVOT))
        volume += np.log(factor[row, row])
        for output in range(moments.shape[1]):
            left = scales[row] * moments[terms[row], output] - _dot(factor[row], solved[output], row)
            solved[output, row] = left / factor[row, row]
            explained += solved[output, row] ** 2
    return explained, volume


@kernel
def _dot(one: np.ndarray, other: np.ndarray, length: int) -> float:
    """Four running sums, so that no addition waits for the one before."""
    a, b, c, d = 0.0, 0.0, 0.0, 0.0
    whole = length - length % 4
    for spot in range(0, whole, 4):
        a += one[spot] * other[spot]
        b += one[spot + 1] * other[spot + 1]
        c += one[spot + 2] * other[spot + 2]
        d += one[spot + 3] * other[spot + 3]
    for spot in range(whole, length):
        a += one[spot] * other[spot]
    return a + b + c + d
