"""A study's `costs` and `feature_groups`, under the real names of the features."""

from collections import defaultdict
from collections.abc import Iterable, Mapping
from decimal import Decimal
from numbers import Integral
from typing import Any

import pandas as pd

from fshelpers.core.costs import as_cost
from fshelpers.core.messages import nearest_names
from fshelpers.datasets.dataset import Dataset
from fshelpers.datasets.files.costs import Entry, read_cost_table
from fshelpers.datasets.files.formats.frames import ArrowStream
from fshelpers.datasets.files.options import as_list
from fshelpers.datasets.files.reading import as_frame
from fshelpers.datasets.files.sheet import name_key, tidy
from fshelpers.datasets.files.sources import is_path

Costs = dict[str, float]
Groups = dict[str, list[str]]


class _Names:
    """Finds a name however it is spelt. Unlike `column_name`, it never takes a text such as "3" for a position."""

    def __init__(self, names: Iterable[object]) -> None:
        self.names = list(map(str, names))
        self._alike = defaultdict(list)
        for name in self.names:
            self._alike[_key(name)].append(name)

    def find(self, typed: object) -> str | None:
        text = tidy(str(typed))
        alike = self._alike.get(_key(text), [])
        if len(alike) == 1:
            return alike[0]
        if text in alike:
            return text
        is_position = isinstance(typed, Integral) and -len(self.names) <= int(typed) < len(self.names)
        return self.names[int(text)] if is_position and not isinstance(typed, bool) else None


def _key(name: str) -> str:
    """A spreadsheet turns the name 007 into 7, and 1.50 into 1.5."""
    return str(Decimal(name).normalize()) if name.replace(".", "", 1).isdecimal() else name_key(tidy(name))


def costs_and_groups(
    data: Dataset, costs: Any, feature_groups: Any, encoding: str = "utf-8"
) -> tuple[Costs | None, Groups]:
    """The costs by feature or group, and the members of each group, those of a table of costs included."""
    if costs is None and feature_groups is None:
        return None, {}
    columns = _Names(as_frame(data).columns if data.columns is None else data.columns.index)
    groups = _given_groups(feature_groups, columns)
    entries = [] if costs is None else _entries(costs, columns, _Names(groups), encoding)
    spellings = {_key(name): name for name in groups}
    for entry in entries:
        if entry.group and entry.group not in groups:
            groups.setdefault(spellings.setdefault(_key(entry.group), entry.group), [])
    group_names = _Names(groups)
    of_features: Costs = {}
    of_groups: Costs = {}
    for typed, cost, typed_group in entries:
        feature = columns.find(typed)
        group = group_names.find(typed_group or str(typed)) if typed_group or feature is None else None
        if feature is not None:
            _set_once(of_features, feature, cost, f"{feature!r} has two costs", "Name it once.")
            if group is not None:
                groups[group].append(feature)
        elif group is None or (typed and group_names.find(str(typed)) != group):
            raise ValueError(_unknown(typed, cost, [*columns.names, *groups]))
        if group is not None:
            remedy = "A group is paid for once: give that cost on one of its rows, or the same on all."
            _set_once(of_groups, group, cost, f"The group {group!r} has two costs", remedy)
    _check_groups(groups, columns)
    shared = {member for group in of_groups for member in groups[group]}
    found = {name: cost for name, cost in of_features.items() if name not in shared} | of_groups
    return among_features(data.X.columns, None if costs is None else found, groups)


def among_features(
    names: Iterable[str], costs: Mapping[str, float] | None, groups: Mapping[str, Any]
) -> tuple[Costs | None, Groups]:
    """The same without the columns that are no candidates, and without the groups that this leaves empty."""
    features = set(names)
    members = {name: [one for one in dict.fromkeys(group) if one in features] for name, group in groups.items()}
    left = {name: group for name, group in members.items() if group}
    if costs is None:
        return None, left
    return {name: cost for name, cost in costs.items() if name in features or name in left}, left


def without_cost(candidates: Iterable[str], costs: Costs | None, groups: Groups) -> list[str]:
    """The groups, and the features outside any, that have no stated cost. A covariate's cost counts for nothing."""
    group_of = {member: name for name, members in groups.items() for member in members}
    paid_as = {name: group_of.get(name, name) for name in candidates}
    stated = {paid_as.get(name, name) for name in costs or {}}
    return [name for name in dict.fromkeys(paid_as.values()) if name not in stated]


def _given_groups(given: Any, columns: _Names) -> Groups:
    if given is None:
        return {}
    if not isinstance(given, Mapping):
        raise ValueError(f"feature_groups must be a dict from a name to a list of features; got {given!r}.")
    groups: Groups = {str(name): [] for name in given}
    for name, members in given.items():
        for typed in as_list(members):
            if (feature := columns.find(typed)) is None:
                nearest = nearest_names(typed, columns.names)
                raise ValueError(f"The group {name!r} names {typed!r}, but the dataset has no such column. {nearest}")
            groups[str(name)].append(feature)
    return groups


def _entries(costs: Any, columns: _Names, groups: _Names, encoding: str) -> list[Entry]:
    if isinstance(costs, Mapping | pd.Series):
        # A group's name comes before a column's, and both before a position.
        return [
            Entry("", _checked(name, cost), str(name))
            if str(name) in groups.names
            else Entry(name, _checked(name, cost))
            for name, cost in costs.items()
        ]
    if is_path(costs) or isinstance(costs, pd.DataFrame | ArrowStream):
        return read_cost_table(costs, lambda text: bool(columns.find(text) or groups.find(text)), encoding)
    raise ValueError(
        f"costs must be a dict from a feature to its cost, a Series, a DataFrame or a path; got {type(costs).__name__}."
    )


def _checked(name: object, cost: Any) -> float | None:
    return None if pd.isna(cost) is True else as_cost(cost, name)


def _set_once(costs: Costs, name: str, cost: float | None, fault: str, remedy: str) -> None:
    if cost is not None and costs.setdefault(name, cost) != cost:
        raise ValueError(f"{fault}, {costs[name]:.12g} and {cost:.12g}. {remedy}")


def _unknown(typed: object, cost: float | None, names: list[str]) -> str:
    if typed == "":
        return f"The cost {cost} has no name beside it. Name its feature, or delete the row."
    return f"The costs name {typed!r}, which is no column of the dataset and no group. {nearest_names(typed, names)}"


def _check_groups(groups: Groups, columns: _Names) -> None:
    homes: dict[str, str] = {}
    for name, members in groups.items():
        if name in columns.names and name not in members:
            raise ValueError(f"The group {name!r} has the name of a column that is not in it. Rename the group.")
        for member in members:
            if homes.setdefault(member, name) != name:
                raise ValueError(
                    f"{member!r} is in the groups {homes[member]!r} and {name!r}. Put it in one, or merge the groups."
                )
