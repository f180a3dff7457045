"""The perceptron that the two network baselines read."""

from fshelpers.core.table import Table
from fshelpers.core.target import Target
from fshelpers.core.types import Seed
from fshelpers.networks.mlp import MLPNetworkClassifier, MLPNetworkRegressor, Perceptron

MOST_INPUTS, MOST_CELLS = 2000, 2_000_000


def fit_network(table: Table, target: Target, random_state: Seed) -> Perceptron:
    """The default perceptron, trained by Adam, whose cost grows only linearly with the columns."""
    kind = MLPNetworkClassifier if target.is_class else MLPNetworkRegressor
    return kind("adam", random_state=random_state).fit(table, target)
