"""How a student's answer is tried on one case.

`fshelpers grade` runs this module beside the student's code, so it holds no solution. What it observes is plain data,
which `Exercise.accepts` judges in another process.
"""

import json
from collections.abc import Callable, Sequence, Set, ValuesView
from copy import deepcopy
from decimal import Decimal
from fractions import Fraction
from typing import Any

import numpy as np

Trial = Callable[..., Any]


def observe(trial: Trial, answer: Any, arguments: Sequence[Any]) -> dict[str, Any]:
    """The `result` of a trial on copies of the arguments, and whether an array or list among them was `changed`."""
    copies = deepcopy(arguments)
    result = json.loads(json.dumps(trial(answer, *copies), default=_as_plain))
    pairs = [(before, after) for before, after in zip(arguments, copies, strict=True) if _is_sequence(before)]
    return {"result": result, "changed": not all(np.array_equal(before, after) for before, after in pairs)}


def _is_sequence(value: Any) -> bool:
    return isinstance(value, np.ndarray | list)


def _as_plain(value: Any) -> Any:
    if isinstance(value, Set | ValuesView):
        return list(value)
    if isinstance(value, Fraction | Decimal):
        return float(value)
    return np.asarray(value).tolist() if hasattr(value, "__array__") else repr(value)


def call(function: Callable[..., Any], *arguments: Any) -> Any:
    """The usual trial."""
    return function(*arguments)


def read(value: Any) -> Any:
    """The trial of a letter or a number."""
    return value


def call_on_two_features(
    function: Callable[..., Any], first: np.ndarray, second: np.ndarray, y: np.ndarray, shuffles: tuple[int, int]
) -> list[Any]:
    """Each feature has its own number of shuffles."""
    return [function(x, y, count) for x, count in zip((first, second), shuffles, strict=True)]


def call_with_three_generators(function: Callable[..., Any], values: np.ndarray, seed: int) -> list[Any]:
    """The first two generators are alike, and the third is another."""
    return [function(values, np.random.default_rng(each)) for each in (seed, seed, seed + 1)]


def call_with_linear_forecast(function: Callable[..., Any], weights: np.ndarray, past: list[float], steps: int) -> Any:
    """The forecast is a weighted sum of the latest values."""
    return function(lambda known: float(weights @ np.asarray(known)[-len(weights) :]), past, steps)


def call_with_coverage_score(function: Callable[..., Any], facts: dict[str, list[float]], k: int) -> Any:
    """A set of features scores the sum, over some facts, of the most that any one of them tells of it."""
    return function(
        list(facts), lambda names: float(np.max([facts[name] for name in names], axis=0, initial=0).sum()), k
    )


def call_with_watching_score(
    function: Callable[..., Any], X: np.ndarray, group: list[int], weights: np.ndarray, seed: int
) -> dict[str, Any]:
    """The score is a weighted sum of all the cells. Each array that it is given is noted."""
    seen = []

    def score(rows: np.ndarray) -> float:
        seen.append(np.array(rows))
        return float(np.sum(weights * rows))

    return {"fall": function(score, X, group, np.random.default_rng(seed)), "seen": seen}


def fit_selector(kind: type, X: np.ndarray, threshold: float) -> dict[str, Any]:
    """Use a selector as scikit-learn would: clone it, set its parameter, fit it, and transform."""
    from sklearn.base import clone

    selector = clone(kind()).set_params(threshold=threshold).fit(X)
    return {"support": selector.get_support(), "transformed": selector.transform(X)}


def read_figure(function: Callable[..., Any], sizes: np.ndarray, scores: np.ndarray) -> dict[str, Any]:
    """The words, the lines and the outlines of the bands on a figure's first axes."""
    import matplotlib.pyplot as plt

    from fshelpers.course.alt_text import title_of

    open_before = set(plt.get_fignums())
    try:
        figure = function(sizes, scores)
    finally:
        for number in set(plt.get_fignums()) - open_before:
            plt.close(number)
    if not isinstance(figure, plt.Figure):
        return {}
    axes = figure.axes[0]
    return {
        "words": [title_of(axes) or figure.get_suptitle(), axes.get_xlabel(), axes.get_ylabel()],
        "lines": [line.get_xydata() for line in axes.lines],
        "bands": [path.vertices for collection in axes.collections for path in collection.get_paths()],
    }
