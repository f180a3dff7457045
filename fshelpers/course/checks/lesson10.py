"""Self-checks of lesson 10."""

from collections.abc import Callable

import numpy as np


def exercise_2(answer: Callable[..., float]) -> str | None:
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
