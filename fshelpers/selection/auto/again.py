"""A finished search's choice, made again on other rows."""

from dataclasses import dataclass

import numpy as np

from fshelpers.core.design import Design
from fshelpers.selection.auto.rankings.orders import Aim, Orders
from fshelpers.selection.auto.units import Units


@dataclass(frozen=True)
class Choice:
    """The method that won, and the size. It holds no rows, and needs no inner folds, so it is quick to repeat."""

    units: Units
    aim: Aim
    method: str
    size: int

    def on(self, design: Design) -> np.ndarray:
        """The positions of the covariates and of the set that these rows give."""
        units = self.units
        if not len(units.kept) < self.size < units.count:
            return units.features(units.free, self.size)
        orders = Orders(design, units, self.aim, np.arange(design.n_rows))
        return units.features(orders.at(self.method, self.size), self.size)
