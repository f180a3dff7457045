"""Self-checks of lesson 06."""

from collections.abc import Callable
from typing import Any

import numpy as np
import pandas as pd

from fshelpers.course.exercise import Case, Exercise, equal_to, same_names_as


def hint_2(answer: Callable[..., Any]) -> str | None:
    """The next set after a cut has failed."""
    index = pd.Series({"a": 0.5, "b": 9.0, "c": 2.2, "d": 4.0, "e": 6.0, "f": 1.8})
    found = answer(index, np.array([1.0, 2.0, 3.0, 6.0, 8.0, 10.0]), 5.0)
    if isinstance(found, pd.Series) or not set(found) <= set(index.index):
        return "Return the names of the features, as a list."
    if set(found) == set("bcde"):
        return None
    if set(found) <= set("be"):
        return "Nothing came back. The new threshold is the mean of the probes that lie at or below the old one."
    if not set("be") <= set(found):
        return "The features that passed the failed cut stay in the set. The others are added to them."
    return "With the lower probes 1, 2 and 3, the new threshold is 2. Keep every feature above it."


def hint_3(answer: Callable[..., Any]) -> str | None:
    """The smallest set within the margin of the least loss."""
    history = pd.DataFrame({"n_features": [30, 12, 4, 6, 6, 5], "loss": [0.24, 0.20, 0.40, 0.24, 0.22, 0.27]})
    hints = {
        1: "That set has the least loss. A smaller one wins if it is within the margin of it.",
        2: "That is the smallest set of all, and its loss is too high. Keep only the rows within the margin first.",
        3: "Two sets have that size. Take the one with the lower loss.",
        5: "Measure the margin from the least loss in the whole history.",
    }
    found = answer(history, 0.05)
    if np.ndim(found) or found not in history.index:
        return "Return the label of one row, such as 3."
    if found != 4:
        return hints.get(found, "Among the rows within the margin, take the one with the fewest features.")
    return None if answer(history, 0.0) == 1 else "With a margin of 0, the least loss itself must win. Use <=."


def _failed_cut(rng: np.random.Generator) -> Case:
    """The values are whole, so that a probe often equals the old threshold, and an index the new one."""
    probes = np.append(rng.integers(1, 12, size=rng.integers(2, 6)), [1, 12]).astype(float)
    index = pd.Series(rng.permutation(12) + 1.0, list("abcdefghijkl"))
    return index, rng.permutation(probes), float(rng.choice(probes[probes < 12]))


def _backtrack(index: pd.Series, probes: np.ndarray, threshold: float) -> list[str]:
    lower = [probe for probe in probes if probe <= threshold]
    return [name for name, value in index.items() if value > sum(lower) / len(lower)]


def _history(rng: np.random.Generator) -> Case:
    """Losses and margins are multiples of 1/64, which floating point adds exactly."""
    history = pd.DataFrame({"n_features": rng.integers(2, 6, size=8), "loss": (10 + rng.permutation(12)[:8]) / 64})
    return history.set_axis(rng.permutation(20)[:8]), rng.integers(7) / 64


def _winner(history: pd.DataFrame, margin: float) -> int:
    limit = min(history["loss"]) + margin
    return min((row.n_features, row.loss, row.Index) for row in history.itertuples() if row.loss <= limit)[-1]


EXERCISES = {
    "6.2": Exercise(_failed_cut, same_names_as(_backtrack), hint_2, n_cases=120),
    "6.3": Exercise(_history, equal_to(_winner), hint_3, n_cases=120),
}
