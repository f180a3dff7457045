"""The sizes and the budgets at which sets are scored. None depends on the target, so all folds agree on them."""

import numpy as np

from fshelpers.selection.auto.units import Units

SMALL_SIZES = (1, 2, 3, 5, 10, 20)
LARGER_SIZES = (50, 150, 400, 1000)
MOST_FEATURES = LARGER_SIZES[-1]
EVERY_SIZE, EVERY_SIZE_WITHIN_A_BUDGET = 10, 30
FEW_BEYOND = (15, 20)
DENSE_SHARE = 0.25
BUDGETS = 6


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


def budgets(units: Units) -> list[float]:
    """Round sums from the cheapest set to nearly the most expensive that may be bought, if costs are known."""
    costs = units.costs[units.free]
    if not units.has_costs or not costs.any():
        return []
    spent = units.cost([])
    steps = np.geomspace(costs[costs > 0].min(), min(costs.sum(), units.budget), BUDGETS + 1)[1:-1]
    between = {float(f"{spent + step:.2g}") for step in steps}
    cheapest = {spent + float(costs.min()), spent + float(costs[costs > 0].min())}
    return sorted(cheapest | {budget for budget in between if max(cheapest) < budget <= spent + units.budget})
