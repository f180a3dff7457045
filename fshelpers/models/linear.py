"""A fitted linear model, which is also the last layer of the flexible ones."""

from dataclasses import dataclass

import numpy as np


@dataclass(frozen=True, eq=False)
class Linear:
    """`coefficients` are encoded features by outputs."""

    coefficients: np.ndarray
    intercept: np.ndarray

    def outputs(self, X: np.ndarray) -> np.ndarray:
        """Rows by outputs."""
        return X @ self.coefficients + self.intercept
