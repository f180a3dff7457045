"""Saying so when the textbook rule takes a feature whose relevance is within chance."""

from math import ceil

import numpy as np

from fshelpers.core.design import Design
from fshelpers.core.messages import listed
from fshelpers.information.estimator import InformationEstimator
from fshelpers.selection.chance.information import information_p_values

RISK = 0.05
MOST_RIVALS = 32  # the most relevant ones; testing all would cut the whole table into bins again
MOST_COPIED_CELLS = 8_000_000


class ChanceFeatureWarning(UserWarning):
    """mRMR took a feature whose relevance is within chance ahead of one that is clearly relevant."""


def remark_on_chance(
    design: Design, estimator: InformationEstimator, chosen: np.ndarray, threads: int
) -> tuple[str, Warning | None]:
    """A sentence on the chosen features that are within chance, and a warning if one displaced a relevant feature."""
    table = design.table
    weak = _p_values(design, chosen, threads) > RISK
    if not weak.any():
        return "", None
    remark = f"The relevance of {listed(table.names[chosen[weak]])} is within chance."
    rivals = np.setdiff1d(np.flatnonzero(estimator.varies), [*design.keep, *chosen[: weak.argmax() + 1]])
    rivals = rivals[np.argsort(-estimator.relevance(design.target)[rivals], kind="stable")[:MOST_RIVALS]]
    if not rivals.size or not (_p_values(design, rivals, threads) <= RISK / len(table.names)).any():
        return remark, None
    remark += (
        " The difference scheme takes such a feature ahead of relevant ones because it repeats nothing;"
        ' scheme="quotient" puts it last.'
    )
    return remark, ChanceFeatureWarning(remark)


def _p_values(design: Design, positions: np.ndarray, threads: int) -> np.ndarray:
    """Those of some features. Taking features copies them, so a long table's are taken a few at a time."""
    cells = design.table.values.size * len(positions) / len(design.table.names)
    parts = np.array_split(positions, np.clip(ceil(cells / MOST_COPIED_CELLS), 1, len(positions)))
    return np.concatenate([information_p_values(design.with_features(part), threads) for part in parts])
