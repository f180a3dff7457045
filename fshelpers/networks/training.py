"""The training loop, compiled whole.

Compiled code cannot be interrupted, so long training returns to Python after each burst of work. The number of
steps, the penalties and the learning rate are data, not constants: only a new bucket shape compiles anything.
"""

from dataclasses import dataclass
from functools import partial
from typing import Any, NamedTuple

import numpy as np

from fshelpers.core.progress import progress
from fshelpers.networks.backend import jax, jnp, running
from fshelpers.networks.padding import pad, unpad
from fshelpers.networks.perceptron import TrainingSet, Weights, objective
from fshelpers.networks.solvers import SOLVERS, Point

MOST_STEPS_A_BURST = 1024
MULTIPLICATIONS_A_BURST = 5e9
LARGEST_SYSTEM = 6000


@dataclass(frozen=True)
class Schedule:
    """How to train. None is the solver's own default. With `watch`, stop soon after the held rows' best loss."""

    solver: str
    classify: bool
    steps: int | None = None
    rate: float | None = None
    tol: float = 0.0
    watch: bool = False


@dataclass(frozen=True)
class Trained:
    """The weights, and the objective and the held rows' loss at the start of each step."""

    weights: Weights
    losses: np.ndarray
    held_losses: np.ndarray


class _State(NamedTuple):
    weights: Weights
    memory: Any
    steps: Any
    done: Any
    best: Any  # (held loss, step, weights), or None without early stopping


def train(start: Weights, problem: TrainingSet, plan: Schedule) -> Trained:
    """Train a perceptron from the weights `start`."""
    solver, watch = SOLVERS[plan.solver], plan.watch
    allowed = plan.steps or solver.steps
    most = allowed + watch  # a step judges the weights that it starts from, so the last weights need one more
    if plan.solver == "lm":
        _refuse_large_system(start, problem)
    weights, problem = pad(start, problem, solver.unit_step, solver.dtype)
    best = (solver.dtype(np.inf), np.int32(0), weights) if watch else None
    state = _State(weights, solver.remember(weights), np.int32(0), np.False_, best)
    settings = solver.dtype(plan.rate or solver.rate), solver.dtype(plan.tol), np.int32(solver.patience)
    burst = int(np.clip(MULTIPLICATIONS_A_BURST / step_cost(weights, problem, plan.solver), 1, MOST_STEPS_A_BURST))
    curves, steps = [], 0
    with running(double=solver.dtype is np.float64), progress(label="Training", total=most) as bar:
        problem = jax.device_put(problem) if burst < most else problem
        while steps < most and not state.done:
            until = np.int32(min(steps + burst, most))
            state, curve = _burst(state, problem, until, *settings, solver=plan.solver, classify=plan.classify)
            taken = int(state.steps) - steps
            curves.append(np.asarray(curve)[:taken])
            steps += taken
            bar.update(taken)
    losses, held_losses = np.concatenate(curves, dtype=float)[:allowed].T
    weights = unpad(state.best[2] if watch else state.weights, start)
    if not (np.isfinite(losses[-1]) and all(np.isfinite(layer).all() for layer in weights)):
        raise ValueError(f"Training diverged within {steps} steps. Lower learning_rate from {settings[0]:.3g}.")
    return Trained(weights, losses, held_losses)


def _refuse_large_system(weights: Weights, problem: TrainingSet) -> None:
    count, residuals = weights.hidden.size + weights.output.size, problem.targets.size
    if min(count, residuals) > LARGEST_SYSTEM:
        raise ValueError(
            f"Levenberg-Marquardt solves for {count:,} weights or {residuals:,} residuals at every step, and its limit "
            f"is {LARGEST_SYSTEM:,} for the fewer. Use solver='adam', fewer hidden_units or fewer features."
        )


def step_cost(weights: Weights, problem: TrainingSet, solver: str) -> float:
    """Roughly the multiplications in one step."""
    count, residuals, rows = weights.hidden.size + weights.output.size, problem.targets.size, len(problem.train)
    side = min(count, residuals)
    return side**3 / 3 + side * count * rows / 2 if solver == "lm" else 3.0 * count * rows


@partial(jax.jit, static_argnames=["solver", "classify"])
def _burst(
    first: _State, problem: TrainingSet, until: Any, rate: Any, tol: Any, patience: Any, *, solver: str, classify: bool
) -> tuple[_State, jax.Array]:
    def advance(carried: tuple[_State, jax.Array]) -> tuple[_State, jax.Array]:
        state, curve = carried
        (loss, held), gradient = jax.value_and_grad(objective, has_aux=True)(state.weights, problem, classify)
        point = Point(state.weights, loss, gradient, state.steps)
        weights, memory, done = SOLVERS[solver].step(point, state.memory, problem, classify, rate, tol)
        best = state.best
        if best is not None:
            best = jax.tree.map(partial(jnp.where, held < best[0]), (held, state.steps, state.weights), best)
            done |= state.steps - best[1] >= patience
        curve = curve.at[state.steps - first.steps].set(jnp.stack([loss, held]))
        return _State(weights, memory, state.steps + 1, done | ~jnp.isfinite(loss), best), curve

    empty = jnp.zeros((MOST_STEPS_A_BURST, 2), rate.dtype)
    return jax.lax.while_loop(lambda carried: (carried[0].steps < until) & ~carried[0].done, advance, (first, empty))
