"""The incremental rules: which column comes next, given those already chosen."""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from fshelpers.core.target import Target
from fshelpers.information.estimator import ALL, InformationEstimator, Positions

SCHEMES = ("difference", "quotient", "relevance", "jmi", "cmim")
PENG_CONSTANT = 0.0001
WAKING_MARGIN = 0.8


class Step(NamedTuple):
    """A chosen column, with its figures at the moment of choice."""

    position: int
    relevance: float
    redundancy: float
    score: float


class GreedyRanking:
    """The columns' scores under one scheme, as the chosen set grows.

    Redundancy only lowers a score. So with `lazy`, a column sleeps, with a redundancy of 0, until even that best case
    would win, and its pairs are computed only then. The order is the same. JMI and CMIM have no such bound.
    """

    def __init__(
        self, estimator: InformationEstimator, target: Target, scheme: str, normalize: bool, lazy: bool
    ) -> None:
        self._estimator = estimator
        self._target = target
        self._scheme = scheme
        self._conditional = scheme in ("jmi", "cmim")
        self._own = np.maximum(estimator.own(), 1e-12) if normalize else None
        self._relevance = np.maximum(estimator.relevance(target), 0) * estimator.varies
        self._awake = np.full(len(self._relevance), self._conditional or not lazy)
        self._overlap = np.full(len(self._relevance), -np.inf if scheme == "cmim" else 0.0)
        self._chosen: list[int] = []

    def steps(self, keep: list[int], preferred: np.ndarray) -> Iterator[Step]:
        """The columns `keep`, then every other column that varies, best first. A step is computed when it is asked for.

        Columns that are not `preferred` wait until those that are have run out. Of equal scores the first column wins.
        """
        free = self._estimator.varies.copy()
        forced = list(keep)
        while forced or free.any():
            allowed = free & preferred if self._chosen and (free & preferred).any() else free
            step = self._best(np.arange(len(free)) == forced.pop(0) if forced else allowed)
            yield step
            free[step.position] = False
            if self._estimator.varies[step.position] and (forced or free.any()):
                self._chosen.append(step.position)
                self._compare(step.position, ALL if self._awake.all() else np.flatnonzero(self._awake))

    def _best(self, allowed: np.ndarray) -> Step:
        while True:
            redundancy, scores = self._scores()
            best = int(np.where(allowed, scores, -np.inf).argmax())
            if self._awake[best]:
                return Step(best, self._relevance[best], redundancy[best], scores[best])
            rivals = scores[allowed & self._awake]
            level = WAKING_MARGIN * (rivals.max() if len(rivals) else scores[best])
            waking = allowed & ~self._awake & (scores >= level)
            for column in self._chosen:
                self._compare(column, np.flatnonzero(waking))
            self._awake |= waking

    def _scores(self) -> tuple[np.ndarray, np.ndarray]:
        """Each column's redundancy and score."""
        if not self._chosen:
            return np.zeros_like(self._relevance), self._relevance
        redundancy = self._overlap if self._scheme == "cmim" else self._overlap / len(self._chosen)
        if self._scheme == "quotient":
            return redundancy, self._relevance / (redundancy + PENG_CONSTANT)
        return redundancy, self._relevance if self._scheme == "relevance" else self._relevance - redundancy

    def _compare(self, column: int, among: Positions) -> None:
        """Count the chosen `column` against the columns `among`."""
        varies = self._estimator.varies[among]
        if self._conditional:
            bits = self._relevance - np.maximum(self._estimator.added(column, self._target), 0) * varies
        else:
            bits = np.maximum(self._estimator.shared(column, among), 0) * varies
            if self._own is not None:
                bits = np.minimum(bits / np.minimum(self._own[among], self._own[column]), 1) * self._relevance.max()
        self._overlap[among] = (np.maximum if self._scheme == "cmim" else np.add)(self._overlap[among], bits)
