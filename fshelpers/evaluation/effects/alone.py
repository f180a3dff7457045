"""The direction that a feature shows by itself, which holding other features fixed can reverse."""

import numpy as np
from scipy.stats import rankdata

from fshelpers.core.design import Design
from fshelpers.evaluation.effects.contrasts import Contrast
from fshelpers.stats.intervals import kish_rows

CLEAR = 2.0  # standard errors


def direction_alone(design: Design, contrast: Contrast, classes: tuple[int, int] | None) -> int:
    """The sign of the target's correlation with the contrast's ranks, or 0 if that is within chance.

    `classes` are the codes of the class whose odds are meant, and of the one that it is compared with.
    """
    rows, outcome = contrast.compared, design.target.values
    if classes is not None:
        rows, outcome = rows & np.isin(outcome, classes), outcome == classes[0]
    if np.count_nonzero(rows) < 3:
        return 0
    weights = np.ones(design.n_rows) if design.weights is None else design.weights
    (own, shared), (_, other) = np.cov(rankdata(contrast.values[rows]), outcome[rows], aweights=weights[rows])
    return int(np.sign(shared)) if shared**2 * kish_rows(weights[rows]) > CLEAR**2 * own * other else 0
