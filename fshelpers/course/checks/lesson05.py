"""Self-checks of lesson 05."""

from collections.abc import Callable
from typing import Any

import numpy as np

from fshelpers.course import trials
from fshelpers.course.exercise import Case, Exercise, close_to


def hint_2(answer: Callable[..., Any]) -> str | None:
    """The rows in a random order."""
    original = np.arange(120.0).reshape(40, 3)
    found = np.asarray(answer(original, np.random.default_rng(0)), dtype=float)
    if found.shape != original.shape:
        return "Return an array with as many rows and columns as you were given."
    if not np.array_equal(np.sort(found, axis=0), original):
        return "Each feature must keep exactly its own values. Reorder the rows, and use each of them once."
    if not np.array_equal(found[found[:, 0].argsort()], original):
        return "Move whole rows. Shuffling each feature by itself also destroys the correlations between features."
    if np.array_equal(found, np.asarray(answer(original, np.random.default_rng(1)))):
        return "Another generator gave the same order. Draw the order with rng."
    return None


def hint_3(answer: Callable[..., Any]) -> str | None:
    """The p-value of one index among probes."""
    probes = np.array([0.1, 0.4, 0.4, 0.7, 0.2, 0.9, 0.3, 0.1, 0.2])
    best, middle, tied = (float(answer(index, probes)) for index in (2.0, 0.5, 0.4))
    if best > middle:
        return "A high index should get a small p-value. Count the probes at or above the index."
    if best == 0:
        return "No number of probes can make luck impossible. Count the feature itself: add 1 above and below the line."
    if not np.allclose([best, middle], [0.1, 0.3]):
        return "With 9 probes, of which 2 are higher than the index, the p-value is (1 + 2) / (1 + 9)."
    return None if np.isclose(tied, 0.5) else "A probe that ties with the feature counts against it. Use >=."


def _rows(rng: np.random.Generator) -> Case:
    return rng.normal(size=(rng.integers(20, 30), rng.integers(2, 5))), int(rng.integers(2**31))


def _are_shuffles(found: list[Any], values: np.ndarray, seed: int) -> bool:
    first, again, other = found
    return all(sorted(rows) == sorted(values.tolist()) for rows in found) and first == again != other


def _index_and_probes(rng: np.random.Generator) -> Case:
    return rng.integers(8) / 4, rng.integers(1, 7, size=rng.integers(5, 20)) / 4


def _p_value(index: float, probes: np.ndarray) -> float:
    return float(np.mean(np.append(probes, index) >= index))


EXERCISES = {
    "5.2": Exercise(_rows, _are_shuffles, hint_2, trials.call_with_three_generators, 5, must_keep_arguments=True),
    "5.3": Exercise(_index_and_probes, close_to(_p_value), hint_3),
}
