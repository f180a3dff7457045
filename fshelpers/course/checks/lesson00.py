"""Self-checks of lesson 00."""

from collections.abc import Callable
from typing import Any

import numpy as np
from sklearn.metrics import roc_auc_score

from fshelpers.course.exercise import Case, Exercise, close_to, verdict_on


def hint_2(answer: Callable[..., Any]) -> str | None:
    """The AUC, from the scores of the positive and of the negative rows."""
    found = answer(np.array([2.0, 4.0, 5.0]), np.array([1.0, 2.0, 3.0, 0.0]))
    if np.ndim(found):
        return "Return one number: the mean over all the pairs."
    verdicts = {
        10.5 / 12: None,
        10 / 12: "A tie counts half, not nothing.",
        11 / 12: "A tie counts half, not as a success.",
        1.5 / 12: "The positive row should have the higher score. You have counted the reverse.",
    }
    otherwise = "Compare every positive score with every negative one: 3 and 4 scores make 12 pairs."
    return verdict_on(found, verdicts, otherwise)


def _scores(rng: np.random.Generator) -> Case:
    return tuple(rng.integers(low, low + 6, rng.integers(3, 8)) / 10 for low in (2, 0))


def _auc(positive: np.ndarray, negative: np.ndarray) -> float:
    return roc_auc_score([1] * len(positive) + [0] * len(negative), np.append(positive, negative))


EXERCISES = {"0.2": Exercise(_scores, close_to(_auc), hint_2)}
