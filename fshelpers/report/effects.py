"""The table of effects without those that would describe single rows."""

import numpy as np
import pandas as pd

from fshelpers.core.design import Design
from fshelpers.core.disclosure import LEAST_ROWS
from fshelpers.evaluation.effects.classes import MOST_ESTIMATED_CLASSES, in_largest_classes
from fshelpers.evaluation.effects.contrasts import contrasts_of

RARE = "(rare levels)"
TOO_FEW = f"Not shown, since it rests on fewer than {LEAST_ROWS} rows."


def rests_on_few_rows(effects: pd.DataFrame, design: Design) -> pd.Series:
    """Whether each effect is of a rare level, or of a number that has one value in all but a few rows."""
    design = in_largest_classes(design, MOST_ESTIMATED_CLASSES)
    design = design if design.weights is None else design.take(np.flatnonzero(design.weights))
    rare = set()
    for name in effects["feature"].unique():
        for contrast in contrasts_of(design.table, design.table.names.get_loc(name)):
            if contrast.rests_on_few_rows:
                rare.add((name, _text(contrast.level)))
    keys = zip(effects["feature"], effects["level"].map(_text), strict=True)
    return pd.Series([key in rare for key in keys], index=effects.index, dtype=bool)


def without_single_rows(effects: pd.DataFrame, is_rare: pd.Series, class_counts: dict[str, int]) -> pd.DataFrame:
    """A feature's rare effects become one row without an estimate. Those on a rare class go, unless they are all."""
    rare_classes = tuple(f"{label} against " for label, count in class_counts.items() if count < LEAST_ROWS)
    of_rare_class = effects["outcome"].map(_text).astype(str).str.startswith(rare_classes)
    if of_rare_class.any() and not of_rare_class.all():
        effects, is_rare = effects[~of_rare_class], is_rare[~of_rare_class]
    effects = effects.astype({"level": object, "reference": object, "note": object})
    at_median = effects["reference"].map(_text).astype(str).str.startswith("the median, ")
    effects.loc[at_median, "reference"] = "the median"
    effects.loc[is_rare, ["estimate", "low", "high", "direction", "note"]] = [np.nan, np.nan, np.nan, 0, TOO_FEW]
    effects.loc[is_rare, ["step", "reversed"]] = [np.nan, False]
    effects.loc[is_rare & effects["level"].notna() & ~at_median, "level"] = RARE
    # Where the most frequent level is rare, they all are.
    all_rare = (effects["level"] == RARE).groupby(effects["feature"]).transform("all")
    effects.loc[all_rare, "reference"] = "the others"
    repeated = is_rare & effects[["feature", "level"]].astype(str).duplicated()
    return effects[~repeated].reset_index(drop=True)


def _text(label: object) -> str:
    return "" if label is None or label != label else str(label)
