"""Sums of Gaussian windows in one and two dimensions, in time proportional to the rows.

The window K(a, b) = exp(-(a - b)² / 2h²) is the overlap of two narrower Gaussians, ∫ g(a - t) g(b - t) dt with
g(t) ∝ exp(-t² / h²). On a grid of step 0.75 h the integral is a sum, right to 0.0003, in which only the eight nodes
around a point matter. So each row adds its eight weights to the grid, and Σ_i K(a, x_i) is the product of a's eight
weights with the grid. A cell is stored as a *tick*: its first node, times `FRACTIONS`, plus its place between nodes.
"""

import numpy as np

from fshelpers.information.columns import FAR
from fshelpers.information.compiled import kernel
from fshelpers.information.vectors import load, store, total, zeros

STEP = 0.75
NODES = 8
FRACTIONS = 256

_offsets = (np.arange(FRACTIONS)[:, None] + 0.5) / FRACTIONS + (NODES / 2 - 1) - np.arange(NODES)
WEIGHTS = np.exp(-((STEP * _offsets) ** 2))
WEIGHTS /= np.linalg.norm(WEIGHTS, axis=1, keepdims=True)


@kernel
def to_ticks(block: np.ndarray, bandwidth: float, ticks: np.ndarray, sizes: np.ndarray) -> None:
    """Place standardised columns on their grids, and give the grids' sizes.

    Gaps and levels go after the numbers, a whole window apart. Stretches that no window touches are cut out, so an
    outlier does not make the grid large.
    """
    scale = FRACTIONS / (STEP * bandwidth)
    for j in range(len(block)):
        low, high, levels = 0.0, 0.0, 0.0
        for value in block[j]:
            low, high, levels = min(low, value), max(high, value if value < FAR else 0.0), max(levels, value / FAR)
        end = int((high - low) * scale) // FRACTIONS
        moved, out = np.zeros(end + (int(levels) + 1) * NODES, np.intp), ticks[j]
        for row in range(len(out)):
            value = block[j, row]
            out[row] = int((value - low) * scale) if value < FAR else (end + int(value / FAR) * NODES) * FRACTIONS
            moved[out[row] // FRACTIONS] = 1
        previous, place = -NODES, -NODES
        for node in range(len(moved)):
            if moved[node]:
                place, previous = place + min(node - previous, NODES), node
                moved[node] = (node - place) * FRACTIONS
        for row in range(len(out)):
            out[row] -= moved[out[row] // FRACTIONS]
        sizes[j] = place + NODES


@kernel
def sums_on_line(ticks: np.ndarray, size: int, labels: np.ndarray, sums: np.ndarray) -> None:
    """``sums[c, i] = Σ K(x_i, x_j)`` over the rows j of class c."""
    grid = np.zeros((len(sums), size))
    for row in range(len(ticks)):
        place = labels[row] * size + ticks[row] // FRACTIONS
        store(grid, place, load(grid, place, NODES) + _weights(ticks[row]))
    for row in range(len(ticks)):
        weights = _weights(ticks[row])
        for label in range(len(sums)):
            sums[label, row] = total(load(grid, label * size + ticks[row] // FRACTIONS, NODES) * weights)


@kernel
def sums_on_plane(
    down: np.ndarray, height: int, across: np.ndarray, width: int, labels: np.ndarray, sums: np.ndarray
) -> None:
    """``sums[c, i] = Σ K(x_i, x_j) K(z_i, z_j)`` over the rows j of class c, for the ticks `down` and `across`."""
    grid = np.empty((height, width))
    for label in range(len(sums)):
        grid.ravel()[:] = 0.0
        for row in range(len(down)):
            if labels[row] == label:
                corner, weights = down[row] // FRACTIONS * width + across[row] // FRACTIONS, _weights(across[row])
                for node in range(NODES):
                    place = corner + node * width
                    store(grid, place, load(grid, place, NODES) + weights * WEIGHTS[down[row] % FRACTIONS, node])
        for row in range(len(down)):
            corner, line = down[row] // FRACTIONS * width + across[row] // FRACTIONS, zeros(grid, NODES)
            for node in range(NODES):
                line += load(grid, corner + node * width, NODES) * WEIGHTS[down[row] % FRACTIONS, node]
            sums[label, row] = total(line * _weights(across[row]))


@kernel
def sums_for_columns(
    ticks: np.ndarray, sizes: np.ndarray, other: np.ndarray, other_size: int, labels: np.ndarray, sums: np.ndarray
) -> None:
    """Fill ``sums[j]`` for each column j: on the plane that it spans with `other`, or alone if that has no size."""
    for j in range(len(ticks)):
        if other_size:
            sums_on_plane(ticks[j], sizes[j], other, other_size, labels, sums[j])
        else:
            sums_on_line(ticks[j], sizes[j], labels, sums[j])


@kernel
def _weights(tick: int) -> object:
    return load(WEIGHTS, tick % FRACTIONS * NODES, NODES)
