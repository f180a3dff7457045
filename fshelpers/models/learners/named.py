"""The models that have names: one family, or a blend of several."""

import warnings
from dataclasses import dataclass, field, replace
from typing import Self

import numpy as np

from fshelpers.core.messages import check_choice
from fshelpers.core.target import Target
from fshelpers.core.types import Estimator, Matrix
from fshelpers.models.blend import AnsweredBlend, Blend, Recipe
from fshelpers.models.calibration import as_scores
from fshelpers.models.committee import FAMILIES
from fshelpers.models.fold import EncodedFold
from fshelpers.models.learners.base import FoldScores, InnerFolds, Learner, Sets, Shape, TunedModel
from fshelpers.models.learners.plain import plainest
from fshelpers.models.metrics import WITHOUT_THRESHOLD
from fshelpers.models.tasks import Task
from fshelpers.models.trees import NO_OPENMP, trees_are_available
from fshelpers.models.weighing import blend_weights, residual_products
from fshelpers.networks.blas import one_thread

MODEL_NAMES = ("auto", *FAMILIES)
LEAST_SHARE = 0.12  # of a blend, below which a family is not worth fitting
MOST_CLASSES_FOR_TREES = 50  # in a blend, since each round of boosting grows a tree for every class
MOST_FEATURES_FOR_CURVES = 50  # as a rival of the blend. A longer formula is of little use
NO_SCORE = 'A points score gives a risk, so it needs classes or a time to an event. For a number use "additive".'
TRUST = 4.0  # the members are calibrated already, so few rows should change little
# The exponent of the class priors in the decision rule is tuned, unless the metric's best is known. A metric of the
# probabilities alone has none, and gets that of balanced accuracy.
EXPONENTS = (0.0, 0.25, 0.5, 0.75, 1.0)
KNOWN_EXPONENTS = {"accuracy": 0.0, "balanced_accuracy": 1.0, "recall_macro": 1.0}


@dataclass(frozen=True)
class NamedModel(Learner):
    """Each fold is scored with the weights that the other folds give, so that no row has a say in its own score.

    Once it is narrowed, `useful` are the families that are still fitted, and `quickest` gives the quick scores.
    """

    name: str
    useful: list[str] = field(default_factory=list, compare=False)
    quickest: list[str] = field(default_factory=list, compare=False)

    is_named = True
    sample_rows = 8000

    @property
    def model(self) -> str:
        return self.name

    def families(self, inner: InnerFolds) -> list[str]:
        """The families behind the name, for the target of those folds."""
        check_choice("A model's name", self.name, MODEL_NAMES)
        if self.name == "score" and not inner.task.has_risks:
            raise ValueError(NO_SCORE)
        if self.name != "auto":
            return [self.name]
        if not inner.task.blends:
            return ["linear", "additive"]
        return ["linear", "svm", "trees"] if _blends_trees(inner.folds[0].train.target) else ["linear", "svm"]

    def shape(self, task: Task) -> Shape:
        if self.name == "linear":
            return "lines"
        has_curves = self.name in ("additive", "score") or (self.name == "auto" and not task.blends)
        return "curves" if has_curves else "interactions"

    def draft(self, model: Estimator, fold: EncodedFold, features: np.ndarray) -> tuple[Estimator, Matrix]:
        if not isinstance(model, Blend):
            return super().draft(model, fold, features)
        with one_thread():
            answers = fold.draft_outputs(model.recipe.families, features)
        return AnsweredBlend(model.recipe, answers).learn_classes(fold.train), fold.encoded(features)[1]

    def default_folds(self, rows: int) -> tuple[int, int]:
        return 3 if rows >= 300 else 5, 1

    def score(self, inner: InnerFolds, sets: Sets, quick: bool = False) -> FoldScores:
        families = self.quickest if quick and self.quickest else self._families_for(inner, sets)
        answers = _answers(inner, sets, families)
        products = _products(inner, answers)
        recipes = [
            _recipe(inner, families, products.sum(axis=0) - own, inner.tested_rows - fold.test.n_rows)
            for own, fold in zip(products, inner.folds, strict=True)
        ]
        means = [np.tensordot(recipe.weights, one, 1) for recipe, one in zip(recipes, answers, strict=True)]
        losses = [(fold.residuals(mean) ** 2).sum(axis=1) for fold, mean in zip(inner.folds, means, strict=True)]
        return FoldScores(" + ".join(families), _scores(inner, sets, recipes, answers), losses, means)

    def narrowed(self, inner: InnerFolds, sets: Sets) -> Self:
        """The quick model is not the linear one, since a rival ranking may find what only the others can use."""
        shares = _recipe_of_all_folds(inner, sets, self.families(inner)).shares
        flexible = [family for family in shares if family != "linear"] or list(shares)
        quickest = max(flexible, key=shares.__getitem__)
        useful = [family for family in shares if shares[family] >= LEAST_SHARE or family == quickest]
        return replace(self, useful=useful, quickest=[quickest])

    def tune(self, inner: InnerFolds, sets: Sets, afresh: bool = False) -> TunedModel:
        """Afresh, ``"auto"`` is the plainest model that no other clearly beats."""
        offered = self.families(inner) if afresh else self._families_for(inner, sets)
        if not (afresh and self.name == "auto" and len(sets[0])):
            return TunedModel(_tuned(inner, sets, offered))
        plain = ["linear", "additive"] if len(sets[0]) <= MOST_FEATURES_FOR_CURVES else ["linear"]
        models = [_tuned(inner, sets, [family]) for family in plain]
        if inner.task.blends:
            models.append(_tuned(inner, sets, list(dict.fromkeys([*plain, *offered]))))
        outputs = [self.held_out(inner, sets, model) for model in models]
        baseline = self.score(inner, [np.array([], dtype=np.intp)] * len(sets)).outputs or []
        chosen = models[plainest(inner, outputs, baseline)]
        if not inner.task.blends:
            return TunedModel(chosen)
        return TunedModel(chosen, plain=models[plainest(inner, outputs[:-1], baseline)])

    def _families_for(self, inner: InnerFolds, sets: Sets) -> list[str]:
        """What suits a few features may not suit all, so the baseline on all of them is never narrowed."""
        everything = len(sets[0]) >= inner.folds[0].train.table.varies.sum()
        return self.useful if self.useful and not everything else self.families(inner)


def _blends_trees(target: Target) -> bool:
    if target.n_classes > MOST_CLASSES_FOR_TREES:
        return False
    if not (available := trees_are_available()):
        warnings.warn(NO_OPENMP, stacklevel=1)
    return available


def _tuned(inner: InnerFolds, sets: Sets, families: list[str]) -> Blend:
    """The blend of those of the families that earn a share."""
    shares = _recipe_of_all_folds(inner, sets, families).shares
    recipe = _recipe_of_all_folds(inner, sets, [family for family in shares if shares[family] >= LEAST_SHARE])
    return Blend(_with_decision_rule(inner, sets, recipe) if inner.task.has_probabilities else recipe)


def _with_decision_rule(inner: InnerFolds, sets: Sets, recipe: Recipe) -> Recipe:
    """The recipe with its calibration, and with the prior exponent that scores best if the metric leaves that open."""
    answers = _answers(inner, sets, recipe.families)
    scores = [as_scores(np.tensordot(recipe.weights, one, 1)) for one in answers]
    recipe = replace(recipe, calibration=inner.calibration(scores, TRUST) if len(sets[0]) else None)
    if not tunes_exponent(inner.metric.name):
        return recipe
    rivals = [replace(recipe, lean=exponent) for exponent in EXPONENTS]
    return max(rivals, key=lambda rival: np.nansum(_scores(inner, sets, [rival] * len(sets), answers)))


def tunes_exponent(metric: str) -> bool:
    """Whether the best threshold for the metric is unknown, and so is sought on the inner folds."""
    return metric not in KNOWN_EXPONENTS and not metric.startswith(WITHOUT_THRESHOLD)


def _recipe_of_all_folds(inner: InnerFolds, sets: Sets, families: list[str]) -> Recipe:
    products = _products(inner, _answers(inner, sets, families))
    return _recipe(inner, families, products.sum(axis=0), inner.tested_rows)


def _recipe(inner: InnerFolds, families: list[str], products: np.ndarray, rows: int) -> Recipe:
    metric = inner.metric.name
    exponent = 0.5 if tunes_exponent(metric) else KNOWN_EXPONENTS.get(metric, 1.0)
    return Recipe(inner.task.name, families, blend_weights(products, rows), exponent)


def _answers(inner: InnerFolds, sets: Sets, families: list[str]) -> list[np.ndarray]:
    with one_thread():
        return inner.each(lambda fold, features: fold.draft_outputs(families, features), sets)


def _products(inner: InnerFolds, answers: list[np.ndarray]) -> np.ndarray:
    pairs = zip(inner.folds, answers, strict=True)
    return np.array([residual_products(fold.residuals(given), fold.test_weights) for fold, given in pairs])


def _scores(inner: InnerFolds, sets: Sets, recipes: list[Recipe], answers: list[np.ndarray]) -> np.ndarray:
    scores = []
    for fold, recipe, given, features in zip(inner.folds, recipes, answers, sets, strict=True):
        model = AnsweredBlend(recipe, given).learn_classes(fold.train)
        scores.append(fold.score_fitted(model, fold.encoded(features)[1]))
    return np.array(scores)
