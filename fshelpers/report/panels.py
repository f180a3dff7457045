"""The table of panels, and the size that it speaks for."""

import numpy as np
import pandas as pd

from fshelpers.evaluation.learning import SHARES
from fshelpers.evaluation.result import Evaluation
from fshelpers.report.findings import SELECTION
from fshelpers.selection.auto.result import SearchResult
from fshelpers.selection.auto.sizes import round_budgets
from fshelpers.selection.base import Panel

SCORES = ["score", "low", "high"]
MOST_BUDGETS = 7
RISK = 0.05  # shared among the larger panels


def panels_to_score(found: SearchResult, in_full: bool) -> list[Panel]:
    """Every size to show. `in_full`, also some budgets if costs are known, the learning curve and the plain model."""
    panels = [Panel(size) for size in found.sizes]
    if not in_full:
        return panels
    panels += [*(Panel(budget=budget) for budget in _budgets(found)), *(Panel(share=share) for share in SHARES)]
    return panels if found.plain_family is None else [*panels, Panel(family=found.plain_family)]


def panel_table(found: SearchResult, evaluation: Evaluation) -> pd.DataFrame:
    """The names that all rows gave for each size, with the nested score of choosing that many in every fold."""
    table = _named(found, evaluation.panels.rename(columns={"size": "limit"}), "size")
    table = table[table["score"].notna() | (table["size"] == found.size)].reset_index(drop=True)
    size = _recommended_size(found, evaluation, table.set_index("size"))
    table.insert(len(SCORES) + 2, "recommended", table["size"] == size)
    return table


def budget_table(found: SearchResult, evaluation: Evaluation) -> pd.DataFrame:
    """The same for each budget. Of several that buy the same set, the lowest is shown."""
    table = _named(found, evaluation.panels_by("budget").rename(columns={"budget": "limit"}), "budget")
    is_new = ~table["features"].map(frozenset).duplicated() & table["features"].map(bool)
    return table[is_new].dropna(subset="score").reset_index(drop=True)


def _budgets(found: SearchResult) -> list[float]:
    """For each set that some budget buys, the lowest round one. Its own cost would steer the folds toward that set."""
    units = found.units
    costs, spent = units.costs[units.free], units.cost([])
    if not units.has_costs or not costs.any():
        return []
    low, high = spent + costs[costs > 0].min(), spent + costs.sum()
    high = min(high, np.inf if found.design.max_cost is None else found.design.max_cost)
    lowest: dict[float, float] = {}
    cost = np.inf
    for budget in (high, *round_budgets(low, high), low, spent + costs.min()):
        if cost > budget:
            cost = found.cost(found.features_for(Panel(budget=budget)))
        lowest[cost] = float(budget)
    budgets = sorted(set(lowest.values()))
    return [budgets[place] for place in np.unique(np.linspace(0, len(budgets) - 1, MOST_BUDGETS).round().astype(int))]


def _named(found: SearchResult, nested: pd.DataFrame, limit: str) -> pd.DataFrame:
    sets = [found.features_for(Panel(**{limit: value})) for value in nested["limit"]]
    table = pd.DataFrame({limit: nested["limit"], "features": [found.names(one) for one in sets]}).join(nested[SCORES])
    return table.assign(cost=[found.cost(one) for one in sets]) if found.units.has_costs else table


def _recommended_size(found: SearchResult, evaluation: Evaluation, table: pd.DataFrame) -> int:
    """The search's own size, unless the table speaks against it by the same rule.

    A larger or more expensive panel must be surely better, since the best of many rows is partly luck. A smaller or
    cheaper one need only be as good.
    """
    summary = evaluation.summary.set_index("selector")
    improvement = max(table["score"].max() - summary.loc[SELECTION, "score"] + summary.loc[SELECTION, "vs_guessing"], 0)
    rule = found.exploration.rule
    charges = pd.Series({size: rule.charge(size, found.cost(found.features_at(size))) for size in table.index})
    net = (table["score"] - improvement * charges).fillna(-np.inf)
    size = max(found.size, table.index[0])
    larger = table.index[charges > charges[size]]
    level = 1 - RISK / max(len(larger), 1)
    surely_better = [other for other in larger if evaluation.panel_lead(SELECTION, other, size, level)[1] > 0]
    size = net[[size, *surely_better]].idxmax()
    return int(net[charges <= charges[size]].idxmax())
