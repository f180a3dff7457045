"""What it costs to measure each feature, and the budget."""

from collections.abc import Hashable, Mapping, Sequence
from decimal import Decimal
from numbers import Real
from typing import Any

import numpy as np
import pandas as pd

from fshelpers.core.table import Table

USUAL_COST = 1.0


def as_cost(cost: Any, name: Hashable) -> float:
    """Refuse anything but a number of 0 or more."""
    if isinstance(cost, bool) or not isinstance(cost, Real | Decimal) or not 0 <= float(cost) < np.inf:
        raise ValueError(f"The cost of {name!r} is {cost!r}. Give a number of 0 or more.")
    return float(cost)


def read_costs(given: Any, table: Table, groups: Mapping[Hashable, tuple[int, ...]], free: Sequence[int]) -> np.ndarray:
    """A cost for each feature, from a mapping by the name of a feature or of a group.

    Each member of a group bears the group's one cost: its own, or else the highest that any member was given.
    The features that are `free`, such as covariates, add nothing to it.
    """
    if not isinstance(given, Mapping | pd.Series):
        raise ValueError(f"costs must be a dict from a feature or a group to its cost; got {given!r}.")
    costs = np.full(len(table.names), np.nan)
    of_groups = {}
    for name, cost in given.items():
        if name in groups:
            of_groups[name] = as_cost(cost, name)
        else:
            costs[table.positions([name], "costs")] = as_cost(cost, name)
    costs[list(free)] = np.nan
    for name, members in groups.items():
        costs[list(members)] = of_groups.get(name, np.fmax.reduce(costs[list(members)]))
    return np.nan_to_num(costs, nan=USUAL_COST)
