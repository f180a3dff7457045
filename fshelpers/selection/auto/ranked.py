"""One search or ranking at one size, as a selector."""

from typing import Any

import numpy as np
import pandas as pd

from fshelpers.core.design import Design
from fshelpers.core.messages import plural
from fshelpers.core.sparse import SparseTable
from fshelpers.core.types import FeatureNames
from fshelpers.models.sparse import made_dense, screen
from fshelpers.models.tasks import task_of
from fshelpers.selection.auto.rankings.orders import Aim, Orders
from fshelpers.selection.auto.size_rule import TOLERANCE, SizeRule
from fshelpers.selection.auto.units import Units
from fshelpers.selection.base import BaseSelector, Selection


class RankedSelector(BaseSelector):
    """What `AutoSelector` settled on. Fitting it again chooses afresh, and validates nothing.

    `method` is the name of a built-in method, or a user's selector.
    """

    supports = frozenset({"groups", "time", "weights", "survival", "adjust", "sparse"})

    def __init__(
        self,
        method: Any = "consensus",
        n_features_to_select: int = 10,
        *,
        keep: FeatureNames = None,
        adjust: FeatureNames = None,
        feature_groups: Any = None,
        costs: Any = None,
        max_cost: float | None = None,
        task: str = "auto",
    ) -> None:
        self.method = method
        self.n_features_to_select = n_features_to_select
        self.keep = keep
        self.adjust = adjust
        self.feature_groups = feature_groups
        self.costs = costs
        self.max_cost = max_cost
        self.task = task

    def _search(self, design: Design, **more: Any) -> Selection:
        """`more` may hold the `order` of the units, if it is known already."""
        units = Units(design)
        name = self.method if isinstance(self.method, str) else type(self.method).__name__
        own = {} if isinstance(self.method, str) else {name: self.method}
        size = max(self.n_features_to_select, len(units.kept))
        features = units.features(more["order"] if "order" in more else _rank(design, name, own, size), size)
        features = features[~np.isin(features, design.adjust)]
        steps = pd.RangeIndex(1, len(features) + 1, name="step")
        history = pd.DataFrame({"feature": design.table.names[features], "position": features}, index=steps)
        return Selection(features, history, f"The first {plural(len(features), 'feature')} by {name}.")


def _rank(design: Design, method: str, own: dict[str, Any], size: int) -> np.ndarray:
    if isinstance(design.table, SparseTable):
        positions = screen(design)
        return positions[_rank(made_dense(design, positions), method, own, size)]
    aim = Aim(task_of(design.target).recommended_metric, own, SizeRule.of(design, size, TOLERANCE))
    return Orders(design, Units(design), aim).at(method, size)
