"""From a network's weights to a ranking of its features."""

from collections.abc import Sequence
from typing import Any

import numpy as np
import pandas as pd
from sklearn.utils.validation import check_is_fitted

from fshelpers.core.types import Estimator
from fshelpers.networks.keras_stack import is_keras_model, stack_weights
from fshelpers.networks.mlp import Perceptron


def relevance_index(network: Estimator, feature_names: Sequence[Any] | None = None) -> pd.Series:
    """The relevance index of each feature: ``R_i = sum over outputs o and hidden units j of |w_oj w_ji|``.

    In a deeper network it is the same sum over every path from the input to an output. Features can be compared only
    if the inputs are standardised. This package's networks see to that; for a Keras model it is up to you.

    Parameters
    ----------
    network : fitted MLPNetworkClassifier or MLPNetworkRegressor, or keras.Model
        For the first two, a categorical feature gets the root mean square of the indices of its one-hot inputs,
        weighted by their variances, and a constant feature gets 0. A regressor's indices are in its target's units.
        A Keras model, sequential or functional, must be one stack of `Dense` layers. Activations, dropout and
        `BatchNormalization` may follow them, and a `Normalization` layer may stand in front.
    feature_names : sequence or None
        A name for each feature, such as ``X.columns``. None is the training table's names, or x0, x1, ... for Keras.

    Returns
    -------
    Series
        One index for each feature, in the table's order.

    References
    ----------
    Migdady and Carver, *Using random probes for neural networks based features selection*, equation 1, which they
    take from Leray and Gallinari (1999), *Feature selection with neural networks*, Behaviormetrika 26, 145-166.

    Examples
    --------
    >>> import fshelpers as fs
    >>> data = fs.load_dataset("wdbc")
    >>> network = fs.MLPNetworkClassifier(random_state=0).fit(data.X[["worst radius", "symmetry error"]], data.y)
    >>> fs.relevance_index(network).idxmax()
    'worst radius'
    """
    if is_keras_model(network):
        indices = path_strengths(*stack_weights(network))
        names = [f"x{position}" for position in range(len(indices))]
    elif isinstance(network, Perceptron):
        check_is_fitted(network, "encoder_")
        indices = by_column(path_strengths(*network.coefs_), network._spreads, network.encoder_.owners_)
        names = list(network._schema.names)
    else:
        raise ValueError(
            "relevance_index reads the weights of an MLPNetworkClassifier, an MLPNetworkRegressor or a Keras model; "
            f"got {type(network).__name__}. From a Pipeline, pass its last step."
        )
    if feature_names is not None and len(feature_names) != len(indices):
        raise ValueError(
            f"The network has {len(indices)} features, but feature_names has a length of {len(feature_names)}. "
            "After one-hot encoding, pass the encoder's get_feature_names_out()."
        )
    return pd.Series(indices, index=names if feature_names is None else feature_names, name="relevance")


def probe_threshold(probe_indices: Any) -> float:
    """The random probe threshold: the mean relevance index of the probes.

    Parameters
    ----------
    probe_indices : array-like
        The `relevance_index` of the same network, trained on rows that were shuffled against the target.

    Returns
    -------
    float
        A feature is kept if its index is greater than this.

    Examples
    --------
    >>> import fshelpers as fs
    >>> float(fs.probe_threshold([1.0, 2.0, 6.0]))
    3.0
    """
    indices = np.asarray(probe_indices, dtype=float)
    if indices.ndim != 1 or not indices.size or not np.isfinite(indices).all():
        raise ValueError("probe_threshold needs one finite index for each probe, as relevance_index gives them.")
    return float(indices.mean())


def path_strengths(*layers: np.ndarray) -> np.ndarray:
    """The index of each input, from each layer's weights as inputs by outputs."""
    strengths = np.abs(layers[-1]).sum(axis=1)
    for weights in reversed(layers[:-1]):
        strengths = np.abs(weights) @ strengths
    return strengths


def by_column(strengths: np.ndarray, spreads: np.ndarray, owners: np.ndarray) -> np.ndarray:
    """Join the inputs of each feature. The squares of their standard deviations `spreads` sum to 1, or to 0."""
    return np.sqrt(np.bincount(owners, (strengths * spreads) ** 2))
