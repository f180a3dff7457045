"""The table of effects."""

from collections.abc import Sequence
from dataclasses import replace
from typing import Any

import numpy as np
import pandas as pd
from sklearn.utils import check_random_state

from fshelpers.core.design import Design
from fshelpers.core.messages import check_number
from fshelpers.core.types import FeatureNames, Features, RowValues, Seed
from fshelpers.evaluation.effects.classes import (
    MOST_ESTIMATED_CLASSES,
    MOST_TESTED_CLASSES,
    class_count,
    in_largest_classes,
)
from fshelpers.evaluation.effects.estimates import estimate
from fshelpers.evaluation.effects.related import related_q_values
from fshelpers.networks.blas import one_thread
from fshelpers.selection.conditional.evidence import InclusionEvidence, weigh_evidence
from fshelpers.selection.conditional.terms import Dictionary

FDR = 0.1
MOST_STEPS = 3000
MOST_TESTED_CELLS = 2_000_000
LEAST_TESTED_ROWS = 500
FEW_UNITS = 20
FEW_CLASSES = 4  # beyond these, the cost of a row grows with the square of their number

DESCRIPTIVE = (
    "The intervals are descriptive: they hold for features that were named before the data were seen, and are too "
    "narrow and too far from no effect for features that were selected on these rows. The q-values allow for "
    "selection, since they are computed over all features. Neither shows a cause."
)


def estimate_effects(
    X: Features,
    y: RowValues,
    features: Any = None,
    *,
    adjust: FeatureNames = None,
    groups: RowValues | None = None,
    time: RowValues | bool | None = None,
    sample_weight: RowValues | None = None,
    confidence: float = 0.95,
    step: float | None = None,
    task: str = "auto",
    random_state: Seed = 0,
) -> pd.DataFrame:
    """The direction and size of some features' effects, from one linear, logistic or Cox model of them.

    Pass the whole table as X, since the q-values are corrected for every feature that could have been chosen.

    Parameters
    ----------
    X, y
        As for a selector. y holds numbers, classes or times to an event.
    features : names or positions, or None
        The features to describe. None means all but the covariates.
    adjust : names or positions, or None
        Covariates, which are in every model and get no row.
    groups, time, sample_weight
        Each row's subject, its time (True for the rows' own order), and its sampling weight. With any of them the
        standard errors are robust. Only the ratios of the weights matter.
    confidence : float
        The level of the intervals.
    step : float, optional
        The amount of a number that its effect is for, such as 1. By default each gets a round step near its spread.
    task : {"auto", "classify", "regress"}
    random_state : int or None

    Returns
    -------
    DataFrame
        One row for each number and for each level of a category; with more than two classes, one for each class too.
        Of very many classes, the 50 largest get estimates and the 20 largest give the q-values; a note says so.

        - `feature`; its `level` and the `reference` level; and the two classes that are compared, in `outcome`.
        - `measure`: "slope", "odds ratio" or "hazard ratio", with the other features held fixed.
        - `step`: for a number, how much more of it the estimate is for.
        - `estimate`, the interval from `low` to `high`, and the `direction`: 1, -1, or 0 if there is none.
        - `reversed`: whether the feature by itself clearly goes the other way.
        - `q_related`: the q-value of "it is related to the target", given the covariates.
        - `q_adds`: the q-value of "it adds to all the other features of X", as `ConditionalSelector` tests that.
        - `substitutes`: a tuple of the features that cannot be told from it; and `q_cluster`, the q-value of "it or one
          of those adds to the others".
        - `note`: why there is no estimate.

        ``attrs["notes"]`` is a list of sentences on the whole table.

    Examples
    --------
    >>> import fshelpers as fs
    >>> data = fs.load_dataset("diabetes")
    >>> table = fs.estimate_effects(data.X, data.y, ["bmi"], adjust=["age", "sex"])
    >>> table[["feature", "measure", "step", "estimate", "low", "high"]].round()
      feature measure  step  estimate   low  high
    0     bmi   slope   2.0      20.0  17.0  23.0
    """
    design = Design.read(X, y, task, groups=groups, time=time, sample_weight=sample_weight)
    design, table = design.with_roles(None, adjust), design.table
    positions = range(len(table.names)) if features is None else table.positions(features, "features")
    wanted = [position for position in positions if position not in design.adjust]
    return effects(design, wanted, confidence=confidence, step=step, random_state=random_state)


def effects(
    design: Design,
    features: Sequence[int] | np.ndarray,
    *,
    confidence: float = 0.95,
    step: float | None = None,
    random_state: Seed = 0,
) -> pd.DataFrame:
    """`estimate_effects` of the features at these positions. One in `keep` is tested, and a covariate is not."""
    check_number("confidence", confidence, 0, 1)
    if step is not None:
        check_number("step", step)
    rng = np.random.default_rng(check_random_state(random_state).randint(2**31 - 1))
    design = design if design.weights is None else design.take(np.flatnonzero(design.weights))
    wanted = [int(position) for position in dict.fromkeys(features)]
    estimated = in_largest_classes(design, MOST_ESTIMATED_CLASSES)
    tested = in_largest_classes(design, MOST_TESTED_CLASSES)
    sample = _sample(replace(tested, keep=(), target=tested.target.winsorised()), rng)
    names = design.table.names.to_flat_index()
    related = np.full(len(names), np.nan)
    evidence = InclusionEvidence(related, related)
    with one_thread():
        table, notes = estimate(estimated, wanted, confidence, step)
        if wanted and sample.target.varies:
            dictionary = Dictionary(sample.table)
            related = related_q_values(sample, dictionary)
            evidence = weigh_evidence(sample, dictionary, FDR, rng, MOST_STEPS)
    positions = table.pop("position").to_numpy()
    substitutes, cluster_q = _clusters(evidence, names, positions)
    table.insert(0, "feature", names[positions])
    table = table.assign(q_related=related[positions], q_adds=evidence.q_values[positions])
    table = table.assign(substitutes=substitutes, q_cluster=cluster_q, note=table.pop("note"))
    table.attrs["notes"] = [DESCRIPTIVE, *notes, *_notes(design, estimated, sample, evidence)]
    return table


def _sample(design: Design, rng: np.random.Generator) -> Design:
    """The rows that are tested: all, or as many as take a few seconds. A series keeps its latest rows."""
    table = design.table
    inputs = len(table.names) + sum(len(levels) for levels in table.schema.levels.values())
    cost = inputs * max(1, class_count(design) / FEW_CLASSES) ** 2
    count = max(int(MOST_TESTED_CELLS / cost), LEAST_TESTED_ROWS)
    if design.n_rows <= count:
        return design
    order = rng.permutation(design.n_rows) if design.times is None else np.argsort(design.times, kind="stable")
    return design.take(np.sort(order[-count:]))


def _clusters(evidence: InclusionEvidence, names: pd.Index, positions: np.ndarray) -> tuple[pd.Series, np.ndarray]:
    """For each position, its fellows in a cluster that was found, and the q-value of that cluster or else its own."""
    fellows: dict[int, tuple] = {}
    q_values = evidence.q_values.copy()
    for cluster, q_value in zip(evidence.clusters, evidence.cluster_q_values, strict=True):
        if q_value <= FDR and len(cluster.members) > 1:
            q_values[cluster.members] = q_value
            fellows |= {member: tuple(names[cluster.members[cluster.members != member]]) for member in cluster.members}
    return pd.Series([fellows.get(position, ()) for position in positions], dtype=object), q_values[positions]


def _notes(design: Design, estimated: Design, sample: Design, evidence: InclusionEvidence) -> list[str]:
    notes = [f"The q-values for adding to the others may be too low: {doubt}." for doubt in evidence.doubts]
    classes = class_count(design)
    if classes > MOST_ESTIMATED_CLASSES:
        notes.append(
            f"Only the {MOST_ESTIMATED_CLASSES} largest of the {classes:,} classes are compared, on their "
            f"{estimated.n_rows:,} rows. The other classes have no estimates."
        )
    if classes > MOST_TESTED_CLASSES:
        notes.append(
            f"The q-values come from {sample.n_rows:,} rows of the {MOST_TESTED_CLASSES} largest of the {classes:,} "
            "classes, so they miss a feature that marks only other classes."
        )
    elif sample.n_rows < design.n_rows:
        notes.append(
            f"The q-values come from {sample.n_rows:,} of the {design.n_rows:,} rows, and the estimates from all. "
            "ConditionalSelector uses every row, and may show weaker effects."
        )
    if design.weights is not None:
        notes.append("The weights are taken as sampling weights: only their ratios matter, and the errors are robust.")
    if (codes := estimated.group_codes) is not None:
        warning = " With so few groups the intervals are rough." if codes.max() + 1 < FEW_UNITS else ""
        notes.append(
            f"The standard errors allow for any dependence within each of {codes.max() + 1:,} groups.{warning}"
        )
    elif design.times is not None:
        notes.append("The standard errors allow for dependence between rows that are close in time (Newey-West).")
    return notes
