"""Bagged network sensitivity against a phantom feature, after Embrechts and others."""

from dataclasses import replace

import numpy as np
import pandas as pd
from sklearn.utils import check_random_state

from fshelpers.core.messages import check_count
from fshelpers.core.table import Table
from fshelpers.core.target import Target
from fshelpers.core.types import FeatureNames, Seed
from fshelpers.networks.mlp import Perceptron
from fshelpers.selection.base import BaseSelector, Selection
from fshelpers.selection.baselines.network import MOST_CELLS, MOST_INPUTS, fit_network
from fshelpers.selection.limits import check_size


class SensitivitySelector(BaseSelector):
    """Drop the columns that move a network's output less than a random phantom does, and repeat until none goes.

    A column's sensitivity is the range of the output as it runs through its values with all others at their means.
    That hides columns which matter only together, and a useless column beats the phantom about as often as not.
    It takes up to 2,000 inputs and 2 million cells.

    Parameters
    ----------
    n_networks : int
        Sensitivities are averaged over this many networks, each with a bootstrap sample and a phantom of its own.
    keep : names or positions, or None
        Columns that are never dropped.
    task : {"auto", "classify", "regress"}
    random_state : int or None

    Attributes
    ----------
    order_ : ndarray of int
        Positions of the kept columns, the most sensitive first.
    history_ : DataFrame
        One row for each `round` and `feature`: its `sensitivity`, the `phantom`'s, and whether it was `kept`.
    reason_ : str
    """

    def __init__(
        self, n_networks: int = 10, *, keep: FeatureNames = None, task: str = "auto", random_state: Seed = 0
    ) -> None:
        self.n_networks = n_networks
        self.keep = keep
        self.task = task
        self.random_state = random_state

    def _select(self, table: Table, target: Target, keep: list[int]) -> Selection:
        check_count("n_networks", self.n_networks)
        check_size(self, table, MOST_INPUTS, MOST_CELLS)
        rng, columns, steps = check_random_state(self.random_state), np.flatnonzero(table.varies).tolist(), []
        for number in range(1, len(columns) + 1):
            runs = [_beside_phantom(table.take(columns=columns), target, rng) for _ in range(self.n_networks)]
            *values, phantom = np.mean(runs, axis=0)
            ranked = sorted(zip(values, columns, strict=True), reverse=True)
            columns = [column for value, column in ranked if value > phantom or column in keep]
            steps += [(number, table.names[column], value, phantom, column in columns) for value, column in ranked]
            if len(columns) in (0, len(ranked)):
                break
        history = pd.DataFrame(steps, columns=["round", "feature", "sensitivity", "phantom", "kept"])
        if not columns:
            return Selection(columns, history, "No signal: no column moves the networks more than a phantom does.")
        return Selection(columns, history, "No column that could be dropped is less sensitive than the phantom.")


def sensitivities(network: Perceptron, table: Table) -> np.ndarray:
    """For each column, the ranges of the outputs, summed; a class's output is its log-odds."""
    inputs, owners, (hidden, output) = network.encoder_.transform(table), network.encoder_.owners_, network.coefs_
    # The inputs are centred, so a column at its mean sends nothing to the hidden units.
    alone = (inputs[:, owners == column] @ hidden[owners == column] for column in range(len(table.names)))
    return np.array([np.ptp(np.tanh(sent + network.intercepts_[0]) @ output, axis=0).sum() for sent in alone])


def _beside_phantom(table: Table, target: Target, rng: np.random.RandomState) -> np.ndarray:
    rows, columns = table.values.shape
    schema = replace(table.schema, names=pd.RangeIndex(columns + 1))
    sample = rng.randint(rows, size=rows)
    haunted = Table(np.column_stack([table.values, rng.standard_normal(rows)]), schema).take(sample)
    return sensitivities(fit_network(haunted, target.take(sample), rng), haunted)
