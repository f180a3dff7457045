"""What the lessons on relevance indices, probes and BFSW share: a table of workable size, its split and its network."""

from dataclasses import replace
from typing import Any

import numpy as np
import pandas as pd
from sklearn.model_selection import train_test_split

from fshelpers.core.table import as_table
from fshelpers.core.target import as_target
from fshelpers.course.lesson import say
from fshelpers.datasets.dataset import Dataset
from fshelpers.networks.mlp import MLPNetworkClassifier, MLPNetworkRegressor, Perceptron

MOST_ROWS, MOST_COLUMNS, MOST_LEVELS, LEAST_ROWS, LEAST_COLUMNS = 600, 34, 8, 30, 3
TEST_SHARE = 0.3


def workable(data: Dataset, spare: Dataset, seed: int) -> Dataset:
    """A table on which hundreds of networks train in a moment. What had to be left out for that is said.

    It is a random part of `data`, or `spare` if that has too few rows or usable columns. A class target becomes text,
    so that every part of its rows is read as classes too.
    """
    rng, levels = np.random.default_rng(seed), as_table(data.X).schema.levels
    rows = np.sort(rng.permutation(len(data.X))[:MOST_ROWS])
    varies = np.flatnonzero(data.X.iloc[rows].nunique() > 1).tolist()
    usable = [column for column in varies if len(levels.get(column, ())) <= MOST_LEVELS]
    if len(rows) < LEAST_ROWS or len(usable) < LEAST_COLUMNS:
        say("{name} has too few rows or usable columns, so this lesson uses {spare}.", name=data.name, spare=spare.name)
        return spare
    X = data.X.iloc[rows, np.sort(rng.permutation(usable)[:MOST_COLUMNS])]
    if X.shape != data.X.shape:
        say(
            "This lesson trains many networks, so it uses {n} of the {rows:,} rows and {d} of the {columns:,} columns, "
            "drawn at random. Constant columns and categories of over {levels} levels are left out.",
            n=len(X),
            rows=len(data.X),
            d=X.shape[1],
            columns=data.X.shape[1],
            levels=MOST_LEVELS,
        )
    y = data.y.iloc[rows].astype(str if as_target(data.y).is_class else float)
    return replace(data, X=X, y=y, split=data.split if len(rows) == len(data.X) else None)


def split(data: Dataset, seed: int) -> tuple[pd.DataFrame, pd.DataFrame, pd.Series, pd.Series]:
    """X, X_test, y and y_test: the table's official split, or 70/30 at random, stratified if each class allows it."""
    if data.split is not None:
        train, test = data.split
        return data.X.iloc[train], data.X.iloc[test], data.y.iloc[train], data.y.iloc[test]
    classes = data.y if as_target(data.y).is_class and data.y.value_counts().min() > 3 else None
    return tuple(train_test_split(data.X, data.y, test_size=TEST_SHARE, stratify=classes, random_state=seed))


def paper_network(X: pd.DataFrame, y: pd.Series, solver: str = "adam", **settings: Any) -> Perceptron:
    """An MLP fitted to X and y, with twice as many hidden units as columns and no penalty unless one is given."""
    kind = MLPNetworkClassifier if as_target(y).is_class else MLPNetworkRegressor
    return kind(solver, **{"hidden_units": 2 * X.shape[1], "alpha": 0.0, **settings}).fit(X, y)


def score_name(y: pd.Series) -> str:
    """What a network's `score` measures for this target."""
    return "accuracy" if as_target(y).is_class else "R²"


def initial_weights(features: int, units: int, seed: int) -> list[np.ndarray]:
    """The start of a two-class MLP with this `random_state`, in the order of Keras's `set_weights`."""
    from fshelpers.networks import perceptron

    hidden, output = perceptron.initial_weights(features, units, 1, np.random.RandomState(seed))
    return [hidden[:, 1:].T, hidden[:, 0], output[:, 1:].T, output[:, 0]]
