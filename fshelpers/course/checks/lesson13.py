"""Self-checks of lesson 13."""

from collections.abc import Callable
from typing import Any

import numpy as np

from fshelpers.course.exercise import Case, Exercise, close_to, verdict_on


def hint_2(answer: Callable[..., Any]) -> str | None:
    """The martingale residuals of a model without features."""
    time = np.array([5.0, 2.0, 9.0, 3.0, 7.0])
    event = np.array([True, True, False, False, True])
    hazard = np.array([1 / 5 + 1 / 3, 1 / 5, 1 / 5 + 1 / 3 + 1 / 2, 1 / 5, 1 / 5 + 1 / 3 + 1 / 2])
    found = np.asarray(answer(time, event), dtype=float)
    if found.shape != time.shape:
        return "Return one residual for each row."
    if np.allclose(found, event - hazard):
        return None
    if np.allclose(found, hazard - event):
        return "The sign is reversed: a residual is what was observed minus what was expected."
    if np.allclose(np.sort(found), np.sort(event - hazard)):
        return "The values are right. Return them in the order of the rows, not in the order of time."
    if np.allclose(found, hazard):
        return "That is the cumulative hazard. Subtract it from the event."
    return "Each event adds 1 / (rows at risk) to the hazard of all at risk, itself included. Censoring adds nothing."


def hint_3(answer: Callable[..., Any]) -> str | None:
    """Harrell's C."""
    time = np.array([4.0, 1.0, 6.0, 2.0, 5.0, 3.0])
    event = np.array([True, True, False, False, True, True])
    risk = np.array([2.0, 3.0, 1.0, 0.0, 2.0, 4.0])
    found = float(answer(time, event, risk))
    verdicts = {
        9.5 / 11: None,
        1.5 / 11: "A higher risk should go with the earlier event. You have counted the reverse.",
        9 / 11: "A tie in risk counts half, not nothing.",
        10 / 11: "A tie in risk counts half, not as a success.",
        9.5 / 15: "Divide by the comparable pairs only: those in which the shorter time ended in the event.",
        4.5 / 6: "Keep the censored rows. One that outlived an event is comparable with it.",
    }
    otherwise = "Among the pairs whose shorter time ended in the event, take the share in which it has the higher risk."
    return verdict_on(found, verdicts, otherwise)


def _follow_up(rng: np.random.Generator) -> Case:
    """The first to leave has the event, so that some pair is comparable."""
    time = rng.permutation(30)[: rng.integers(5, 12)] + 1.0
    return time, (rng.random(len(time)) < 0.6) | (time == time.min())


def _martingale_residuals(time: np.ndarray, happened: np.ndarray) -> np.ndarray:
    hazards = [sum(1 / np.sum(time >= moment) for moment in time[happened] if moment <= end) for end in time]
    return happened - np.array(hazards)


def _follow_up_and_risks(rng: np.random.Generator) -> Case:
    time, happened = _follow_up(rng)
    return time, happened, rng.integers(5, size=len(time)) / 2


def _harrell_c(time: np.ndarray, happened: np.ndarray, risk: np.ndarray) -> float:
    signs = [np.sign(risk[row] - risk[time > time[row]]) for row in np.flatnonzero(happened)]
    return (1 + np.concatenate(signs).mean()) / 2


EXERCISES = {
    "13.2": Exercise(_follow_up, close_to(_martingale_residuals), hint_2),
    "13.3": Exercise(_follow_up_and_risks, close_to(_harrell_c), hint_3),
}
