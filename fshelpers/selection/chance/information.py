"""Quick p-values of single features, by which a search orders and trims its candidates. No user is shown one."""

import numpy as np

from fshelpers.core.design import Design
from fshelpers.information.binned import Binned

BINS = 5


def information_p_values(design: Design, threads: int = 1) -> np.ndarray:
    """The G-test of each feature against the target, in so few bins that it holds its level on few rows."""
    return Binned(design.table, BINS, "quantile", False, threads, design.weights).p_values(design.target)
