"""The features that add something given all the others, at a stated false-discovery rate."""

from typing import Any, Self

import numpy as np
import pandas as pd
from sklearn.utils import check_random_state

from fshelpers.core.design import Design
from fshelpers.core.messages import check_number, plural
from fshelpers.core.types import FeatureNames, Features, RowValues, Seed
from fshelpers.selection.base import BaseSelector, Selection
from fshelpers.selection.conditional.evidence import InclusionEvidence, weigh_evidence
from fshelpers.selection.conditional.terms import Dictionary
from fshelpers.selection.limits import check_size

LEAST_FDR = 0.01
MOST_FDR = 0.5
MOST_INPUTS = 50_000
MOST_CELLS = 25_000_000


class UncertainLevelWarning(UserWarning):
    """The table breaks an assumption, so the share of false findings may be higher than was asked for."""


class ConditionalSelector(BaseSelector):
    """Keep the features that add something given all the others, at a false-discovery rate.

    Where the rows cannot tell correlated features apart, they come as one cluster: *at least one of these* adds
    something. The null hypothesis for a cluster is that **the target is independent of its features, given all the
    other features**. A feature that merely resembles a useful one is therefore not kept, as it is by `ProbeSelector`.

    Sparse models of linear terms, curves and products of two features are drawn from their Bayesian posterior. A
    cluster's probability is the share of draws that hold one of its features, and its q-value is the expected share of
    false clusters among those that are at least as probable. It must also pass a test in the target's usual model
    (linear, logistic or Cox), which is corrected for the number of features.

    The rate rests on two assumptions: far fewer features matter than there are rows, and their joint effect is close to
    a sum of such terms. Nothing is assumed of how the features correlate.

    Parameters
    ----------
    fdr : float
        The expected share of false clusters among those found, from 0.01 and below 0.5.
    adjust : names or positions, or None
        Covariates that are known anyway. They are in every model, each number as a spline, and are never a finding.
        `transform` passes them on.
    time_ordered : bool
        The rows are a stationary series in time order. With `groups`, each group is such a series.
    keep : names or positions, or None
        Features that are kept untested. Like covariates they are in every model, but they also head `order_`.
    task : {"auto", "classify", "regress"}
    random_state : int or None

    Attributes
    ----------
    clusters_ : list of ndarray of int
        The positions in each cluster that was found. The surest cluster, and its most probable feature, come first.
    cluster_q_values_ : ndarray of shape (clusters,)
    order_ : ndarray of int
        The features in `keep`, and then the first of each cluster.
    probabilities_, q_values_ : ndarray of shape (n_features_in_,)
        For each feature by itself; NaN if it was not tested. In a cluster of several, none need have a low q-value.
    history_ : DataFrame
        One row for each tested `feature`: its `probability` and `q_value`, the number of its `cluster` in `clusters_`
        and the `cluster_q_value` (both missing if it is in none), and whether it was `kept`.
    reason_ : str

    Warns
    -----
    UncertainLevelWarning
        If too many features seem to matter, or the sampler's chains disagree.

    Notes
    -----
    A number is one input and a category is one for each level. The limits are 50,000 inputs and 25 million cells.

    References
    ----------
    Wang, Sarkar, Carbonetto and Stephens (2020). A simple new approach to variable selection in regression, with
    application to genetic fine mapping. The clusters are like their credible sets.

    Examples
    --------
    >>> import numpy as np
    >>> from fshelpers import ConditionalSelector
    >>> rng = np.random.default_rng(0)
    >>> X = rng.normal(size=(200, 500))
    >>> X[:, 1] = X[:, 0] + rng.normal(size=200)  # resembles a useful feature, and adds nothing
    >>> X[:, 3] = X[:, 2]  # nothing can tell these two apart
    >>> y = X[:, 0] + X[:, 2] ** 2 + rng.normal(size=200)
    >>> sorted(sorted(cluster.tolist()) for cluster in ConditionalSelector().fit(X, y).clusters_)
    [[0], [2, 3]]
    """

    supports = frozenset({"groups", "time", "weights", "survival", "adjust"})

    def __init__(
        self,
        fdr: float = 0.1,
        *,
        adjust: FeatureNames = None,
        time_ordered: bool = False,
        keep: FeatureNames = None,
        task: str = "auto",
        random_state: Seed = 0,
    ) -> None:
        self.fdr = fdr
        self.adjust = adjust
        self.time_ordered = time_ordered
        self.keep = keep
        self.task = task
        self.random_state = random_state

    def fit(
        self, X: Features, y: RowValues, groups: RowValues | None = None, sample_weight: RowValues | None = None
    ) -> Self:
        """Test the features of X. Rows that share a label in `groups` count for less than independent ones.

        `sample_weight` holds sampling weights: only their ratios matter, and unequal ones lower the evidence.
        """
        return self._fit(X, y, groups=groups, sample_weight=sample_weight)

    def _search(self, design: Design, **more: Any) -> Selection:
        check_number("fdr", self.fdr, LEAST_FDR, MOST_FDR, closed=True)
        check_size(self, design.table, MOST_INPUTS, MOST_CELLS)
        rng = np.random.default_rng(check_random_state(self.random_state).randint(2**31 - 1))
        design = design if design.weights is None else design.take(np.flatnonzero(design.weights))
        evidence = weigh_evidence(design, Dictionary(design.table), self.fdr, rng)
        found = np.flatnonzero(evidence.cluster_q_values <= self.fdr)
        self.clusters_ = [evidence.clusters[number].members for number in found]
        self.cluster_q_values_ = evidence.cluster_q_values[found]
        self.probabilities_ = evidence.probabilities
        self.q_values_ = evidence.q_values
        order = [members[0] for members in self.clusters_]
        history = self._history(design.table.names, order)
        reason = self._reason(history, evidence, design)
        if not evidence.doubts or not order:
            return Selection(order, history, reason)
        caution = f"The false-discovery rate may be above {self.fdr:g}: {', and '.join(evidence.doubts)}."
        return Selection(order, history, f"{reason} {caution}", UncertainLevelWarning(caution))

    def _history(self, names: pd.Index, order: list[int]) -> pd.DataFrame:
        numbers = np.full(len(names), np.nan)
        cluster_q = np.full(len(names), np.nan)
        for number, members in enumerate(self.clusters_):
            numbers[members] = number
            cluster_q[members] = self.cluster_q_values_[number]
        history = pd.DataFrame(
            {
                "feature": names.to_flat_index(),
                "probability": self.probabilities_,
                "q_value": self.q_values_,
                "cluster": pd.array(numbers, dtype="Int64"),
                "cluster_q_value": cluster_q,
                "kept": np.isin(np.arange(len(names)), order),
            }
        )
        history = history.iloc[np.lexsort((-self.probabilities_, numbers))]
        return history.dropna(subset="probability").reset_index(drop=True)

    def _reason(self, history: pd.DataFrame, evidence: InclusionEvidence, design: Design) -> str:
        if history.empty:
            return "There is no signal to look for: each feature is constant, or named in keep or adjust."
        level = f"to the others at a false-discovery rate of {self.fdr:g}"
        worth = ""
        if 0 < evidence.rows < 0.9 * design.n_rows:
            worth = f" The {design.n_rows:,} rows count as about {evidence.rows:,.0f} independent ones."
        if not self.clusters_:
            return (
                f"No signal of its own: none of {plural(len(history), 'feature')} was shown to add {level}.{worth} "
                "Features may still be related to the target, or predict it together: try ProbeSelector."
            )
        shared = sum(len(members) > 1 for members in self.clusters_)
        verb = "adds" if len(self.clusters_) == 1 else "add"
        reason = f"{len(self.clusters_):,} of {plural(len(history), 'feature')} {verb} {level}."
        if shared:
            verb = "stands" if shared == 1 else "each stand"
            reason += f" Of those, {shared} {verb} for a cluster of features that the rows cannot tell apart."
        return reason + worth
