"""The table, and what was asked of it, as plain values."""

import platform
from importlib.metadata import version
from typing import Any

import pandas as pd

from fshelpers import __version__
from fshelpers.core.target import Survival, Target
from fshelpers.datasets.files.reading import reading_of
from fshelpers.models.metrics import positive_class
from fshelpers.report.findings import Setting
from fshelpers.report.plan import Plan
from fshelpers.report.question import Question
from fshelpers.report.search import Search

LIBRARIES = ("lightgbm", "numba", "numpy", "pandas", "scikit-learn", "scipy")


def positive_of(target: Target) -> Any:
    """The class of interest, if there are two."""
    return positive_class(target) if target.n_classes == 2 else None


def describe_setting(question: Question, search: Search, plan: Plan, seed: int) -> Setting:
    """The table, and what was asked of it."""
    data, target = question.data, search.design.target
    reading = reading_of(data)
    positive = positive_of(target)
    counts = pd.Series(target.labels).astype(str).value_counts().to_dict() if target.is_class else {}
    return Setting(
        name=data.name,
        target=str(reading.target),
        task=target.task,
        metric=search.evaluation.metric,
        rows=len(data.y),
        candidates=len(search.design.table.names) - len(question.adjust),
        folds=len(search.chosen),
        repeats=1 if question.time is not None else plan.n_repeats,
        seed=seed,
        digest=question.digest,
        unit=reading.column(reading.target).unit,
        class_counts=counts,
        positive=None if positive is None else str(positive),
        event=reading.event,
        events=int(target.event.sum()) if isinstance(target, Survival) else None,
        groups=question.groups,
        subjects=None if question.groups is None else data.set_aside[question.groups].nunique(),
        time=question.time if isinstance(question.time, str) else None,
        folds_in_order=question.time is True,
        folds_by_cluster=question.clusters is not None,
        weights=None if data.weights is None else str(data.weights.name),
        keep=question.keep,
        adjust=question.adjust,
        max_features=question.max_features,
        notes=list(data.notes),
        shortcuts=plan.shortcuts,
        versions={"fshelpers": __version__, "python": platform.python_version()}
        | {name: version(name) for name in LIBRARIES},
    )
