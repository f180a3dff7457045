"""Where to cut an order of columns: where their joint information stops growing."""

from collections.abc import Iterator
from itertools import islice

import numpy as np

from fshelpers.core.design import Design
from fshelpers.core.messages import plural
from fshelpers.core.progress import progress
from fshelpers.information.binned.partitioned.table import PartitionedTable
from fshelpers.information.parzen.set_scorer import SetScorer
from fshelpers.selection.mrmr.search import Step
from fshelpers.selection.sizes import NOTHING_VARIES

MOST_COLUMNS = 60
MOST_ROWS = 5000
PATIENCE = 12
BITS_A_COLUMN = 1.0


def cut_order(steps: Iterator[Step], design: Design, threads: int) -> tuple[list[Step], list[float], str]:
    """The steps to keep, the joint information after each, and the reason.

    The best beginning of the order has the most bits over all rows, less one for each column. It must also beat what
    the best of the table's columns would reach by chance. A long table is sampled evenly along its sorted target.
    """
    forced = len(design.keep)
    taken = list(progress(islice(steps, forced + MOST_COLUMNS), label="mRMR", total=forced + MOST_COLUMNS))
    if not taken:
        return [], [], NOTHING_VARIES
    sample = _sample(design.with_features([step.position for step in taken]))
    scorer = SetScorer(sample.table.dense(), sample.target, threads, weights=sample.weights)
    bits = [0.0]
    best = forced
    for size in progress(range(1, len(taken) + 1), label="Choosing a size"):
        bits.append(scorer.fit(list(range(size))).bits)
        if size > best and (bits[size] - bits[best]) * scorer.effective_rows > (size - best) * BITS_A_COLUMN:
            best = size
        if size >= best + PATIENCE:
            break
    if bits[best] - bits[forced] <= scorer.size_penalty(len(design.table.names)) * np.sqrt(best - forced):
        best = forced
    return taken[:best], bits[1 : best + 1], _reason(best, forced, bits[best])


def _sample(design: Design) -> Design:
    if isinstance(design.table, PartitionedTable):
        return Design(*design.table.sample(design.target, MOST_ROWS))
    places = np.linspace(0, design.n_rows - 1, min(design.n_rows, MOST_ROWS)).round().astype(int)
    return design.take(np.argsort(design.target.values, kind="stable")[places])


def _reason(kept: int, forced: int, bits: float) -> str:
    if kept == forced:
        return (
            f"No signal{' beyond the columns in keep' if forced else ''}: the best columns predict rows that were "
            "left out no better than chance. JointMISelector also looks for pairs that matter only together."
        )
    if kept == forced + MOST_COLUMNS:
        return f"Kept {kept} columns, the most that 'auto' tries. More may help: ask for a number."
    return f"Kept {plural(kept, 'feature')}, with {bits:.3g} bits together; the next ones in the order add nothing."
