"""Everything that is done in one outer fold: selecting, fitting and scoring."""

from time import perf_counter
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from fshelpers.core.folds import Fold
from fshelpers.core.target import Classes
from fshelpers.evaluation.importance import permutation_drops
from fshelpers.models.scorers import probabilities_of
from fshelpers.selection.any_selector import NOTHING, run_selector
from fshelpers.selection.auto import AutoSelector
from fshelpers.selection.scoring import tuned_by_name
from fshelpers.selection.scoring.fold import ALL_COLUMNS, GUESSING, FoldScorer


class FoldResult(NamedTuple):
    """This fold's rows of each of an `Evaluation`'s tables, and the positions that each selector kept."""

    kept: dict[str, np.ndarray]
    scores: list[dict[str, Any]]
    predictions: list[pd.DataFrame]
    panels: list[dict[str, Any]]
    importances: list[dict[str, Any]]


def evaluate_fold(
    number: int, fold: FoldScorer, folds: list[Fold], selectors: dict[str, Any], models: dict[str, Any], permute: bool
) -> FoldResult:
    """With `permute`, each kept feature is also permuted on the test rows."""
    result = FoldResult({}, [], [], [], [])
    fitted, seconds = {}, {}
    for name, selector in selectors.items():
        began = perf_counter()
        fitted[name], result.kept[name] = run_selector(selector, fold.train)
        seconds[name] = perf_counter() - began
    names = fold.train.table.names
    baselines = {ALL_COLUMNS: np.arange(len(names)), GUESSING: _shared_covariates(list(fitted.values()))}
    for name, offered in (result.kept | baselines).items():
        sources = [fitted[name]] if name in fitted else list(fitted.values())
        for model_name, model in models.items():
            run = {"fold": number, "selector": name, "model": model_name}
            features = fold.usable(model, offered)
            trained, X_test = fold.fit(_tuned(model, fold, features, sources), features)
            score = fold.judge(trained, X_test)
            result.scores.append(run | {"score": score, "size": len(features), "seconds": seconds.get(name, 0.0)})
            result.predictions.append(pd.DataFrame(run | {"row": folds[number][1]} | _answers(trained, X_test, fold)))
            if permute and name in fitted:
                drops = permutation_drops(fold, trained, X_test, features)
                result.importances.extend(run | {"feature": names[at], "drop": drop} for at, drop in drops.items())
            for size, panel in _panels_of(fitted.get(name)).items():
                same = set(panel) == set(features)
                own = score if same else fold.judge(*fold.fit(_tuned(model, fold, panel, sources), panel))
                result.panels.append(run | {"size": size, "score": own})
    return result


def _tuned(model: Any, fold: FoldScorer, features: np.ndarray, selectors: list[Any]) -> Any:
    """An estimator as it is. A name is tuned on the training rows, unless a selector has done so already."""
    if not isinstance(model, str) or not len(features):
        return model
    varies = fold.train.table.varies
    wanted = set(features[varies[features]])
    for selector in selectors:
        if isinstance(selector, AutoSelector) and selector._model == model:
            for panel in selector._tuned.values():
                if set(panel.features[varies[panel.features]]) == wanted:
                    return panel.model
    return tuned_by_name(model, fold.train, features, fold.metric)


def _shared_covariates(selectors: list[Any]) -> np.ndarray:
    """What every selector adjusts for is known anyway, so the baseline has it too."""
    adjusted = [set(getattr(selector, "adjusted_", NOTHING)) for selector in selectors]
    return np.array(sorted(set.intersection(*adjusted)), dtype=np.intp)


def _panels_of(selector: Any) -> dict[int, np.ndarray]:
    return selector._panel_features if isinstance(selector, AutoSelector) else {}


def _answers(model: Any, X_test: Any, fold: FoldScorer) -> dict[str, Any]:
    truth = fold.truth if fold.truth.dtype.names is None else fold.truth.tolist()
    answers = {"truth": truth, "prediction": np.ravel(model.predict(X_test))}
    target = fold.train.target
    if isinstance(target, Classes) and hasattr(model, "predict_proba"):
        probabilities = probabilities_of(model, X_test, target.class_labels)
        answers |= {
            f"probability_{label}": column for label, column in zip(target.classes, probabilities.T, strict=True)
        }
    return answers
