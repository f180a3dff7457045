"""Self-checks of lesson 01."""

from collections.abc import Callable
from typing import Any

import numpy as np
import pandas as pd

from fshelpers.course.exercise import Case, Exercise, close_to, same_names_as


def hint_2(answer: Callable[..., Any]) -> str | None:
    """The names of the features that do not vary."""
    X = pd.DataFrame({"same": [4, 4, 4], "varies": [1, 2, 1], "gappy": [7, np.nan, 7], "word": ["a", "a", "a"]})
    found = answer(X.assign(empty=np.nan))
    if isinstance(found, pd.Series | pd.DataFrame) or not set(found) <= {*X.columns, "empty"}:
        return "Return the names of the features, as a list."
    hints = {
        "same": "A feature whose values are all equal is constant.",
        "gappy": "A feature such as 7, NaN, 7 is constant too: NaN is not a second value.",
        "word": "A feature of text can be constant, though it has no standard deviation. Count its values.",
        "empty": "A feature of nothing but NaN has no values at all, which is fewer than two.",
    }
    if "varies" in found:
        return "The feature 1, 2, 1 has two different values, so it is not constant."
    return next((hint for name, hint in hints.items() if name not in found), None)


def hint_3(answer: Callable[..., Any]) -> str | None:
    """The test rows on the scale on which the training rows run from 0 to 1."""
    train = pd.DataFrame({"a": [2.0, 4.0, 6.0], "b": [10.0, 30.0, 50.0]})
    test = pd.DataFrame({"a": [3.0, 10.0], "b": [0.0, 20.0]})
    found = np.asarray(answer(train, test), dtype=float)
    if found.shape != test.shape:
        return "Return the test rows only, with all their features."
    if np.allclose(found, [[0.25, -0.25], [2.0, 0.25]]):
        return None
    if found.min() >= 0 and found.max() <= 1:
        return "Take the minimum and maximum from the training rows alone. A test row may then fall outside 0 to 1."
    return "For each feature: subtract the training minimum, then divide by the training maximum minus that minimum."


def _table_with_constants(rng: np.random.Generator) -> Case:
    kinds: list[list[Any]] = [[4.0], [7.0, np.nan], [np.nan], ["a"], ["a", None], [1, 2], [1, 2, 3], ["a", "b"]]
    rows = rng.integers(3, 9)
    columns = [
        rng.permutation(np.resize(np.array(kinds[kind], dtype=object), rows)) for kind in rng.integers(8, size=6)
    ]
    return (pd.DataFrame(dict(zip(rng.permutation(list("uvwxyz")).tolist(), columns, strict=True))).infer_objects(),)


def _constant_columns(X: pd.DataFrame) -> list[str]:
    return [name for name in X if len(set(X[name].dropna())) <= 1]


def _training_and_test_rows(rng: np.random.Generator) -> Case:
    centres = rng.normal(0, 5, 3)
    return tuple(pd.DataFrame(rng.normal(centres, size=(rows, 3)), columns=list("abc")) for rows in (6, 4))


def _to_unit_range(train: pd.DataFrame, test: pd.DataFrame) -> np.ndarray:
    return (test.to_numpy() - train.to_numpy().min(axis=0)) / np.ptp(train.to_numpy(), axis=0)


EXERCISES = {
    "1.2": Exercise(_table_with_constants, same_names_as(_constant_columns), hint_2),
    "1.3": Exercise(_training_and_test_rows, close_to(_to_unit_range), hint_3),
}
