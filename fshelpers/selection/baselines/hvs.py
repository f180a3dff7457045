"""Yacoub and Bennani's heuristic for variable selection."""

from typing import Any, Self

import numpy as np
import pandas as pd
from sklearn.utils import check_random_state

from fshelpers.core.design import Design
from fshelpers.core.messages import plural
from fshelpers.core.table import Table
from fshelpers.core.target import Target
from fshelpers.core.types import FeatureNames, Features, RowValues, Seed
from fshelpers.networks.relevance import by_column
from fshelpers.selection.base import BaseSelector, Selection
from fshelpers.selection.baselines.network import MOST_CELLS, MOST_INPUTS, fit_network
from fshelpers.selection.limits import check_size

ONE_AT_A_TIME = 30


class HVSSelector(BaseSelector):
    """Train a network, prune the column with the least share of its weights, and repeat until none is left.

    A third of the rows is held out. The answer is the smallest set whose squared error there is within one paired
    standard error of the best. While over 30 columns remain, a tenth goes at each step. It takes up to 2,000 inputs
    and 2 million cells.

    Parameters
    ----------
    time_ordered : bool
        The rows are in time order, so the last ones are held out.
    keep : names or positions, or None
        Columns that are never pruned.
    task : {"auto", "classify", "regress"}
    random_state : int or None

    Attributes
    ----------
    order_ : ndarray of int
        Positions of the kept columns, the last to be pruned first.
    history_ : DataFrame
        One row for each network: its `size`, its held-out `error`, the columns `pruned` from it, and whether its set
        was `chosen`.
    reason_ : str
    """

    supports = frozenset({"groups", "time"})

    def __init__(
        self, *, time_ordered: bool = False, keep: FeatureNames = None, task: str = "auto", random_state: Seed = 0
    ) -> None:
        self.time_ordered = time_ordered
        self.keep = keep
        self.task = task
        self.random_state = random_state

    def fit(self, X: Features, y: RowValues, groups: RowValues | None = None) -> Self:
        """Choose among the columns of X. With `groups`, whole groups are held out."""
        return self._fit(X, y, groups=groups)

    def _search(self, design: Design, **more: Any) -> Selection:
        table, target = design.table, design.target
        keep = list(design.keep)
        check_size(self, table, MOST_INPUTS, MOST_CELLS)
        rng = check_random_state(self.random_state)
        fold = design.folds(3, random_state=rng)[-1]
        free, seed = np.setdiff1d(np.flatnonzero(table.varies), keep).tolist(), rng.randint(2**31 - 1)
        errors, sizes = [], []
        pruned: list[list[int]] = []
        while not pruned or pruned[-1]:
            row_errors, shares = _try(table, target, [*keep, *free], *fold, seed)
            free = [free[place] for place in np.argsort(shares[len(keep) :], kind="stable")]
            count = 1 if len(free) <= ONE_AT_A_TIME else len(free) // 10
            errors.append(row_errors)
            sizes.append(len(keep) + len(free))
            pruned.append(free[:count])
            free = free[count:]
        step, means = smallest_close_to_best(np.array(errors)), np.mean(errors, axis=1)
        history = pd.DataFrame({"size": sizes, "error": means, "pruned": [list(table.names[gone]) for gone in pruned]})
        history["chosen"] = history.index == step
        reason = (
            f"Kept {plural(sizes[step], 'feature')}: the fewest with a held-out error near the best, {means.min():.3g}."
        )
        order = [column for gone in pruned[step:] for column in gone][::-1]
        return Selection(order, history, reason if sizes[step] else "No signal: no network clearly beat the baseline.")


def weight_shares(hidden: np.ndarray, output: np.ndarray) -> np.ndarray:
    """``Σ_o Σ_j (|w_ij| / Σ_i |w_ij|) (|w_jo| / Σ_j |w_jo|)`` for each input i, over units j and outputs o."""
    first, second = (np.abs(layer) / np.maximum(np.abs(layer).sum(axis=0), 1e-300) for layer in (hidden, output))
    return first @ second.sum(axis=1)


def smallest_close_to_best(errors: np.ndarray) -> int:
    """The last step whose errors, steps by rows, exceed the best step's by at most one standard error."""
    excess = errors - errors[errors.mean(axis=1).argmin()]
    return int(np.flatnonzero(excess.mean(axis=1) <= excess.std(axis=1) / np.sqrt(errors.shape[1]))[-1])


def _try(
    table: Table, target: Target, columns: list[int], train: np.ndarray, test: np.ndarray, seed: int
) -> tuple[np.ndarray, np.ndarray]:
    """The squared error of each held-out row, and the share of each column."""
    truth = target.matrix()
    if not columns:
        return ((truth[test] - truth[train].mean(axis=0)) ** 2).sum(axis=1), np.zeros(0)
    seen, unseen = table.take(train, columns), table.take(test, columns)
    network: Any = fit_network(seen, target.take(train), seed)
    guess = network.predict_proba(unseen) if target.is_class else network.predict(unseen)[:, None]
    spreads = network.encoder_.transform(seen).std(axis=0)
    shares = by_column(weight_shares(*network.coefs_), spreads, network.encoder_.owners_)
    return ((truth[test] - guess) ** 2).sum(axis=1), shares
