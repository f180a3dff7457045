"""Who the rows are: the target and the model's features, summed up so that no single row appears."""

from math import floor, log10

import numpy as np
import pandas as pd

from fshelpers.core.disclosure import LEAST_ROWS, middle_mean
from fshelpers.report.aggregates import QUARTILES, central_range
from fshelpers.report.row_groups import MOST_GROUPS, groups_of

MOST_FEATURES = 30
COLUMNS = ["column", "missing", "level", "rows", "share", "median", *QUARTILES]


def participant_table(X: pd.DataFrame, y: pd.Series | pd.DataFrame) -> pd.DataFrame:
    """Each `column`'s number `missing`, and its `median` and quartiles or the `rows` and `share` of each `level`.

    The rows count alike, whatever their weights. The quartiles are rounded outward.
    """
    records = []
    for name, column in [*pd.DataFrame(y).iloc[:, ::-1].items(), *X.iloc[:, :MOST_FEATURES].items()]:
        present = column.dropna().reset_index(drop=True)
        start = str(name), len(column) - len(present)
        if len(present) < LEAST_ROWS:
            records.append((*start, "", len(present), *[np.nan] * 4))
        elif present.dtype.kind in "iuf" and present.nunique() > MOST_GROUPS:
            values = present.to_numpy(dtype=float)
            quartiles = central_range(values, np.ones(len(values)), 0.5)
            records.append((*start, "", len(present), np.nan, _rounded(middle_mean(values), *quartiles), *quartiles))
        else:
            counts = groups_of(present).labels.value_counts(sort=False)
            records += [(*start, level, n, n / len(present), *[np.nan] * 3) for level, n in counts.items() if n]
    return pd.DataFrame(records, columns=COLUMNS)


def _rounded(median: float, low: float, high: float) -> float:
    """To the second digit of the interquartile range, and so a year to the year."""
    return round(median, 1 - floor(log10(min(high - low, 99) or 1)))
