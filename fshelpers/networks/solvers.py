"""One step of each way to train. `training` compiles the loop around them."""

from collections.abc import Callable
from typing import Any, NamedTuple

import numpy as np
from jax.flatten_util import ravel_pytree

from fshelpers.networks.backend import jax, jnp
from fshelpers.networks.curvature import damped_solver
from fshelpers.networks.perceptron import TrainingSet, Weights, objective

MOMENTUM = 0.9
BETA_1, BETA_2, EPSILON = 0.9, 0.999, 1e-7
FIRST_DAMPING, LEAST_DAMPING, MOST_DAMPING = 0.1, 1e-12, 1e10
CALM_STEPS = 3


class Point(NamedTuple):
    """Where a step begins: the weights, the objective and its gradient there, and the number of steps so far."""

    weights: Weights
    loss: jax.Array
    gradient: Weights
    steps: jax.Array


class Solver(NamedTuple):
    """``step(point, memory, problem, classify, rate, tol)`` gives new weights, new memory and whether it converged.

    `remember` gives the first memory. Hidden units are padded to a multiple of `unit_step`. `steps`, `rate` and
    `patience` are defaults.
    """

    remember: Callable[[Weights], Any]
    step: Callable[..., tuple[Weights, Any, Any]]
    dtype: type
    unit_step: int
    steps: int
    rate: float
    patience: int


def delta_rule(point: Point, change: Weights, problem: TrainingSet, classify: bool, rate: Any, tol: Any) -> Any:
    """The generalised delta rule with momentum: ``change = MOMENTUM * change - rate * gradient``."""
    change = jax.tree.map(lambda last, slope: MOMENTUM * last - rate * slope, change, point.gradient)
    return jax.tree.map(jnp.add, point.weights, change), change, False


def adam(
    point: Point, moments: tuple[Weights, Weights], problem: TrainingSet, classify: bool, rate: Any, tol: Any
) -> Any:
    """Adam as Keras has it: ``change = -rate * mean / sqrt(square)``, from running means of the gradient."""
    mean = jax.tree.map(lambda old, slope: old + (1 - BETA_1) * (slope - old), moments[0], point.gradient)
    square = jax.tree.map(lambda old, slope: old + (1 - BETA_2) * (slope**2 - old), moments[1], point.gradient)
    count = (point.steps + 1).astype(rate.dtype)
    size = rate * jnp.sqrt(1 - BETA_2**count) / (1 - BETA_1**count)
    weights = jax.tree.map(lambda w, m, v: w - size * m / (jnp.sqrt(v) + EPSILON), point.weights, mean, square)
    return weights, (mean, square), False


def marquardt(point: Point, memory: tuple[Any, Any], problem: TrainingSet, classify: bool, rate: Any, tol: Any) -> Any:
    """Levenberg-Marquardt: solve ``(J'J + decay + damping) change = -gradient``, damping more until the loss falls.

    The damping then eases by how well the quadratic model foretold the fall (Nielsen's rule). The solver has
    converged when CALM_STEPS steps in a row each gain less than the share `tol`, or when no step helps.
    """
    (flat, shaped), gradient = ravel_pytree(point.weights), ravel_pytree(point.gradient)[0]
    is_weight = np.concatenate([(np.indices(layer.shape)[1] > 0).ravel() for layer in point.weights])
    solve = damped_solver(point.weights, problem, classify)

    def attempt(last: tuple[Any, ...]) -> tuple[Any, ...]:
        damping, growth = last[0] * last[1], last[1] * 4
        change = solve(problem.decay * is_weight + damping, gradient)
        return damping, growth, change, point.loss - objective(shaped(flat + change), problem, classify)[0]

    first = (memory[0], jnp.ones_like(tol), jnp.zeros_like(flat), jnp.zeros_like(tol))
    damping, _, change, fall = jax.lax.while_loop(lambda t: ~(t[3] > 0) & (t[0] < MOST_DAMPING), attempt, first)
    gain = fall / (0.5 * change @ (damping * change - gradient))
    damping = jnp.maximum(damping * jnp.maximum(1 / 3, 1 - (2 * gain - 1) ** 3), LEAST_DAMPING)
    calm = jnp.where(fall < tol * point.loss, memory[1] + 1, 0)
    return shaped(jnp.where(fall > 0, flat + change, flat)), (damping, calm), ~(fall > 0) | (calm >= CALM_STEPS)


def _zeros(weights: Weights) -> Weights:
    return Weights(*map(np.zeros_like, weights))


SOLVERS = {
    "lm": Solver(lambda _: (np.float64(FIRST_DAMPING), np.int32(0)), marquardt, np.float64, 4, 100, 0.0, 6),
    "backprop": Solver(_zeros, delta_rule, np.float32, 16, 1000, 0.05, 100),
    "adam": Solver(lambda weights: (_zeros(weights), _zeros(weights)), adam, np.float32, 16, 300, 0.01, 50),
}
