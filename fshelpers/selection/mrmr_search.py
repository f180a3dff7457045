"""The incremental rules: which column comes next, given those already chosen."""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from fshelpers.core.target import Target
from fshelpers.information.estimator import Estimator

SCHEMES = ("difference", "quotient", "relevance", "jmi", "cmim")
PENG_CONSTANT = 0.0001


class Step(NamedTuple):
    """A chosen column, with its figures at the moment of choice."""

    position: int
    relevance: float
    redundancy: float
    score: float


def search(
    estimator: Estimator, target: Target, scheme: str, normalize: bool, keep: list[int], preferred: np.ndarray
) -> Iterator[Step]:
    """The columns `keep`, then every other column that varies, best first. A step is computed when it is asked for.

    Columns that are not `preferred` wait until those that are have run out. Of equal scores the first column wins.
    """
    relevance = np.maximum(estimator.relevance(target), 0) * estimator.varies
    own = np.maximum(estimator.own(), 1e-12) if normalize else None
    free, overlap, redundancy = estimator.varies.copy(), np.zeros_like(relevance), np.zeros_like(relevance)
    size = counted = 0
    while size < len(keep) or free.any():
        quotient = scheme == "quotient" and counted
        score = (
            relevance / (redundancy + PENG_CONSTANT) if quotient else relevance - redundancy * (scheme != "relevance")
        )
        allowed = free & preferred if counted and (free & preferred).any() else free
        best = keep[size] if size < len(keep) else int(np.where(allowed, score, -np.inf).argmax())
        yield Step(best, relevance[best], redundancy[best], score[best])
        free[best], size = False, size + 1
        if not (estimator.varies[best] and (free.any() or size < len(keep))):
            continue
        counted += 1
        if scheme in ("jmi", "cmim"):
            latest = relevance - np.maximum(estimator.added(best, target), 0) * estimator.varies
        else:
            latest = np.maximum(estimator.shared(best), 0) * estimator.varies
            if own is not None:
                latest = np.minimum(latest / np.minimum(own, own[best]), 1) * relevance.max()
        overlap += latest
        redundancy = np.maximum(redundancy, latest) if scheme == "cmim" and counted > 1 else overlap / counted
