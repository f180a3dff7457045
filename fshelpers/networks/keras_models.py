"""The trained networks as Keras models."""

from typing import Any

import numpy as np

from fshelpers.networks.backend import load_keras

keras: Any = load_keras()


@keras.saving.register_keras_serializable(package="fshelpers")
class GaussianUnits(keras.layers.Layer):
    """``exp(-|x - centre|² / (2 width²))`` for each unit."""

    def __init__(self, units: int, **settings: Any) -> None:
        super().__init__(**settings)
        self.units = units

    def build(self, input_shape: tuple[int, ...]) -> None:
        self.centres = self.add_weight(shape=(input_shape[-1], self.units), initializer="zeros", name="centres")
        self.widths = self.add_weight(shape=(self.units,), initializer="ones", name="widths")

    def call(self, inputs: Any) -> Any:
        squares = keras.ops.sum(keras.ops.square(inputs[..., None] - self.centres), axis=-2)
        return keras.ops.exp(-squares / (2 * keras.ops.square(self.widths)))

    def get_config(self) -> dict[str, Any]:
        return {**super().get_config(), "units": self.units}


def dense(units: int, activation: str | None, name: str) -> Any:
    """A fully connected layer. It starts at zero, which draws nothing from Python's global random state."""
    return keras.layers.Dense(units, activation, kernel_initializer="zeros", name=name)


def assemble(hidden: Any, weights: list[np.ndarray], kernel: np.ndarray, bias: np.ndarray, classify: bool) -> Any:
    """A hidden layer, whose first weights are inputs by units, and an output layer of probabilities or a quantity."""
    activation = None if not classify else "sigmoid" if len(bias) == 1 else "softmax"
    model = keras.Sequential([keras.Input((len(weights[0]),)), hidden, dense(len(bias), activation, "output")])
    model.set_weights([*weights, kernel, bias])
    return model
