"""Gradient-boosted trees, from LightGBM."""

from dataclasses import dataclass
from functools import cache
from typing import Any

import numpy as np

from fshelpers.core.disclosure import LEAST_ROWS, microaggregated
from fshelpers.models.leaves import without_small_leaves
from fshelpers.models.rows import TrainingRows
from fshelpers.models.tasks import task_of

NO_OPENMP = (
    "LightGBM cannot be loaded, so there are no boosted trees. It needs the OpenMP library. "
    "On macOS: brew install libomp. On Linux: apt install libgomp1, or dnf install libgomp."
)
SHORT_SHARE = 0.4  # of the rounds, in the smaller of the two models


class TreesUnavailableError(ValueError):
    """Boosted trees are needed, and LightGBM cannot be loaded on this machine."""


@dataclass(frozen=True, eq=False)
class Trees:
    """The first `rounds` of a booster that takes some `columns`."""

    booster: Any
    columns: np.ndarray
    rounds: int

    def outputs(self, X: np.ndarray) -> np.ndarray:
        """Rows by outputs."""
        outputs = self.booster.predict(X[:, self.columns], num_iteration=self.rounds, raw_score=True, num_threads=1)
        return outputs.reshape(len(X), -1)


@cache
def trees_are_available() -> bool:
    """LightGBM's wheels do not include the OpenMP library that they need, which macOS and slim Linux images lack."""
    try:
        import lightgbm  # noqa: F401
    except (ImportError, OSError):
        return False
    return True


def load_lightgbm() -> Any:
    """The module, or an error with the remedy."""
    if not trees_are_available():
        raise TreesUnavailableError(NO_OPENMP)
    import lightgbm

    return lightgbm


def fit_trees(rows: TrainingRows) -> tuple[Trees, Trees]:
    """One booster, stopped early and stopped late. The weights of the two in a blend tune its number of rounds."""
    rounds = 30 if rows.draft else 100
    length = 7.0  # rounds times the learning rate
    booster, columns = _boost(rows, rounds, length / rounds, to_keep=not rows.draft)
    return Trees(booster, columns, round(SHORT_SHARE * rounds)), Trees(booster, columns, rounds)


def tree_importances(rows: TrainingRows) -> np.ndarray:
    """The loss that the splits on each column save, in a short run."""
    booster, columns = _boost(rows, 14, 0.3)
    importances = np.zeros(rows.X.shape[1])
    importances[columns] = booster.feature_importance("gain")
    return importances


def most_columns(rows: TrainingRows) -> int:
    """Trees on few rows cannot use many columns. Of more than this they get those most correlated with the target."""
    return int(np.clip(2 * len(rows.X), 150, 2000))


def _boost(rows: TrainingRows, rounds: int, learning_rate: float, to_keep: bool = False) -> tuple[Any, np.ndarray]:
    """In a booster `to_keep`, no threshold, range or leaf comes from fewer than five rows."""
    lightgbm = load_lightgbm()
    task = task_of(rows.target)
    count, width = rows.X.shape
    most = most_columns(rows)
    columns = np.arange(width) if width <= most else np.sort(np.argsort(-rows.squared_covariances())[:most])
    settings = {
        **task.boosting_objective(rows.target),
        "learning_rate": learning_rate,
        "num_leaves": int(np.clip(np.sqrt(count) / 2.5, 4, 40)),
        "min_data_in_leaf": int(np.clip(count / 60, LEAST_ROWS if to_keep else 3, 20)),
        "min_data_in_bin": 1,
        "lambda_l2": 1.0,
        "feature_fraction": float(np.clip(150 / len(columns), 0.2, 0.8)) if width > 5 else 1.0,
        "max_bin": 31 if rows.draft and width > 50 else 63 if rows.draft or count < 2000 else 255,
        "feature_pre_filter": False,
        "enable_bundle": False,
        "force_row_wise": True,  # a third quicker on indicators, and no slower on numbers
        "num_threads": 1,
        "seed": 0,
        "verbosity": -1,
    }
    labels = task.responses(rows)
    inputs = rows.X if len(columns) == width else rows.X[:, columns]
    if to_keep:
        given, inputs = inputs, np.empty(inputs.shape, order="F")
        for column, values in enumerate(given.T):
            inputs[:, column] = microaggregated(values)
    booster = lightgbm.Booster(settings, lightgbm.Dataset(inputs, labels, weight=rows.weights, params=settings))
    for _ in range(rounds):
        booster.update()
    if to_keep:
        return lightgbm.Booster(model_str=without_small_leaves(booster.model_to_string())), columns
    return booster.free_dataset(), columns
