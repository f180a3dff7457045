"""Self-checks of lesson 07."""

from collections.abc import Callable
from typing import Any

import numpy as np

from fshelpers.course.exercise import Case, Exercise, close_to


def hint_2(answer: Callable[..., Any]) -> str | None:
    """One step of Levenberg-Marquardt."""
    jacobian, residuals = np.array([[1.0, 0.0], [1.0, 2.0], [0.0, 3.0]]), np.array([1.0, -2.0, 0.5])
    gram, gradient = jacobian.T @ jacobian, jacobian.T @ residuals
    step = np.asarray(answer(jacobian, residuals, 4.0), dtype=float)
    if step.shape != (2,):
        return "Return one number for each weight, which is each column of the Jacobian."
    right = -np.linalg.solve(gram + 4 * np.eye(2), gradient)
    slips = {
        "That step goes uphill. Mind the minus sign.": -right,
        "The damping belongs on the diagonal alone: multiply it by `np.eye`.": -np.linalg.solve(gram + 4, gradient),
        "That is the undamped Gauss-Newton step. Add the damping to the diagonal.": -np.linalg.solve(gram, gradient),
    }
    if np.allclose(step, right):
        return None
    general = "Form J.T @ J, add the damping to its diagonal, and solve for -J.T @ e with `np.linalg.solve`."
    return next((hint for hint, slip in slips.items() if np.allclose(step, slip)), general)


def hint_3(answer: Callable[..., Any]) -> str | None:
    """The error among the most confident rows."""
    wrong = np.array([True, False, False, True, False, True, False, True, True, False])
    confidence = np.array([0.1, 0.9, 0.8, 0.2, 0.7, 0.6, 0.95, 0.3, 0.4, 0.5])
    error = answer(wrong, confidence, 0.5)
    if np.isclose(error, 0.8):
        return "That is the error of the least confident rows, or the accuracy of the rest. Sort the surest first."
    if np.isclose(error, 0.1):
        return "Divide by the number of rows that are answered, not by all the rows."
    if not np.isclose(error, 0.2) or not np.isclose(answer(wrong, confidence, 0.8), 3 / 8):
        return "`coverage` is a share of the rows, not a level of confidence: answer the surest coverage × n of them."
    return None


def _linearised_problem(rng: np.random.Generator) -> Case:
    return rng.normal(size=(6, rng.integers(2, 5))), rng.normal(size=6), rng.uniform(0.1, 5)


def _marquardt_step(jacobian: np.ndarray, errors: np.ndarray, damping: float) -> np.ndarray:
    """Damped least squares is plain least squares with one more row for each weight."""
    weights = jacobian.shape[1]
    rows = np.vstack([jacobian, np.sqrt(damping) * np.eye(weights)])
    return np.linalg.lstsq(rows, -np.append(errors, np.zeros(weights)))[0]


def _predictions(rng: np.random.Generator) -> Case:
    """The coverage is always a whole number of rows, so that any way of rounding is right."""
    rows = rng.choice([8, 16, 32])
    return rng.random(rows) < 0.4, rng.random(rows), rng.integers(1, rows + 1) / rows


def _error_at(wrong: np.ndarray, confidence: np.ndarray, coverage: float) -> float:
    n_surer = np.sum(confidence > confidence[:, None], axis=1)
    return wrong[n_surer < coverage * len(wrong)].mean()


EXERCISES = {
    "7.2": Exercise(_linearised_problem, close_to(_marquardt_step), hint_2),
    "7.3": Exercise(_predictions, close_to(_error_at), hint_3),
}
