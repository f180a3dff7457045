"""The leave-one-out joint Parzen information of many sets of columns, fast enough to search with."""

from dataclasses import dataclass

import numpy as np

from fshelpers.core.ranks import normal_scores
from fshelpers.core.table import Table
from fshelpers.core.target import Target
from fshelpers.core.threads import run_in_slices
from fshelpers.information._kernels.layout import FAR
from fshelpers.information.blocks import as_column, standardised
from fshelpers.information.parzen._set_sums import LANES, sums_for_candidates, sums_for_widths
from fshelpers.information.parzen.formulas import held_out_bits, masses
from fshelpers.information.weights import Weights

BANDWIDTHS = 0.125 * np.sqrt(2) ** np.arange(9)
PRIOR_WEIGHTS = (3.0, 0.3, 0.03)
TARGET_BANDWIDTH = 0.35
CHANCE = 0.01


@dataclass(frozen=True)
class SetInformation:
    """What a set of columns tells about the target, with the window that suits it best."""

    bits: float
    bandwidth: float
    prior_weight: float


class SetScorer:
    """Scores sets of columns by `held_out_bits`, on normal scores, so that skew and outliers do not set the scale."""

    def __init__(
        self, table: Table, target: Target, threads: int, bandwidth: float | None = None, weights: Weights = None
    ) -> None:
        self._rows = len(table.values)
        self._threads = threads
        self._mass = masses(weights, self._rows)
        self._padded_mass = _padded(self._mass[None])[0]
        self.effective_rows = float(self._mass.sum())
        self._widths = BANDWIDTHS if bandwidth is None else np.array([float(bandwidth)])
        self._columns = _placed_by_rank(table, threads)
        self._points = np.ascontiguousarray(_padded(self._columns.T))
        self.varies = table.varies
        self._target = _padded(_placed_by_rank(as_column(target), 1))[0] / np.float32(np.sqrt(2) * TARGET_BANDWIDTH)
        self._alike = self._sums([], np.ones(1))[0, 0]
        self._known = {
            frozenset[int](): SetInformation(0.0, float(self._widths[len(self._widths) // 3]), PRIOR_WEIGHTS[0])
        }

    def size_penalty(self, choices: int) -> float:
        """The gain in bits a row that the best of so many useless choices seldom reaches: log₂(choices / 0.01) / n."""
        return float(np.log2(max(choices, 1) / CHANCE) / self.effective_rows)

    def fit(self, columns: list[int]) -> SetInformation:
        """Score a set with each bandwidth and each weight of the prior, and keep the best."""
        key = frozenset(columns)
        if key not in self._known:
            both, near = self._sums(sorted(key), self._widths)
            bits = np.array([held_out_bits(both, near, self._alike, self._mass, weight) for weight in PRIOR_WEIGHTS])
            weight, width = np.unravel_index(bits.argmax(), bits.shape)
            self._known[key] = SetInformation(float(bits.max()), float(self._widths[width]), PRIOR_WEIGHTS[weight])
        return self._known[key]

    def repeats(self, column: int, columns: list[int]) -> bool:
        """Whether `column` ranks the rows as one of `columns` does, or in reverse."""
        own = self._columns[column]
        others = self._columns[columns]
        reverse = np.where(own < FAR, -own, own)
        return any((np.abs(others - form) < 1e-4).all(axis=1).any() for form in (own, reverse))

    def screen(self, columns: list[int]) -> np.ndarray:
        """Roughly, the bits of the set with each column added in turn, with the set's own window."""
        fit = self.fit(columns)
        chosen = _padded(self._columns[columns])
        sharpness = 0.5 / fit.bandwidth**2
        sums = np.empty((2, *self._points.shape), dtype=np.float32)

        def run(start: int, stop: int) -> None:
            sums_for_candidates(chosen, self._target, self._padded_mass, self._points, sharpness, start, stop, sums)

        run_in_slices(run, self._rows, seconds_each=2e-10 * self._points.size, threads=self._threads, label="Screening")
        both, near = sums[:, :, : len(self._columns)].transpose(0, 2, 1) + self._padded_mass[: self._rows]
        return held_out_bits(both, near, self._alike.astype(np.float32), self._mass, fit.prior_weight)

    def _sums(self, columns: list[int], widths: np.ndarray) -> np.ndarray:
        chosen = _padded(self._columns[columns])
        sums = np.empty((2, len(widths), self._rows))

        def run(start: int, stop: int) -> None:
            sums_for_widths(chosen, self._target, self._padded_mass, 0.5 / widths**2, start, stop, sums)

        cost = 2e-10 * self._rows * (len(widths) + len(columns) / 3)
        run_in_slices(run, self._rows, seconds_each=cost, threads=self._threads, label="Parzen windows")
        return sums + self._mass


def _placed_by_rank(table: Table, threads: int) -> np.ndarray:
    """Columns by rows: each number is replaced by the normal quantile of its rank, and placed by `standardise`."""
    scores = np.where(table.categorical, table.values, normal_scores(table.values))
    return standardised(Table(scores, table.schema), threads).astype(np.float32)


def _padded(values: np.ndarray) -> np.ndarray:
    """With zeros to fill the last vector of each row."""
    padded = np.zeros((len(values), values.shape[1] + -values.shape[1] % LANES), dtype=np.float32)
    padded[:, : values.shape[1]] = values
    return padded
