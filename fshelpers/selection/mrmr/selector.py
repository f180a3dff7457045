"""Minimal redundancy, maximal relevance, and its relatives."""

from collections.abc import Iterator
from itertools import islice
from typing import Any

import numpy as np
import pandas as pd

from fshelpers.core.design import Design
from fshelpers.core.frames import is_partitioned
from fshelpers.core.inputs import check_columns
from fshelpers.core.messages import check_choice
from fshelpers.core.progress import progress
from fshelpers.core.threads import thread_count
from fshelpers.core.types import FeatureNames, Features, RowValues
from fshelpers.information.binned import Binned
from fshelpers.information.estimator import InformationEstimator
from fshelpers.information.inputs import for_estimators, read_any
from fshelpers.information.settings import Settings
from fshelpers.selection.base import Selection
from fshelpers.selection.chance.information import information_p_values
from fshelpers.selection.mrmr.remark import remark_on_chance
from fshelpers.selection.mrmr.search import SCHEMES, GreedyRanking, Step
from fshelpers.selection.sizes import NOTHING_VARIES, SizedSelector, read_size, size_reason

RISK = 0.05
NEGLIGIBLE_SHARE = 0.05


class MRMRSelector(SizedSelector):
    """Add one column at a time: the one that tells most about the target and repeats the chosen ones least.

    The order for k columns is the beginning of the order for more. A constant column is never chosen.
    With the binned estimator, X may be a SciPy sparse matrix, or a Dask DataFrame with a Dask Series as y.

    Parameters
    ----------
    n_features_to_select : int or "auto"
        How many, those in `keep` included; all that vary, if there are no more. ``"auto"`` cuts the order where the
        columns' joint information, scored by leaving one row out, stops growing. It keeps nothing from pure noise.
    scheme : {"difference", "quotient", "relevance", "jmi", "cmim"}
        With relevance I(X_j; Y) and redundancy the mean of I(X_j; X_s) over the chosen columns s, the score is
        relevance - redundancy, relevance / (redundancy + 0.0001), or relevance alone. Under the quotient, columns
        whose relevance is within chance come last. ``"jmi"`` scores the mean of I(X_j; Y | X_s), and ``"cmim"`` its
        minimum, so both reward a column that matters only beside a chosen one.
    estimator : {"binned", "parzen", "knn"}
    bins, binning, bias_correction, bandwidth, leave_one_out, n_neighbors
        The estimator's settings, as for `mutual_info`.
    normalize_redundancy : bool
        Two columns can share more bits than the target has, and then the difference prefers noise to a useful twin.
        True rescales I(X_j; X_s) so that an exact copy costs the highest relevance. JMI and CMIM have no need of it.
    keep : names or positions, or None
        Columns that come first, whatever they score. The others are judged against them.
    task : {"auto", "classify", "regress", "survival"}
    n_jobs : int or None
        Threads. They never change the answer.

    Attributes
    ----------
    order_ : ndarray of int
        Positions of the kept columns, best first.
    history_ : DataFrame
        One row for each kept column: its `feature` name and `position`, and its `relevance`, `redundancy` and `score`
        when it was chosen. For JMI and CMIM the redundancy is relevance - score. ``"auto"`` adds `joint_information`.
    reason_ : str

    Examples
    --------
    >>> import fshelpers as fs
    >>> data = fs.load_dataset("wdbc")
    >>> fs.MRMRSelector(2).fit(data.X, data.y).history_["feature"].tolist()
    ['worst perimeter', 'worst texture']
    """

    def __init__(
        self,
        n_features_to_select: int | str = 10,
        scheme: str = "difference",
        estimator: str = "binned",
        bins: int = 10,
        binning: str = "quantile",
        *,
        normalize_redundancy: bool = False,
        bias_correction: bool = False,
        bandwidth: float | None = None,
        leave_one_out: bool = False,
        n_neighbors: int = 3,
        keep: FeatureNames = None,
        task: str = "auto",
        n_jobs: int | None = None,
    ) -> None:
        self.n_features_to_select = n_features_to_select
        self.scheme = scheme
        self.estimator = estimator
        self.bins = bins
        self.binning = binning
        self.normalize_redundancy = normalize_redundancy
        self.bias_correction = bias_correction
        self.bandwidth = bandwidth
        self.leave_one_out = leave_one_out
        self.n_neighbors = n_neighbors
        self.keep = keep
        self.task = task
        self.n_jobs = n_jobs

    def transform(self, X: Any) -> Any:
        """The kept features, in the table's own order. A sparse matrix stays sparse, and a Dask DataFrame lazy."""
        if not is_partitioned(X):
            return super().transform(X)
        check_columns(self, pd.DataFrame(np.zeros((1, len(X.columns))), columns=X.columns))
        return X[list(X.columns[self.get_support()])]

    def _read(self, X: Features, y: RowValues, groups: RowValues | None, sample_weight: RowValues | None) -> Design:
        return read_any(X, y, self.task, sample_weight)

    def heeds(self, need: str) -> bool:
        return need == "sparse" or super().heeds(need)

    def _search(self, design: Design, **more: Any) -> Selection:
        design = for_estimators(design)
        table = design.table
        keep = list(design.keep)
        size = read_size(self.n_features_to_select, keep)
        check_choice("scheme", self.scheme, SCHEMES)
        estimator = Settings.of(self).prepare(table, design.weights)
        steps = self._steps(design, estimator)
        extra = {}
        if size is None:
            from fshelpers.selection.mrmr.size import cut_order

            taken, extra["joint_information"], reason = cut_order(steps, design, thread_count(self.n_jobs))
        else:
            size = min(size, len(table.names) + 1)
            taken = list(progress(islice(steps, size), label="mRMR", total=size))
            reason = size_reason(len(taken), size) if taken else NOTHING_VARIES
        order = np.array([step.position for step in taken], dtype=np.intp)
        figures = dict(zip(Step._fields[1:], np.reshape(taken, (-1, 4)).T[1:], strict=True))
        history = pd.DataFrame(
            {"feature": table.names[order], "position": order, **figures, **extra},
            index=pd.RangeIndex(1, len(order) + 1, name="step"),
        )
        remark, caution = self._within_chance(design, estimator, order[len(keep) :])
        return Selection(order.tolist(), history, f"{reason} {remark}".strip(), caution)

    def _within_chance(
        self, design: Design, estimator: InformationEstimator, chosen: np.ndarray
    ) -> tuple[str, Warning | None]:
        """Under the difference, a feature that tells nothing also repeats nothing, and can outscore a useful one."""
        if self.scheme != "difference" or not len(chosen):
            return "", None
        return remark_on_chance(design, estimator, chosen, thread_count(self.n_jobs))

    def _steps(self, design: Design, estimator: InformationEstimator) -> Iterator[Step]:
        preferred = self._above_chance(estimator, design) if self.scheme == "quotient" else estimator.varies
        lazy = self.estimator != "binned"  # counting takes 64 columns at a time, and gains nothing by skipping some
        ranking = GreedyRanking(estimator, design.target, self.scheme, self.normalize_redundancy, lazy)
        return ranking.steps(list(design.keep), preferred)

    def _above_chance(self, estimator: InformationEstimator, design: Design) -> np.ndarray:
        """The columns that the quotient tries first, because a redundancy near 0 makes any relevance look large.

        One false column would go straight to the top, so the level is shared among the columns (Bonferroni).
        Plain counts are Peng's published method, whose results need the columns that fail the test on few rows but
        are not negligible. Those counts also overstate every redundancy, which keeps the divisor away from 0.
        """
        level = RISK / len(design.table.names)
        if isinstance(estimator, Binned) and not self.bias_correction:
            relevance = estimator.relevance(design.target)
            return (estimator.p_values(design.target) <= level) | (relevance >= NEGLIGIBLE_SHARE * relevance.max())
        return information_p_values(design, thread_count(self.n_jobs)) <= level
