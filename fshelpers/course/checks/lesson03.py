"""Self-checks of lesson 03."""

from collections.abc import Callable
from typing import Any

import numpy as np
import pandas as pd

NAMES = list("abcde")
RELEVANCE = pd.Series([0.9, 0.8, 0.7, 0.3, 0.6], NAMES)
SHARED = pd.DataFrame(
    [
        [2.0, 0.1, 0.6, 0.0, 0.3],
        [0.1, 2.0, 0.0, 0.1, 0.3],
        [0.6, 0.0, 2.0, 0.2, 0.4],
        [0.0, 0.1, 0.2, 2.0, 0.1],
        [0.3, 0.3, 0.4, 0.1, 2.0],
    ],
    NAMES,
    NAMES,
)


def exercise_2(answer: Callable[..., Any]) -> str | None:
    """D - R of a set, by equations 7 and 8 of Valenzuela et al."""
    sets = (["a", "b", "c"], ["d", "e"])
    found = [answer(RELEVANCE, SHARED, chosen) for chosen in sets]
    if any(np.ndim(value) for value in found):
        return "Return one number. The mean of a DataFrame is one number for each column, unless you pass axis=None."
    if np.allclose(found, [0.8 - 7.4 / 9, 0.45 - 4.2 / 4]):
        return None
    slips = {
        0.8 + 7.4 / 9: "Redundancy counts against a set: subtract R.",
        0.8 - 1.4 / 6: "R runs over all |S|² pairs, and those include each column with itself.",
        2.4 - 7.4: "D and R are means, not sums.",
    }
    general = "D is the mean of relevance[chosen], and R is the mean of all the cells of shared.loc[chosen, chosen]."
    return next((hint for value, hint in slips.items() if np.isclose(found[0], value)), general)


def exercise_3(answer: Callable[..., Any]) -> str | None:
    """The next column, when redundancy is the most that a candidate shares with any chosen column."""
    found = answer(RELEVANCE, SHARED, ["a", "b"])
    if not isinstance(found, str):
        return "Return the name of one column. `idxmax` gives the name of a Series' largest entry."
    if found == "c":
        return "That column nearly repeats one of the chosen. Subtract the most that it shares, not the mean."
    if found in ("a", "b") or answer(10 * RELEVANCE, SHARED, ["a", "b"]) in ("a", "b"):
        return "A column that is already chosen cannot be chosen again. Drop those first."
    if found != "e" or answer(RELEVANCE, SHARED, ["e"]) != "a":
        return "The score is the relevance minus the maximum, over the chosen columns, of the shared information."
    return None
