"""Held-out predictions of classes, as tables in which no single row appears."""

from collections.abc import Hashable

import numpy as np
import pandas as pd

from fshelpers.core.disclosure import LEAST_ROWS
from fshelpers.core.round_numbers import equal_shares, range_of, round_cuts
from fshelpers.models.tasks.classification import probability_column
from fshelpers.report.aggregates import repeats_of, weighted_mean
from fshelpers.stats.intervals import kish_rows, wilson

MOST_CURVES = 6
MOST_CLASSES = 16
CURVE_POINTS = 150
MOST_BINS = 10
ROWS_A_BIN = 15


def class_tables(rows: pd.DataFrame, positive: Hashable | None) -> dict[str, pd.DataFrame]:
    """The `confusion` of the classes and, if the model gives probabilities, their `curves` and `calibration`.

    A class of fewer than five rows is not shown.
    """
    rows = rows[rows["weight"] > 0]
    sizes = rows.drop_duplicates("row")["truth"].value_counts()
    common = sizes.index[sizes >= LEAST_ROWS]
    if len(common) < 2:
        return {}
    tables = {"confusion": _confusion(rows, common[:MOST_CLASSES].sort_values())}
    shown = [positive] if positive is not None else common[:MOST_CURVES].tolist()
    columns = {label: probability_column(label) for label in shown}
    if all(column in rows and rows[column].notna().all() for column in columns.values()):
        for name, summarise in (("curves", _curve), ("calibration", _calibration)):
            parts = {str(label): summarise(rows, rows["truth"] == label, rows[columns[label]]) for label in shown}
            tables[name] = pd.concat(parts, names=["class"]).reset_index(level=0).reset_index(drop=True)
    return tables


def _confusion(rows: pd.DataFrame, classes: pd.Index) -> pd.DataFrame:
    """`rows` is an average over the repeats of the validation."""
    pairs = pd.MultiIndex.from_product([classes, classes], names=["truth", "prediction"])
    rows = rows.assign(rows=1 / rows.groupby("row")["row"].transform("size"))
    cells = rows.groupby(["truth", "prediction"])[["rows", "weight"]].sum().reindex(pairs, fill_value=0).reset_index()
    shares = cells["weight"] / cells["truth"].map(rows.groupby("truth")["weight"].sum())
    return cells.drop(columns="weight").assign(share=shares).astype({"truth": str, "prediction": str})


def _least_predictions(rows: pd.DataFrame) -> int:
    """So many predictions are surely of five rows, although each repeat of the validation predicts a row again."""
    return LEAST_ROWS * int(rows["row"].value_counts().max())


def _curve(rows: pd.DataFrame, actual: pd.Series, probability: pd.Series) -> pd.DataFrame:
    """The result of flagging the rows at or above each round threshold. The first point flags none."""
    weights = rows["weight"].to_numpy()
    cases, others = weights * actual.to_numpy(), weights * ~actual.to_numpy()
    # Points are spread evenly along the ROC curve, which gives a rare class as many as the others.
    along = (cases / cases.sum() + others / others.sum())[np.argsort(probability.to_numpy())].cumsum() / 2
    shares = np.searchsorted(along, equal_shares(CURVE_POINTS)) / len(rows)
    cuts = round_cuts(probability, shares, _least_predictions(rows))
    ranges = range_of(probability, cuts)
    found, false = (pd.Series([0, *np.bincount(ranges, part)[::-1].cumsum()]) for part in (cases, others))
    thresholds, whole = pd.Series([1.0, *cuts[::-1], 0.0]), weights.sum()
    return pd.DataFrame(
        {
            "threshold": thresholds,
            "false_positive_rate": false / false.iloc[-1],
            "sensitivity": found / found.iloc[-1],
            "precision": found / (found + false),
            "flagged": (found + false) / whole,
            "lift": found / (found + false) / (found.iloc[-1] / whole),
            "net_benefit": (found - false * thresholds / (1 - thresholds)) / whole,
        }
    )


def _calibration(rows: pd.DataFrame, actual: pd.Series, probability: pd.Series) -> pd.DataFrame:
    """Equally full bins. A row that was predicted in several repeats counts once in the interval."""
    repeats = repeats_of(rows)
    count = int(np.clip(len(rows) / repeats // ROWS_A_BIN, 2, MOST_BINS))
    bins = []
    cuts = round_cuts(probability, equal_shares(count), _least_predictions(rows))
    for _, part in rows.groupby(range_of(probability, cuts)):
        weights = part["weight"]
        observed = weighted_mean(actual[part.index], weights)
        low, high = wilson(observed, kish_rows(weights.to_numpy()) / repeats)
        bins.append((weighted_mean(probability[part.index], weights), observed, low, high, round(len(part) / repeats)))
    return pd.DataFrame(bins, columns=["predicted", "observed", "low", "high", "rows"])
