"""Rows that only add up other rows. They are known by their numbers, whatever they are called."""

import numpy as np

from fshelpers.datasets.files.infer import Column

LEAST_TERMS = 5


def total_rows(columns: list[Column], rows: int) -> list[int]:
    """The first or last row if it is the sum of all others, and rows labelled a total that sum the rows above them."""
    numbers = [column.values for column in columns if column.kind == "number"][:100]
    others, found, start = np.ones(rows, dtype=bool), [], 0
    for row in _labelled(columns, rows):
        if _adds_up(numbers, row, slice(start, row), least_terms=2):
            found.append(int(row))
            others[row], start = False, row + 1
    for row in (rows - 1, 0):
        if others[row] and _adds_up(numbers, row, others & (np.arange(rows) != row), LEAST_TERMS):
            found.append(row)
            others[row] = False
    return sorted(found)


def _labelled(columns: list[Column], rows: int) -> np.ndarray:
    marked = np.zeros(rows, dtype=bool)
    for labels in [column.labels for column in columns if column.kind == "category"][:3]:
        marked |= labels.isin([label for label in labels.categories if "total" in label.casefold()])
    return np.flatnonzero(marked)[:1000]


def _adds_up(numbers: list[np.ndarray], row: int, terms: slice | np.ndarray, least_terms: int) -> bool:
    """Whether it does in most of the columns that the row fills. A sum of hardly any terms may be luck."""
    filled = [(values[row], np.nan_to_num(values[terms])) for values in numbers if np.nan_to_num(values[row])]
    sums = [np.count_nonzero(parts) >= least_terms and abs(parts.sum() / total - 1) < 1e-3 for total, parts in filled]
    return bool(sum(sums) > len(sums) / 2)
