"""Judging with the models that have names: one family, or a blend of several."""

import warnings
from dataclasses import replace
from functools import cached_property, partial

import numpy as np

from fshelpers.core.messages import check_choice
from fshelpers.core.target import Target
from fshelpers.core.threads import in_threads
from fshelpers.models.blend import AnsweredBlend, Blend, Recipe
from fshelpers.models.calibration import as_scores
from fshelpers.models.committee import FAMILIES, Committee
from fshelpers.models.rows import TrainingRows
from fshelpers.models.scale import Scale
from fshelpers.models.trees import NO_OPENMP, trees_are_available
from fshelpers.models.weighing import blend_weights, residual_products
from fshelpers.networks.blas import one_thread
from fshelpers.selection.scoring.fold import FoldScorer
from fshelpers.selection.scoring.trial import FoldScores, InnerJudge, Sets

MODEL_NAMES = ("auto", *FAMILIES)
LEAST_SHARE = 0.12  # of a blend, below which a family is not worth fitting
TRUST = 4.0  # the members are calibrated already, so few rows should change little
LEANS = (0.0, 0.25, 0.5, 0.75, 1.0)
KNOWN_LEANS = {"balanced_accuracy": 1.0, "recall_macro": 1.0}
TUNED_LEANS = ("f1", "jaccard", "matthews", "precision", "recall", "score")


def families_of(name: str, target: Target) -> list[str]:
    """The families behind a model's name."""
    check_choice("A model's name", name, MODEL_NAMES)
    if name != "auto":
        return [name]
    if target.task == "survival":
        return ["linear"]
    if trees_are_available():
        return ["linear", "svm", "trees"]
    warnings.warn(NO_OPENMP, stacklevel=2)
    return ["linear", "svm"]


class _FoldModels:
    """The answers of draft models for one fold's test rows."""

    def __init__(self, fold: FoldScorer) -> None:
        self.fold = fold
        self._answers: dict[tuple[str, bytes], np.ndarray] = {}

    @cached_property
    def _rows(self) -> TrainingRows:
        everything = np.arange(len(self.fold.train.table.names))
        return TrainingRows.of(self.fold.encoded(everything)[0], self.fold.train, draft=True)

    def answers(self, features: np.ndarray, families: list[str]) -> np.ndarray:
        """Members by test rows by outputs."""
        key = np.sort(features).tobytes()
        if missing := [family for family in families if (family, key) not in self._answers]:
            train, test = self.fold.encoded(features)
            rows = replace(self._rows, X=train)
            scale = Scale.of(rows)
            for family in missing:
                self._answers[family, key] = Committee.fit([family], rows, scale).outputs(test)
        return np.concatenate([self._answers[family, key] for family in families])

    def residuals(self, answers: np.ndarray) -> np.ndarray:
        """How far the answers are from the test rows' target. A log hazard ratio predicts a martingale residual."""
        slope = Scale.of(self._rows).spread if self._rows.target.task == "survival" else 1.0
        return self.fold.test.target.matrix() - slope * answers


class NamedJudge(InnerJudge):
    """Each fold is scored with the weights that the other folds give, so that no row has a say in its own score."""

    def __init__(self, families: list[str], folds: list[FoldScorer], threads: int) -> None:
        super().__init__(folds, threads)
        self.families = self._all_families = self._quickest = families
        self._models = [_FoldModels(fold) for fold in folds]
        self._task = folds[0].train.target.task
        metric = folds[0].metric.name
        self._tunes_lean = metric not in KNOWN_LEANS and metric.startswith(TUNED_LEANS)
        self._lean = KNOWN_LEANS.get(metric, 0.5 if self._tunes_lean else 0.0)

    def trial(self, sets: Sets) -> FoldScores:
        return self._trial(sets, self._families_for(sets))

    def quick_trial(self, sets: Sets) -> FoldScores:
        return self._trial(sets, self._quickest)

    def narrow(self, sets: Sets) -> None:
        """The quick model is not the linear one, since a rival ranking may find what only the others can use."""
        shares = self._recipe(sets, self._all_families).shares
        flexible = [family for family in shares if family != "linear"] or list(shares)
        self._quickest = [max(flexible, key=shares.__getitem__)]
        self.families = [family for family in shares if shares[family] >= LEAST_SHARE or family in self._quickest]

    def model_for(self, sets: Sets, afresh: bool = False) -> tuple[Blend, None]:
        shares = self._recipe(sets, self._all_families if afresh else self._families_for(sets)).shares
        recipe = self._recipe(sets, [family for family, share in shares.items() if share >= LEAST_SHARE])
        if self._task != "classify":
            return Blend(recipe), None
        answers = self._answers(sets, recipe.families)
        scores = [as_scores(np.tensordot(recipe.weights, one, 1)) for one in answers]
        recipe = replace(recipe, calibration=self.calibration(scores, TRUST) if len(sets[0]) else None)
        if self._tunes_lean:
            rivals = [replace(recipe, lean=lean) for lean in LEANS]
            recipe = max(rivals, key=lambda rival: np.nansum(self._scores([rival] * len(sets), answers, sets)))
        return Blend(recipe), None

    def _families_for(self, sets: Sets) -> list[str]:
        """What suits a few features may not suit all, so the baseline on all of them is never narrowed."""
        everything = len(sets[0]) >= self.folds[0].train.table.varies.sum()
        return self._all_families if everything else self.families

    def _trial(self, sets: Sets, families: list[str]) -> FoldScores:
        answers = self._answers(sets, families)
        products = self._products(answers)
        recipes = []
        for own, fold in zip(products, self.folds, strict=True):
            weights = blend_weights(products.sum(axis=0) - own, self._rows - fold.test.n_rows)
            recipes.append(Recipe(self._task, families, weights, self._lean))
        means = [np.tensordot(recipe.weights, one, 1) for recipe, one in zip(recipes, answers, strict=True)]
        losses = [(models.residuals(mean) ** 2).sum(axis=1) for models, mean in zip(self._models, means, strict=True)]
        return FoldScores(" + ".join(families), self._scores(recipes, answers, sets), losses, means)

    def _recipe(self, sets: Sets, families: list[str]) -> Recipe:
        products = self._products(self._answers(sets, families))
        return Recipe(self._task, families, blend_weights(products.sum(axis=0), self._rows), self._lean)

    @property
    def _rows(self) -> int:
        """The number of distinct test rows, which repeated folds do not raise."""
        first = self.folds[0]
        return min(sum(fold.test.n_rows for fold in self.folds), first.train.n_rows + first.test.n_rows)

    def _answers(self, sets: Sets, families: list[str]) -> list[np.ndarray]:
        with one_thread():
            return in_threads(partial(_FoldModels.answers, families=families), self._models, sets, threads=self.threads)

    def _products(self, answers: list[np.ndarray]) -> np.ndarray:
        pairs = zip(self._models, answers, strict=True)
        return np.array([residual_products(one.residuals(given), self.weights_of(one.fold)) for one, given in pairs])

    def _scores(self, recipes: list[Recipe], answers: list[np.ndarray], sets: Sets) -> np.ndarray:
        scores = []
        for fold, recipe, given, features in zip(self.folds, recipes, answers, sets, strict=True):
            model = AnsweredBlend(recipe, given).learn_classes(fold.train)
            scores.append(fold.judge(model, fold.encoded(features)[1]))
        return np.array(scores)
