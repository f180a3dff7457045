"""Self-checks of lesson 02."""

from collections.abc import Callable
from typing import Any

import numpy as np
from scipy.stats import entropy, hypergeom

from fshelpers.course import trials
from fshelpers.course.exercise import Case, Exercise, close_to, verdict_on

SHUFFLES = (1500, 40)  # for the two features: enough to tell a mean from a median, at six standard errors


def hint_2(answer: Callable[..., Any]) -> str | None:
    """H(Y | X) in bits, for two arrays of labels."""
    x, y = np.array([0, 0, 0, 0, 0, 0, 1, 1]), np.array([0, 0, 1, 1, 2, 2, 2, 2])
    found, within = answer(x, y), np.log2(3)
    if np.ndim(found):
        return "Return one number: the mean over the values of x, each weighted by its share of the rows."
    slips = {
        0.75 * within * np.log(2): "That is in nats. Take logarithms to base 2.",
        0.5 * within: "Weight each value of x by its share of the rows: a rare value should count for less.",
        0.5: "That is H(X | Y). Group the rows by x, and take the entropy of y in each group.",
        1.5 - 0.75 * within: "That is I(X; Y), the uncertainty removed. Return what is left.",
    }
    if np.isclose(found, 0.75 * within) and np.isclose(answer(y, y), 0):
        return None
    general = "Take the entropy of y among the rows with each value of x, and average with those rows' shares."
    return verdict_on(found, slips, general)


def hint_3(answer: Callable[..., Any]) -> str | None:
    """The mean counted information between x and shuffled copies of y."""
    rows = 200
    for levels in (50, 20):
        x = np.arange(rows) % levels
        y = x % 2
        found = answer(x, y)
        if np.ndim(found):
            return "Return one number: the mean over the shuffles."
        if np.isclose(found, 1):
            return "That is the information of the real pairs. Shuffle y alone, so that its link with x is broken."
        size = rows // levels
        ones = np.arange(size + 1)
        expected = 1 - hypergeom.pmf(ones, rows, rows // 2, size) @ entropy([ones, size - ones], base=2)
        if not np.isclose(found, expected, rtol=0.25):
            return (
                f"With {levels} values of x in {rows} rows, chance gives about {expected:.2f} bit, and you have "
                f"{found:.2f}. Average `information(x, shuffled y)` over all the shuffles."
            )
    return None


def _joint_entropy(*columns: np.ndarray) -> float:
    return entropy(np.unique(np.column_stack(columns), axis=0, return_counts=True)[1], base=2)


def _labels(rng: np.random.Generator) -> Case:
    rows = rng.integers(8, 25)
    return rng.choice([0, 2, 3, 7], rows, p=[0.5, 0.25, 0.15, 0.1]), rng.integers(3, size=rows)


def _conditional_entropy(x: np.ndarray, y: np.ndarray) -> float:
    return _joint_entropy(x, y) - _joint_entropy(x)


def _two_features_and_a_class(rng: np.random.Generator) -> Case:
    """For the flag, the median of chance information is under half its mean. For the pairs, the bias formula fails."""
    rows = 2 * rng.integers(50, 100)
    x = rng.permutation(np.arange(rows) < rng.uniform(0.3, 0.7) * rows)
    return x.astype(int), np.arange(rows) // 2, (x ^ (rng.random(rows) < 0.15)).astype(int), SHUFFLES


def _are_means_of_shuffles(found: Any, flag: np.ndarray, pairs: np.ndarray, y: np.ndarray, shuffles: Any) -> bool:
    """A pair of rows leaves one bit of doubt if their classes differ, and otherwise none."""
    differ = 2 * y.mean() * (1 - y.mean()) * len(y) / (len(y) - 1)
    standard_error = np.sqrt(0.25 / (len(pairs) / 2) / shuffles[1])
    right_for_pairs = abs(found[1] - (_joint_entropy(y) - differ)) < 6 * standard_error
    return right_for_pairs and _is_mean_for_flag(found[0], flag, y, shuffles[0])


def _is_mean_for_flag(found: float, x: np.ndarray, y: np.ndarray, shuffles: int) -> bool:
    """A shuffle fixes one cell of the two-by-two table, whose law is hypergeometric. So the mean is known exactly."""
    rows, x_ones, y_ones = len(x), x.sum(), y.sum()
    both = np.arange(max(0, x_ones + y_ones - rows), min(x_ones, y_ones) + 1)
    chances = hypergeom.pmf(both, rows, x_ones, y_ones)
    cells = [both, x_ones - both, y_ones - both, rows - x_ones - y_ones + both]
    bits = _joint_entropy(x) + _joint_entropy(y) - entropy(cells, base=2)
    mean = chances @ bits
    standard_error = np.sqrt(chances @ (bits - mean) ** 2 / shuffles)
    return abs(found - mean) < 6 * standard_error


EXERCISES = {
    "2.2": Exercise(_labels, close_to(_conditional_entropy), hint_2),
    "2.3": Exercise(
        _two_features_and_a_class,
        _are_means_of_shuffles,
        hint_3,
        trials.call_on_two_features,
        1,
        must_keep_arguments=True,
    ),
}
