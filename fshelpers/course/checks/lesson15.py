"""Self-checks of lesson 15."""

from collections.abc import Callable
from typing import Any

import numpy as np
from scipy.stats import pearsonr

from fshelpers.course import trials
from fshelpers.course.exercise import Case, Exercise, close, close_to, verdict_on


def hint_1(answer: Callable[..., Any]) -> str | None:
    """A selector that drops features which correlate with one that it has kept."""
    angles = np.radians([0, 30, 60, 185])
    turn = np.linspace(0, 2 * np.pi, 24, endpoint=False)
    X = np.cos(turn[:, None] + angles)  # two of these correlate at the cosine of the angle between them
    selector = answer(0.8)
    if not hasattr(selector, "get_support") or not hasattr(selector, "get_params"):
        return "Inherit from SelectorMixin and BaseEstimator, which give the class `get_support` and `get_params`."
    if selector.get_params() != {"threshold": 0.8}:
        return "`__init__` should store `threshold` under that name, and do nothing else."
    if selector.fit(X) is not selector:
        return "`fit` has to learn the mask, and to end with `return self`."
    kept = np.asarray(selector.get_support()).tolist()
    if kept == [True, False, True, False]:
        return None
    if kept == [True, False, True, True]:
        return "A strong negative correlation makes a substitute too. Take the absolute value."
    if kept == [True, False, False, False]:
        return "Compare a feature only with those that were kept. One that was dropped cannot replace it."
    return "Go from left to right, and keep a feature unless it correlates above the threshold with one already kept."


def hint_2(answer: Callable[..., Any]) -> str | None:
    """A figure of scores by size."""
    sizes, scores = _scores_by_size(np.random.default_rng(0))
    return _fault_of_figure(trials.read_figure(answer, sizes, scores), sizes, scores)


def hint_3(answer: Callable[..., Any]) -> str | None:
    """The penalty of the sparse group lasso."""
    found = answer(np.array([[3.0, -4.0], [-5.0, 12.0]]), 0.25)
    if np.ndim(found):
        return "Return one number: the sum over the inputs."
    verdicts = {
        0.25 * 24 + 0.75 * 18: None,
        0.75 * 24 + 0.25 * 18: "The two shares are swapped: `mix` is that of the lasso.",
        0.25 * 24 + 0.75 * (34**0.5 + 160**0.5): "A group is one input's weights, which is a row. Sum along axis 1.",
        0.25 * 6 + 0.75 * 18: "The lasso adds up absolute values.",
    }
    otherwise = "Add `mix` times the sum of the absolute weights, and `1 - mix` times the sum of the rows' lengths."
    return verdict_on(found, verdicts, otherwise)


def _correlated_features(rng: np.random.Generator) -> Case:
    return rng.normal(size=(10, 2)) @ rng.normal(size=(2, 6)) + 0.3 * rng.normal(size=(10, 6)), rng.uniform(0.5, 0.95)


def _drops_correlated(found: Any, X: np.ndarray, threshold: float) -> bool:
    kept: list[int] = []
    for column in range(X.shape[1]):
        if not any(abs(pearsonr(X[:, column], X[:, other]).statistic) > threshold for other in kept):
            kept.append(column)
    return np.flatnonzero(found["support"]).tolist() == kept and close(found["transformed"], X[:, kept])


def _scores_by_size(rng: np.random.Generator) -> Case:
    return np.cumsum(rng.integers(1, 4, 6)), rng.random((6, 5))


def _fault_of_figure(found: Any, sizes: np.ndarray, scores: np.ndarray) -> str | None:
    if not found:
        return "Return the figure, which is the first of the two things that `plt.subplots` gives."
    if len(found["words"]) != 3 or not all(found["words"]):
        return "A figure needs a title, and a label on each axis."
    if not any(close(line, np.column_stack([sizes, scores.mean(axis=1)])) for line in found["lines"]):
        return "A line should show each size's mean score. A size is a row of `scores`."
    corners = {(size, score) for size, own in zip(sizes, scores, strict=True) for score in (min(own), max(own))}
    if corners not in [set(map(tuple, band)) for band in found["bands"]]:
        return "With `fill_between`, shade from each size's lowest score to its highest."
    return None


def _weights(rng: np.random.Generator) -> Case:
    """No row is near zero, so that the tiny number under the root does not matter."""
    shape = rng.integers(2, 5, 2)
    return rng.choice([-1, 1], shape) * rng.uniform(1, 4, shape), rng.random()


def _sparse_group_penalty(weights: np.ndarray, mix: float) -> float:
    return sum(mix * np.linalg.norm(row, 1) + (1 - mix) * np.linalg.norm(row, 2) for row in weights)


EXERCISES = {
    "15.1": Exercise(_correlated_features, _drops_correlated, hint_1, trials.fit_selector, n_cases=30),
    "15.2": Exercise(_scores_by_size, lambda *case: _fault_of_figure(*case) is None, hint_2, trials.read_figure, 2),
    "15.3": Exercise(_weights, close_to(_sparse_group_penalty), hint_3, n_cases=6),
}
