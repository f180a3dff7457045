"""Self-checks of lesson 03."""

from collections.abc import Callable
from typing import Any

import numpy as np
import pandas as pd

from fshelpers.course.exercise import Case, Exercise, close_to, equal_to, verdict_on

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

CHOSEN, FREE = list("dag"), list("bcefhij")
# Each candidate's score, from its relevance and what it shares with each chosen feature.
Score = Callable[[np.ndarray, np.ndarray], np.ndarray]
SLIPS: dict[str, Score] = {
    "That subtracts the mean of what a candidate shares, as mRMR does. Subtract the most.": (
        lambda relevance, shared: relevance - shared.mean(axis=1)
    ),
    "That subtracts the sum of what a candidate shares. Only the largest entry should count.": (
        lambda relevance, shared: relevance - shared.sum(axis=1)
    ),
    "That subtracts the least that a candidate shares. Its closest match among the chosen is what counts.": (
        lambda relevance, shared: relevance - shared.min(axis=1)
    ),
    "That looks only at the feature that was chosen last. Compare a candidate with all the chosen ones.": (
        lambda relevance, shared: relevance - shared[:, -1]
    ),
    "That looks only at the feature that was chosen first. Compare a candidate with all the chosen ones.": (
        lambda relevance, shared: relevance - shared[:, 0]
    ),
    "That is the most relevant candidate. Each needs a redundancy of its own: one for each row of shared[chosen].": (
        lambda relevance, shared: relevance
    ),
    "That is the least redundant candidate. Its relevance counts too.": lambda relevance, shared: -shared.max(axis=1),
    "Redundancy counts against a candidate: subtract it.": lambda relevance, shared: relevance + shared.max(axis=1),
    "That is the quotient scheme. Use the difference.": lambda relevance, shared: relevance / shared.max(axis=1),
    "That is the candidate with the lowest score. Take the highest.": (
        lambda relevance, shared: shared.max(axis=1) - relevance
    ),
}


def hint_2(answer: Callable[..., Any]) -> str | None:
    """D - R of a set, by equations 7 and 8 of Valenzuela et al."""
    sets = (["a", "b", "c"], ["d", "e"])
    found = [answer(RELEVANCE, SHARED, chosen) for chosen in sets]
    if any(np.ndim(value) for value in found):
        return "Return one number. The mean of a DataFrame is one number for each column, unless you pass axis=None."
    if np.allclose(found, [0.8 - 7.4 / 9, 0.45 - 4.2 / 4]):
        return None
    slips = {
        0.8 + 7.4 / 9: "Redundancy counts against a set: subtract R.",
        0.8 - 1.4 / 6: "R runs over all |S|² pairs, and those include each feature with itself.",
        2.4 - 7.4: "D and R are means, not sums.",
    }
    general = "D is the mean of relevance[chosen], and R is the mean of all the cells of shared.loc[chosen, chosen]."
    return verdict_on(found[0], slips, general)


def hint_3(answer: Callable[..., Any]) -> str | None:
    """The next feature, when redundancy is the most that a candidate shares with any chosen one.

    One name says little about how it was reached, so a slip is known by its answers to many random cases.
    """
    cases = [_relevance_and_shared(np.random.default_rng(seed)) for seed in range(30)]
    found = [answer(relevance, shared, CHOSEN) for relevance, shared in cases]
    if not all(isinstance(name, str) for name in found):
        return "Return the name of one feature. `idxmax` gives the name of a Series' largest entry."
    if set(found) & set(CHOSEN) or answer(10 * RELEVANCE, SHARED, ["a", "b"]) in ("a", "b"):
        return "A feature that is already chosen cannot be chosen again. Drop those first."

    candidates = [(relevance[FREE].to_numpy(), shared.loc[FREE, CHOSEN].to_numpy()) for relevance, shared in cases]

    def picks(score: Score) -> list[str]:
        return [FREE[score(*case).argmax()] for case in candidates]

    if found == picks(lambda relevance, shared: relevance - shared.max(axis=1)):
        return None
    general = "The score is the relevance minus the maximum, over the chosen features, of the shared information."
    return next((hint for hint, score in SLIPS.items() if found == picks(score)), general)


def _relevance_and_shared(rng: np.random.Generator) -> tuple[pd.Series, pd.DataFrame]:
    names = sorted(CHOSEN + FREE)
    above = np.triu(rng.random((len(names), len(names))), 1)
    shared = above + above.T + 2 * np.eye(len(names))
    return pd.Series(rng.random(len(names)), names), pd.DataFrame(shared, names, names)


def _some_chosen(rng: np.random.Generator) -> Case:
    relevance, shared = _relevance_and_shared(rng)
    chosen = rng.permutation(relevance.index)[: rng.integers(1, 6)].tolist()
    return rng.choice([1, 1, 10]) * relevance, shared, chosen


def _set_score(relevance: pd.Series, shared: pd.DataFrame, chosen: list[str]) -> float:
    redundancy = sum(shared.at[first, second] for first in chosen for second in chosen) / len(chosen) ** 2
    return sum(relevance[name] for name in chosen) / len(chosen) - redundancy


def _next_strictly(relevance: pd.Series, shared: pd.DataFrame, chosen: list[str]) -> str:
    candidates = [name for name in relevance.index if name not in chosen]
    return max(candidates, key=lambda name: relevance[name] - max(shared.at[name, other] for other in chosen))


EXERCISES = {
    "3.2": Exercise(_some_chosen, close_to(_set_score), hint_2),
    "3.3": Exercise(_some_chosen, equal_to(_next_strictly), hint_3, n_cases=120),
}
