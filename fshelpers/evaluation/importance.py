"""How much of a held-out score is lost when one feature is permuted."""

import numpy as np
import pandas as pd
from scipy.sparse import issparse

from fshelpers.core.types import Estimator, Matrix
from fshelpers.models.fold import EncodedFold

LEAST_ROWS, MOST_ROWS = 500, 3000
MOST_REPEATS = 5
ROWS_IN_ALL = 10_000  # over the features and the repeats, unless one pass takes more


def permutation_drops(fold: EncodedFold, model: Estimator, X_test: Matrix, features: np.ndarray) -> dict[int, float]:
    """By position. `X_test` is what `EncodedFold.fit` gave: the features' own columns, or their encoding."""
    if issparse(X_test):
        raise ValueError(f"{len(features):,} sparse features are too many to permute. Keep fewer, or drop importances.")
    rng = np.random.default_rng(0)
    rows = np.sort(
        rng.permutation(fold.test.n_rows)[: np.clip(ROWS_IN_ALL // max(len(features), 1), LEAST_ROWS, MOST_ROWS)]
    )
    weights = None if fold.test.weights is None else fold.test.weights[rows]
    ordered = np.unique(features)
    owners = ordered if X_test.shape[1] == len(ordered) else fold.owners(ordered)
    X = X_test.iloc[rows] if isinstance(X_test, pd.DataFrame) else X_test[rows]

    def score(inputs: Matrix) -> float:
        return fold.metric(model, inputs, fold.truth[rows], weights)

    repeats = int(np.clip(ROWS_IN_ALL // max(len(rows) * len(ordered), 1), 1, MOST_REPEATS))
    orders = [rng.permutation(len(rows)) for _ in range(repeats)]
    whole = score(X)
    return {
        int(feature): whole - float(np.mean([score(_permuted(X, owners == feature, order)) for order in orders]))
        for feature in features
    }


def _permuted(X: Matrix, columns: np.ndarray, order: np.ndarray) -> Matrix:
    X = X.copy()
    if isinstance(X, pd.DataFrame):
        for column in np.flatnonzero(columns):
            X.isetitem(column, X.iloc[order, column].array)
    else:
        X[:, columns] = X[np.ix_(order, columns)]
    return X
