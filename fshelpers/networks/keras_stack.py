"""Read the weights of a user's own Keras model, if it is one stack of dense layers. Any Keras back end will do."""

import sys
from typing import Any

import numpy as np

from fshelpers.core.types import Estimator

# These act on each unit alone and have no weights of their own, so a path through them keeps its strength.
WITHOUT_WEIGHTS = (
    *("InputLayer", "Identity", "ActivityRegularization"),
    *("Dropout", "AlphaDropout", "GaussianDropout", "GaussianNoise"),
    *("Activation", "ReLU", "LeakyReLU", "ELU", "Softmax"),
)
READABLE = (
    "relevance_index reads one stack of Dense layers, with any activations, dropout and BatchNormalization, and a "
    "Normalization layer in front. For another model, use sklearn.inspection.permutation_importance."
)


def is_keras_model(network: Estimator) -> bool:
    """Whoever holds a Keras model has imported Keras, so it need not be loaded to answer no."""
    return "keras" in sys.modules and isinstance(network, sys.modules["keras"].Model)


def stack_weights(model: Estimator) -> list[np.ndarray]:
    """The matrices, inputs by outputs, that lead from the model's standardised inputs to its outputs."""
    keras = sys.modules["keras"]
    if not model.built:
        raise ValueError("This Keras model has no weights yet. Train it first, with model.fit(X, y).")
    matrices: list[np.ndarray] = []
    for layer in _in_order(model):
        kind = type(layer).__name__
        if type(layer) is not getattr(keras.layers, kind, None):
            raise _unreadable(f"its step {layer.name!r} ({kind}) is not one of Keras's own layers")
        if kind == "Dense":
            matrices.append(_kernel(layer))
        elif kind == "BatchNormalization" and matrices:
            matrices[-1] = matrices[-1] * _gain(layer)
        elif kind not in WITHOUT_WEIGHTS and not (kind == "Normalization" and not matrices):
            raise _unreadable(
                f"it has the {kind} layer {layer.name!r} {'among' if matrices else 'before'} its Dense layers"
            )
    if not matrices:
        raise _unreadable("it has no Dense layer")
    if not all(np.isfinite(matrix).all() for matrix in matrices):
        raise ValueError(
            "This Keras model's weights are not finite. Impute missing values, or lower the learning rate."
        )
    return matrices


def _in_order(model: Estimator) -> list[Any]:
    """Every step from input to output, with nested models unpacked. A branch would show as a layer that merges."""
    keras = sys.modules["keras"]
    if isinstance(model, keras.Sequential):
        steps = model.layers
    elif isinstance(model, keras.Function):
        steps = model.operations
        if any(len(step["inbound_nodes"]) > 1 for step in model.get_config()["layers"]):
            raise _unreadable("it calls one layer twice")
    else:
        raise _unreadable(f"{type(model).__name__} is a subclassed model, whose order of layers is hidden in its code")
    if len(model.inputs) != 1 or len(model.outputs) != 1:
        raise _unreadable("it has several inputs or outputs")
    if len(model.inputs[0].shape) != 2:
        raise _unreadable(f"its input has the shape {model.inputs[0].shape}, where a table has rows and features")
    return [layer for step in steps for layer in (_in_order(step) if isinstance(step, keras.Model) else [step])]


def _kernel(layer: Any) -> np.ndarray:
    if layer.quantization_mode:
        raise _unreadable(f"its layer {layer.name!r} is quantised")
    return _numbers(layer.kernel)


def _gain(layer: Any) -> np.ndarray:
    """What batch normalisation multiplies each unit by when the model predicts."""
    gamma = _numbers(layer.gamma) if layer.scale else 1.0
    return gamma / np.sqrt(_numbers(layer.moving_variance) + layer.epsilon)


def _numbers(weights: Any) -> np.ndarray:
    return np.asarray(sys.modules["keras"].ops.convert_to_numpy(weights), dtype=float)


def _unreadable(reason: str) -> ValueError:
    return ValueError(f"Cannot read this Keras model: {reason}. {READABLE}")
