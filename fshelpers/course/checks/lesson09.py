"""Lesson 09's exercises."""

from collections.abc import Callable
from typing import Any

import numpy as np


def exercise_2(answer: Callable[..., Any]) -> str | None:
    """``skill(truth, forecast, naive)``: 1 minus the ratio of the two mean squared errors."""
    truth, naive = np.array([1.0, 4.0, 2.0, 8.0]), np.array([3.0, 1.0, 4.0, 2.0])
    if np.ndim(answer(truth, truth, naive)):
        return "Return one number: take the mean of the squared errors before you divide."
    if not np.isclose(answer(truth, truth, naive), 1):
        return "A perfect forecast should have a skill of 1. Subtract the ratio of the errors from 1."
    if not np.isclose(answer(truth, naive, naive), 0):
        return "The naive forecast itself should have a skill of 0. Divide by its error, not by the variance."
    if not np.isclose(answer(truth, (truth + naive) / 2, naive), 0.75):
        return "Halving every error should give a skill of 0.75. Compare squared errors, and take no root."
    return None


def exercise_3(answer: Callable[..., Any]) -> str | None:
    """``roll_forward(predict, past, steps)``: forecasts that are fed back as if they had been observed."""

    def predict(past: Any) -> float:
        return past[-1] + 2 * past[-2]

    past = [1.0, 3.0, 2.0]
    forecasts = np.ravel(answer(predict, past, 4))
    if len(past) != 3:
        return "Your function changed the list that it was given. Work on a copy: list(past)."
    if len(forecasts) != 4:
        return f"Asked for 4 steps, you returned {len(forecasts)} value(s). Return all the forecasts, without the past."
    if np.ptp(forecasts) == 0:
        return "Every step has the same forecast. Append each forecast to the past before you make the next."
    if not np.allclose(forecasts, [8, 12, 28, 52]):
        return "The values are off. `predict` takes the series so far with the newest value last."
    return None
