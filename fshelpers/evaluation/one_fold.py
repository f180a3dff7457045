"""Everything that is done in one outer fold: selecting, fitting and scoring."""

from collections.abc import Sequence
from time import perf_counter
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from fshelpers.core.folds import Fold
from fshelpers.core.sampling import sample_as_coded
from fshelpers.core.types import Estimator, Matrix
from fshelpers.evaluation.importance import permutation_drops
from fshelpers.evaluation.learning import some_rows
from fshelpers.evaluation.use import Use, with_use
from fshelpers.models.fold import ALL_COLUMNS, GUESSING, EncodedFold
from fshelpers.models.learners import Learner
from fshelpers.models.tasks import task_of
from fshelpers.selection.any_selector import run_selector
from fshelpers.selection.auto.result import SearchResult
from fshelpers.selection.base import Panel, Selection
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
    panels: Sequence[Panel] | None,
    use: Use | None,
) -> FoldResult:
    """With `permute`, each kept feature is also permuted on the test rows. `panels` replace a selector's own.

    With a `use`, an `AutoSelector`'s predictions get the columns that it calls for.
    """
    work = _FoldWork(number, fold, folds[number][1], learners, permute, use)
    for name, selector in selectors.items():
        work.add_selector(name, selector, panels)
    work.add_baselines()
    return work.result


class _FoldWork:
    """A search holds its inner folds, so each is let go before the next. Only the baselines' tuned models are kept."""

    def __init__(
        self,
        number: int,
        fold: EncodedFold,
        rows: np.ndarray,
        learners: dict[str, Learner],
        permute: bool,
        use: Use | None,
    ) -> None:
        self.number = number
        self.fold = fold
        self.rows = rows
        self.learners = learners
        self.permute = permute
        self.use = use
        self.result = FoldResult({}, [], [], [], [])
        self._everything = np.arange(len(fold.train.table.names))
        self._covariates: list[set[int]] = []
        self._scores: dict[tuple[str, frozenset[int]], float] = {}
        self._waiting: list[tuple[dict[str, Any], tuple[str, frozenset[int]]]] = []
        self._tuned: dict[tuple[str, frozenset[int]], Estimator] = {}

    def add_selector(self, name: str, selector: Estimator, panels: Sequence[Panel] | None) -> None:
        """Select, and score every model on the selection and on its panels."""
        began = perf_counter()
        selection = run_selector(selector, self.fold.train)
        seconds = perf_counter() - began
        self.result.kept[name] = selection.features
        self._covariates.append(set(selection.covariates))
        for model_name in self.learners:
            run = {"fold": self.number, "selector": name, "model": model_name}
            self._add_selection(run, selection, seconds)
            self._add_panels(run, selection, [Panel(size) for size in selection.panels] if panels is None else panels)
            self._tune_baselines(model_name, selection)

    def add_baselines(self) -> None:
        """What every selector adjusts for is known anyway, so the dummy baseline has it too."""
        shared = np.array(sorted(set.intersection(*self._covariates)), dtype=np.intp)
        for name, offered in {ALL_COLUMNS: self._everything, GUESSING: shared}.items():
            for model_name, learner in self.learners.items():
                features = self.fold.usable(learner.model, offered)
                fitted = self._fit(learner, features, self._tuned.get((model_name, frozenset(features))))
                run = {"fold": self.number, "selector": name, "model": model_name}
                self.result.predictions.append(self._record(run, *fitted, features, 0.0))
        for row, key in self._waiting:
            row["score"] = self._scores[key]

    def _add_selection(self, run: dict[str, Any], selection: Selection, seconds: float) -> None:
        learner, names = self.learners[run["model"]], self.fold.train.table.names
        features = self.fold.usable(learner.model, selection.features)
        model, X_test = self._fit(learner, features, selection.tuned_model(learner, features))
        answers = self._record(run, model, X_test, features, seconds)
        if self.use is not None and isinstance(selection, SearchResult):
            answers = with_use(answers, self.use, selection, self.fold, model)
        self.result.predictions.append(answers)
        if self.permute:
            drops = permutation_drops(self.fold, model, X_test, features)
            self.result.importances.extend(run | {"feature": names[at], "drop": drop} for at, drop in drops.items())

    def _add_panels(self, run: dict[str, Any], selection: Selection, panels: Sequence[Panel]) -> None:
        """A set gets a draft of the model, unless it is the selection or all features, which are scored anyway.

        On a sample of many rows drafts score lower, so there every set gets one, and the sets stay comparable.
        """
        learner, fold = self.learners[run["model"]], self.fold
        most = selection.max_rows or learner.sample_rows
        is_sampled = learner.is_named and fold.train.n_rows > most
        if is_sampled and panels:
            fold = type(fold)(sample_as_coded(fold.train, most), fold.test, fold.metric)
        scored_anyway = [
            self._varying(self.fold.usable(learner.model, one)) for one in (selection.features, self._everything)
        ]
        for panel in panels:
            if panel.share is not None:
                assert isinstance(selection, SearchResult)
                score = np.nan if is_sampled else self._score_on_fewer_rows(learner, selection, panel.share)
                self.result.panels.append(run | panel._asdict() | {"score": score})
                continue
            features = selection.features_for(panel)
            key = run["model"], self._varying(features)
            row = run | panel._asdict()
            if panel.family is not None:
                assert isinstance(selection, SearchResult)
                row["score"] = self.fold.score_fitted(*self.fold.fit(selection.model_of(panel.family), features))
            elif key[1] in scored_anyway and not is_sampled:
                self._waiting.append((row, key))
            else:
                model = selection.panel_model(learner, features)
                fitted = self._fit(learner, features, None) if model is None else learner.draft(model, fold, features)
                row["score"] = fold.score_fitted(*fitted)
            self.result.panels.append(row)

    def _score_on_fewer_rows(self, learner: Learner, found: SearchResult, share: float) -> float:
        """That of a draft, which compares only with those of the other shares."""
        fold, features = self.fold, found.features
        if share < 1:
            if (train := some_rows(fold.train, share)) is None or not train.target.varies:
                return np.nan
            fold, features = EncodedFold(train, fold.test, fold.metric), found.choice.on(train)
        model = found.panel_model(learner, found.features)
        fitted = fold.fit(learner.model, features) if model is None else learner.draft(model, fold, features)
        return fold.score_fitted(*fitted)

    def _tune_baselines(self, model_name: str, selection: Selection) -> None:
        """The first search that can tune a baseline's model does so, on the inner folds that it has at hand."""
        learner = self.learners[model_name]
        for features in (self._everything, np.array(selection.covariates, dtype=np.intp)):
            key = model_name, frozenset(features)
            if key not in self._tuned and (model := selection.tuned_model(learner, features)) is not None:
                self._tuned[key] = model

    def _fit(self, learner: Learner, features: np.ndarray, tuned: Estimator | None) -> tuple[Estimator, Matrix]:
        model = tuned_for(learner, self.fold.train, features, self.fold.metric) if tuned is None else tuned
        return self.fold.fit(model, features)

    def _record(
        self, run: dict[str, Any], model: Estimator, X_test: Matrix, features: np.ndarray, seconds: float
    ) -> pd.DataFrame:
        """Note the score, and give the predictions."""
        score = self._scores[run["model"], self._varying(features)] = self.fold.score_fitted(model, X_test)
        self.result.scores.append(run | {"score": score, "size": len(features), "seconds": seconds})
        return pd.DataFrame(run | {"row": self.rows} | _answers(model, X_test, self.fold))

    def _varying(self, features: np.ndarray) -> frozenset[int]:
        return frozenset(features[self.fold.train.table.varies[features]].tolist())


def _answers(model: Estimator, X_test: Matrix, fold: EncodedFold) -> dict[str, Any]:
    truth = fold.truth if fold.truth.dtype.names is None else fold.truth.tolist()
    return {"truth": truth, **task_of(fold.train.target).prediction_columns(model, X_test, fold.train.target)}
