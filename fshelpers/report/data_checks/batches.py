"""A batch, plate or site that goes with the target, so that whatever tells batches apart seems to predict it."""

import re

import numpy as np
import pandas as pd

from fshelpers.core.levels import MOST_LEVELS
from fshelpers.core.table import Table
from fshelpers.core.target import Target
from fshelpers.datasets.dataset import Dataset
from fshelpers.report.data_checks.trap import Remedy, Trap, flag, numeric_ranks, some_rows, variance_between

_TECHNICAL = "batch|plate|scanner|flow.?cell"
_PLACE = "site|cent(?:re|er)|lab|laboratory|hospital|clinic|institution|inst|run|lot|chip|slide|lane|instrument"
_WHOSE = "study|trial|clinical|recruit[a-z]*|enrol[a-z]*|seq|sequencing|processing|collection|source|assay|reagent"
_NUMBER = r"[\W_]?(?:id|no\.?|nr|num|number|name|code)"
_NAME = re.compile(
    rf".*(?<!tem)(?:{_TECHNICAL})(?:{_NUMBER}|[\W_]?\d+)?|(?:(?:{_WHOSE})[\W_]?)?(?:{_PLACE})(?:{_NUMBER})?", re.I
)
_LABEL = re.compile(rf"(?:{_TECHNICAL}|{_PLACE})[\W_]?(\d+|[a-z])", re.I)
ANSWERS = {"yes", "no", "true", "false"}
MAY_BE_TICKS = {"hospital", "clinic", "lab", "institution"}  # as in "was in hospital"
ROWS_A_BATCH = 4
LEAST_SHARE = 0.02  # of a variance
LEVEL = 0.05


def names_a_batch(column: pd.Series) -> bool:
    """Whether the column's name or its labels say so, and it has few enough values."""
    if column.dtype.kind in "mMb" or not (column.dtype.kind == "O" or is_named_as_batch(str(column.name))):
        return False
    values = column.dropna().unique()
    if not 2 <= len(values) <= min(MOST_LEVELS, len(column) / ROWS_A_BATCH):
        return False
    if column.dtype.kind != "O":
        is_a_tick = str(column.name).lower() in MAY_BE_TICKS and set(values) == {0, 1}
        return not is_a_tick and not (np.asarray(values, dtype=float) % 1).any()
    labels = [str(value).lower() for value in values]
    return ANSWERS.isdisjoint(labels) and (is_named_as_batch(str(column.name)) or all(map(_LABEL.fullmatch, labels)))


def is_named_as_batch(name: str) -> bool:
    """Whether the name is one such as "batch", "plate_no" or "study site"."""
    return bool(_NAME.fullmatch(name))


def confounded_batches(data: Dataset, target: Target) -> list[Trap]:
    """Features that name a batch and go with the target. The remedy makes each a covariate."""
    names = [name for name, dtype in data.X.dtypes.items() if dtype.kind == "O" or is_named_as_batch(str(name))]
    traps = []
    for name, column in data.X.loc[:, data.X.columns.isin(names)].items():
        if names_a_batch(column) and _goes_with(column, target):
            seen = f"{name!r} goes with the target, so any feature that differs between its batches or sites would too."
            done = f"{seen} It was therefore made a covariate, and the answer is what the features add within one. "
            done += "A new file needs that column too."
            options = {"adjust": [name], "categorical": [name] * (column.dtype.kind != "O")}
            message = f"{seen} For the answer within one, use {flag('adjust', name)}."
            traps.append(Trap("batch", (str(name),), message, remedy=Remedy(done, options)))
    return traps


def numbered_batch(column: pd.Series) -> list[Trap]:
    """A covariate that numbers the batches. As a straight line it would explain little of their differences."""
    if column.dtype.kind not in "iuf" or column.nunique() < 3 or not names_a_batch(column):
        return []
    seen = f"The numbers in {column.name!r} name batches or sites, and have no order."
    remedy = Remedy(f"{seen} They were read as labels.", {"categorical": [column.name]})
    return [Trap("codes", (str(column.name),), f"{seen} Use {flag('categorical', column.name)}.", remedy=remedy)]


def dropped_batch(column: pd.Series, table: Table, target: Target) -> list[Trap]:
    """A batch that is no feature, although it goes with the target and the features still tell it."""
    if not (names_a_batch(column) and _goes_with(column, target) and _shifts(column, table, target)):
        return []
    message = (
        f"{column.name!r} is left out, but it goes with the target, and the features differ between its batches or "
        "sites. So they would seem to predict the target even if they said nothing of it. For the answer within one, "
        f"use {flag('adjust', column.name)} and do not drop it. If the differences are real and will hold for "
        f"new rows, add {flag('as_is', 'batch')}."
    )
    return [Trap("batch", (str(column.name),), message)]


def _goes_with(column: pd.Series, target: Target) -> bool:
    rows = some_rows(len(column))
    share, p_value = variance_between(target.take(rows).ranked().matrix(), pd.factorize(column)[0][rows])
    return share >= LEAST_SHARE and p_value < LEVEL


def _shifts(column: pd.Series, table: Table, target: Target) -> bool:
    """Whether the batch explains some number beyond what the target does. If it equals the target, none can tell."""
    rows = some_rows(len(column))
    codes, outputs = pd.factorize(column)[0][rows], target.take(rows).ranked().matrix()
    if variance_between(outputs, codes)[0] > 1 - 2 * LEVEL:
        return True
    ranks, known = numeric_ranks(table.take(rows))[0], np.column_stack([np.ones(len(rows)), outputs])
    rest = ranks - known @ np.linalg.lstsq(known, ranks)[0]
    tests = [variance_between(one[:, None], codes) for one in rest.T]
    return any(share >= LEAST_SHARE and p_value < LEVEL / len(tests) for share, p_value in tests)
