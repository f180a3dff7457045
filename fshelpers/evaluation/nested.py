"""Nested cross-validation of selectors and models."""

from collections.abc import Hashable, Sequence
from dataclasses import replace
from functools import partial
from typing import Any

import numpy as np
import pandas as pd

from fshelpers.core.design import Design
from fshelpers.core.messages import listed, plural
from fshelpers.core.sparse import MOST_DENSE_FEATURES, SparseTable, read_if_wide
from fshelpers.core.target import Target
from fshelpers.core.target.outliers import describe_outliers
from fshelpers.core.types import CrossValidation, Estimator, Features, RowValues, Scoring, Seed
from fshelpers.evaluation.one_fold import evaluate_fold
from fshelpers.evaluation.outer_folds import OuterFolds, by_name, shared_task
from fshelpers.evaluation.result import Evaluation
from fshelpers.evaluation.use import Use
from fshelpers.models.fold import ALL_COLUMNS, GUESSING
from fshelpers.models.learners import as_learner
from fshelpers.models.metrics import positive_class, read_metric
from fshelpers.models.sparse import takes_sparse
from fshelpers.models.tasks import task_of
from fshelpers.selection.any_selector import unheeded
from fshelpers.selection.auto import AutoSelector
from fshelpers.selection.base import Panel

LEAST_ROWS_A_CLASS = 5
RUN = ("fold", "selector", "model")


def evaluate(
    X: Features,
    y: RowValues,
    selectors: Any,
    models: Any = None,
    *,
    scoring: Scoring = None,
    cv: CrossValidation = 5,
    n_repeats: int = 3,
    groups: RowValues | None = None,
    time: RowValues | bool | None = None,
    sample_weight: RowValues | None = None,
    positive: Hashable | None = None,
    importances: bool = False,
    task: str = "auto",
    random_state: Seed = 0,
    n_jobs: int | None = None,
) -> Evaluation:
    """Score each selector with each model on rows that neither has seen.

    Imputing, scaling, selecting and tuning are all redone on the training rows of every fold. A selector or model
    that validates inside its own `fit` gets inner folds of the same kind as the outer ones.

    Parameters
    ----------
    X, y
        The table, with any missing values and categories, and its target.
    selectors
        A selector, a list of them, or a dict by name. scikit-learn's own selectors work too.
    models
        Likewise, or the names that `AutoSelector` takes. An estimator gets the kept features as `TableEncoder` encodes
        them, unless it is a Pipeline. None is the model of each `AutoSelector`, or else a Gaussian SVM.
    scoring : str, callable or None
        A scikit-learn metric. None is the one that an `AutoSelector` selects for, or else accuracy, R² or Harrell's C,
        as the target requires.
    cv : int, splitter or iterable of folds
    n_repeats : int
        How many times a number `cv` of folds is drawn.
    groups : array-like or None
        A subject for each row. One subject's rows are never on both sides of a fold.
    time : array-like, True or None
        A number or date for each row, or True for the rows' own order. Each fold is tested on later rows.
    sample_weight : array-like or None
        Weighs the rows in selecting, fitting and scoring.
    positive : label or None
        Of two classes, the one that recall, precision and their kin are about, in every fold. None is the one that an
        `AutoSelector` names, or the label that plainly means so, such as "yes" or "case", or else the rarer.
    importances : bool
        Also measure the held-out score that is lost when each kept feature is permuted.
    task : {"auto", "classify", "regress", "survival"}
    random_state : int or None
        Seeds the folds.
    n_jobs : int or None
        Folds run side by side through joblib.

    Returns
    -------
    Evaluation

    Examples
    --------
    >>> import fshelpers as fs
    >>> data = fs.load_dataset("wdbc")
    >>> result = fs.evaluate(data.X, data.y, {"mRMR": fs.MRMRSelector(5)}, n_repeats=1)
    >>> result.summary["selector"].tolist()
    ['mRMR', 'all columns', 'guessing']
    """
    selectors, models = by_name(selectors), {} if models is None else by_name(models)
    if not selectors or {ALL_COLUMNS, GUESSING} & set(selectors):
        raise ValueError(f"Pass at least one selector, under another name than {ALL_COLUMNS!r} or {GUESSING!r}.")
    task = shared_task(task, selectors, models, scoring)
    design = Design.read(read_if_wide(X), y, task, groups=groups, time=time, sample_weight=sample_weight)
    design = replace(design, target=_with_shared_positive(design.target, positive, selectors))
    scoring = _selected_for(selectors, design.target) if scoring is None else scoring
    outer = OuterFolds.draw(design, scoring, cv, n_repeats, random_state)
    return evaluate_on(outer, selectors, models, importances, n_jobs)


def evaluate_on(
    outer: OuterFolds,
    selectors: dict[str, Estimator],
    models: dict[str, str | Estimator],
    importances: bool = False,
    n_jobs: int | None = None,
    panels: Sequence[Panel] | None = None,
    use: Use | None = None,
) -> Evaluation:
    """As `evaluate`, on the folds of a design that is already read. `panels` replace those that a selector offers."""
    design = outer.design
    models = models or _default_models(selectors, outer)
    learners = {name: as_learner(model) for name, model in models.items()}
    work = partial(
        evaluate_fold,
        folds=outer.folds,
        selectors=selectors,
        learners=learners,
        permute=importances,
        panels=panels,
        use=use,
    )
    results = outer.each(work, n_jobs, "Validating")
    names = design.table.names
    chosen = {
        name: pd.DataFrame(
            np.array([np.isin(np.arange(len(names)), fold.kept[name]) for fold in results]), columns=names
        )
        for name in selectors
    }
    scores = pd.DataFrame([row for fold in results for row in fold.scores])
    predictions = pd.concat([part for fold in results for part in fold.predictions], ignore_index=True)
    sets = pd.DataFrame([row for fold in results for row in fold.panels], columns=[*RUN, *Panel._fields, "score"])
    drops = pd.DataFrame([row for fold in results for row in fold.importances], columns=[*RUN, "feature", "drop"])
    notes = _notes(outer, scores, selectors) + _notes_on_sparse(design, models)
    return Evaluation(
        outer.metric.name, scores, chosen, predictions, notes, outer, drops if importances else None, sets
    )


def _with_shared_positive(target: Target, positive: Hashable | None, selectors: dict[str, Estimator]) -> Target:
    """The target with the positive class that the argument or the selectors name."""
    named = [positive, *(one.positive for one in selectors.values() if isinstance(one, AutoSelector))]
    labels = {positive_class(target.with_positive(label)): label for label in named if label is not None}
    if len(labels) > 1:
        raise ValueError(f"Both {listed(labels)} are named as the positive class. Settle on one.")
    return target.with_positive(next(iter(labels.values()), None))


def _selected_for(selectors: dict[str, Estimator], target: Target) -> Scoring:
    """The metric of the `AutoSelector`s; None if there are none."""
    asked = [
        one.search_settings.scoring_for(task_of(target)) for one in selectors.values() if isinstance(one, AutoSelector)
    ]
    metrics = {read_metric(scoring, target).name: scoring for scoring in asked}
    if len(metrics) > 1:
        raise ValueError(
            f"The selectors select for {listed(metrics)}. Pass scoring, the one metric to compare them by."
        )
    return next(iter(metrics.values()), None)


def _default_models(selectors: dict[str, Estimator], outer: OuterFolds) -> dict[str, Any]:
    """The models that the selectors select for; or else the task's own."""
    asked = [one.search_settings.learner.model for one in selectors.values() if isinstance(one, AutoSelector)]
    if distinct := {model if isinstance(model, str) else _settings_of(model): model for model in asked}:
        return by_name(list(distinct.values()))
    return dict([task_of(outer.design.target).default_model(outer.metric.name)])


def _settings_of(model: Estimator) -> str:
    """The same text for two estimators that are set up alike."""
    return repr((type(model), sorted(model.get_params().items())))


def _notes_on_sparse(design: Design, models: dict[str, str | Estimator]) -> list[str]:
    dense_only = [name for name, model in models.items() if not takes_sparse(model)]
    if not isinstance(design.table, SparseTable) or not dense_only:
        return []
    return [
        f"{listed(dense_only)} cannot take a sparse matrix. In the place of {ALL_COLUMNS!r}, or any other large set, "
        f"it got the {MOST_DENSE_FEATURES} features that alone tell most about the target in the training rows."
    ]


def _notes(outer: OuterFolds, scores: pd.DataFrame, selectors: dict[str, Estimator]) -> list[str]:
    notes = []
    target = outer.design.target
    if target.classes is not None:
        counts = zip(target.classes.tolist(), np.bincount(target.values), strict=True)
        if rare := [f"{label!r} ({count})" for label, count in counts if count < LEAST_ROWS_A_CLASS]:
            notes.append(
                f"Too few rows to validate these classes: {', '.join(rare)}. They are missing from some folds, so the "
                "score says little about them. Merge them with a related class, or collect more rows."
            )
    if outliers := describe_outliers(target.outliers()):
        notes.append(f"{outliers} The scores count them as they are.")
    if undefined := scores.loc[scores["score"].isna(), "fold"].nunique():
        folds = plural(undefined, "fold")
        notes.append(f"{outer.metric.name} is undefined on the test rows of {folds}. The means leave that out.")
    if naive := [name for name, selector in selectors.items() if unheeded(selector, outer.design)]:
        notes.append(
            f"The stopping rule of {listed(naive)} treats the rows as independent, so it may keep too many features. "
            "The scores are not affected: the folds respect the groups or the time."
        )
    return notes
