"""The variance of a sum over rows that may come in groups or in time order."""

from dataclasses import dataclass
from typing import Self

import numpy as np
from scipy.sparse import csr_array

from fshelpers.core.design import Design


@dataclass(frozen=True)
class Dependence:
    """Pools the rows' parts in a sum into units whose squares add up to its variance.

    A unit is a row, a group, or a sliding window of moments. The windows give Newey and West's estimate, with as many
    lags as the square root of the number of moments. `degrees` is the estimate's degrees of freedom.
    """

    degrees: float
    members: csr_array | None = None
    width: int = 1

    @classmethod
    def of(cls, design: Design) -> Self:
        """Groups come first: within a group any dependence is allowed, so its time order adds nothing."""
        if design.independent:
            return cls(max(design.n_rows - 1, 1))
        if design.groups is not None:
            return cls.between(np.asarray(design.group_codes))
        moments = len(np.unique(np.asarray(design.times)))
        width = int(np.sqrt(moments)) + 1
        return cls(1.5 * moments / width, cls.between(np.asarray(design.times)).members, width)

    @classmethod
    def between(cls, labels: np.ndarray) -> Self:
        """Rows that share a label may depend on each other in any way, and no others do."""
        distinct, codes = np.unique(labels, return_inverse=True)
        return cls(max(len(distinct) - 1, 1), csr_array((np.ones(len(codes)), (codes, np.arange(len(codes))))))

    def pool(self, parts: np.ndarray) -> np.ndarray:
        """Rows by sums, as units by sums."""
        units = parts if self.members is None else self.members @ parts
        if self.width == 1:
            return units
        running = np.pad(units, [(self.width, self.width - 1), (0, 0)]).cumsum(axis=0)
        return (running[self.width :] - running[: -self.width]) / np.sqrt(self.width)
