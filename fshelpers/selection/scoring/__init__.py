"""Scoring sets of features on inner folds, and settling the model that goes with a set."""

from typing import Any

import numpy as np
from sklearn.utils import check_random_state

from fshelpers.core.design import Design
from fshelpers.core.folds import Fold
from fshelpers.core.sampling import sample_fold
from fshelpers.core.sparse import SparseTable
from fshelpers.models.metrics import Metric
from fshelpers.selection.scoring.estimator import EstimatorJudge
from fshelpers.selection.scoring.fold import FoldScorer
from fshelpers.selection.scoring.named import NamedJudge, families_of
from fshelpers.selection.scoring.sparse import made_dense
from fshelpers.selection.scoring.trial import FoldScores, InnerJudge

__all__ = ["ROWS_FOR_ESTIMATORS", "InnerJudge", "FoldScores", "inner_folds", "is_named", "make_judge", "tuned_by_name"]

ROWS_FOR_NAMED = 8000
ROWS_FOR_ESTIMATORS = 2000


def is_named(model: Any) -> bool:
    """Whether the model is one of ours, and not a user's estimator."""
    return isinstance(model, str)


def inner_folds(model: Any, design: Design, cv: Any, rng: np.random.RandomState) -> list[Fold]:
    """The folds of `cv`. By default there are more of them where rows are few."""
    rows = design.n_rows
    if cv is not None:
        return design.folds(cv, 1, rng)
    if is_named(model):
        return design.folds(3 if rows >= 300 else 5, 1, rng)
    return design.folds(5, 2 if rows < 200 else 1, rng)


def make_judge(
    model: Any,
    design: Design,
    folds: list[Fold],
    metric: Metric,
    rng: np.random.RandomState,
    max_rows: int | None = None,
    threads: int = 1,
) -> InnerJudge:
    """The judge for a name or an estimator. Each side of a fold is sampled down to `max_rows`."""
    named = is_named(model)
    most = max_rows or (ROWS_FOR_NAMED if named else ROWS_FOR_ESTIMATORS)
    scorers = [FoldScorer(*sample_fold(design, fold, most, rng, weighted=named), metric) for fold in folds]
    if named:
        return NamedJudge(families_of(model, design.target), scorers, threads)
    return EstimatorJudge(model, scorers, threads)


def tuned_by_name(name: str, design: Design, features: np.ndarray, metric: Metric) -> Any:
    """The unfitted model of that name, tuned for those features on inner folds of the design."""
    if isinstance(design.table, SparseTable):
        return tuned_by_name(name, made_dense(design, features), np.arange(len(features)), metric)
    rng = check_random_state(0)
    judge = make_judge(name, design, inner_folds(name, design, None, rng), metric, rng)
    return judge.model_for([features] * len(judge.folds))[0]
