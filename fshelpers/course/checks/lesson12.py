"""Self-checks of lesson 12."""

from collections.abc import Callable
from typing import Any

import numpy as np

from fshelpers.course.exercise import Case, Exercise, close_to


def hint_1(answer: Callable[..., Any]) -> str | None:
    """The partial correlation of x and y given z."""
    rng = np.random.default_rng(0)
    z = rng.normal(3, 1, size=200)
    x = 5 + z + rng.normal(size=200)
    y = 2 * z + 0.5 * x + rng.normal(size=200) - 20
    xy, xz, yz = (float(np.corrcoef(*pair)[0, 1]) for pair in ((x, y), (x, z), (y, z)))
    shared = xy - xz * yz
    given = float(answer(x, y, z))
    if np.isclose(given, shared / np.sqrt((1 - xz**2) * (1 - yz**2))):
        return None
    if np.isclose(given, xy):
        return "That is the marginal correlation. First remove from x and from y what z explains."
    if np.isclose(given, shared / np.sqrt([1 - xz**2, 1 - yz**2])).any():
        return "You have removed z from one of the two. Remove it from both."
    return "Fit a line in z, with an intercept, to x and to y. Then correlate the two sets of residuals."


def hint_2(answer: Callable[..., Any]) -> str | None:
    """The probability that a cluster holds a feature that adds."""
    draws = np.array(
        [[1, 0, 0], [1, 0, 1], [1, 1, 0], [0, 1, 0], [0, 1, 1], [1, 0, 0], [0, 0, 1], [0, 0, 0]], dtype=bool
    )
    slips = {
        0.875: "Either you added the members' shares, which counts a draw with both twice, or you used every feature.",
        0.125: "That is the share of draws with all the members. One of them is enough.",
        0.5: "That is the share of the best member. The cluster also counts the draws that hold only another.",
        0.688: "That treats the members as independent. Substitutes are not: count the draws themselves.",
    }
    share = float(answer(draws, [0, 1]))
    if np.isclose(share, 0.75):
        return None
    return slips.get(round(share, 3), "Return the share of rows in which at least one member's column is True.")


def _three_related_columns(rng: np.random.Generator) -> Case:
    return tuple(rng.normal(size=(3, 3)) @ rng.normal(2, 1, size=(3, 12)) + rng.normal(size=(3, 12)))


def _partial_correlation(x: np.ndarray, y: np.ndarray, z: np.ndarray) -> float:
    precision = np.linalg.inv(np.cov([x, y, z]))
    return -precision[0, 1] / np.sqrt(precision[0, 0] * precision[1, 1])


def _draws(rng: np.random.Generator) -> Case:
    return rng.random((rng.integers(6, 12), 5)) < 0.3, rng.permutation(5)[: rng.integers(1, 5)].tolist()


def _cluster_probability(draws: np.ndarray, members: list[int]) -> float:
    return sum(any(draw[member] for member in members) for draw in draws) / len(draws)


EXERCISES = {
    "12.1": Exercise(_three_related_columns, close_to(_partial_correlation), hint_1),
    "12.2": Exercise(_draws, close_to(_cluster_probability), hint_2),
}
