"""A target that may have been taken for the wrong kind, or that has a few wild values or stray classes."""

import numpy as np
import pandas as pd

from fshelpers.core.messages import listed, plural
from fshelpers.core.table import Table
from fshelpers.core.target import Target
from fshelpers.core.target.outliers import MOST_NAMED, find_slips
from fshelpers.core.target.reading import MOST_NUMBERED_CLASSES
from fshelpers.core.target.strays import LEAST_ROWS, stray_classes
from fshelpers.core.types import RowValues
from fshelpers.datasets.dataset import Dataset
from fshelpers.report.data_checks.trap import Remedy, Trap, flag, trap_on

CHANCE = 0.001


def target_outliers(data: Dataset, table: Table, target: Target) -> list[Trap]:
    """Values of a numeric target that lie far beyond all others. They are slips unless a feature accounts for them."""
    rows = target.outliers()
    if not rows.size:
        return []
    name = str(data.y.name)
    shown = ", ".join(f"{row} ({value:,.6g})" for row, value in data.y.iloc[rows[:MOST_NAMED]].items())
    counting = ", counted from 0" if data.y.index.equals(pd.RangeIndex(len(data.y))) else ""
    private = f"The outliers of {name!r} by row{counting}: {shown}{' and more' if len(rows) > MOST_NAMED else ''}."
    seen = f"{name!r} has outliers far beyond all its other values, in {plural(len(rows), 'row')}."
    message = (
        f"{seen} Check them for a slip of the unit. They are winsorised (moved to the nearest other value) for the "
        "selection, but count in full in the score."
    )
    done = f"{seen} They may be slips of the unit, and would decide the score, so those rows were left out."
    are_slips = find_slips(target.values).size and not _stand_out_in_a_feature(table, rows)
    remedy = Remedy(done, left_out=rows) if are_slips else None
    return [Trap("target_outliers", (name,), message, remedy=remedy, private=private)]


def _stand_out_in_a_feature(table: Table, rows: np.ndarray) -> bool:
    """Whether they all share a rare level, or all lie in one tail of a number."""
    own, values = table.values[rows], table.values
    lowest, highest = own.min(axis=0), own.max(axis=0)
    in_a_tail = np.minimum((values >= lowest).mean(axis=0), (values <= highest).mean(axis=0))
    in_a_level = np.where(lowest == highest, (values == lowest).mean(axis=0), 1)
    shares = np.where(np.isnan(lowest), 1, np.where(table.categorical, in_a_level, in_a_tail))
    return bool(shares.min() ** len(rows) * len(shares) < CHANCE)


def rare_classes(target: Target, target_name: object, groups: RowValues | None) -> list[Trap]:
    """Classes that cannot appear in every fold. A few stray rows beside real classes can be done without."""
    if target.classes is None:
        return []
    advice = "Merge them with a related class, or collect more."
    if (strays := stray_classes(target.values)).size:
        rows = np.flatnonzero(np.isin(target.values, strays))
        classes = "a class" if len(strays) == 1 else f"{len(strays)} classes"
        seen = f"{str(target_name)!r} has {plural(len(rows), 'row')} in {classes} too rare to learn or to validate."
        remedy = Remedy(f"{seen} Those rows were left out, so the model never predicts such a class.", left_out=rows)
        private = f"The rare classes of {str(target_name)!r} are {listed(target.classes[strays])}."
        return [Trap("rare_classes", (str(target_name),), f"{seen} {advice}", remedy=remedy, private=private)]
    units = np.arange(len(target.values)) if groups is None else np.asarray(groups)
    rare = target.classes[pd.Series(units).groupby(target.values).nunique().to_numpy() < LEAST_ROWS]
    if not len(rare):
        return []
    message = (
        f"In {{}}, fewer than {LEAST_ROWS} {'rows' if groups is None else 'groups'} belong to {listed(rare)}: too few "
        f"to learn or to validate, so the score says little about them. {advice}"
    )
    return trap_on("rare_classes", [target_name], message)


def counts_or_classes(data: Dataset, target: Target) -> list[Trap]:
    """A few whole numbers, which the values alone cannot show to be classes, counts or ratings."""
    y = data.y
    if target.task == "survival" or y.dtype.kind not in "iuf" or (y % 1).any():
        return []
    if not 2 < (distinct := y.nunique()) <= min(MOST_NUMBERED_CLASSES, len(y) / 2):
        return []
    seen = f"{{}} holds {distinct} different whole numbers, which were read as"
    if target.is_class:
        message = f"{seen} classes without an order. If they are counts or ratings, use {flag('task', 'regress')}."
    else:
        message = (
            f"{seen} counts, since they tail off as counts do. If they label classes, use {flag('task', 'classify')}."
        )
    return trap_on("target_kind", [y.name], message)
