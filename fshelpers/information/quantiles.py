"""The exact quantiles of many columns, in time proportional to the rows."""

import numpy as np

from fshelpers.information.compiled import kernel

MOST_ROWS_TO_SORT = 1500
BUCKETS = 1024


def quantiles(block: np.ndarray, bins: int) -> np.ndarray:
    """For each row of the block, its values of rank ⌈(m - 1) · i / bins⌉ for i < bins, among the m that are no gaps."""
    if block.shape[1] <= MOST_ROWS_TO_SORT:
        ordered = np.sort(block, axis=1)
        present = np.full(len(ordered), ordered.shape[1])
        gappy = np.isnan(ordered[:, -1])
        present[gappy] -= np.isnan(ordered[gappy]).sum(axis=1)
        return np.take_along_axis(ordered, -((1 - present[:, None]) * np.arange(bins) // bins), axis=1)
    found, ranks = np.full((len(block), bins), np.nan), np.empty(bins, np.intp)
    kept, buckets = np.empty(block.shape[1] + 1), np.empty(block.shape[1], np.uint16)
    for j, column in enumerate(block):
        if count := _thin(column, buckets, kept, ranks):
            kept[:count].sort()
            found[j] = kept[ranks]
    return found


@kernel
def _thin(column: np.ndarray, buckets: np.ndarray, kept: np.ndarray, ranks: np.ndarray) -> int:
    """Copy into `kept` the few values that can be quantiles, and count them. `ranks` get the quantiles' ranks there.

    A histogram shows which buckets hold the wanted ranks, so only those buckets need sorting.
    """
    _find_buckets(column, buckets)
    counts, wanted = np.zeros(BUCKETS + 1, np.intp), np.zeros(BUCKETS + 1, np.uint8)
    for bucket in buckets:
        counts[bucket] += 1
    present = len(column) - counts[BUCKETS]
    if not present:
        return 0
    bucket = below = dropped = 0
    for step in range(len(ranks)):
        rank = -((1 - present) * step // len(ranks))
        while below + counts[bucket] <= rank:
            below, dropped = below + counts[bucket], dropped + (0 if wanted[bucket] else counts[bucket])
            bucket += 1
        wanted[bucket], ranks[step] = 1, rank - dropped
    count = 0
    for row in range(len(column)):
        kept[count] = column[row]
        count += wanted[buckets[row]]
    return count


@kernel
def _find_buckets(column: np.ndarray, buckets: np.ndarray) -> None:
    """Equal steps over the range of a small sample, which outliers seldom stretch. Gaps go to the bucket `BUCKETS`."""
    low, high = np.inf, -np.inf
    for value in column[:: len(column) // 48]:
        low, high = value / 2 if value / 2 < low else low, value / 2 if value / 2 > high else high
    low, scale = (low, BUCKETS / (high - low)) if high - low > 1e-300 else (0.0, 0.0)
    for row in range(len(column)):
        place = min(max((column[row] / 2 - low) * scale, 0.0), BUCKETS - 1.0)
        buckets[row] = int(place if column[row] == column[row] else BUCKETS)
