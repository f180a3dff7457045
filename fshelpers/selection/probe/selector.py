"""Every column that matters, at a stated false-discovery rate: network relevance against random probes."""

from collections.abc import Iterator
from math import ceil
from typing import Any, Self

import numpy as np
import pandas as pd
from joblib import Parallel, delayed
from scipy.stats import false_discovery_control
from sklearn.utils import check_random_state

from fshelpers.core.design import Design
from fshelpers.core.messages import check_number, listed
from fshelpers.core.progress import progress
from fshelpers.core.threads import thread_count
from fshelpers.core.types import FeatureNames, Features, RowValues, Seed
from fshelpers.networks.blas import one_thread
from fshelpers.selection.base import BaseSelector, Selection
from fshelpers.selection.limits import check_size
from fshelpers.selection.probe.follow_up import only_predict_follow_up
from fshelpers.selection.probe.relevance import Contest

LEAST_NETWORKS, ROUNDS = 10, 2
WIDE_WIN = 2.0
LEAST_FDR = 0.001
MOST_INPUTS, MOST_CELLS = 25_000, 25_000_000


class ProbeSelector(BaseSelector):
    """Keep all the columns that matter, interactions and redundant twins included, at a false-discovery rate.

    Networks are trained on the columns beside probes, which are copies of them with the rows shuffled. A column's
    p-value is twice the share of probes that reach its median relevance, and Benjamini-Hochberg makes the cut.

    The null hypothesis for a column is that it is **independent of the target and of the columns that predict the
    target**. This is no conditional test: a column that merely resembles a useful one is kept too.

    Parameters
    ----------
    fdr : float
        The expected share of useless columns among those kept, from 0.001. It takes ``max(10, 1 / fdr)`` networks, or
        twice as many if more probes could change the answer.
    time_ordered : bool
        The rows are a stationary series in time order, so probes are shifted in a circle instead of shuffled.
        With `groups`, each group is such a series.
    keep : names or positions, or None
        Columns that are kept untested. They count neither as discoveries nor as tests.
    adjust : names or positions, or None
        Covariates that are known anyway. The null becomes independence given them, so a pure proxy of one is no
        finding. They are in every network, and `transform` gives them beside the kept columns.
    task : {"auto", "classify", "regress", "survival"}
    random_state : int or None
    n_jobs : int or None
        Threads that train networks side by side. It never changes the answer.

    Attributes
    ----------
    p_values_ : ndarray of shape (n_features_in_,)
        Before the adjustment for many tests; 1 for a constant column.
    relevance_ : ndarray of shape (n_features_in_,)
        Each column's median relevance over the networks.
    probe_relevance_ : ndarray of shape (networks, tested columns)
    order_ : ndarray of int
        Positions of the kept columns, best first.
    history_ : DataFrame
        One row for each `feature`, best first: its `relevance`, the part of that which is its `own_relevance` in the
        networks (the rest is its correlation with the target, and what columns that it resembles lend it), the number
        of `probes_above` it, its `p_value`, its `q_value` (the lowest `fdr` at which these p-values keep it) and
        whether it was `kept`.
    reason_ : str

    Notes
    -----
    A number is one input and a category is one for each level. The limits are 25,000 inputs and 25 million cells.
    Beyond 2,500 inputs, pairs that matter only together are searched in a sample of the columns, and may be missed.

    Examples
    --------
    >>> import fshelpers as fs
    >>> from fshelpers.datasets.generators import make_planted
    >>> data = make_planted(600, 20, seed=0)
    >>> fs.ProbeSelector(random_state=0).fit(data.X, data.y).get_feature_names_out().tolist()
    ['x0', 'x1', 'x2', 'x3', 'x4']
    """

    supports = frozenset({"groups", "time", "weights", "survival", "adjust"})

    def __init__(
        self,
        fdr: float = 0.1,
        *,
        time_ordered: bool = False,
        keep: FeatureNames = None,
        adjust: FeatureNames = None,
        task: str = "auto",
        random_state: Seed = 0,
        n_jobs: int | None = None,
    ) -> None:
        self.fdr = fdr
        self.time_ordered = time_ordered
        self.keep = keep
        self.adjust = adjust
        self.task = task
        self.random_state = random_state
        self.n_jobs = n_jobs

    def fit(
        self, X: Features, y: RowValues, groups: RowValues | None = None, sample_weight: RowValues | None = None
    ) -> Self:
        """Test the columns of X. With `groups`, a label for each row, the probes swap whole groups.

        `sample_weight` makes the rows stand for another population. Only its ratios matter: a heavy row is still one
        observation, and adds no certainty.
        """
        return self._fit(X, y, groups=groups, sample_weight=sample_weight)

    def _search(self, design: Design, **more: Any) -> Selection:
        if design.weights is not None:
            design = design.take(np.flatnonzero(design.weights))
        table = design.table
        keep = list(design.keep)
        check_number("fdr", self.fdr, LEAST_FDR, 1, closed=True)
        check_size(self, table, MOST_INPUTS, MOST_CELLS)
        tested = table.varies & ~np.isin(np.arange(len(table.names)), [*keep, *design.adjust])
        relevance, own, probes = np.zeros(len(tested)), np.zeros(len(tested)), np.zeros((0, 0))
        for runs in self._rounds(design) if tested.any() else []:
            relevance[table.varies], _, own[table.varies] = np.median(runs, axis=0)
            probes = runs[:, 1, tested[table.varies]]
            if is_clear(relevance[tested], probes, self.fdr):
                break
        self.relevance_, self.probe_relevance_ = relevance, probes
        above = count_above(relevance, probes)
        self.p_values_, q_values = p_values(above, probes.size), np.full(len(tested), np.nan)
        q_values[tested] = false_discovery_control(self.p_values_[tested])
        ranking = np.argsort(-relevance, kind="stable")
        idle = only_predict_follow_up(design, ranking[q_values[ranking] <= self.fdr])
        self.p_values_[idle] = q_values[idle] = 1
        kept = q_values <= self.fdr
        kept[keep] = True
        history = pd.DataFrame({"feature": table.names.to_flat_index(), "relevance": relevance, "own_relevance": own})
        history = history.assign(probes_above=above, p_value=self.p_values_, q_value=q_values, kept=kept).iloc[ranking]
        return Selection(ranking[kept[ranking]], history.reset_index(drop=True), self._reason(history, design))

    def _rounds(self, design: Design) -> Iterator[np.ndarray]:
        """After each round, all relevances so far: networks by the rows of `Contest.run` by columns.

        Columns that are all alike count as one test, and to hold the level that one needs 1 / fdr rivals.
        """
        networks = max(LEAST_NETWORKS, ceil(1 / self.fdr))
        varying = design.with_features(np.flatnonzero(design.table.varies))
        contest = Contest.of(varying.table, design.target, design.weights, varying.adjust)
        source = np.random.default_rng(check_random_state(self.random_state).randint(2**31 - 1))

        def run(place: float, rng: np.random.Generator) -> np.ndarray:
            return contest.run(design.permute(rng, place), rng)

        runs: list[np.ndarray] = []
        parallel = Parallel(thread_count(self.n_jobs), backend="threading", return_as="generator")
        for places in np.linspace(0, 1, ROUNDS * networks).reshape(networks, ROUNDS).T:  # each round spans all shifts
            with one_thread():
                jobs = map(delayed(run), places, source.spawn(networks))
                runs += progress(parallel(jobs), label="Training beside probes", total=networks)
            yield np.array(runs)

    def _reason(self, history: pd.DataFrame, design: Design) -> str:
        tested, probes = history.dropna(subset="q_value"), self.probe_relevance_.size
        if tested.empty:
            return "There is no column to test: each is constant, or named in keep or adjust."
        level = f"{probes:,} probes at a false-discovery rate of {self.fdr:g}"
        if design.adjust:
            level += f", adjusted for {listed(design.table.names[list(design.adjust)])}"
        if found := tested["kept"].sum():
            return f"{found} of {len(tested)} columns stood out from {level}."
        best = tested["feature"].tolist()[0]
        return (
            f"No signal: none of {len(tested)} columns stood out from {level}. The best, {best!r}, "
            f"has p = {tested['p_value'].min():.2g}, and alone it would need {self.fdr / len(tested):.2g}. "
            "More rows, or fewer and better columns, may show a weak signal."
        )


def count_above(relevance: np.ndarray, probes: np.ndarray) -> np.ndarray:
    """For each relevance, how many probes reach it."""
    return probes.size - np.searchsorted(np.sort(probes, axis=None), relevance)


def p_values(above: np.ndarray, probes: int) -> np.ndarray:
    """``min(1, 2 (1 + above) / (1 + probes))``. A median passes a mark at most twice as often as one of its draws."""
    return np.minimum(1, 2 * (1 + above) / (1 + probes))


def is_clear(relevance: np.ndarray, probes: np.ndarray, fdr: float) -> bool:
    """Whether more probes like these would keep the same columns, and any win is too wide to be luck."""
    above = count_above(relevance, probes)
    now, later = (false_discovery_control(p_values(k * above, k * probes.size)) <= fdr for k in (1, ROUNDS))
    return np.array_equal(now, later) and bool(not now.any() or relevance.max() > WIDE_WIN * probes.max())
