"""Columns cut into bins, one byte a cell."""

import numpy as np

from fshelpers.core.table import Table
from fshelpers.core.target import Target
from fshelpers.information.columns import PADDING, as_column, for_each_block
from fshelpers.information.compiled import kernel
from fshelpers.information.quantiles import quantiles
from fshelpers.information.vectors import load, store

BINNINGS = ("quantile", "uniform", "sigma")
MOST_BINS = 255
TILE = 64


def bin_table(table: Table, bins: int, binning: str, threads: int = 1) -> tuple[np.ndarray, np.ndarray]:
    """The codes, and for each column a number above all of its codes.

    Column j's codes are ``tiles[j // TILE, :, j % TILE]``, so a row of a tile is one cache line. A value's code is the
    number of edges at or below it. Categories, and columns with at most `bins` values, keep one code for each value.
    A gap has a code of its own.
    """
    rows, columns = table.values.shape
    size = -(-columns // TILE) * rows * TILE
    memory = np.zeros(size + TILE, dtype=np.uint8)
    tiles = memory[-memory.ctypes.data % TILE :][:size].reshape(-1, rows, TILE)
    levels = np.ones(len(tiles) * TILE, dtype=np.intp)

    def encode(first: int, block: np.ndarray) -> None:
        _encode(block, _edges(block, bins, binning), tiles, levels, first)

    for_each_block(table, encode, 1e-8 if binning == "quantile" else 3e-9, threads)
    for column in table.schema.levels:
        distinct, codes = np.unique(table.values[:, column], return_inverse=True)
        tiles[column // TILE, :, column % TILE], levels[column] = codes, len(distinct)
    return tiles, levels


def bin_target(target: Target, bins: int, binning: str) -> np.ndarray:
    """A class as it is; a quantity cut as a column would be."""
    if target.is_class:
        return target.values.astype(np.intp, copy=False)
    return bin_table(as_column(target), bins, binning)[0][0, :, 0].astype(np.intp)


def _edges(block: np.ndarray, bins: int, binning: str) -> np.ndarray:
    """Rising edges for each row of the block; NaN fills the places that are not needed."""
    edges = np.full((len(block), max(bins, 3)), np.nan)
    if binning == "quantile":
        edges[:, : bins - 1] = _between(quantiles(block, bins))
    else:
        low, high = np.fmin.reduce(block, axis=1, keepdims=True), np.fmax.reduce(block, axis=1, keepdims=True)
        if binning == "uniform":
            edges[:, : bins - 1] = 2 * (low / 2 + (high / 2 - low / 2) / bins * np.arange(1, bins))
        else:
            edges[:, :2] = _mean_and_sigma(block, np.fmax(np.fmax(high, -low), 1e-300))
    _keep_few_values(block, bins, edges)
    return edges


def _between(edges: np.ndarray) -> np.ndarray:
    """A value so common that it would be an edge twice gets a bin to itself: the second edge moves just above it."""
    return np.where(edges[:, 1:] == edges[:, :-1], np.nextafter(edges[:, 1:], np.inf), edges[:, 1:])


def _mean_and_sigma(block: np.ndarray, scale: np.ndarray) -> np.ndarray:
    """Edges for three bins: below mean - σ, above mean + σ, and between."""
    present = ~np.isnan(block)
    values, count = np.where(present, block / scale, 0.0), np.maximum(present.sum(axis=1, keepdims=True), 1)
    mean = values.sum(axis=1, keepdims=True) / count
    sigma = np.sqrt(np.square((values - mean) * present).sum(axis=1, keepdims=True) / count)
    return np.hstack([(mean - sigma) * scale, np.nextafter((mean + sigma) * scale, np.inf)])


@kernel
def _keep_few_values(block: np.ndarray, bins: int, edges: np.ndarray) -> None:
    """Where a column has at most `bins` values, make all but the least its edges. Other columns exit in a few rows."""
    seen = np.empty(bins + 1)
    for j in range(len(block)):
        count = 0
        for value in block[j]:
            known = value != value
            for place in range(count):
                known |= seen[place] == value
            if not known:
                place, count = count, count + 1
                while place and seen[place - 1] > value:
                    seen[place] = seen[place - 1]
                    place -= 1
                seen[place] = value
                if count > bins:
                    break
        if count <= bins:
            for place in range(edges.shape[1]):
                edges[j, place] = seen[place + 1] if place + 1 < count else np.nan


@kernel
def _encode(block: np.ndarray, edges: np.ndarray, tiles: np.ndarray, levels: np.ndarray, first: int) -> None:
    """code = Σ [x ≥ edge], for sixteen rows at once. A gap passes no edge, and gets the code after the last."""
    width, rows = block.shape
    codes, cells = np.empty(PADDING), tiles.reshape(-1)
    for j in range(width):
        column, used, highest = first + j, 0, 0
        for edge in edges[j]:
            used += edge == edge
        top = column // TILE * rows * TILE + column % TILE
        for start in range(0, rows, PADDING):
            values = load(block, j * rows + start, PADDING)
            code = (values != values) * (used + 1)
            for place in range(used):
                code += values >= edges[j, place]
            store(codes, 0, code)
            for row in range(min(PADDING, rows - start)):
                cells[np.uintp(top + (start + row) * TILE)] = int(codes[row])
                highest = max(highest, int(codes[row]))
        levels[column] = highest + 1
