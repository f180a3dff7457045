"""What the held-out rows of a nested validation show, and what so many rows could have shown."""

import numpy as np
import pandas as pd
from scipy.special import ndtri

from fshelpers.core.design import Design
from fshelpers.evaluation.result import Evaluation
from fshelpers.models.fold import ALL_COLUMNS, GUESSING
from fshelpers.models.gain import HeldOut, held_out_gain, is_more_than_drift
from fshelpers.models.tasks import task_of
from fshelpers.report.findings import SELECTION, score_in
from fshelpers.report.verdict import Evidence, Score
from fshelpers.stats.design_effect import design_effect
from fshelpers.stats.intervals import kish_rows

LEVEL = 0.025  # one-sided, as the end of a 95% interval is
SEARCH_LEVEL = 0.01  # at which the selector tests the best of all its candidates
POWER = 0.8
POWER_AND_LEVEL = float(ndtri(POWER) - ndtri(LEVEL))  # the standard errors of a gain that is confirmed so often


def gather_evidence(design: Design, evaluation: Evaluation, chosen: pd.DataFrame) -> tuple[Evidence, Score]:
    """The evidence, and the share of the baseline's held-out loss that the selection saves.

    A gain is sure if the interval of that share lies above zero, or that of the difference in the metric does.
    `chosen` is folds by candidate features.
    """
    scores = evaluation.summary.set_index("selector")
    leads = {name: score_in(scores, name, "vs_guessing") for name in (SELECTION, ALL_COLUMNS)}
    saved, sure = {}, {}
    for name, lead in leads.items():
        folds = held_out_folds(design, evaluation.predictions, name)
        saved[name] = Score(*held_out_gain(folds).interval())
        sure[name] = bool(saved[name].low > 0 or lead.low > 0) and is_more_than_drift(folds, LEVEL)
    evidence = Evidence(
        found_share=float(chosen.any(axis=1).mean()),
        gains=sure[SELECTION],
        all_gain=sure[ALL_COLUMNS],
        improvement=max(lead.score for lead in leads.values()),
        against_all=score_in(scores, SELECTION, "vs_all"),
        detectable=detectable_correlation(effective_rows(design), chosen.shape[1]),
    )
    return evidence, saved[SELECTION]


def detectable_correlation(rows: float, candidates: int) -> float:
    """The correlation that stands out among so many candidates in four samples of five, by Fisher's z."""
    return float(np.tanh(_needed_z(candidates) / np.sqrt(max(rows - 3, 1e-9))))


def rows_to_detect(correlation: float, candidates: int) -> float:
    """The reverse of `detectable_correlation`."""
    return float((_needed_z(candidates) / np.arctanh(correlation)) ** 2 + 3)


def _needed_z(candidates: int) -> float:
    return ndtri(POWER) - ndtri(SEARCH_LEVEL / (2 * candidates))


def effective_rows(design: Design) -> float:
    """How many independent rows of equal weight, in even classes or each with an event, would tell as much."""
    target = design.target
    rows = design.n_rows if design.weights is None else kish_rows(design.weights)
    rows *= task_of(target).informative_share(target)
    return float(rows / design_effect(target.ranked().matrix(), design))


def held_out_folds(design: Design, predictions: pd.DataFrame, selector: str) -> list[HeldOut]:
    """Each fold's outputs of that selector's model, beside those of the baseline."""
    design = design.with_features([])
    own, plain = (predictions[predictions["selector"] == name].groupby("fold") for name in (selector, GUESSING))
    folds = []
    for (_, part), (_, baseline) in zip(own, plain, strict=True):
        rows = part["row"].to_numpy()
        weights = np.ones(len(rows)) if design.weights is None else design.weights[rows]
        folds.append(HeldOut(design.take(rows), rows, weights, _outputs(design, part), _outputs(design, baseline)))
    return folds


def _outputs(design: Design, rows: pd.DataFrame) -> np.ndarray:
    columns = {name: column.to_numpy() for name, column in rows.items()}
    return task_of(design.target).outputs_in(columns, design.target)
