"""Self-checks of lesson 09."""

from collections.abc import Callable
from typing import Any

import numpy as np

from fshelpers.course import trials
from fshelpers.course.exercise import Case, Exercise, close_to


def hint_2(answer: Callable[..., Any]) -> str | None:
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


def hint_3(answer: Callable[..., Any]) -> str | None:
    """``roll_forward(predict, past, steps)``: forecasts that are fed back as if they had been observed."""

    def predict(past: Any) -> float:
        return past[-1] + 2 * past[-2]

    forecasts = np.ravel(answer(predict, [1.0, 3.0, 2.0], 4))
    if len(forecasts) != 4:
        return f"Asked for 4 steps, you returned {len(forecasts)} value(s). Return all the forecasts, without the past."
    if np.ptp(forecasts) == 0:
        return "Every step has the same forecast. Append each forecast to the past before you make the next."
    if not np.allclose(forecasts, [8, 12, 28, 52]):
        return "The values are off. `predict` takes the series so far with the newest value last."
    return None


def _forecasts(rng: np.random.Generator) -> Case:
    return tuple(rng.normal(size=(3, rng.integers(4, 9))))


def _skill(truth: np.ndarray, forecast: np.ndarray, naive: np.ndarray) -> float:
    return float(1 - (np.linalg.norm(truth - forecast) / np.linalg.norm(truth - naive)) ** 2)


def _autoregression(rng: np.random.Generator) -> Case:
    return rng.normal(size=3), rng.normal(size=rng.integers(3, 8)).tolist(), int(rng.integers(1, 7))


def _roll_forward(weights: np.ndarray, past: list[float], steps: int) -> np.ndarray:
    series = np.array(past)
    for _ in range(steps):
        series = np.append(series, weights @ series[-len(weights) :])
    return series[-steps:]


EXERCISES = {
    "9.2": Exercise(_forecasts, close_to(_skill), hint_2),
    "9.3": Exercise(
        _autoregression, close_to(_roll_forward), hint_3, trials.call_with_linear_forecast, must_keep_arguments=True
    ),
}
