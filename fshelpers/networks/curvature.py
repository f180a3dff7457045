"""The Levenberg-Marquardt system ``(J'J + diag(ridge)) step = -gradient``, without ever forming J.

J has a row for each output of each table row, and a column for each weight. With one hidden layer each entry is a
product of two small factors: ``back[r, j, n] * input[i, n]`` for the weight from input i to unit j, and
``root[c, r, n] * activity[j, n]`` for the weight from unit j to output c. Both J'J and JJ' follow from the factors
with about 1/outputs of the work that J would need.

`root` is a square root of the loss's curvature in the outputs. For squared error it is a constant, and J is the
classical Jacobian of the residuals. For cross-entropy it weighs each residual by its variance (Fisher's scoring).
"""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from fshelpers.networks.backend import jax, jnp
from fshelpers.networks.perceptron import TrainingSet, Weights, forward

CELLS_AT_ONCE = 2**23

Solve = Callable[[jax.Array, jax.Array], jax.Array]


class Factors(NamedTuple):
    """The factors of J, rows last. `activity` begins with a row of ones, as `inputs` does."""

    back: jax.Array
    inputs: jax.Array
    root: jax.Array
    activity: jax.Array


def damped_solver(weights: Weights, problem: TrainingSet, classify: bool) -> Solve:
    """A function of (ridge, gradient), both flat, that gives the step. It works in the smaller of the two spaces."""
    fewer_weights = weights.hidden.size + weights.output.size <= problem.targets.size
    return (in_weight_space if fewer_weights else in_residual_space)(factors(weights, problem, classify))


def factors(weights: Weights, problem: TrainingSet, classify: bool) -> Factors:
    """The factors of J at these weights."""
    activity, outputs = forward(weights, problem.inputs)
    root = _root_of_curvature(outputs, classify) * jnp.sqrt(problem.train)
    back = jnp.einsum("crn,cj->rjn", root, weights.output[:, 1:]) * (1 - activity**2)
    return Factors(back, problem.inputs, root, jnp.vstack([problem.inputs[:1], activity]))


def in_weight_space(parts: Factors) -> Solve:
    """Factorise the matrix of weights by weights. It is summed over blocks of rows, to bound the memory."""
    widest, rows = max(size for part in parts for size in part.shape[:-1]), parts.inputs.shape[1]
    blocks = next(count for count in range(1, rows + 1) if not rows % count and _fits(widest**2, rows // count))
    if blocks == 1:
        gram = _gram(parts)
    else:
        split = jax.tree.map(lambda part: jnp.moveaxis(part.reshape(*part.shape[:-1], blocks, -1), -2, 0), parts)
        empty = jnp.zeros_like(jax.eval_shape(_gram, parts))
        gram = jax.lax.scan(lambda total, block: (total + _gram(block), None), empty, split)[0]
    return lambda ridge, gradient: -_solve(gram + jnp.diag(ridge), gradient)


def in_residual_space(parts: Factors) -> Solve:
    """Factorise the matrix of residuals by residuals: ``(J'J + R)^-1 = R^-1 - R^-1 J'(I + J R^-1 J')^-1 J R^-1``."""
    outputs, units, rows = parts.back.shape
    layers = [(parts.back.transpose(1, 0, 2), parts.inputs), (parts.root, parts.activity)]

    def by_layer(flat: jax.Array) -> list[jax.Array]:
        hidden, output = jnp.split(flat, [units * len(parts.inputs)])
        return [hidden.reshape(units, -1), output.reshape(outputs, -1)]

    def solve(ridge: jax.Array, gradient: jax.Array) -> jax.Array:
        matrix, image = jnp.eye(outputs * rows), jnp.zeros((outputs, rows))
        for (after, before), damping, plain in zip(layers, by_layer(ridge), by_layer(gradient / ridge), strict=True):
            # All units of a layer have the same ridge, so its first row stands for every row.
            overlap = jnp.einsum("arn,asm->rnsm", after, after) * (before.T / damping[0] @ before)[:, None]
            matrix += overlap.reshape(matrix.shape)
            image += (after * (plain @ before)[:, None]).sum(axis=0)
        dual = _solve(matrix, image.ravel()).reshape(outputs, rows)
        pulled = jnp.concatenate([((after * dual).sum(axis=1) @ before.T).ravel() for after, before in layers])
        return (pulled - gradient) / ridge

    return solve


def _root_of_curvature(outputs: jax.Array, classify: bool) -> jax.Array:
    """L for each row, where LL' is 1, p(1 - p) or diag(p) - pp'."""
    if not classify:
        return jnp.ones_like(outputs)[None]
    if len(outputs) == 1:
        return jnp.sqrt(jax.nn.sigmoid(outputs) * jax.nn.sigmoid(-outputs))[None]
    chances = jax.nn.softmax(outputs, axis=0)
    return (jnp.eye(len(outputs))[:, :, None] - chances[:, None]) * jnp.sqrt(chances)


def _fits(cells_a_row: int, rows: int) -> bool:
    return rows == 1 or cells_a_row * rows <= CELLS_AT_ONCE


def _gram(parts: Factors) -> jax.Array:
    back = parts.back.transpose(1, 0, 2)
    hidden, output = _layer_with_itself(back, parts.inputs), _layer_with_itself(parts.root, parts.activity)
    mixed = _products(_overlap(parts.root[:, None], back), parts.activity[:, None] * parts.inputs)
    mixed = mixed.transpose(0, 2, 1, 3).reshape(len(output), len(hidden))
    return jnp.block([[hidden, mixed.T], [mixed, output]])


def _layer_with_itself(after: jax.Array, before: jax.Array) -> jax.Array:
    """One diagonal block of J'J. It is symmetric in both pairs of indices, so a quarter of it is computed."""
    (a, b, outer), (i, k, inner) = _pairs(len(after)), _pairs(len(before))
    quarter = _products(_overlap(after[a], after[b]), before[i] * before[k])
    return quarter[outer][:, :, inner].transpose(0, 2, 1, 3).reshape(len(after) * len(before), -1)


def _pairs(size: int) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """The pairs i <= k, and the place of any pair among them."""
    first, second = np.triu_indices(size)
    place = np.empty((size, size), dtype=np.int32)
    place[first, second] = place[second, first] = np.arange(len(first))
    return first, second, place


def _overlap(left: jax.Array, right: jax.Array) -> jax.Array:
    return (left * right).sum(axis=-2)


def _products(left: jax.Array, right: jax.Array) -> jax.Array:
    return jnp.tensordot(left, right, axes=(-1, -1))


def _solve(matrix: jax.Array, vector: jax.Array) -> jax.Array:
    """NaN if rounding has made the matrix indefinite, which the caller treats as a failed step."""
    return jax.scipy.linalg.cho_solve((jax.lax.linalg.cholesky(matrix, symmetrize_input=False), True), vector)
