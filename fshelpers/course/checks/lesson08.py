"""Self-checks of lesson 08."""

from collections.abc import Callable
from typing import Any

import numpy as np

from fshelpers.course.exercise import Case, Exercise, close_to, equal_to


def hint_2(answer: Callable[..., Any]) -> str | None:
    """The share of the kept features that are false."""
    share = answer({"a", "b", "x", "y", "z"}, {"a", "b", "c", "d"})
    slips = {
        0.4: "That is the share of the kept features that are true. Count those that are not.",
        0.5: "That looks at the useful features. A false discovery is one that was kept and is not useful.",
        0.75: "Divide by the number of features that were kept, not by the number that are useful.",
    }
    if not np.isclose(share, 0.6):
        return slips.get(round(float(share), 2), "Count the kept features that are not useful, over all that are kept.")
    try:
        nothing = answer(set(), {"a"})
    except ZeroDivisionError:
        nothing = np.nan
    return None if nothing == 0 else "When nothing is kept there is no false discovery: return 0."


def hint_3(answer: Callable[..., Any]) -> str | None:
    """The Benjamini-Hochberg cut."""
    kept = np.asarray(answer(np.array([0.9, 0.058, 0.001, 0.2, 0.05]), 0.1))
    if kept.dtype != bool or kept.shape != (5,):
        return "Return True or False for each p-value, in the order in which they were given."
    if kept.tolist() == [False, False, True, False, False]:
        return (
            "Do not stop at the first p-value over its threshold. Find the last that meets it, and keep all up to it."
        )
    if kept.tolist() != [False, True, True, False, True]:
        return "Sort the p-values and compare the i-th with level × i / d. Keep every one up to the last that passes."
    if np.asarray(answer(np.array([0.09, 0.5, 0.6, 0.7]), 0.1)).any():
        return "The smallest of four p-values must be at most level / 4, unless a later one meets its own threshold."
    return None


def _two_sets(rng: np.random.Generator) -> Case:
    return tuple(set(rng.permutation(list("abcdefgh"))[: rng.choice([0, 1, 3, 4, 7])].tolist()) for _ in range(2))


def _false_share(kept: set[str], useful: set[str]) -> float:
    return float(np.mean([name not in useful for name in kept])) if kept else 0.0


def _p_values(rng: np.random.Generator) -> Case:
    """In a third of the cases, only the smallest p-value passes, and it lies exactly on its threshold."""
    level, count = rng.choice([0.125, 0.25]), rng.choice([4, 8])
    if rng.random() < 1 / 3:
        return rng.permutation(np.append(rng.uniform(0.3, 1, count - 1), level / count)), level
    return rng.uniform(0, rng.uniform(1, 3) * level, count), level


def _benjamini_hochberg(p: np.ndarray, level: float) -> list[bool]:
    passing = [value for value in p if value <= level * np.sum(p <= value) / len(p)]
    return [any(value <= other for other in passing) for value in p]


EXERCISES = {
    "8.2": Exercise(_two_sets, close_to(_false_share), hint_2, n_cases=120),
    "8.3": Exercise(_p_values, equal_to(_benjamini_hochberg), hint_3, n_cases=120),
}
