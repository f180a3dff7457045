"""A few lines of Python that rebuild a study's model."""

from inspect import signature
from typing import Any

from sklearn.base import BaseEstimator

import fshelpers
from fshelpers.report.question import Question


def recipe(question: Question, selected: list[str]) -> str:
    """Code that leaves the names of the `selected` features, and a `pipeline` that is fitted on them alone.

    Users' names enter only through ``repr``.
    """
    imports: set[str] = set()
    settings = [_spelt_out(question.model, imports), repr(question.chosen_metric.name), "keep=selected"]
    lines = [f"data = {question.loading}"]
    for kind in question.left_out:
        imports.add("from fshelpers.report.data_checks import leave_out")
        lines.append(f"data = leave_out(data, {kind!r}, {question.task!r})")
    if any(one.name in selected for one in question.calendar):
        imports.add("from fshelpers.datasets.calendar import with_calendar")
        lines.append("data = with_calendar(data)")
    lines.append(f"selected = {selected!r}")
    columns = "selected"
    if question.adjust:
        lines.append(f"covariates = {question.adjust!r}")
        settings.append("adjust=covariates")
        columns = "selected + covariates"
    if question.time is not None:
        settings.append("time_ordered=True")
    if question.positive is not None:
        settings.append(f"positive={question.positive!r}")
    settings += [f"task={question.design.target.task!r}", f"random_state={question.seed}"]
    fitting = {"y": "data.y"}
    if question.groups is not None:
        fitting["groups"] = f"data.set_aside[{question.groups!r}]"
    if question.data.weights is not None:
        fitting["sample_weight"] = "data.weights"
    lines.append(f"X = data.X[{columns}]")
    rows = ""
    if isinstance(question.time, str):
        lines.append(f"in_order = data.set_aside[{question.time!r}].to_numpy().argsort(kind='stable')")
        rows = ".iloc[in_order]"
    arguments = ", ".join([f"X{rows}", *(f"{name}={value}{rows}" for name, value in fitting.items())])
    lines += [f"pipeline = fs.AutoSelector({', '.join(settings)})", f"pipeline.fit({arguments})"]
    return "\n".join(["import fshelpers as fs", *sorted(imports), "", *lines])


def _spelt_out(value: Any, imports: set[str]) -> str:
    """An estimator as the call that makes it, in full: scikit-learn's own repr cuts long ones short."""
    if isinstance(value, list | tuple):  # such as the steps of a Pipeline
        parts = ", ".join(_spelt_out(part, imports) for part in value)
        return f"[{parts}]" if isinstance(value, list) else f"({parts}{',' if len(value) == 1 else ''})"
    if not isinstance(value, BaseEstimator):
        return repr(value)
    kind = type(value)
    defaults = {name: parameter.default for name, parameter in signature(kind).parameters.items()}
    changed = {name: given for name, given in value.get_params(deep=False).items() if _differs(given, defaults, name)}
    call = f"{kind.__name__}({', '.join(f'{name}={_spelt_out(given, imports)}' for name, given in changed.items())})"
    if kind.__name__ in dir(fshelpers):
        return f"fs.{call}"
    imports.add(f"from {kind.__module__.split('._')[0]} import {kind.__name__}")
    return call


def _differs(given: Any, defaults: dict[str, Any], name: str) -> bool:
    return name not in defaults or repr(given) != repr(defaults[name])
