"""Models that prepare their own input, and so get the user's columns as they are."""

from typing import Any

import numpy as np
import pandas as pd
from sklearn.base import clone
from sklearn.compose import ColumnTransformer
from sklearn.pipeline import Pipeline

from fshelpers.core.table import Schema
from fshelpers.core.types import Estimator
from fshelpers.models.other_libraries import parts_of


class EncodedPipeline(Pipeline):
    """A pipeline of this package's own, which counts on encoded features as a bare model does."""


def prepares_its_input(model: Estimator) -> bool:
    """Whether the model is a user's Pipeline, or is built from such pipelines alone."""
    if isinstance(model, Pipeline):
        return not isinstance(model, EncodedPipeline)
    parts = _input_takers(model)
    return bool(parts) and all(map(prepares_its_input, parts))


def narrowed(model: Estimator, schema: Schema, features: np.ndarray) -> Estimator:
    """A clone in which each ColumnTransformer that takes the input asks only for columns among `features`."""
    model = clone(model)
    _narrow(model, schema, features)
    return model


def _input_takers(model: Estimator) -> list[Any]:
    if isinstance(model, Pipeline):
        return [step for _, step in model.steps[:1] if hasattr(step, "get_params")]
    others = [getattr(model, name, None) for name in ("transformer", "final_estimator")]  # these never see X
    return [part for part in parts_of(model) if not any(part is other for other in others)]


def _narrow(model: Estimator, schema: Schema, features: np.ndarray) -> None:
    if isinstance(model, ColumnTransformer):
        steps = [(name, step, _among(columns, schema, features)) for name, step, columns in model.transformers]
        model.set_params(transformers=steps)
        return
    for part in _input_takers(model):
        _narrow(part, schema, features)


def _among(columns: Any, schema: Schema, features: np.ndarray) -> Any:
    """A ColumnTransformer's choice of columns, as positions among `features`."""
    if callable(columns):
        return columns
    places = pd.Series(pd.Index(features).get_indexer(np.arange(len(schema.names))), index=schema.names)
    given = [columns.start, columns.stop] if isinstance(columns, slice) else np.ravel(columns)
    by_name = any(isinstance(column, str) for column in given)
    wanted = places.loc[columns] if by_name else places.iloc[columns]
    if np.ndim(wanted) == 0:  # one column on its own, as a text vectoriser takes it
        return int(wanted) if wanted >= 0 else []
    return wanted[wanted >= 0].tolist()
