"""Max-dependency: a small set of columns that together tell as much as possible about the target."""

from typing import Any

import pandas as pd

from fshelpers.core.design import Design
from fshelpers.core.messages import plural
from fshelpers.core.progress import progress
from fshelpers.core.table import Table
from fshelpers.core.threads import thread_count
from fshelpers.core.types import FeatureNames
from fshelpers.information.inputs import for_estimators
from fshelpers.information.parzen.joint import check_quadratic
from fshelpers.information.parzen.set_scorer import SetScorer
from fshelpers.information.settings import check_bandwidth
from fshelpers.selection.base import Selection
from fshelpers.selection.joint_mi.search import MOST_PAIRED_COLUMNS, Move, floating_search, promising_pairs
from fshelpers.selection.sizes import NOTHING_VARIES, SizedSelector, read_size, size_reason

MOST_ROWS = 10_000
MOST_WORK = 1e11
MOST_COLUMNS = 30
PATIENCE = 2
SIZE_SHARE = 1 / 3


class JointMISelector(SizedSelector):
    """Search for a small set that suffices, by the joint Parzen information of the whole set.

    A set is scored by how well its windows predict each row's target from the other rows. The search adds the best
    column, and removes one that later ones have made needless. Among up to 2,000 columns it also scans every pair, to
    find two that matter only together. Of columns that rank the rows alike, it keeps one.

    Every two rows are compared, so the limit is 10,000 rows, and fewer past 1,000 columns (rows² × columns ≤ 10¹¹).

    Parameters
    ----------
    n_features_to_select : int or "auto"
        How many, those in `keep` included. ``"auto"`` stops when further columns gain no more than the best useless
        one would by chance, at 30 columns at most. It keeps nothing from pure noise.
    bandwidth : float or None
        The window's width h, on the columns' normal scores. None chooses it for each set, from 0.125 to 2.
    keep : names or positions, or None
        Columns that are in from the start and never leave.
    task : {"auto", "classify", "regress", "survival"}
    n_jobs : int or None
        Threads. They never change the answer.

    Attributes
    ----------
    order_ : ndarray of int
        Positions of the kept columns, in the order in which they came in.
    joint_information_ : float
        The kept set's score, in bits. The search maximised it, so it overestimates a little.
    history_ : DataFrame
        One row for each step: the `action`, the `features` moved, and the resulting set's `size`,
        `joint_information` and `bandwidth`. `chosen` marks the set that was kept.
    reason_ : str

    Examples
    --------
    >>> import fshelpers as fs
    >>> from fshelpers.datasets.generators import make_xor
    >>> data = make_xor(seed=0)
    >>> fs.JointMISelector().fit(data.X, data.y).get_feature_names_out().tolist()
    ['x0', 'x1']
    """

    def __init__(
        self,
        n_features_to_select: int | str = "auto",
        *,
        bandwidth: float | None = None,
        keep: FeatureNames = None,
        task: str = "auto",
        n_jobs: int | None = None,
    ) -> None:
        self.n_features_to_select = n_features_to_select
        self.bandwidth = bandwidth
        self.keep = keep
        self.task = task
        self.n_jobs = n_jobs

    def _search(self, design: Design, **more: Any) -> Selection:
        design = for_estimators(design)
        table = design.table
        keep = list(design.keep)
        size = read_size(self.n_features_to_select, keep)
        threads = thread_count(self.n_jobs)
        check_bandwidth(self.bandwidth)
        check_quadratic(table, MOST_ROWS, MOST_WORK, "JointMISelector", "use MRMRSelector(scheme='jmi'), which scales")
        scorer = SetScorer(table, design.target, threads, self.bandwidth, design.weights)
        size_penalty = scorer.size_penalty(scorer.varies.sum())
        most = size or len(keep) + MOST_COLUMNS
        moves = [Move("start", keep, keep)]
        search = floating_search(scorer, promising_pairs(design, threads), keep, most, size_penalty)
        for move in progress(search, label="Joint MI"):
            moves.append(move)
            if not size and len(move.columns) > len(_best(scorer, moves, SIZE_SHARE * size_penalty).columns) + PATIENCE:
                break
        if size:
            best = max(moves, key=lambda move: (len(move.columns), scorer.fit(move.columns).bits))
        else:
            best = (
                moves[0]
                if _best(scorer, moves, size_penalty) is moves[0]
                else _best(scorer, moves, SIZE_SHARE * size_penalty)
            )
        self.joint_information_ = max(scorer.fit(best.columns).bits, 0.0)
        reason = size_reason(len(best.columns), size) if size else self._reason(table, len(best.columns), len(keep))
        return Selection(
            best.columns, _history(table, scorer, moves, best), reason if scorer.varies.any() else NOTHING_VARIES
        )

    def _reason(self, table: Table, kept: int, forced: int) -> str:
        scanned = len(table.names) <= MOST_PAIRED_COLUMNS
        limit = "" if scanned else f" Pairs are not scanned among more than {MOST_PAIRED_COLUMNS:,} columns."
        if kept == forced:
            return (
                f"No signal{' beyond the columns in keep' if forced else ''}: no column{' or pair' * scanned} predicts "
                f"rows that were left out better than chance. More rows may show one.{limit}"
            )
        end = "'auto' tries no more" if kept == forced + MOST_COLUMNS else "no other column adds more than chance would"
        return f"Kept {plural(kept, 'feature')}, with {self.joint_information_:.3g} bits together; {end}.{limit}"


def _best(scorer: SetScorer, moves: list[Move], size_penalty: float) -> Move:
    """The first set with the most bits after paying `size_penalty` for each column."""
    return max(moves, key=lambda move: scorer.fit(move.columns).bits - size_penalty * len(move.columns))


def _history(table: Table, scorer: SetScorer, moves: list[Move], best: Move) -> pd.DataFrame:
    fits = [scorer.fit(move.columns) for move in moves]
    history = {
        "action": [move.action for move in moves],
        "features": [tuple(table.names[move.moved]) for move in moves],
        "size": [len(move.columns) for move in moves],
        "joint_information": [fit.bits for fit in fits],
        "bandwidth": [fit.bandwidth for fit in fits],
        "chosen": [move is best for move in moves],
    }
    return pd.DataFrame(history).rename_axis("step")
