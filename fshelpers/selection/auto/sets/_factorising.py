"""The Cholesky factor of a set's terms, extended by those of one more unit.

A term is in a model if its units `first` and `second` both are. The matrix is the identity plus the terms' `gram`.
"""

import numpy as np

from fshelpers.information._kernels.compiled import kernel

LEAST_PIVOT = 1e-9


@kernel
def fits_of_additions(
    gram: np.ndarray, moments: np.ndarray, first: np.ndarray, second: np.ndarray, held: np.ndarray
) -> tuple[np.ndarray, np.ndarray]:
    """The explained sum of squares and half the log-determinant, of the `held` units with each other unit added.

    A unit that is held, and one more entry at the end, get the values of the held units alone.
    """
    terms, starts = _terms_by_unit(first, second, held)
    count = starts[0]
    factor = _leading_rows(gram, moments, terms, count)
    explained, volume = np.zeros(len(held) + 1), np.zeros(len(held) + 1)
    for row in range(count):
        volume += np.log(factor[row, row])
        explained += (factor[row, len(terms) :] ** 2).sum()
    by_term = np.ascontiguousarray(factor.T)
    for unit in range(len(held)):
        if starts[unit] < starts[unit + 1]:
            block = _what_is_left(gram, moments, terms, by_term, starts[unit], starts[unit + 1])
            more_explained, more_volume = _eliminate(block)
            explained[unit] += more_explained
            volume[unit] += more_volume
    return explained, volume


@kernel
def _terms_by_unit(first: np.ndarray, second: np.ndarray, held: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """The terms of the held units, then those that each other unit would bring; and where each unit's begin."""
    lots = np.full(len(first), len(held) + 1)
    counts = np.zeros(len(held) + 2, np.int64)
    for term in range(len(first)):
        one, other = first[term], second[term]
        if held[one]:
            lots[term] = 0 if held[other] else other + 1
        elif held[other] or one == other:
            lots[term] = one + 1
        counts[lots[term]] += 1
    ends = np.cumsum(counts)
    places, terms = ends - counts, np.empty(len(first), np.int64)
    for term in range(len(first)):
        terms[places[lots[term]]] = term
        places[lots[term]] += 1
    return terms[: ends[-2]], ends[:-1]


@kernel
def _leading_rows(gram: np.ndarray, moments: np.ndarray, terms: np.ndarray, count: int) -> np.ndarray:
    """The first rows of the upper Cholesky factor, each followed by the forward solution for every output."""
    factor = np.zeros((count, len(terms) + moments.shape[1]))
    for row in range(count):
        own = factor[row, row:]
        for column in range(row, len(terms)):
            own[column - row] = gram[terms[row], terms[column]]
        for output in range(moments.shape[1]):
            own[len(terms) - row + output] = moments[terms[row], output]
        own[0] += 1
        for above in range(row):
            other = factor[above, row:]
            share = other[0]
            for column in range(len(own)):
                own[column] -= share * other[column]
        own[0] = max(own[0], LEAST_PIVOT)
        own /= np.sqrt(own[0])
    return factor


@kernel
def _what_is_left(
    gram: np.ndarray, moments: np.ndarray, terms: np.ndarray, by_term: np.ndarray, start: int, stop: int
) -> np.ndarray:
    """The upper triangle of some terms' Gram matrix beside their moments, less what the held terms explain."""
    width = stop - start
    block = np.empty((width, width + moments.shape[1]))
    for row in range(width):
        for column in range(row, block.shape[1]):
            is_term = column < width
            other = start + column if is_term else len(terms) + column - width
            left = gram[terms[start + row], terms[other]] if is_term else moments[terms[start + row], column - width]
            even, odd = 0.0, 0.0  # two running sums, so that no addition waits for the one before
            for spot in range(1, by_term.shape[1], 2):
                even += by_term[start + row, spot - 1] * by_term[other, spot - 1]
                odd += by_term[start + row, spot] * by_term[other, spot]
            if by_term.shape[1] % 2:
                even += by_term[start + row, -1] * by_term[other, -1]
            block[row, column] = left - even - odd
    return block


@kernel
def _eliminate(block: np.ndarray) -> tuple[float, float]:
    """The explained sum of squares and half the log-determinant of such a block, which is used up."""
    explained, volume = 0.0, 0.0
    for row in range(len(block)):
        pivot = max(block[row, row] + 1, LEAST_PIVOT)
        volume += np.log(pivot) / 2
        for column in range(len(block), block.shape[1]):
            explained += block[row, column] ** 2 / pivot
        for below in range(row + 1, len(block)):
            share = block[row, below] / pivot
            for column in range(below, block.shape[1]):
                block[below, column] -= share * block[row, column]
    return explained, volume
