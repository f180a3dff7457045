"""The papers' MLP and RBF networks, as members of a blend."""

from dataclasses import dataclass

import numpy as np
from scipy.spatial.distance import cdist

from fshelpers.core.types import Estimator
from fshelpers.models.linear import Linear
from fshelpers.models.rows import TrainingRows
from fshelpers.models.tasks import task_of

MOST_ROWS = 20_000
MOST_WEIGHTS_FOR_LM = 600
WEIGHT_DECAYS = (3.0, 0.3)


@dataclass(frozen=True, eq=False)
class TanhNetwork:
    """One hidden layer of tanh units."""

    hidden: Linear
    readout: Linear

    def outputs(self, X: np.ndarray) -> np.ndarray:
        """Rows by outputs."""
        return self.readout.outputs(np.tanh(self.hidden.outputs(X)))


@dataclass(frozen=True, eq=False)
class GaussianNetwork:
    """One hidden layer of Gaussian units, on ``X * scales + shifts``."""

    scales: np.ndarray
    shifts: np.ndarray
    centres: np.ndarray
    widths: np.ndarray
    readout: Linear

    def outputs(self, X: np.ndarray) -> np.ndarray:
        """Rows by outputs."""
        squares = cdist(X * self.scales + self.shifts, self.centres, "sqeuclidean")
        return self.readout.outputs(np.exp(-squares / (2 * self.widths**2)))


def fit_mlps(rows: TrainingRows) -> list[TanhNetwork]:
    """One network for each weight decay. Their weights in a blend tune it."""
    rows, task = rows.at_most(MOST_ROWS), task_of(rows.target)
    solver = "lm" if 8 * (rows.X.shape[1] + rows.Y.shape[1]) <= MOST_WEIGHTS_FOR_LM else "adam"
    networks = [_fitted(task.mlp()(solver, alpha=decay), rows) for decay in WEIGHT_DECAYS]
    return [TanhNetwork(_hidden_layer(network), task.output_layer(network, rows.target)) for network in networks]


def fit_rbf(rows: TrainingRows) -> GaussianNetwork:
    """The network tunes its own width and penalty."""
    rows, task = rows.at_most(MOST_ROWS), task_of(rows.target)
    network = _fitted(task.rbf()(), rows)
    readout = task.output_layer(network, rows.target)
    return GaussianNetwork(*_standardisation(network), network.centres_, network.widths_, readout)


def _fitted(network: Estimator, rows: TrainingRows) -> Estimator:
    weights = {} if np.ptp(rows.weights) == 0 else {"sample_weight": rows.weights}
    return network.fit(rows.X, task_of(rows.target).responses(rows), **weights)


def _standardisation(network: Estimator) -> tuple[np.ndarray, np.ndarray]:
    """The scale and the shift that the network applies to each of its inputs."""
    at_zero, at_one = network.encoder_.transform(np.outer([0.0, 1.0], np.ones(network.n_features_in_)))
    return at_one - at_zero, at_zero


def _hidden_layer(network: Estimator) -> Linear:
    scales, shifts = _standardisation(network)
    return Linear(scales[:, None] * network.coefs_[0], shifts @ network.coefs_[0] + network.intercepts_[0])
