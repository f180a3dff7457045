"""Rounding shapes up to a few sizes, because JAX compiles a loop anew for every shape.

Padding is all zeros and changes no result. A padded row has no weight in the loss. A padded input or hidden unit
sends nothing on and has no gradient, so its weights stay zero under every solver.
"""

import numpy as np

from fshelpers.networks.perceptron import TrainingSet, Weights


def bucket(size: int, step: int) -> int:
    """`size` rounded up to a multiple of `step` or, once that is coarser, to one of four sizes in each doubling."""
    quantum = max(step, (1 << (size - 1).bit_length()) // 8)
    return -(-max(size, 1) // quantum) * quantum


def pad(weights: Weights, problem: TrainingSet, unit_step: int, dtype: type) -> tuple[Weights, TrainingSet]:
    """The same network and rows in bucket shapes."""
    (units, inputs), (outputs, rows) = weights.hidden.shape, problem.targets.shape
    rows, inputs, units = max(128, bucket(rows, 64)), 1 + bucket(inputs - 1, 8), bucket(units, unit_step)
    shapes = [(units, inputs), (outputs, 1 + units), (inputs, rows), (outputs, rows), (rows,), (rows,), (), ()]
    arrays = [
        _grown(np.asarray(array), shape, dtype) for array, shape in zip([*weights, *problem], shapes, strict=True)
    ]
    return Weights(*arrays[:2]), TrainingSet(*arrays[2:])


def unpad(padded: Weights, like: Weights) -> Weights:
    """Trained weights, cut back to the shapes of `like`, as NumPy floats."""
    return Weights(*(np.asarray(big)[_corner(small)].astype(float) for big, small in zip(padded, like, strict=True)))


def _grown(array: np.ndarray, shape: tuple[int, ...], dtype: type) -> np.ndarray:
    grown: np.ndarray = np.zeros(shape, dtype)
    grown[_corner(array)] = array
    return grown


def _corner(array: np.ndarray) -> tuple[slice, ...]:
    return tuple(slice(size) for size in array.shape)
