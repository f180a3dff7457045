"""Self-checks of lesson 14."""

from collections.abc import Callable
from typing import Any

import numpy as np
from scipy.stats import sem

from fshelpers.course.exercise import Case, Exercise, close_to, equal_to, verdict_on


def hint_2(answer: Callable[..., Any]) -> str | None:
    """The size that the one-standard-error rule chooses."""
    errors = np.array([9.0, 6.6, 5.4, 5.0, 5.2])[:, None] + [-2, -1, 0, 1, 2]
    found = answer(errors)
    if np.ndim(found):
        return "Return one whole number: the number of features."
    verdicts: dict[float, str | None] = {
        3: None,
        2: "Either you gave a row's position, which is one less than its size, or you did not divide by the root of J.",
        4: "That size has the least error. A smaller one wins if it is within one standard error of it.",
        5: "Of the sizes within one standard error of the least error, take the smallest.",
    }
    otherwise = "Find the least mean error, add its standard error, and take the first size below that."
    return verdict_on(found, verdicts, otherwise)


def hint_3(answer: Callable[..., Any]) -> str | None:
    """The variance inflation factor of each feature."""
    (X,) = _correlated_features(np.random.default_rng(0))
    found, right = np.asarray(answer(X), dtype=float), _inflation_factors(X)
    if found.shape != right.shape:
        return "Return one number for each column."
    if np.allclose(found, right):
        return None
    if np.allclose(found, 1 - 1 / right) or np.allclose(found, 1 / right):
        return "You have each R². The factor is 1 / (1 - R²)."
    return "Predict each column from all the others, with an intercept, and take R² on the same rows."


def _fold_errors(rng: np.random.Generator) -> Case:
    noise = rng.uniform(0.2, 1, (10, 1)) * rng.normal(size=(10, rng.integers(3, 5)))
    return (np.linspace(6, 4, 10)[:, None] + noise,)


def _one_standard_error(errors: np.ndarray) -> int:
    best = min(errors, key=np.mean)
    return next(size for size, own in enumerate(errors, start=1) if own.mean() <= best.mean() + sem(best))


def _correlated_features(rng: np.random.Generator) -> Case:
    width = rng.integers(3, 5)
    return (rng.normal(3, 1, (12, width)) + 2 * rng.normal(size=(12, 1)),)


def _inflation_factors(X: np.ndarray) -> np.ndarray:
    return np.diag(np.linalg.inv(np.corrcoef(X.T)))


EXERCISES = {
    "14.2": Exercise(_fold_errors, equal_to(_one_standard_error), hint_2, n_cases=200),
    "14.3": Exercise(_correlated_features, close_to(_inflation_factors), hint_3, n_cases=10),
}
