"""scikit-learn's metrics by name, checked against the target before any work is done."""

from collections.abc import Callable, Hashable
from dataclasses import dataclass
from functools import partial
from typing import Any

import numpy as np
from sklearn import config_context, metrics

from fshelpers.core.messages import nearest_names
from fshelpers.core.quiet import ignoring
from fshelpers.core.target import Classes, Target
from fshelpers.core.types import Estimator, Features, Scoring
from fshelpers.models.scorers import OF_PROBABILITIES, QUICK, of_predictions, of_probabilities
from fshelpers.models.tasks import task_of

FOR_REGRESSION = ("r2", "explained_variance", "d2_absolute", "neg_mean", "neg_median", "neg_root", "neg_max")
SHARES_OF_RIGHT_ANSWERS = ("accuracy", "balanced_accuracy")
FROM_ZERO_TO_ONE = (
    *SHARES_OF_RIGHT_ANSWERS,
    "f1",
    "precision",
    "recall",
    "roc_auc",
    "average_precision",
    "concordance",
)
WITHOUT_THRESHOLD = ("roc_auc", "average_precision", "neg_log_loss", "neg_brier", "d2_log_loss", "d2_brier", "top_k")
OF_ONE_CLASS = ("f1", "precision", "recall", "jaccard", "average_precision")
# A rare class is reported once by the caller, instead of once in every fold.
RARE_CLASS_WARNINGS = (
    "y_pred contains classes|A single label|The number of unique classes|Only one class is present|"
    "R\\^2 score is not well-defined|The least populated class"
)


@dataclass(frozen=True)
class Metric:
    """A score for which higher is better. A name that begins with ``neg_`` is a loss with its sign turned."""

    name: str
    scorer: Callable[..., float]

    def __call__(self, model: Estimator, X: Features, y: np.ndarray, weights: np.ndarray | None = None) -> float:
        """The score of a fitted model; NaN where the metric is undefined on these rows."""
        if weights is not None and not weights.any():
            return np.nan
        more = {} if weights is None else {"sample_weight": weights}
        with ignoring(RARE_CLASS_WARNINGS), config_context(enable_metadata_routing=False):
            return float(self.scorer(model, X, y, **more))


def as_error(score: Any, metric: str) -> Any:
    """1 minus the score, or the loss itself."""
    return -score if metric.startswith("neg_") else 1 - score


def within_range(low: float, high: float, metric: str) -> tuple[float, float]:
    """An interval, cut to the values that the metric can take."""
    if metric.startswith(FROM_ZERO_TO_ONE):
        return max(low, 0.0), min(high, 1.0)
    return low, min(high, 1.0 if metric == "r2" else 0.0 if metric.startswith("neg_") else np.inf)


def task_of_metric(scoring: Scoring) -> str:
    """The task that a metric's name implies; ``"auto"`` for anything else."""
    if not isinstance(scoring, str):
        return "auto"
    if scoring == "concordance":
        return "survival"
    if scoring not in metrics.get_scorer_names():
        return "auto"
    return "regress" if scoring.startswith(FOR_REGRESSION) else "classify"


def check_metric(name: str) -> None:
    """Refuse a name that is neither scikit-learn's nor ``"concordance"``."""
    if task_of_metric(name) == "auto":
        known = [*metrics.get_scorer_names(), "concordance"]
        raise ValueError(f"There is no metric {name!r}. {nearest_names(name, known)}")


def read_metric(scoring: Scoring, target: Target) -> Metric:
    """A name, a scorer, or None for the target's own default."""
    if isinstance(scoring, Metric):
        return scoring
    if callable(scoring):
        return Metric(_name_of(scoring), scoring)
    plain = task_of(target).plain_metric
    name = plain if scoring is None else scoring
    check_metric(name)
    if task_of_metric(name) != target.task:
        raise ValueError(f"The metric {name!r} does not suit the task {target.task!r}. Use {plain!r}, or another task.")
    if target.n_classes > 2 and name in (*OF_ONE_CLASS, "roc_auc"):
        raise ValueError(f"{name!r} is for two classes, and the target has {target.n_classes}. Use 'f1_macro'.")
    return Metric(name, _scorer(name, target))


def positive_class(target: Target) -> Hashable | None:
    """The label that precision, recall and their kin are about, as in `target.labels`; None without two classes."""
    if not isinstance(target, Classes) or target.positive is None:
        return None
    return target.class_labels.tolist()[target.positive]


def _scorer(name: str, target: Target) -> Callable[..., float]:
    if name in QUICK:
        return partial(of_predictions, QUICK[name])
    if name in OF_PROBABILITIES and isinstance(target, Classes):
        return partial(of_probabilities, OF_PROBABILITIES[name], np.unique(target.class_labels))
    if name in OF_ONE_CLASS:
        response = ("decision_function", "predict_proba") if name == "average_precision" else "predict"
        function = getattr(metrics, f"{name}_score")
        return metrics.make_scorer(function, response_method=response, pos_label=positive_class(target))
    return metrics.get_scorer(name)


def _name_of(scorer: Any) -> str:
    """A function's own name. scikit-learn's scorers show only in their repr whether they turn a loss's sign."""
    if "greater_is_better=False" in repr(scorer):
        return "neg_loss"
    return getattr(scorer, "__name__", "score")
