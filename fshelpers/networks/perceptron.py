"""A perceptron with one hidden layer of tanh units, and the objective that every solver minimises.

Arrays have the rows of the table along their last axis, and a layer's bias in its first column.
"""

from typing import Any, NamedTuple

import numpy as np

from fshelpers.networks.backend import jax, jnp


class Weights(NamedTuple):
    """`hidden` is (units, 1 + inputs) and `output` is (outputs, 1 + units)."""

    hidden: Any
    output: Any

    def outputs(self, inputs: np.ndarray) -> np.ndarray:
        """In NumPy: rows by outputs, before any sigmoid or softmax, from rows by inputs."""
        activity = np.tanh(inputs @ self.hidden[:, 1:].T + self.hidden[:, 0])
        return activity @ self.output[:, 1:].T + self.output[:, 0]


class TrainingSet(NamedTuple):
    """What a network is trained on.

    `inputs` is (1 + inputs, rows), ones first, and `targets` is (outputs, rows). `train` and `held` weigh the rows
    that teach and the rows that are only watched: each sums to 1 over its rows, and is 0 elsewhere. `decay` and
    `group` are the strengths of the two penalties of `objective`.
    """

    inputs: Any
    targets: Any
    train: Any
    held: Any
    decay: Any
    group: Any

    @classmethod
    def of(
        cls,
        inputs: np.ndarray,
        outputs: np.ndarray,
        alpha: float,
        sparsity: float,
        held: np.ndarray | None = None,
        counts: np.ndarray | None = None,
    ) -> "TrainingSet":
        """From rows by inputs and rows by outputs. For n rows that teach, decay is alpha/n and group is sparsity/√n.

        `counts` says for how many rows each stands.
        """
        held = np.zeros(len(inputs), dtype=bool) if held is None else held
        counts = np.ones(len(inputs)) if counts is None else counts
        taught = counts[~held].sum()
        shares = counts * ~held / taught, counts * held / (counts[held].sum() or 1)
        return cls(
            np.vstack([np.ones(len(inputs)), inputs.T]), outputs.T, *shares, alpha / taught, sparsity / taught**0.5
        )


def initial_weights(inputs: int, units: int, outputs: int, rng: np.random.RandomState) -> Weights:
    """Glorot's uniform weights, as in Keras. Hidden biases are drawn too, or the network would start out odd."""
    hidden = rng.uniform(-1, 1, (units, 1 + inputs)) * np.sqrt(6 / (inputs + units))
    output = rng.uniform(-1, 1, (outputs, 1 + units)) * np.sqrt(6 / (units + outputs))
    output[:, 0] = 0
    return Weights(hidden, output)


def forward(weights: Weights, inputs: jax.Array) -> tuple[jax.Array, jax.Array]:
    """The hidden units' activity, and the outputs before any sigmoid or softmax."""
    activity = jnp.tanh(weights.hidden @ inputs)
    return activity, weights.output[:, :1] + weights.output[:, 1:] @ activity


def row_losses(outputs: jax.Array, targets: jax.Array, classify: bool) -> jax.Array:
    """The log-loss for classes (two classes share one output), and half the squared error for regression."""
    if not classify:
        return 0.5 * (outputs - targets)[0] ** 2
    total = jax.nn.softplus(outputs[0]) if len(outputs) == 1 else jax.nn.logsumexp(outputs, axis=0)
    return total - (targets * outputs).sum(axis=0)


def objective(weights: Weights, problem: TrainingSet, classify: bool) -> tuple[jax.Array, jax.Array]:
    """The training objective, and the mean loss on the held rows.

    The objective is ``mean loss + decay / 2 * sum(w**2) + group * sum(|w_g|)``. A group `w_g` is all weights that
    leave one input, or the whole output layer. Biases are not penalised.
    """
    losses = row_losses(forward(weights, problem.inputs)[1], problem.targets, classify)
    squares = jnp.append((weights.hidden[:, 1:] ** 2).sum(axis=0), (weights.output[:, 1:] ** 2).sum())
    norms = jnp.where(squares > 0, jnp.sqrt(squares + 1e-12), 0)  # a norm has no slope at zero
    penalty = problem.decay / 2 * squares.sum() + problem.group * norms.sum()
    return (losses * problem.train).sum() + penalty, (losses * problem.held).sum()
