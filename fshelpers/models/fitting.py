"""Fitting any model on some of a design's features."""

from collections.abc import Sequence
from contextlib import suppress
from typing import Any, NamedTuple

import numpy as np
from scipy.sparse import issparse
from sklearn import config_context
from sklearn.base import is_classifier, is_regressor

from fshelpers.core.design import Design
from fshelpers.core.encoder import Coding
from fshelpers.core.quiet import ignoring
from fshelpers.core.types import Estimator, Scoring
from fshelpers.models.blend import Blend
from fshelpers.models.metrics import RARE_CLASS_WARNINGS, task_of_metric
from fshelpers.models.other_libraries import fit_like_outer
from fshelpers.models.pipelines import narrowed, prepares_its_input
from fshelpers.models.tasks import task_of


class Fitted(NamedTuple):
    """A fitted model, and whether it takes the user's own columns instead of encoded ones."""

    model: Estimator
    as_given: bool = False


def task_for(task: str, estimators: Sequence[Any], scoring: Scoring) -> str:
    """The task as stated, or else as the user's models or metric imply it."""
    if task != "auto":
        return task
    models = [estimator for estimator in estimators if not isinstance(estimator, str | None)]
    if models and all(map(is_classifier, models)):
        return "classify"
    if models and all(map(is_regressor, models)):
        return "regress"
    return task_of_metric(scoring)


def fit_model(
    model: Estimator, design: Design, features: np.ndarray, encoded: np.ndarray, coding: Coding | None
) -> Fitted:
    """Fit a clone on `features`, of which `encoded` is the encoding. With nothing to learn from, fit a dummy.

    A user's pipeline gets the user's columns, unless it cannot take their missing values or text.
    """
    if isinstance(model, Blend):
        return Fitted(Blend(model.recipe).fit_design(encoded, design, coding))
    y = design.target.labels
    if not len(features) or not design.target.varies:
        return Fitted(task_of(design.target).dummy().fit(encoded, y, sample_weight=design.weights))
    with ignoring(RARE_CLASS_WARNINGS):
        if prepares_its_input(model):
            with suppress(*refusals(design, features)):
                own = narrowed(model, design.table.schema, features)
                return Fitted(fit_like_outer(own, design.as_given(features), y, design), as_given=True)
        with config_context(assume_finite=True):
            return Fitted(fit_like_outer(model, encoded, y, design))


def refusals(design: Design, features: Any = slice(None)) -> tuple[type[Exception], ...]:
    """The errors by which an estimator may say that it cannot take these columns: none, if they are plain numbers."""
    given = design.as_given(features)
    if issparse(given):
        return ()
    kinds = {dtype.kind for dtype in getattr(given, "dtypes", [getattr(given, "dtype", None)])}
    plain = kinds <= set("biuf") and not np.isnan(design.table.matrix(features)).any()
    return () if plain else (ValueError, TypeError)
