"""The table, and what was asked of it, as plain values."""

import platform
from importlib.metadata import version

from fshelpers import __version__
from fshelpers.datasets.files.reading import reading_of
from fshelpers.report.costs import without_cost
from fshelpers.report.findings import Setting
from fshelpers.report.plan import Plan
from fshelpers.report.presenters import PRESENTERS
from fshelpers.report.question import Question
from fshelpers.report.validation import Validation

LIBRARIES = ("lightgbm", "numba", "numpy", "pandas", "scikit-learn", "scipy")


def describe_setting(question: Question, validation: Validation, plan: Plan) -> Setting:
    """The table, and what was asked of it."""
    data, design = question.data, validation.design
    reading = reading_of(data)
    has_costs = question.costs is not None or question.max_cost is not None
    candidates = design.table.names.delete(list(design.adjust))
    return Setting(
        name=data.name,
        target=str(reading.target),
        task=design.target.task,
        metric=question.chosen_metric.name,
        rows=len(data.y),
        candidates=len(candidates),
        folds=len(validation.chosen),
        repeats=1 if question.time is not None else plan.n_repeats,
        seed=question.seed,
        digest=question.digest,
        unit=reading.column(reading.target).unit,
        event=reading.event,
        groups=question.groups,
        subjects=None if question.groups is None else data.set_aside[question.groups].nunique(),
        time=question.time if isinstance(question.time, str) else None,
        folds_in_order=question.time is True,
        folds_by_cluster=question.clusters is not None,
        weights=None if data.weights is None else str(data.weights.name),
        keep=question.keep,
        adjust=question.adjust,
        max_features=question.max_features,
        max_cost=question.max_cost,
        without_cost=without_cost(candidates, question.costs, question.feature_groups) if has_costs else [],
        rule=plan.use.rule.kind,
        rule_value=plan.use.rule.value,
        prevalence=plan.use.rule.prevalence,
        horizon=plan.use.horizon,
        entry=reading.entry,
        competing=list(reading.competing),
        dates=list(dict.fromkeys(one.column for one in question.calendar)),
        halves=0 if validation.halves is None else len(validation.halves),
        units={name: unit for name in [*validation.selected, *question.adjust] if (unit := _unit(question, name))},
        notes=list(data.notes),
        shortcuts=plan.shortcuts,
        versions={"fshelpers": __version__, "python": platform.python_version()}
        | {name: version(name) for name in LIBRARIES},
        **PRESENTERS[design.target.task].counts(design.target),
    )


def _unit(question: Question, name: str) -> str:
    if question.data.X[name].dtype.kind in "mM":
        return "days"
    column = reading_of(question.data).by_name.get(name)
    return "" if column is None else column.unit
