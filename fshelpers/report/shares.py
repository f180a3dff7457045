"""Shares of held-out rows, such as a sensitivity or a coverage, with intervals that respect subjects and time."""

import numpy as np
import pandas as pd

from fshelpers.report.aggregates import repeats_of
from fshelpers.report.verdict import Score
from fshelpers.stats.intervals import kish_rows, wilson

ROWS_FOR_THIRDS = 30


def share_of(hits: pd.Series, rows: pd.DataFrame, repeats: float = 1) -> Score:
    """The weighted share of these rows that are hits. `rows` have `row`, `weight` and their independent `unit`.

    The interval is Wilson's, for as many independent rows as would vary as much as the units do. `repeats` of the
    validation sharpen the share, but add no rows: one that is here in half of them counts as half a row.
    """
    rows = rows.assign(hit=hits[rows.index].astype(float))
    if not rows["weight"].any():
        return Score(np.nan, np.nan, np.nan)
    share = float(np.average(rows["hit"], weights=rows["weight"]))
    once = rows.drop_duplicates("row")
    own = float(np.average(once["hit"], weights=once["weight"]))
    deviations = (once["weight"] * (once["hit"] - own)).groupby(once["unit"]).sum()
    variance = len(deviations) * deviations.var() / once["weight"].sum() ** 2
    if 0 < own < 1 and variance > 1e-18:
        effective = own * (1 - own) / variance
        effective = min(effective, len(once)) if len(deviations) < len(once) else effective
    else:
        effective = kish_rows(once.groupby("unit")["weight"].sum().to_numpy())
    low, high = wilson(share, effective * len(rows) / repeats / len(once))
    return Score(share, max(low, 0.0), min(high, 1.0))


def decision_table(rows: pd.DataFrame, positive: object) -> pd.DataFrame:
    """For each `measure` of the predicted classes, its `value` from `low` to `high`."""
    actual, flagged = rows["truth"] == positive, rows["prediction"] == positive
    repeats = repeats_of(rows)
    measures = {
        "flagged": share_of(flagged, rows, repeats),
        "sensitivity": share_of(flagged, rows[actual], repeats),
        "specificity": share_of(~flagged, rows[~actual], repeats),
        "positive predictive value": share_of(actual, rows[flagged], repeats),
        "negative predictive value": share_of(~actual, rows[~flagged], repeats),
    }
    return pd.DataFrame(
        [(name, *share) for name, share in measures.items()], columns=["measure", "value", "low", "high"]
    )


def coverage_table(rows: pd.DataFrame) -> pd.DataFrame:
    """For all rows and each third of the predictions: the share `covered`, `low` to `high`, and the mean `width`."""
    inside = rows["truth"].between(rows["low"], rows["high"])
    third = np.minimum(3 * rows["prediction"].rank(pct=True, method="first"), 2).astype(int)
    parts = {"all rows": rows}
    if rows["row"].nunique() >= ROWS_FOR_THIRDS:
        parts |= {f"{name} third": rows[third == place] for place, name in enumerate(("lowest", "middle", "highest"))}
    repeats = repeats_of(rows)
    records = [
        (name, *share_of(inside, part, repeats), np.average(part["high"] - part["low"], weights=part["weight"]))
        for name, part in parts.items()
    ]
    return pd.DataFrame(records, columns=["predictions", "covered", "low", "high", "width"])
