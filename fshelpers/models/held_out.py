"""A tuned model's predictions for training rows that neither it nor the search had seen."""

from dataclasses import dataclass

import numpy as np

from fshelpers.core.design import Design
from fshelpers.core.encoder import TableEncoder
from fshelpers.core.folds import Fold
from fshelpers.core.table import Schema


@dataclass(frozen=True, eq=False)
class HeldOutRows:
    """The test rows of each inner fold. `outputs` are rows by outputs, and follow the folds as the `weights` do."""

    tests: list[Design]
    weights: np.ndarray
    outputs: np.ndarray

    @property
    def truth(self) -> np.ndarray:
        """The values of the target."""
        return np.concatenate([test.target.values for test in self.tests])

    @property
    def in_time(self) -> bool:
        """Whether each fold is a later period."""
        return self.tests[0].times is not None

    @property
    def by_fold(self) -> list[np.ndarray]:
        """The positions of each fold's rows."""
        return np.split(np.arange(len(self.weights)), np.cumsum([test.n_rows for test in self.tests[:-1]], dtype=int))

    @property
    def folds(self) -> list[Fold] | None:
        """Folds of these rows that respect their groups or their time; None if they are independent."""
        if self.tests[0].independent or len(self.tests) < 2:
            return None
        return [(np.delete(np.arange(len(self.weights)), rows), rows) for rows in self.by_fold]

    def encoded(self, encoder: TableEncoder, schema: Schema, features: np.ndarray | None = None) -> np.ndarray:
        """All their features, or some, as an encoder of a table with that schema gives them."""
        return np.vstack([encoder.transform(test.table.take(columns=features).coded_as(schema)) for test in self.tests])
