"""Each row's largest contributions, as columns beside its prediction."""

from typing import Any

import numpy as np
import pandas as pd

from fshelpers.models.predictor import Predictor
from fshelpers.models.reasons import contributions

MOST_REASONS = 3


def reason_columns(predictor: Predictor, X: pd.DataFrame) -> dict[str, np.ndarray]:
    """`reason_1`, such as ``tenure = 2``, its signed `contribution_1`, and so on. X has the model's features alone."""
    found = contributions(predictor, X)
    order = np.argsort(-np.abs(found), axis=1, kind="stable")[:, :MOST_REASONS]
    texts = np.empty(order.shape, dtype=object)
    for feature in np.unique(order):
        rows, places = np.nonzero(order == feature)
        codes, values = pd.factorize(X.iloc[rows, feature])
        name = X.columns[feature]
        distinct = [*(f"{name} = {_as_text(value)}" for value in values), f"{name} is missing"]
        texts[rows, places] = np.array(distinct, dtype=object)[codes]
    sizes = np.take_along_axis(found, order, axis=1)
    columns: dict[str, np.ndarray] = {}
    for place in range(order.shape[1]):
        columns |= {f"reason_{place + 1}": texts[:, place], f"contribution_{place + 1}": sizes[:, place]}
    return columns


def _as_text(value: Any) -> str:
    return f"{value:.12g}" if isinstance(value, float) else str(value)
