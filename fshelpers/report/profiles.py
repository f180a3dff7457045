"""How the target varies with one feature."""

import numpy as np
import pandas as pd

from fshelpers.core.disclosure import middle_mean
from fshelpers.core.target import Target
from fshelpers.report.aggregates import OTHER
from fshelpers.report.presenters import PRESENTERS
from fshelpers.report.row_groups import MISSING, groups_of

COLUMNS = ["group", "middle", "rows", "class", "value"]


def target_profile(column: pd.Series, target: Target, weights: np.ndarray | None = None) -> pd.DataFrame:
    """One row for each range or level of the feature, and one for its missing values.

    Each `group` has its `rows`, and a range has its median as `middle`. The `value` is a numeric target's mean, with
    its quartiles; or the share of the positive `class` or the rate of events, with a 95% interval from `low` to `high`.
    With more than two classes, a group has a row for each. Levels without an order of their own are sorted by value.

    Every group has at least five rows. Rarer levels, and a few missing values, join another group, whose name says so:
    if they were left out, their values could be found by subtraction from the total.
    """
    weights = np.ones(len(column)) if weights is None else weights
    column = column.reset_index(drop=True)
    column = column[weights > 0]
    groups, ordered, ranges = groups_of(column)
    presenter = PRESENTERS[target.task]
    summarise = presenter.group_summary(target)
    records = []
    for group, part in column.groupby(groups, observed=True):
        rows = part.index.to_numpy()
        median = middle_mean(part.dropna().to_numpy(dtype=float)) if ranges and group != MISSING else np.nan
        records += [(group, median, len(rows), *found) for found in summarise(rows, weights[rows])]
    profile = pd.DataFrame(records, columns=[*COLUMNS, *presenter.profile_ends])
    if ordered:
        return profile
    level = profile.groupby("group")["value"].transform("first").mask(profile["group"].isin([OTHER, MISSING]), np.inf)
    return profile.loc[level.sort_values(kind="stable").index].reset_index(drop=True)
