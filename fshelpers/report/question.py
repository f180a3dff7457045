"""What a user asks of a table: its source, its target, and what is known about its rows and columns."""

import hashlib
import os
from collections.abc import Hashable, Iterable, Mapping
from dataclasses import dataclass, field, replace
from functools import cached_property
from pathlib import Path
from typing import Any, Self

import numpy as np
import pandas as pd

from fshelpers.core.design import Design
from fshelpers.core.messages import check_choice, check_count, check_number
from fshelpers.core.types import Estimator, FeatureNames
from fshelpers.datasets.bundled import bundled_names, load_dataset
from fshelpers.datasets.calendar import CalendarFeature, calendar_features, with_features
from fshelpers.datasets.dataset import Dataset
from fshelpers.datasets.files import column_name, files_of, load_table
from fshelpers.datasets.files.options import as_list
from fshelpers.datasets.files.sources import is_path
from fshelpers.models.decision import Rule
from fshelpers.models.fitting import task_for
from fshelpers.models.metrics import Metric, read_metric
from fshelpers.models.tasks import task_of
from fshelpers.report.costs import among_features, costs_and_groups
from fshelpers.report.data_checks import Remedy, leave_out

# The kinds of fault that a study acts on, in the order in which it does: first how values are read, then which rows
# count, and then how the rows hang together.
SAFEGUARDS = (
    *("gap_code", "survival", "target_outliers", "rare_classes", "synthetic_rows", "time_order", "groups", "batch"),
    *("codes", "near_copies", "repeated_rows", "leak", "test_overlap", "test_units"),
)


@dataclass(frozen=True)
class Question:
    """The table as it was read, and the real names of the columns that the user pointed to.

    `loading` is a Python expression that reads the table again, and `digest` the SHA-256 of the input. `test` is the
    source of a second cohort, and `files` are the paths of all that is read. `time` is True for the rows' own order.
    `costs` go by the name of a feature or of one of the `feature_groups`; both name only features of `data`.

    `source` and `options` are what `load_table` was given. `left_out` are the kinds of fault whose rows are left out
    of `data`, and `clusters` number the rows that must share a fold, where no column says so. `calendar` has
    the features of `data` that come from its dates, and `by` the columns whose groups are scored apart.
    """

    data: Dataset
    loading: str = "data"
    digest: str = ""
    groups: str | None = None
    time: str | bool | None = None
    keep: list[str] = field(default_factory=list)
    task: str = "auto"
    metric: str | None = None
    adjust: list[str] = field(default_factory=list)
    max_features: int | None = None
    costs: dict[str, float] | None = None
    max_cost: float | None = None
    feature_groups: dict[str, list[str]] = field(default_factory=dict)
    model: str | Estimator = "auto"
    test: Any = None
    joins: list[Any] = field(default_factory=list)
    files: list[str] = field(default_factory=list)
    positive: Hashable | None = None
    as_is: list[str] = field(default_factory=list)
    source: Any = None
    options: dict[str, Any] = field(default_factory=dict)
    left_out: list[str] = field(default_factory=list)
    clusters: np.ndarray | None = None
    seed: int = 0
    quick: bool = False
    rule: Rule = Rule()
    horizon: float | None = None
    calendar: list[CalendarFeature] = field(default_factory=list)
    by: list[str] = field(default_factory=list)

    @cached_property
    def design(self) -> Design:
        """The table with all that is known of its rows and features. Every step of a study works on this one."""
        data = self.data
        rows = {"groups": self.row_groups, "time": self.row_times, "sample_weight": data.weights}
        design = Design.read(data.X, data.y, self.task, positive=self.positive, **rows)
        return design.with_roles(self.keep, self.adjust)

    @cached_property
    def chosen_metric(self) -> Metric:
        """The metric that was asked for, or else the one that the task recommends."""
        target = self.design.target
        return read_metric(self.metric or task_of(target).recommended_metric, target)

    @property
    def row_groups(self) -> pd.Series | np.ndarray | None:
        """For each row, the group that it shares a fold with; None if the rows are not grouped."""
        if self.clusters is not None:
            return self.clusters
        return None if self.groups is None else self.data.set_aside[self.groups]

    @property
    def row_times(self) -> pd.Series | bool | None:
        """The time of each row, or True for their own order, or None."""
        return self.data.set_aside[self.time] if isinstance(self.time, str) else self.time

    @property
    def dropped(self) -> list[str]:
        """The columns that were left out on request."""
        return [column_name(self.data, typed) for typed in as_list(self.options.get("drop"))]

    def column(self, name: str) -> pd.Series:
        """Any column but the outcome, row for row. One that was dropped is read only now."""
        data = self.data
        if name in self.dropped:
            others = [other for other in self.dropped if other != name]
            data = _load(self.source, self.options | {"drop": others, "keep": [*self.options.get("keep", []), name]})[0]
            data = self._without_left_out(replace(data, X=data.X.drop(columns=name), set_aside=data.X[[name]]))
        for part in (data.X, data.set_aside):
            if name in part:
                return part[name]
        raise ValueError(f"{name!r} is empty or part of the outcome, so it cannot group the rows. Name another column.")

    def with_calendar(self) -> Self:
        """The question with the weekday, the month and the hour of its dates as further candidates."""
        features = calendar_features(self.data, in_time=self.time is not None)
        return replace(self, data=with_features(self.data, features), calendar=features) if features else self

    def with_remedy(self, kind: str, remedy: Remedy) -> Self:
        """The question as if the user had named the remedy. The source is read again only if its reading changes."""
        more = dict(remedy.options)
        roles = {role: more.pop(role) for role in ("groups", "time") if role in more}
        more["aside"] = [name for name in [*more.get("aside", []), *roles.values()] if name in self.data.X.columns]
        question = replace(self, **roles, adjust=[*self.adjust, *more.pop("adjust", [])])
        if any(more.values()):
            options = self.options | {
                name: _option_values(self.options.get(name)) + new for name, new in more.items() if new
            }
            data, loading = _load(self.source, options)
            data = self._without_left_out(data)
            costs, groups = among_features(data.X.columns, self.costs, self.feature_groups)
            question = replace(
                question, data=data, loading=loading, options=options, costs=costs, feature_groups=groups
            )
        if remedy.left_out is not None:
            data = question.data.take(np.delete(np.arange(len(question.data.X)), remedy.left_out))
            question = replace(question, data=data, left_out=[*self.left_out, kind])
        return question if remedy.clusters is None else replace(question, clusters=remedy.clusters)

    def _without_left_out(self, data: Dataset) -> Dataset:
        for kind in self.left_out:
            data = leave_out(data, kind, self.task)
        return data


def ask(
    source: Any,
    target: str | int | None = None,
    *,
    groups: str | int | None = None,
    time: str | int | None = None,
    keep: FeatureNames = (),
    task: str = "auto",
    metric: str | None = None,
    adjust: FeatureNames = (),
    max_features: int | None = None,
    costs: Any = None,
    max_cost: float | None = None,
    feature_groups: Mapping[str, FeatureNames] | None = None,
    model: str | Estimator = "auto",
    test: Any = None,
    positive: Hashable | None = None,
    as_is: str | Iterable[str] = (),
    seed: int = 0,
    quick: bool = False,
    rule: Rule | None = None,
    horizon: float | None = None,
    by: FeatureNames = (),
    **reading: Any,
) -> Question:
    """Read a bundled table, a file, a frame or a Dataset. `reading` holds further arguments of `load_table`."""
    if groups is not None and time is not None:
        raise ValueError("Give --groups or --time, not both: groups to predict for new subjects, time for later rows.")
    for argument, column in {"target": target, "groups": groups, "time": time}.items():
        if not isinstance(column, str | int | None) or column is False or (column is True and argument != "time"):
            raise ValueError(f"{argument} takes the name of a column. Add its values to the table, and name that.")
    for kind in (as_is := as_list(as_is)):
        check_choice("as_is (--as-is)", kind, SAFEGUARDS)
    if not isinstance(metric, str | None):
        raise ValueError("metric takes the name of a scikit-learn scorer. For a scorer of your own, use AutoSelector.")
    check_count("seed", seed, 0)
    if max_features is not None:
        check_count("max_features", max_features)
    if max_cost is not None:
        check_number("max_cost (--max-cost)", max_cost, closed=True)
    task = task_for(task, [model], metric)
    if task == "survival":
        task = "auto"  # the event says so, and without one the metric is refused
    keep, adjust = as_list(keep), as_list(adjust)
    given = {
        "target": target,
        "task": None if task == "auto" else task,
        "keep": [*keep, *adjust],
        "aside": [column for column in (groups, time) if column is not None and column is not True],
    }
    options = {name: value for name, value in (given | reading).items() if not _is_unset(value)}
    data, loading = _load(source, options)
    joins = as_list(options.get("join", ()))
    known_costs, known_groups = costs_and_groups(data, costs, feature_groups, reading.get("encoding") or "utf-8")
    return Question(
        data,
        loading,
        _digest(source, data),
        groups=None if groups is None else column_name(data, groups),
        time=time if time is None or time is True else column_name(data, time),
        keep=list(dict.fromkeys(column_name(data, typed) for typed in keep)),
        task=task,
        metric=metric,
        adjust=list(dict.fromkeys(column_name(data, typed) for typed in adjust)),
        max_features=max_features,
        costs=known_costs,
        max_cost=None if max_cost is None else float(max_cost),
        feature_groups=known_groups,
        model=model,
        test=test,
        joins=joins,
        files=[os.path.abspath(os.path.expanduser(path)) for path in (source, test, costs, *joins) if is_path(path)],
        positive=positive,
        as_is=as_is,
        source=source,
        options=options,
        seed=seed,
        quick=quick,
        rule=rule or Rule(),
        horizon=horizon,
        by=list(dict.fromkeys(column_name(data, typed) for typed in as_list(by))),
    )


def _option_values(value: Any) -> list[Any]:
    if isinstance(value, Mapping):
        return [f"{column}={code}" for column, codes in value.items() for code in as_list(codes)]
    return as_list(value)


def _is_unset(value: Any) -> bool:
    return value is None or (isinstance(value, list | tuple) and not value)


def _is_bundled(source: Any) -> bool:
    return is_path(source) and str(source).lower() in bundled_names()


def _load(source: Any, options: dict[str, Any]) -> tuple[Dataset, str]:
    """The table, and the expression that reads it. One that was given in memory is called `table` there."""
    arguments = "".join(f", {name}={_as_code(value, name == 'join')}" for name, value in options.items())
    if _is_bundled(source):
        name = str(source).lower()
        source, code = load_dataset(name), f"fs.load_dataset({name!r})"
    else:
        code = _as_code(source, True) if is_path(source) else "table"
    if isinstance(source, Dataset) and not options and _is_named(source):
        return source, code
    data = load_table(source, **options)
    if data.y is None:
        raise ValueError("The table has no target. Name the column to predict with target (--target).")
    return data, f"fs.load_table({code}{arguments})"


def _is_named(data: Dataset) -> bool:
    if not isinstance(data.X, pd.DataFrame) or not isinstance(data.y, pd.Series | pd.DataFrame):
        return False
    return all(isinstance(name, str) for name in [*data.X.columns, *pd.DataFrame(data.y).columns])


def _as_code(value: Any, is_file: bool) -> str:
    """A file goes by its name alone, unless it lies below the working folder: the code is handed over."""
    if isinstance(value, list | tuple):
        return f"[{', '.join(_as_code(part, is_file) for part in value)}]"
    if is_file and is_path(value):
        path = Path(os.path.abspath(os.path.expanduser(value)))
        is_below = not Path(value).expanduser().is_absolute() and path.is_relative_to(Path.cwd())
        return repr(Path(value).as_posix() if is_below else path.name)
    return "other_table" if hasattr(value, "columns") else repr(value)


def _digest(source: Any, data: Dataset) -> str:
    digest = hashlib.sha256()
    if _is_bundled(source):
        table = load_dataset(str(source).lower())
        digest.update(pd.concat([table.X, table.y], axis=1).to_csv(lineterminator="\n").encode())
    elif is_path(source):
        for path in files_of(source):
            with path.open("rb") as file:
                digest = hashlib.file_digest(file, digest.copy)
    else:
        for part in (data.X, data.y):
            digest.update(pd.util.hash_pandas_object(part, index=False).to_numpy().tobytes())
    return digest.hexdigest()
