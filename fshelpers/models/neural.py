"""The papers' MLP and RBF networks, as members of a blend."""

from dataclasses import dataclass
from typing import Any

import numpy as np
from scipy.spatial.distance import cdist

from fshelpers.models.linear import Linear
from fshelpers.models.rows import TrainingRows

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
    from fshelpers.networks.mlp import MLPNetworkClassifier, MLPNetworkRegressor

    rows = rows.at_most(MOST_ROWS)
    kind = MLPNetworkClassifier if rows.target.is_class else MLPNetworkRegressor
    solver = "lm" if 8 * (rows.X.shape[1] + rows.Y.shape[1]) <= MOST_WEIGHTS_FOR_LM else "adam"
    networks = [_fitted(kind(solver, alpha=decay), rows) for decay in WEIGHT_DECAYS]
    return [TanhNetwork(_hidden_layer(network), _readout(network, rows)) for network in networks]


def fit_rbf(rows: TrainingRows) -> GaussianNetwork:
    """The network tunes its own width and penalty."""
    from fshelpers.networks.rbf import GroupMeansClassifier, GroupMeansRegressor

    rows = rows.at_most(MOST_ROWS)
    network = _fitted(GroupMeansClassifier() if rows.target.is_class else GroupMeansRegressor(), rows)
    return GaussianNetwork(*_standardisation(network), network.centres_, network.widths_, _readout(network, rows))


def _fitted(network: Any, rows: TrainingRows) -> Any:
    y = rows.target.values if rows.target.is_class else rows.Y[:, 0]
    weights = {} if np.ptp(rows.weights) == 0 else {"sample_weight": rows.weights}
    return network.fit(rows.X, y, **weights)


def _standardisation(network: Any) -> tuple[np.ndarray, np.ndarray]:
    """The scale and the shift that the network applies to each of its inputs."""
    at_zero, at_one = network.encoder_.transform(np.outer([0.0, 1.0], np.ones(network.n_features_in_)))
    return at_one - at_zero, at_zero


def _hidden_layer(network: Any) -> Linear:
    scales, shifts = _standardisation(network)
    return Linear(scales[:, None] * network.coefs_[0], shifts @ network.coefs_[0] + network.intercepts_[0])


def _readout(network: Any, rows: TrainingRows) -> Linear:
    """The output layer, with an output for each class that the training rows lack."""
    layer = Linear(network.coefs_[-1], network.intercepts_[-1])
    return layer.for_classes(network.classes_, rows.target.n_classes) if rows.target.is_class else layer
