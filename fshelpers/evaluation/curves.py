"""Error against the number of features, with the selection redone in each fold."""

from collections.abc import Sequence
from functools import partial
from typing import Any

import numpy as np
import pandas as pd
from sklearn.base import clone

from fshelpers.core.design import Design
from fshelpers.core.messages import check_count
from fshelpers.core.types import CrossValidation, Features, RowValues, Scoring, Seed
from fshelpers.evaluation.outer_folds import OuterFolds, by_name, shared_task
from fshelpers.evaluation.paper_models import tuned_models
from fshelpers.models.fold import EncodedFold
from fshelpers.models.learners import Learner, as_learner
from fshelpers.models.metrics import as_error
from fshelpers.selection.any_selector import run_selector
from fshelpers.selection.base import BaseSelector
from fshelpers.selection.mrmr import MRMRSelector
from fshelpers.selection.scorer import tuned_for
from fshelpers.selection.sizes import size_ladder
from fshelpers.stats.intervals import overlap, standard_error


def error_curve(
    X: Features,
    y: RowValues,
    selector: Any = None,
    models: Any = None,
    *,
    sizes: Sequence[int] | None = None,
    scoring: Scoring = None,
    cv: CrossValidation = 5,
    n_repeats: int = 1,
    groups: RowValues | None = None,
    time: RowValues | bool | None = None,
    sample_weight: RowValues | None = None,
    task: str = "auto",
    random_state: Seed = 0,
    n_jobs: int | None = None,
) -> pd.DataFrame:
    """The held-out error of each model on the best 1, 2, 3, ... columns, ranked afresh on each fold's training rows.

    Parameters
    ----------
    selector
        One of this package's selectors that takes `n_features_to_select`. None is mRMR.
    models
        An estimator or a name that `AutoSelector` takes, a list of them, or a dict by name. None is the MLP, the RBF
        network and the SVM, each tuned in every fold.
    sizes : sequence of int or None
        By default a ladder up to 30. A size of at least the number of columns means all of them.
    X, y, scoring, cv, n_repeats, groups, time, sample_weight, task, random_state, n_jobs
        As in `evaluate`.

    Returns
    -------
    DataFrame
        One row for each `model` and `size`: the mean `error`, its `standard_error`, which allows for overlapping folds,
        and the `fold_errors`.
        The error is 1 minus the score, or the loss itself if the metric is one with its sign turned.

    Examples
    --------
    >>> import fshelpers as fs
    >>> from sklearn.svm import SVC
    >>> data = fs.load_dataset("wdbc")
    >>> curve = fs.error_curve(data.X, data.y, fs.MRMRSelector(), SVC(), sizes=[1, 5])
    >>> curve["size"].tolist(), curve["error"].is_monotonic_decreasing
    ([1, 5], True)
    """
    selector = MRMRSelector() if selector is None else selector
    if not isinstance(selector, BaseSelector) or "n_features_to_select" not in selector.get_params():
        raise ValueError(f"{selector!r} cannot rank to a given size. Pass MRMRSelector or JointMISelector.")
    models = {} if models is None else by_name(models)
    task = shared_task(task, {"selector": selector}, models, scoring)
    design = Design.read(X, y, task, groups=groups, time=time, sample_weight=sample_weight)
    outer = OuterFolds.draw(design, scoring, cv, n_repeats, random_state)
    width = len(design.table.names)
    sizes = size_ladder(min(width, 30)) if sizes is None else sizes
    for size in sizes if len(sizes) else [None]:
        check_count("Each of sizes", size)
    sizes = sorted({min(int(size), width) for size in sizes})
    ranker = clone(selector).set_params(n_features_to_select=max([size for size in sizes if size < width], default=1))
    models = models or tuned_models(design.target.task)
    learners = [as_learner(model) for model in models.values()]
    work = partial(_score_fold, ranker=ranker, learners=learners, sizes=sizes)
    errors = as_error(np.array(outer.each(work, n_jobs, "Error curve")).T, outer.metric.name)
    curve = pd.MultiIndex.from_product([list(models), sizes], names=["model", "size"]).to_frame(index=False)
    return curve.assign(
        error=np.nanmean(errors, axis=1),
        standard_error=[standard_error(row[~np.isnan(row)], overlap(outer.folds)) for row in errors],
        fold_errors=list(errors),
    )


def _score_fold(
    _: int, fold: EncodedFold, ranker: BaseSelector, learners: list[Learner], sizes: list[int]
) -> list[float]:
    order = run_selector(ranker, fold.train).features
    width = len(fold.train.table.names)
    subsets = [order[:size] if size < width else np.arange(width) for size in sizes]
    scores = []
    for learner in learners:
        for subset in subsets:
            scores.append(fold.score_fitted(*fold.fit(tuned_for(learner, fold.train, subset, fold.metric), subset)))
    return scores
