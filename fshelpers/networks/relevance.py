"""From a network's weights to a ranking of its columns, after Migdady and Carver."""

from typing import Any

import numpy as np
import pandas as pd
from sklearn.utils.validation import check_is_fitted

from fshelpers.networks.mlp import Perceptron


def relevance_index(network: Any) -> pd.Series:
    """The relevance index of each column: ``R_i = sum over outputs o and hidden units j of |w_oj w_ji|``.

    The weights are those on standardised inputs, so columns can be compared whatever their units. A category has an
    input for each level, and gets the root mean square of their indices, weighted by their variances. A constant
    column gets 0. A regressor's indices are in the units of its target.

    Parameters
    ----------
    network : fitted MLPNetworkClassifier or MLPNetworkRegressor

    Returns
    -------
    Series
        One index for each column, in the table's order.
    """
    if not isinstance(network, Perceptron):
        raise ValueError(
            f"relevance_index reads the weights of an MLPNetworkClassifier or MLPNetworkRegressor; got "
            f"{type(network).__name__}. From a Pipeline, pass its last step."
        )
    check_is_fitted(network, "encoder_")
    hidden, output = network.coefs_
    indices = by_column(path_strengths(hidden, output), network._spreads, network.encoder_.owners_)
    return pd.Series(indices, index=network._schema.names, name="relevance")


def probe_threshold(probe_indices: Any) -> float:
    """The random probe threshold: the mean relevance index of the probes.

    Parameters
    ----------
    probe_indices : array-like
        The `relevance_index` of the same network, trained on rows that were shuffled against the target.

    Returns
    -------
    float
        A column is kept if its index is greater than this.
    """
    indices = np.asarray(probe_indices, dtype=float)
    if indices.ndim != 1 or not indices.size or not np.isfinite(indices).all():
        raise ValueError("probe_threshold needs one finite index for each probe, as relevance_index gives them.")
    return float(indices.mean())


def path_strengths(hidden: np.ndarray, output: np.ndarray) -> np.ndarray:
    """The index of each input, from weights that are inputs by units and units by outputs."""
    return np.abs(hidden) @ np.abs(output).sum(axis=1)


def by_column(strengths: np.ndarray, spreads: np.ndarray, owners: np.ndarray) -> np.ndarray:
    """Join the inputs of each column. The squares of their standard deviations `spreads` sum to 1, or to 0."""
    return np.sqrt(np.bincount(owners, (strengths * spreads) ** 2))
