"""What has changed in pickled objects since commits e7a69bb and a7b87c7, which both call themselves version 0.1.0."""

from dataclasses import dataclass
from inspect import Parameter, signature
from typing import Any, NoReturn

import numpy as np
from sklearn.base import BaseEstimator
from sklearn.exceptions import NotFittedError

from fshelpers.core.encoder import TableEncoder
from fshelpers.models.kernel import KernelMachine
from fshelpers.models.predictor import Predictor, unstated_positive
from fshelpers.models.scale import Scale
from fshelpers.selection.auto import AutoSelector
from fshelpers.selection.base import BaseSelector

State = dict[str, Any]
FINDINGS = "fshelpers.report.findings"

# A module moves with everything below it. The first match counts.
MOVED = {
    "fshelpers.evaluation.models": "fshelpers.evaluation.paper_models",
    "fshelpers.evaluation.priors": "fshelpers.pickles.priors",
    "fshelpers.validation.priors": "fshelpers.pickles.priors",
    "fshelpers.validation.tuned": "fshelpers.evaluation.paper_models",
    "fshelpers.validation.concordance": "fshelpers.stats.concordance",
    "fshelpers.validation.models": "fshelpers.models",
    "fshelpers.validation": "fshelpers.models",
}


class OldStudyError(Exception):
    """The pickle holds a study of version 0.1.0, which is no estimator and has a format of its own."""


@dataclass(frozen=True)
class AbsentModel:
    """The `estimator_` of an `AutoSelector` from e7a69bb, which selected features and kept no model."""

    task: str

    def __getattr__(self, name: str) -> NoReturn:
        raise NotFittedError("This AutoSelector was fitted by a release that kept no model. Fit it again.")


def current_module(module: str, name: str) -> str:
    """Where a pickled class is now."""
    if (module, name) == (FINDINGS, "Caution"):
        raise OldStudyError
    for old, new in MOVED.items():
        if module == old or module.startswith(f"{old}."):
            return new + module.removeprefix(old)
    return module


def current_state(instance: object, state: State) -> State:
    """The pickled attributes, and those that it lacks with the values that keep its answers."""
    if type(instance).__module__ == FINDINGS and "cautions" in state:
        raise OldStudyError
    if isinstance(instance, AutoSelector):
        state = _auto_selector(state)
    if isinstance(instance, Predictor):
        state = _predictor(state)
    if isinstance(instance, BaseSelector) and "order_" in state:
        state = {"adjusted_": np.array([], dtype=np.intp)} | state
    if isinstance(instance, TableEncoder) and "owners_" in state:
        state = {"_indicated": np.array([], dtype=np.intp), "_bounds": {}, "_pairs": {}} | state
    is_ours = type(instance).__module__.startswith("fshelpers.")
    if is_ours and isinstance(instance, BaseEstimator | KernelMachine | Scale):
        state = _default_arguments(type(instance)) | state
    return state


def _auto_selector(state: State) -> State:
    if "order_" in state and "estimator_" not in state:
        return state | {"estimator_": AbsentModel(state["task"])}
    names_no_metric = "positive" not in state and state["scoring"] is None
    if names_no_metric and "estimator_" in state and state["estimator_"].task == "classify":
        return state | {"scoring": "accuracy"}  # the default of a7b87c7
    return state


def _predictor(state: State) -> State:
    if "positive" in state:
        return state
    rates = getattr(state.get("model_"), "rates_", None)
    positive = unstated_positive(state.get("classes_"), rates)
    return state | {"_positive": positive, "_training_labels": {}, "_expectations": None}


def _default_arguments(kind: type) -> State:
    """An argument that was added later has a default that changes nothing."""
    arguments = signature(kind).parameters.values()
    return {argument.name: argument.default for argument in arguments if argument.default is not Parameter.empty}
