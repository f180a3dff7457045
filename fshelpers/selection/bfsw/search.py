"""Migdady and Carver's search through sets of columns. It knows nothing of networks: a `scorer` scores each set.

The list of probes is split by value at each threshold, so the threshold moves by bisection: up through the upper
probes after a cut that holds, and down through the lower probes after one that fails.
"""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field

import numpy as np

from fshelpers.networks.relevance import probe_threshold

Subset = tuple[int, ...]


@dataclass(frozen=True)
class SetScore:
    """Each column's relevance index, the loss on held-out rows, and how much more loss would still count as a tie."""

    indices: dict[int, float]
    loss: float
    margin: float = 0.0


@dataclass(frozen=True)
class Hypothesis:
    """A set of columns, cut from those of hypothesis number `parent` at `threshold`. An empty set has no score."""

    columns: Subset
    score: SetScore | None
    move: str
    parent: int | None
    threshold: float
    source: str | None
    accepted: bool


@dataclass
class Search:
    """One search. `forced` columns are in every set. With `refill`, the columns' own indices follow the last probe."""

    scorer: Callable[[Subset], SetScore]
    forced: Sequence[int] = ()
    refill: bool = False
    met: list[Hypothesis] = field(default_factory=list)

    def run(self, columns: Subset, probes: np.ndarray) -> str:
        """Search down from `columns`, fill `met`, and say why the search ended."""
        self.met = [Hypothesis(columns, self.scorer(columns), "start", None, np.nan, None, True)]
        self._source, parent = "probes", 0
        while (free := self._free(parent)) and len(self.met[parent].columns) > 1:
            if not probes.size:
                if not self.refill:
                    return "the probes were used up"
                probes, self._source = np.array(list(free.values())), "indices"
            threshold = _threshold(probes)
            probes, lower = probes[probes > threshold], probes[probes <= threshold]
            if min(free.values()) > threshold:
                continue
            if not self._try(parent, threshold, "cut"):
                regained = self._backtrack(parent, threshold, lower)
                if regained is None:
                    return "no smaller set did as well, even with discarded columns brought back"
                probes = np.append(probes, regained)
            parent = len(self.met) - 1
        return "nothing was left to cut"

    def best(self) -> int:
        """The number of the smallest hypothesis that ties with the least loss; among those, of the least loss."""
        scored = [(len(h.columns), h.score.loss, number) for number, h in enumerate(self.met) if h.score]
        bar = self._bar()
        return min(entry for entry in scored if entry[1] <= bar)[2]

    def _backtrack(self, parent: int, threshold: float, lower: np.ndarray) -> np.ndarray | None:
        """Bring back the upper part of the discarded columns until a set holds; return the probes that came along."""
        indices, regained = np.array(list(self._free(parent).values())), np.empty(0)
        while (discarded := indices[indices <= threshold]).size > 1:
            if np.unique(lower).size <= 1:
                if not self.refill or np.unique(discarded).size == 1:
                    break
                lower, self._source = discarded, "indices"
            threshold = _threshold(lower)
            regained, lower = np.append(regained, lower[lower > threshold]), lower[lower <= threshold]
            if discarded.max() > threshold and self._try(parent, threshold, "backtrack"):
                return regained
        return None

    def _try(self, parent: int, threshold: float, move: str) -> bool:
        """Record the set that the threshold leaves, and say whether it does no worse than the best so far."""
        free = self._free(parent)
        columns = tuple(column for column in self.met[parent].columns if column not in free or free[column] > threshold)
        known = {hypothesis.columns: hypothesis.score for hypothesis in self.met}
        score = (known.get(columns) or self.scorer(columns)) if columns else None
        accepted = score is not None and bool(score.loss <= self._bar())
        self.met.append(Hypothesis(columns, score, move, parent, threshold, self._source, accepted))
        return accepted

    def _free(self, number: int) -> dict[int, float]:
        """The indices of a hypothesis's columns that may be cut."""
        score = self.met[number].score
        assert score is not None
        return {column: index for column, index in score.indices.items() if column not in self.forced}

    def _bar(self) -> float:
        least = min((h.score for h in self.met if h.score), key=lambda score: score.loss)
        return least.loss + least.margin


def _threshold(probes: np.ndarray) -> float:
    """The probe threshold, kept from rounding outside the probes, so that it splits any two different values."""
    return float(max(probes.min(), min(probe_threshold(probes), np.nextafter(probes.max(), -np.inf))))
