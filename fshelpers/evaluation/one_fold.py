"""Everything that is done in one outer fold: selecting, fitting and scoring."""

from collections.abc import Iterable
from time import perf_counter
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from fshelpers.core.folds import Fold
from fshelpers.core.types import Estimator, Matrix
from fshelpers.evaluation.importance import permutation_drops
from fshelpers.models.fold import ALL_COLUMNS, GUESSING, EncodedFold
from fshelpers.models.learners import Learner
from fshelpers.models.tasks import task_of
from fshelpers.selection.any_selector import run_selector
from fshelpers.selection.base import Selection
from fshelpers.selection.scorer import tuned_for


class FoldResult(NamedTuple):
    """This fold's rows of each of an `Evaluation`'s tables, and the positions that each selector kept."""

    kept: dict[str, np.ndarray]
    scores: list[dict[str, Any]]
    predictions: list[pd.DataFrame]
    panels: list[dict[str, Any]]
    importances: list[dict[str, Any]]


def evaluate_fold(
    number: int,
    fold: EncodedFold,
    folds: list[Fold],
    selectors: dict[str, Estimator],
    learners: dict[str, Learner],
    permute: bool,
) -> FoldResult:
    """With `permute`, each kept feature is also permuted on the test rows."""
    selections, seconds = {}, {}
    for name, selector in selectors.items():
        began = perf_counter()
        selections[name] = run_selector(selector, fold.train)
        seconds[name] = perf_counter() - began
    result = FoldResult({name: selection.features for name, selection in selections.items()}, [], [], [], [])
    names = fold.train.table.names
    baselines = {ALL_COLUMNS: np.arange(len(names)), GUESSING: _shared_covariates(selections.values())}
    for name, offered in (result.kept | baselines).items():
        sources = [selections[name]] if name in selections else list(selections.values())
        for model_name, learner in learners.items():
            run = {"fold": number, "selector": name, "model": model_name}
            features = fold.usable(learner.model, offered)
            trained, X_test = _fit(fold, learner, features, sources)
            score = fold.score_fitted(trained, X_test)
            result.scores.append(run | {"score": score, "size": len(features), "seconds": seconds.get(name, 0.0)})
            result.predictions.append(pd.DataFrame(run | {"row": folds[number][1]} | _answers(trained, X_test, fold)))
            if name not in selections:
                continue
            if permute:
                drops = permutation_drops(fold, trained, X_test, features)
                result.importances.extend(run | {"feature": names[at], "drop": drop} for at, drop in drops.items())
            for size, panel in selections[name].panels().items():
                own = score if set(panel) == set(features) else fold.score_fitted(*_fit(fold, learner, panel, sources))
                result.panels.append(run | {"size": size, "score": own})
    return result


def _fit(
    fold: EncodedFold, learner: Learner, features: np.ndarray, selections: list[Selection]
) -> tuple[Estimator, Matrix]:
    """A named model is tuned on the training rows: by a search that has the inner folds at hand, or else anew."""
    for selection in selections if len(features) else []:
        if (model := selection.tuned_model(learner, features)) is not None:
            return fold.fit(model, features)
    return fold.fit(tuned_for(learner, fold.train, features, fold.metric), features)


def _shared_covariates(selections: Iterable[Selection]) -> np.ndarray:
    """What every selector adjusts for is known anyway, so the baseline has it too."""
    return np.array(sorted(set.intersection(*(set(one.covariates) for one in selections))), dtype=np.intp)


def _answers(model: Estimator, X_test: Matrix, fold: EncodedFold) -> dict[str, Any]:
    truth = fold.truth if fold.truth.dtype.names is None else fold.truth.tolist()
    return {"truth": truth, **task_of(fold.train.target).prediction_columns(model, X_test, fold.train.target)}
