"""The errors of held-out predictions of a number, as tables in which no row's own value appears."""

import numpy as np
import pandas as pd

from fshelpers.core.disclosure import LEAST_ROWS
from fshelpers.core.round_numbers import equal_shares, range_of, round_cuts, with_ends
from fshelpers.report.aggregates import DECILES, QUARTILES, central_range

MOST_RANGES = 20
MOST_BARS = 30
ROWS_FOR_DECILES = 20


def residual_tables(rows: pd.DataFrame) -> dict[str, pd.DataFrame]:
    """The `residuals` by prediction and a histogram of the `errors`, from rows of `truth`, `prediction` and `weight`.

    `residuals` has, for each range of the prediction, its `rows` and their mean `prediction` and `truth`. The middle
    half of their residuals lies between the quartiles, and if there are enough rows 80% lie between the deciles.
    `errors` has the `rows` and the `share` whose residual is `from` one value `to` under another.
    """
    rows = rows.loc[rows["weight"] > 0, ["truth", "prediction", "weight"]].astype(float).dropna()
    if len(rows) < LEAST_ROWS:
        return {}
    rows["residual"] = rows["truth"] - rows["prediction"]
    return {"residuals": _by_prediction(rows), "errors": _histogram(rows)}


def _by_prediction(rows: pd.DataFrame) -> pd.DataFrame:
    count = int(np.clip(np.sqrt(len(rows) / 2.5), 2, MOST_RANGES))
    cuts = round_cuts(rows["prediction"], equal_shares(count))
    records = []
    for _, part in rows.groupby(range_of(rows["prediction"], cuts)):
        means = np.average(part[["prediction", "truth"]], axis=0, weights=part["weight"])
        half, most = (central_range(part["residual"], part["weight"], share) for share in (0.5, 0.8))
        records.append((len(part), *means, *half, min(most[0], half[0]), max(most[1], half[1])))
    table = pd.DataFrame(records, columns=["rows", "prediction", "truth", *QUARTILES, *DECILES])
    if table["rows"].min() < ROWS_FOR_DECILES:
        table[list(DECILES)] = np.nan
    return table


def _histogram(rows: pd.DataFrame) -> pd.DataFrame:
    """Bars of about one width, but wider in the tails, where that would hold too few rows."""
    residuals = np.sort(rows["residual"])
    count = int(np.clip(np.sqrt(len(rows)), 2, MOST_BARS))
    low, high = np.quantile(residuals, [0.005, 0.995])
    grid = np.linspace(low, high, count + 1)[1:-1]
    cuts = round_cuts(residuals, np.searchsorted(residuals, grid) / len(rows))
    edges = with_ends(residuals, cuts)
    bars = range_of(rows["residual"], cuts)
    shares = np.bincount(bars, rows["weight"]) / rows["weight"].sum()
    return pd.DataFrame({"from": edges[:-1], "to": edges[1:], "rows": np.bincount(bars), "share": shares})
