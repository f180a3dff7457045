"""Self-checks of lesson 04."""

from collections.abc import Callable
from typing import Any

import numpy as np
import pandas as pd

from fshelpers.course.exercise import Case, Exercise, close_to


def hint_2(answer: Callable[..., Any]) -> str | None:
    """The relevance index of each input."""
    hidden = np.array([[1.0, -2.0, 0.5], [0.0, 3.0, 1.0], [-1.0, 0.5, 2.0], [0.2, 0.1, -4.0]])
    output = np.array([[2.0, -1.0], [1.0, 0.5], [-3.0, 2.0]])
    found, paths = np.asarray(answer(hidden, output), dtype=float), hidden[:, :, None] * output
    if found.shape != (len(hidden),):
        return f"Return one number for each input, summed over the outputs too. For 4 inputs you gave {found.shape}."
    if np.allclose(found, np.abs(paths).sum(axis=(1, 2))):
        return None
    if np.allclose(found, np.abs(hidden).sum(axis=1)):
        return "A path has two links. Multiply by the weights from the hidden units to the outputs."
    if np.allclose(found, np.abs(paths[:, :, 0]).sum(axis=1)):
        return "That is the first output alone. Add the paths to every output."
    return "Take the absolute values of both matrices before you multiply or add, or opposite paths will cancel."


def hint_3(answer: Callable[..., Any]) -> str | None:
    """Each feature's mean share of its run's total index."""
    runs = pd.DataFrame({"a": [6.0, 10.0], "b": [3.0, 20.0], "c": [1.0, 70.0]})
    found = np.asarray(answer(runs), dtype=float)
    if found.shape != (3,):
        return "Return one number for each feature. The runs are the rows, so average down the rows."
    if np.allclose(found, [0.35, 0.25, 0.4]):
        return None
    if np.allclose(found / found.sum(), runs.sum() / runs.sum().sum()):
        return "The run with the largest weights decides this. Divide each run by its own total first, then average."
    return "Each row should sum to 1 before you average. Try runs.div(runs.sum(axis=1), axis=0)."


def _two_layers(rng: np.random.Generator) -> Case:
    inputs, units, outputs = rng.integers([2, 2, 1], 5)
    return rng.normal(size=(inputs, units)), rng.normal(size=(units, outputs))


def _relevance(hidden: np.ndarray, output: np.ndarray) -> np.ndarray:
    return np.abs(np.einsum("ij,jk->ijk", hidden, output)).sum(axis=(1, 2))


def _runs(rng: np.random.Generator) -> Case:
    return (pd.DataFrame(rng.lognormal(size=(rng.integers(3, 7), 4)), columns=list("abcd")),)


def _mean_share(runs: pd.DataFrame) -> np.ndarray:
    return np.mean([run / run.sum() for run in runs.to_numpy()], axis=0)


EXERCISES = {
    "4.2": Exercise(_two_layers, close_to(_relevance), hint_2),
    "4.3": Exercise(_runs, close_to(_mean_share), hint_3),
}
