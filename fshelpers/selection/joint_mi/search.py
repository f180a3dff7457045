"""Sequential floating forward search (Pudil, Novovičová and Kittler), with a scan for pairs."""

from collections.abc import Iterator
from itertools import islice
from typing import NamedTuple

import numpy as np

from fshelpers.core.design import Design
from fshelpers.core.progress import progress
from fshelpers.information.binned import Binned
from fshelpers.information.parzen.set_scorer import SetScorer
from fshelpers.information.weights import effective

MOST_PAIRED_COLUMNS = 2000
SHORTLIST = 4


class Move(NamedTuple):
    """Columns that were added or removed, and the set that this leaves."""

    action: str
    moved: list[int]
    columns: list[int]


def promising_pairs(design: Design, threads: int) -> list[list[int]]:
    """The pairs with the most synergy, I(X_a; Y | X_b) - I(X_a; Y), counted in four bins; none past the limit."""
    if len(design.table.names) > MOST_PAIRED_COLUMNS:
        return []
    target = design.target
    weights = None if design.weights is None else effective(design.weights)
    counts = Binned(design.table, 4, "quantile", True, threads, weights)
    relevance = counts.relevance(target)
    found = []
    for column in progress(np.flatnonzero(counts.varies)[1:], label="Pairs"):
        synergy = np.where(counts.varies, counts.added(column, target) - relevance, -np.inf)[:column]
        found.append((synergy.max(), [int(synergy.argmax()), int(column)]))
    return [pair for _, pair in sorted(found, reverse=True)[:SHORTLIST]]


def floating_search(
    scorer: SetScorer, pairs: list[list[int]], keep: list[int], most: int, size_penalty: float
) -> Iterator[Move]:
    """Add the column, or the pair, that gains most after a `size_penalty` for each; go on until `most` are held.

    After each addition, a column leaves if the rest are the best set of their size so far. Each removal thus raises a
    record, and the search ends. Columns in `keep` never leave.
    """
    columns = list(keep)
    records = {len(keep): scorer.fit(keep).bits}
    while len(columns) < most and (options := _additions(scorer, pairs, columns, most)):
        added = max(options, key=lambda new: scorer.fit(columns + new).bits - size_penalty * len(new))
        columns = columns + added
        yield Move("add", added, columns)
        while True:
            bits = scorer.fit(columns).bits
            records[len(columns)] = max(bits, records.get(len(columns), -np.inf))
            rests = {old: [other for other in columns if other != old] for old in columns[len(keep) :]}
            weakest = max(rests, key=lambda old: scorer.fit(rests[old]).bits)
            if scorer.fit(rests[weakest]).bits <= records.get(len(columns) - 1, bits - size_penalty):
                break
            columns = rests[weakest]
            yield Move("remove", [weakest], columns)


def _additions(scorer: SetScorer, pairs: list[list[int]], columns: list[int], most: int) -> list[list[int]]:
    """The few single columns that a rough screen puts first, and the pairs that are still outside and have room.

    A copy of a held column tells nothing new, yet it can score by narrowing that column's window. Copies come last.
    """
    free = np.setdiff1d(np.flatnonzero(scorer.varies), columns)
    if len(free) > SHORTLIST:
        free = free[np.argsort(-scorer.screen(columns)[free], kind="stable")]
    fresh = list(islice((column for column in free if not scorer.repeats(column, columns)), SHORTLIST))
    return [
        *([int(column)] for column in fresh or free[:1]),
        *(pair for pair in pairs if len(columns) + 2 <= most and not any(scorer.repeats(new, columns) for new in pair)),
    ]
