"""The named features and their score at a handful of sizes."""

from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from fshelpers.models.metrics import within_range
from fshelpers.selection.auto.board import Candidate
from fshelpers.selection.auto.race import Race
from fshelpers.stats.intervals import interval


class Panel(NamedTuple):
    """Features, any covariates among them, and the unfitted model that was tuned for a set of that size."""

    features: np.ndarray
    model: Any


def tabulate_panels(race: Race, method: str, members: dict[int, list[Any]], recommended: int) -> pd.DataFrame:
    """One row for each size in `members`, which has the names of its features.

    Each fold is scored with the ranking that the other folds prefer, so that choosing one adds no optimistic bias.
    """
    board = race.board
    rivals = list(dict.fromkeys([race.leader, method]))
    rows = []
    for size, names in members.items():
        candidates: list[Candidate] = [race.candidate(rival, size) for rival in rivals]
        scores = board.scores([board.trial(candidate) for candidate in candidates])
        preferred = (scores.sum(axis=1, keepdims=True) - scores).argmax(axis=0)
        score, low, high = interval(scores[preferred, np.arange(scores.shape[1])], board.overlap)
        low, high = within_range(low, high, board.judge.folds[0].metric.name)
        rows.append((size, names, score, low, high, size == recommended))
    return pd.DataFrame(rows, columns=["size", "features", "score", "low", "high", "recommended"])
