"""Self-checks of lesson 16."""

from collections.abc import Callable
from typing import Any

import numpy as np
import pandas as pd

from fshelpers.course.exercise import Case, Exercise, close_to, verdict_on


def hint_1(answer: Callable[..., Any]) -> str | None:
    """The share of the test rows that also occur among the training rows."""
    train = pd.DataFrame({"age": [30, 30, 41, np.nan, 52], "sex": list("FFMFM")})
    test = pd.DataFrame({"age": [30, np.nan, 52, 60], "sex": list("FFFM")}, index=[5, 6, 7, 8])
    found = answer(train, test)
    if np.ndim(found):
        return "Return one number: a share of the test rows."
    verdicts = {
        0.5: None,
        0.25: "Two missing values count as equal here. `merge` and `duplicated` treat them so, and `==` does not.",
        0.75: "Count a test row once, and only if one training row matches it in every column.",
        2: "Divide the count by the number of test rows.",
    }
    otherwise = "For each test row, ask whether some training row has the same values. Return the share that do."
    return verdict_on(found, verdicts, otherwise)


def _training_and_test_rows(rng: np.random.Generator) -> Case:
    table = pd.DataFrame({"age": rng.choice([30, 41, 52, np.nan], 14), "sex": rng.choice(["F", "M"], 14)})
    cut = rng.integers(4, 10)
    return table[:cut], table[cut:]


def _seen_share(train: pd.DataFrame, test: pd.DataFrame) -> float:
    known, new = ([repr(row) for row in part.itertuples(index=False)] for part in (train, test))
    return float(np.mean([row in known for row in new]))


EXERCISES = {"16.1": Exercise(_training_and_test_rows, close_to(_seen_share), hint_1, n_cases=30)}
