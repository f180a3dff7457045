"""Self-checks of lesson 11."""

from collections.abc import Callable, Sequence
from typing import Any

import numpy as np

from fshelpers.course import trials
from fshelpers.course.exercise import Case, Exercise, close, equal_to


def hint_2(answer: Callable[..., Any]) -> str | None:
    """Forward selection, among features of which two are substitutes."""
    facts = {"weak": {1}, "copy": {2, 3, 4}, "other": {5, 6}, "best": {2, 3, 4, 7}, "useless": set()}

    def score(names: Sequence[str]) -> float:
        return len(set().union(*(facts[name] for name in names)))

    found = answer(list(facts), score, 3)
    if not isinstance(found, list | tuple) or len(found) != 3:
        return "Return a list of k names, in the order in which they were added."
    if found[0] != "best":
        return "Begin with the feature whose score alone is the highest."
    if "copy" in found:
        return "You took a feature that adds nothing to the first. Score each candidate together with those chosen."
    if list(found) != ["best", "other", "weak"]:
        return "At each step, add the candidate that gives the highest score beside all those chosen so far."
    if len(set(answer(list(facts), score, 5))) < 5:
        return "Once nothing helps any more, a feature is taken twice. Try only those that are not yet chosen."
    return None


def hint_3(answer: Callable[..., Any]) -> str | None:
    """The permutation importance of a group of columns."""
    original = np.arange(40.0)[:, None] + [0, 100, 200]
    seen = []

    def score(rows: np.ndarray) -> float:
        seen.append(np.array(rows))
        return 0.9 if np.array_equal(rows, original) else 0.6

    fall = answer(score, original, [0, 2], np.random.default_rng(0))
    shuffled = next((rows for rows in seen if not np.array_equal(rows, original)), None)
    if shuffled is None:
        return "`score` never saw shuffled rows. Indexing with a list makes a copy, so assign the result back."
    if not np.array_equal(shuffled[:, 1], original[:, 1]):
        return "The columns outside the group must stay where they are."
    if not np.array_equal(np.sort(shuffled, axis=0), original):
        return "Each column must keep its own values, in another order. Do not replace them by a mean or by noise."
    if not np.array_equal(shuffled[:, 2] - shuffled[:, 0], original[:, 2] - original[:, 0]):
        return "The group's columns no longer match each other. Move them all by one permutation of the rows."
    return None if np.isclose(fall, 0.3) else "Return the score on X minus the score on the shuffled copy."


def _facts(rng: np.random.Generator) -> Case:
    """Every step has one best choice, since each feature alone knows one fact. The last knows nothing."""
    told = np.hstack([rng.random((6, 4)) ** 3, np.diag(rng.uniform(0.01, 0.1, 6))])
    told[-1] = 0
    return dict(zip("abcdef", told.tolist(), strict=True)), int(rng.integers(1, 7))


def _forward_selection(facts: dict[str, list[float]], k: int) -> list[str]:
    left, known = dict(facts), np.zeros(len(facts["a"]))
    order: list[str] = []
    while len(order) < k:
        order.append(max(left, key=lambda name: np.maximum(known, left[name]).sum()))
        known = np.maximum(known, left.pop(order[-1]))
    return order


def _grouped_columns(rng: np.random.Generator) -> Case:
    group = rng.permutation(5)[: rng.integers(1, 4)].tolist()
    return rng.normal(size=(20, 5)), group, rng.normal(size=(20, 5)), int(rng.integers(2**31))


def _is_fall_on_a_shuffle(found: Any, X: np.ndarray, group: list[int], weights: np.ndarray, seed: int) -> bool:
    (shuffled,) = [np.array(rows, dtype=float) for rows in found["seen"] if rows != X.tolist()]
    others_stay = np.array_equal(np.delete(shuffled, group, axis=1), np.delete(X, group, axis=1))
    moved_together = sorted(shuffled[:, group].tolist()) == sorted(X[:, group].tolist())
    return others_stay and moved_together and close(found["fall"], np.sum(weights * (X - shuffled)))


EXERCISES = {
    "11.2": Exercise(_facts, equal_to(_forward_selection), hint_2, trials.call_with_coverage_score),
    "11.3": Exercise(
        _grouped_columns, _is_fall_on_a_shuffle, hint_3, trials.call_with_watching_score, 10, must_keep_arguments=True
    ),
}
