"""Fitting another library's estimator so that it treats the rows as the folds around it do."""

from collections.abc import Iterator
from inspect import signature
from numbers import Integral
from typing import Any

from sklearn import config_context
from sklearn.base import clone
from sklearn.calibration import CalibratedClassifierCV
from sklearn.compose import ColumnTransformer, TransformedTargetRegressor
from sklearn.ensemble import StackingClassifier, StackingRegressor, VotingClassifier, VotingRegressor
from sklearn.feature_selection import RFE, SelectFromModel
from sklearn.linear_model import RidgeClassifierCV, RidgeCV
from sklearn.model_selection import TimeSeriesSplit
from sklearn.multiclass import OneVsRestClassifier
from sklearn.pipeline import FeatureUnion, Pipeline
from sklearn.preprocessing import TargetEncoder
from sklearn.utils.validation import has_fit_parameter

from fshelpers.core.design import Design
from fshelpers.core.types import Estimator, Features, RowValues

# Each of these fits its parts on all the rows that it is given, so positions of rows hold for the parts too.
KEEP_THEIR_ROWS = (
    *(Pipeline, FeatureUnion, ColumnTransformer, TransformedTargetRegressor, SelectFromModel, RFE),
    *(VotingClassifier, VotingRegressor, OneVsRestClassifier),
)


def fit_like_outer(estimator: Estimator, X: Features, y: RowValues, design: Design) -> Estimator:
    """Fit a clone with the design's groups and weights, and with inner folds of the design's kind.

    An estimator that takes no weights is refused if there are any.
    """
    estimator = clone(estimator)
    if design.times is not None:
        estimator.set_params(**{name: True for name in estimator.get_params() if name.endswith("time_ordered")})
    for part in _outermost_validators(estimator):
        _set_folds(part, design)
    given = {} if design.groups is None else dict.fromkeys(_fit_arguments(estimator, "groups"), design.groups)
    if design.weights is not None:
        given |= dict.fromkeys(_weight_arguments(estimator), design.weights)
    with config_context(enable_metadata_routing=False):
        return estimator.fit(X, y, **given)


def parts_of(estimator: Estimator) -> list[Any]:
    """The estimators directly inside another."""
    settings = estimator.get_params()
    return [part for name, part in settings.items() if "__" not in name and hasattr(part, "get_params")]


def _outermost_validators(estimator: Estimator) -> Iterator[Any]:
    """The parts that have a `cv` and see our rows. Those inside them see fewer, and keep their own folds."""
    if "cv" in estimator.get_params(deep=False):
        yield estimator
    elif isinstance(estimator, KEEP_THEIR_ROWS):
        for part in parts_of(estimator):
            yield from _outermost_validators(part)


def _set_folds(estimator: Estimator, design: Design) -> None:
    cv = estimator.get_params(deep=False)["cv"]
    if hasattr(estimator, "time_ordered") or _needs_its_own_folds(estimator, design):
        return
    if cv is None or isinstance(cv, Integral):
        estimator.set_params(cv=design.folds(cv or 5))
    elif hasattr(cv, "split") and not isinstance(cv, str) and _needs_the_rows(cv, design):
        estimator.set_params(cv=design.folds(cv))


def _needs_its_own_folds(estimator: Estimator, design: Design) -> bool:
    if isinstance(estimator, RidgeCV | RidgeClassifierCV):
        return design.independent  # leaving one row out is then exact, and costs nothing
    predicts_every_row = isinstance(estimator, StackingClassifier | StackingRegressor) or (
        isinstance(estimator, CalibratedClassifierCV) and estimator.ensemble is False
    )
    return isinstance(estimator, TargetEncoder) or (predicts_every_row and design.times is not None)


def _needs_the_rows(splitter: Any, design: Design) -> bool:
    """Whether a splitter wants the groups, or runs forward in time and must not cut through one moment."""
    if design.groups is None:
        return design.times is not None and isinstance(splitter, TimeSeriesSplit)
    if not hasattr(splitter, "get_metadata_routing") or not type(splitter).__module__.startswith("sklearn"):
        return True
    return bool(splitter.get_metadata_routing().consumes("split", ["groups"]))


def _fit_arguments(estimator: Estimator, argument: str) -> list[str]:
    """The names under which `fit` takes an argument, for itself or to pass it on."""
    if isinstance(estimator, Pipeline):
        steps = [(name, step) for name, step in estimator.steps if hasattr(step, "fit")]
        return [f"{name}__{inner}" for name, step in steps for inner in _fit_arguments(step, argument)]
    if argument == "groups" and hasattr(estimator, "cv") and type(estimator).__module__.startswith("sklearn"):
        return []  # its folds have been drawn already
    if has_fit_parameter(estimator, argument):
        return [argument]
    inner = getattr(estimator, "estimator", getattr(estimator, "regressor", None))
    passes_on = any(given.kind is given.VAR_KEYWORD for given in signature(estimator.fit).parameters.values())
    return _fit_arguments(inner, argument) if passes_on and hasattr(inner, "fit") else []


def _weight_arguments(estimator: Estimator) -> list[str]:
    last = estimator[-1] if isinstance(estimator, Pipeline) else estimator
    if not _fit_arguments(last, "sample_weight"):
        raise ValueError(f"{type(last).__name__} takes no sample_weight. Use another one, or leave the weights out.")
    return _fit_arguments(estimator, "sample_weight")
