"""Self-checks of lesson 10."""

from collections.abc import Callable

import numpy as np
from sklearn.metrics import recall_score

from fshelpers.course.exercise import Case, Exercise, close_to


def hint_2(answer: Callable[..., float]) -> str | None:
    """Balanced accuracy."""
    truth = np.array(list("aaaaaabbcc"))
    score = answer(truth, np.array(list("aaaaaabaaa")))
    if np.isclose(score, 0.7):
        return "That is plain accuracy, where the large class counts most. Score each class alone, then average."
    if not np.isclose(score, 0.5):
        return "For each label in `truth`, take the rows that truly have it, and see what share was predicted so."
    if not np.isclose(answer(np.array([0, 0, 0, 1]), np.array([0, 2, 0, 1])), 5 / 6):
        return "Average over the classes that occur in `truth`, however many they are."
    return None


def _labels(rng: np.random.Generator) -> Case:
    """A rare label is often among the predictions alone, or among the true classes alone."""
    truth, guesses = rng.choice(list("abcd"), (2, rng.integers(8, 20)), p=[0.45, 0.3, 0.2, 0.05])
    return truth, np.where(rng.random(len(truth)) < 0.4, truth, guesses)


def _balanced_accuracy(truth: np.ndarray, prediction: np.ndarray) -> float:
    return recall_score(truth, prediction, labels=np.unique(truth), average="macro")


EXERCISES = {"10.2": Exercise(_labels, close_to(_balanced_accuracy), hint_2)}
