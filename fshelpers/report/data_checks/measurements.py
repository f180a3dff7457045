"""The rows as points in space, for the checks that compare one row with another."""

import numpy as np

from fshelpers.core.table import Table
from fshelpers.core.target import Target
from fshelpers.report.data_checks.trap import LEAST_ROWS

MOST_DIMENSIONS = 30
COLUMNS_TRIED = 300
ROWS_TRIED = 1000


def standardised_measurements(table: Table) -> np.ndarray:
    """Rows by some of the numeric features that have many values, none of them common, and few missing."""
    numeric = np.flatnonzero(~table.categorical)
    step = 1 + len(table.values) // ROWS_TRIED
    usable = [
        spot for spot in numeric[:: 1 + len(numeric) // COLUMNS_TRIED] if _is_measured(table.values[::step, spot])
    ]
    values = table.values[:, usable[:: 1 + len(usable) // (MOST_DIMENSIONS + 1)]].astype(float)
    return np.nan_to_num((values - np.nanmean(values, axis=0)) / np.nanstd(values, axis=0))


def rows_by_class(target: Target) -> list[np.ndarray]:
    """The positions of each class that is not tiny; all rows, if the target has no classes."""
    strata = target.class_codes
    return [np.flatnonzero(strata == code) for code in np.flatnonzero(np.bincount(strata) >= LEAST_ROWS)]


def _is_measured(values: np.ndarray) -> bool:
    counts = np.unique(values[~np.isnan(values)], return_counts=True)[1]
    return bool(len(counts) >= LEAST_ROWS and counts.sum() > 0.9 * len(values) and counts.max() < len(values) / 4)
