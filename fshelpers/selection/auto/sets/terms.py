"""The columns of the search's model: a line and a smooth curve for each number, and products for some pairs.

A column's scale is the standard deviation of its coefficient's prior, in units of the noise.
"""

from typing import NamedTuple

import numpy as np
from scipy.stats import rankdata

from fshelpers.models.kernel import SOFT_LIMIT, compress
from fshelpers.selection.auto.sets.response import WorkingResponse
from fshelpers.stats.association import product_statistics

LINE, CURVE, PRODUCT = 2.0, 0.3, 0.2
WAVES = np.arange(1, 4)  # cosines of a number's rank, with this many half waves
FACTOR_SCALES = np.array([1.0, 0.7])  # of the first cosines, as factors of a product
MOST_TERMS_A_UNIT = 30
MOST_PAIRS = 24
LEADING_UNITS = 8


class Basis(NamedTuple):
    """Rows by terms, and the two units that each needs. Both are the same unless it belongs to a pair.

    `pairs` are the units that have a term in common, the likeliest first.
    """

    values: np.ndarray
    first: np.ndarray
    second: np.ndarray
    pairs: list[tuple[int, int]]

    @property
    def leading(self) -> np.ndarray:
        """Rows by units: the first term of each, which for a number is its line."""
        return self.values[:, np.unique(self.first, return_index=True)[1]]


class _Unit(NamedTuple):
    """A unit's own terms, and the one or two columns by which it enters a product."""

    terms: np.ndarray
    factors: np.ndarray


def linear_terms(blocks: list[np.ndarray], response: WorkingResponse) -> Basis:
    """`blocks` has the encoded columns of each unit. Units are numbered by their places there."""
    values, owners = _side_by_side([_condensed(LINE * block) for block in blocks], response)
    return Basis(values, owners, owners, [])


def flexible_terms(
    blocks: list[np.ndarray], log_prior: np.ndarray, response: WorkingResponse, interact: bool = True
) -> Basis:
    """As `linear_terms`. If units `interact`, the pairs are those that best explain what the likeliest units leave."""
    units = [_unit(block, response) for block in blocks]
    values, owners = _side_by_side([unit.terms for unit in units], response)
    if not interact:
        return Basis(values, owners, owners, [])
    factors, factor_owners = _side_by_side([unit.factors for unit in units], response)
    leading = np.isin(owners, np.argsort(-log_prior, kind="stable")[:LEADING_UNITS])
    pairs = _likeliest_pairs(factors, factor_owners, response.residuals(values[:, leading]), log_prior, response)
    if not pairs:
        return Basis(values, owners, owners, [])
    each = [factors[:, factor_owners == unit] for unit in range(len(units))]
    products = [(each[one][:, :, None] * each[other][:, None, :]).reshape(len(values), -1) for one, other in pairs]
    product_values, numbers = _side_by_side(products, response)
    first, second = (np.concatenate([owners, side]) for side in np.array(pairs)[numbers].T)
    return Basis(np.hstack([values, PRODUCT * product_values]), first, second, pairs)


def with_differences(terms: Basis, pairs: list[tuple[int, int]], response: WorkingResponse) -> Basis:
    """Each pair gets a term for what tells its two lines apart. The prior of the lines would shrink that away."""
    if not pairs:
        return terms
    ones, others = np.array(pairs).T
    lines = terms.leading / np.maximum(terms.leading.std(axis=0), 1e-12)
    differences = lines[:, ones] - lines[:, others] * np.sign((lines[:, ones] * lines[:, others]).sum(axis=0))
    differences = response.centred(differences / np.maximum(differences.std(axis=0), 1e-6))
    sides = np.concatenate([terms.first, ones]), np.concatenate([terms.second, others])
    return Basis(np.hstack([terms.values, differences]), *sides, [*pairs, *terms.pairs])


def _unit(block: np.ndarray, response: WorkingResponse) -> _Unit:
    """Indicators get no curve. A category or a group enters a product by its direction toward the target."""
    is_number = ((block > block.min(axis=0)) & (block < block.max(axis=0))).any(axis=0)
    numbers = block[:, is_number]
    shares = (rankdata(numbers, axis=0) - 0.5) / len(block) if is_number.any() else numbers
    cosines = np.sqrt(2) * np.cos(np.pi * shares[:, :, None] * WAVES)
    lines = LINE * compress(numbers)
    terms = np.hstack([lines, block[:, ~is_number], (CURVE * cosines / WAVES).reshape(len(block), -1)])
    if numbers.shape[1] == 1:
        return _Unit(_condensed(terms), cosines[:, 0, : len(FACTOR_SCALES)] * FACTOR_SCALES)
    direction = block @ np.linalg.svd(block.T @ (response.weights[:, None] * response.Y), full_matrices=False)[0][:, :1]
    return _Unit(_condensed(terms), np.clip(direction / (direction.std() or 1), -SOFT_LIMIT, SOFT_LIMIT))


def _condensed(terms: np.ndarray) -> np.ndarray:
    """The principal components of very many terms."""
    if terms.shape[1] <= MOST_TERMS_A_UNIT:
        return terms
    return terms @ np.linalg.svd(terms, full_matrices=False)[2][:MOST_TERMS_A_UNIT].T


def _side_by_side(blocks: list[np.ndarray], response: WorkingResponse) -> tuple[np.ndarray, np.ndarray]:
    owners = np.repeat(np.arange(len(blocks)), [block.shape[1] for block in blocks])
    return response.centred(np.hstack(blocks)), owners


def _likeliest_pairs(
    factors: np.ndarray, owners: np.ndarray, residuals: np.ndarray, log_prior: np.ndarray, response: WorkingResponse
) -> list[tuple[int, int]]:
    """By the robust score statistics of their products, beyond what chance gives, and by their prior."""
    factors, weighted = factors.astype(np.float32), (response.weights[:, None] * residuals).astype(np.float32)
    membership = np.eye(len(log_prior))[owners]
    excess = membership.T @ (product_statistics(factors, weighted) - 1) @ membership
    odds = response.outputs * excess / 2 + log_prior[:, None] + log_prior
    ones, others = np.triu_indices(len(odds), 1)
    best = np.argsort(-odds[ones, others], kind="stable")[:MOST_PAIRS]
    return list(zip(ones[best].tolist(), others[best].tolist(), strict=True))
