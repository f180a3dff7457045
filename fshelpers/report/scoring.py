"""The score of predictions that are already made, with a bootstrap interval."""

from collections.abc import Callable

import numpy as np
import pandas as pd
from sklearn.base import BaseEstimator
from sklearn.utils import Tags

from fshelpers.core.target import Classes, Target
from fshelpers.models.metrics import Metric
from fshelpers.models.tasks.classification import probability_column
from fshelpers.report.verdict import Score
from fshelpers.stats.concordance import auc
from fshelpers.stats.intervals import rows_behind, wilson

RESAMPLES = 1000
MOST_ROWS_RESAMPLED = 3_000_000
LEAST_RESAMPLES = 200

Scorer = Callable[[np.ndarray], float]  # of the rows at some positions


def scorer_of(
    predicted: pd.DataFrame, truth: np.ndarray, weights: np.ndarray | None, target: Target, metric: Metric
) -> Scorer:
    """`predicted` has the columns of a prediction, with any classes as the metric has them."""
    labels = target.class_labels if isinstance(target, Classes) else None
    columns = [] if target.classes is None else [probability_column(label) for label in target.classes]
    predictions = predicted["prediction"].to_numpy(dtype=float if labels is None else labels.dtype)
    fixed = _FixedPredictions(predictions, predicted.reindex(columns=columns).to_numpy(dtype=float), labels)

    def score(some: np.ndarray) -> float:
        own_weights = None if weights is None else weights[some]
        if labels is not None and metric.name == "roc_auc":
            return auc(truth[some] == labels[1], fixed.predict_proba(some)[:, 1], own_weights)
        return metric(fixed, some, truth[some], own_weights)

    return score


def bootstrap(score: Scorer, units: np.ndarray, seed: int, most: int = RESAMPLES) -> Score:
    """The percentile interval, from drawing whole `units` with replacement."""
    rng, everyone = np.random.default_rng(seed), np.arange(len(units))
    distinct, units = np.unique(units, return_inverse=True)
    count = len(distinct)
    resampled = []
    for _ in range(int(np.clip(MOST_ROWS_RESAMPLED // len(units), LEAST_RESAMPLES, most))):
        times_drawn = np.bincount(rng.integers(count, size=count), minlength=count)
        resampled.append(score(np.repeat(everyone, times_drawn[units])))
    low, high = pd.Series(resampled).quantile([0.025, 0.975]) if count > 1 else (np.nan, np.nan)
    return Score(score(everyone), float(low), float(high))


def no_surer_than_the_rows(found: Score, metric: str, classes: np.ndarray) -> Score:
    """With few mistakes or none, every resample agrees. Wilson's interval knows how few rows there were."""
    if metric in ("accuracy", "balanced_accuracy"):
        rows = rows_behind(classes, balanced=metric != "accuracy")
    elif found.low == found.high == 1:
        rows = np.unique(classes, return_counts=True)[1].min()
    else:
        return found
    low, high = wilson(found.score, rows)
    return Score(found.score, min(found.low, low), min(max(found.high, high), 1.0))


class _FixedPredictions(BaseEstimator):
    """Lets a scorer look up predictions. Its X holds the positions of rows."""

    def __init__(self, predictions: np.ndarray, probabilities: np.ndarray, classes: np.ndarray | None) -> None:
        self.predictions = predictions
        self.probabilities = probabilities
        self.classes = classes
        self.classes_ = classes

    def predict(self, X: np.ndarray) -> np.ndarray:
        return self.predictions[X]

    def predict_proba(self, X: np.ndarray) -> np.ndarray:
        return self.probabilities[X]

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.estimator_type = "regressor" if self.classes is None else "classifier"
        return tags
