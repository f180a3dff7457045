"""The sizes and the budgets at which sets are scored."""

from math import ceil, floor, log10

import numpy as np

SMALL_SIZES = (1, 2, 3, 5, 10, 20)
LARGER_SIZES = (50, 150, 400, 1000)
MOST_FEATURES = LARGER_SIZES[-1]
EVERY_SIZE, EVERY_SIZE_WITHIN_A_BUDGET = 10, 30
FEW_BEYOND = (15, 20)
DENSE_SHARE = 0.25
ROUND_DIGITS = (1, 1.5, 2, 3, 5, 7)


def panel_sizes(smallest: int, largest: int, max_features: int | None, recommended: int = 0) -> list[int]:
    """Every small size, and then a few that lead up to the `recommended` one and just past it."""
    every = EVERY_SIZE if max_features is None else min(max_features, EVERY_SIZE_WITHIN_A_BUDGET)
    beyond = [size for size in (*FEW_BEYOND, *LARGER_SIZES) if size > max(every, recommended)][:1]
    below = [size for size in LARGER_SIZES if size < recommended]
    sizes = {smallest, *range(1, every + 1), *FEW_BEYOND, *below, recommended, *beyond, max_features or 0}
    return sorted({min(size, largest) for size in sizes if size >= smallest})


def dense_size(count: int) -> int:
    """How many of so many units are proposed if each tells a little: about a quarter."""
    sizes = np.array([SMALL_SIZES[-1], *LARGER_SIZES])
    return int(sizes[np.abs(np.log(sizes / (DENSE_SHARE * count))).argmin()])


def round_budgets(low: float, high: float) -> list[float]:
    """Round sums between two that are above 0, the highest first."""
    powers = range(floor(log10(low)), ceil(log10(high)) + 1)
    sums = [float(f"{digits}e{power}") for power in powers for digits in ROUND_DIGITS]
    return [one for one in reversed(sums) if low < one < high]
