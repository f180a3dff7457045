"""A table's columns as contiguous rows of floats: a few at a time, and on one scale."""

from collections.abc import Callable

import numpy as np
import pandas as pd

from fshelpers.core.table import Schema, Table
from fshelpers.core.target import Target
from fshelpers.core.threads import run_in_slices
from fshelpers.information.compiled import kernel

FAR = 2.0**40
PADDING = 16
CACHE_LINE = 8
CELLS_A_BLOCK = 2**16


def for_each_block(
    table: Table, work: Callable[[int, np.ndarray], object], seconds_a_cell: float, threads: int
) -> None:
    """Call ``work(first, block)``, where ``block[j]`` is a float64 copy of column ``first + j``, until all are done.

    A block fits the cache where it can, and the memory behind it may be read for `PADDING` more items.
    """
    rows, columns = table.values.shape
    width = min(columns, CACHE_LINE * max(1, CELLS_A_BLOCK // (CACHE_LINE * rows)))

    def run(start: int, stop: int) -> None:
        buffer = np.zeros(width * rows + PADDING)
        for first in range(start * width, stop * width, width):
            block = buffer[: min(width, columns - first) * rows].reshape(-1, rows)
            if table.values.strides[0] <= table.values.strides[1] or rows * columns <= CELLS_A_BLOCK:
                block[:] = table.values[:, first : first + width].T
            else:
                _transpose(table.values, first, block)
            work(first, block)

    threads = min(threads, max(2, columns // (8 * width)))  # all the buffers together stay a small part of the table
    cost = seconds_a_cell * width * rows
    run_in_slices(run, -(-columns // width), seconds_each=cost, threads=threads, label="Reading columns")


@kernel
def _transpose(values: np.ndarray, first: int, block: np.ndarray) -> None:
    """NumPy would walk down one column after the other, and fetch every cache line eight times."""
    for start in range(0, len(values), 64):
        for column in range(len(block)):
            source, copy = values[start : start + 64, first + column], block[column, start : start + 64]
            for row in range(len(copy)):
                copy[row] = source[row]


def as_column(target: Target) -> Table:
    """The target as a table of one column, which is categorical if it is a class."""
    levels = {0: pd.RangeIndex(target.n_classes)} if target.is_class else {}
    return Table(target.values.astype(float)[:, None], Schema(pd.RangeIndex(1), levels, named=False))


def positions(table: Table, threads: int = 1) -> np.ndarray:
    """Columns by rows, placed by `standardise`."""
    placed = np.empty(table.values.shape[::-1])

    def place(first: int, block: np.ndarray) -> None:
        standardise(block, table.categorical[first : first + len(block)])
        placed[first : first + len(block)] = block

    for_each_block(table, place, 6e-9, threads)
    return placed


@kernel
def standardise(block: np.ndarray, categorical: np.ndarray) -> None:
    """In place: numbers become (x - mean) / σ with the population σ, a gap `FAR`, and level c ``(c + 2) * FAR``.

    A gap or a level is thus at distance 0 from its like and out of reach of everything else, so the estimators that
    work with distances need no other rule for them.
    """
    for j in range(len(block)):
        column = block[j]
        centre, factor = (-2.0, FAR) if categorical[j] else _centre_and_factor(column)
        for row in range(len(column)):
            column[row] = (column[row] - centre) * factor if column[row] == column[row] else FAR


@kernel
def _centre_and_factor(column: np.ndarray) -> tuple[float, float]:
    """The mean and 1 / σ, gaps aside. The sums are taken on a range of 0 to 1, where no square overflows."""
    low, high, count = np.inf, -np.inf, 0
    for value in column:
        low, high = value if value < low else low, value if value > high else high
        count += value == value
    if not 1e-300 < high - low < np.inf:
        return 0.0, 0.0 if high - low < np.inf else 1 / max(high, -low)
    shrink, mean, squares = 1 / (high - low), 0.0, 0.0
    for value in column:
        mean += (value - low) * shrink if value == value else 0.0
    mean /= count
    for value in column:
        squares += ((value - low) * shrink - mean) ** 2 if value == value else 0.0
    return low + mean / shrink, shrink / np.sqrt(squares / count)
