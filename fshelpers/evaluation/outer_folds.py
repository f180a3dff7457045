"""The outer folds of an evaluation, and the work that is done afresh in each of them."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, replace
from functools import partial
from typing import Any, Self, TypeVar

import numpy as np

from fshelpers.core.design import Design
from fshelpers.core.folds import GROUPS_OR_TIME, Fold, run_forward
from fshelpers.core.processes import in_processes, in_this_process
from fshelpers.core.quiet import ignoring
from fshelpers.core.sparse import SparseTable
from fshelpers.core.types import CrossValidation, Estimator, Scoring, Seed
from fshelpers.models.fitting import task_for
from fshelpers.models.fold import EncodedFold
from fshelpers.models.metrics import RARE_CLASS_WARNINGS, Metric, read_metric
from fshelpers.models.sparse import SparseFold
from fshelpers.selection.base import BaseSelector

Result = TypeVar("Result")

MOST_CELLS_TO_COPY = 10_000_000  # beyond this, compiled code does nearly all the work, and threads are as quick


@dataclass(frozen=True)
class OuterFolds:
    """A design, its folds, and the metric by which they are scored."""

    design: Design
    folds: list[Fold]
    metric: Metric

    @classmethod
    def draw(cls, design: Design, scoring: Scoring, cv: CrossValidation, n_repeats: int, random_state: Seed) -> Self:
        """Draw the folds. If a user's own run forward through the rows, the rows are in time order inside them too."""
        if design.groups is not None and design.times is not None:
            raise ValueError(GROUPS_OR_TIME)
        folds = design.folds(cv, n_repeats, random_state)
        if design.independent and run_forward(folds):
            design = replace(design, times=np.arange(design.n_rows))
        return cls(design, folds, read_metric(scoring, design.target))

    def each(self, work: Callable[[int, EncodedFold], Result], n_jobs: int | None, label: str) -> list[Result]:
        """Do ``work(number, fold)`` in every fold, on `n_jobs` cores or through the active joblib back end."""
        with ignoring(RARE_CLASS_WARNINGS):
            share = in_this_process if self.design.table.values.size > MOST_CELLS_TO_COPY else in_processes
            return share(partial(self._in_fold, work), range(len(self.folds)), n_jobs, label)

    def _in_fold(self, work: Callable[[int, EncodedFold], Result], number: int) -> Result:
        kind = SparseFold if isinstance(self.design.table, SparseTable) else EncodedFold
        return work(number, kind(*self.design.split(self.folds[number]), self.metric))


def shared_task(
    task: str, selectors: Mapping[str, Estimator], models: Mapping[str, Estimator], scoring: Scoring
) -> str:
    """The task as the arguments state it: outright, through the models or the metric, or through a selector."""
    stated = {task_for(task, list(models.values()), scoring)}
    stated |= {selector.stated_task() for selector in selectors.values() if isinstance(selector, BaseSelector)}
    stated -= {"auto"}
    if len(stated) > 1:
        tasks = " and ".join(map(repr, sorted(stated)))
        raise ValueError(f"The task, selectors, models and metric disagree: they ask for {tasks}. Settle on one.")
    return stated.pop() if stated else "auto"


def by_name(estimators: Any) -> dict[str, Any]:
    """One estimator, a list or a mapping of them, as a mapping."""
    if isinstance(estimators, Mapping):
        return dict(estimators)
    listed = list(estimators) if isinstance(estimators, list | tuple) else [estimators]
    names = [estimator if isinstance(estimator, str) else type(estimator).__name__ for estimator in listed]
    return {
        name if names.count(name) == 1 else f"{name} {names[: number + 1].count(name)}": estimator
        for number, (name, estimator) in enumerate(zip(names, listed, strict=True))
    }
