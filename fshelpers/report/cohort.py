"""The finished model, scored once on a second cohort. Nothing is chosen on it."""

from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
from sklearn.base import BaseEstimator
from sklearn.utils import Tags

from fshelpers.core.intervals import wilson
from fshelpers.core.messages import listed, plural
from fshelpers.core.target import Classes, Survival, Target
from fshelpers.datasets.files.again import NewRows, read_again
from fshelpers.datasets.files.reading import reading_of
from fshelpers.datasets.files.sources import is_path
from fshelpers.report.data_checks.trap import Trap
from fshelpers.report.findings import Cohort
from fshelpers.report.held_out import in_units
from fshelpers.report.model import Model
from fshelpers.report.question import Question
from fshelpers.report.summaries import LEAST_ROWS
from fshelpers.report.verdict import Score
from fshelpers.validation.metrics import Metric

RESAMPLES = 1000
MOST_ROWS_RESAMPLED = 3_000_000
LEAST_RESAMPLES = 200
VARIED = 0.99


def read_cohort(question: Question, target: Target, features: list[str]) -> tuple[NewRows, np.ndarray]:
    """The second cohort's rows that have a target, and that target as the model has it."""
    reading = reading_of(question.data)
    rows = read_again(question.test, reading, features, target=True, join=question.joins or None).with_target()
    if len(rows.y) < LEAST_ROWS:
        raise ValueError(
            f"The test table needs {LEAST_ROWS} rows with a value of {reading.target!r}; it has {len(rows.y)}. "
            "For fewer rows, leave it out and use predict."
        )
    if isinstance(target, Survival):
        return rows, Survival.of(rows.y.iloc[:, 1].to_numpy(float), rows.y.iloc[:, 0].to_numpy(bool)).labels
    if not isinstance(target, Classes):
        return rows, rows.y.to_numpy(dtype=float)
    codes = pd.Index(target.classes.astype(object)).get_indexer(rows.y.astype(object))
    if (codes < 0).any():
        raise ValueError(
            f"The test table has {listed(rows.y[codes < 0].unique())} in {reading.target!r}, which the training table "
            f"lacks; it has {listed(target.classes)}. Spell the classes alike, or leave those rows out."
        )
    return rows, target.class_labels[codes]


def score_cohort(
    question: Question, target: Target, model: Model, metric: Metric, positive: Any, seed: int
) -> tuple[Cohort, list[Trap]]:
    """The score with a bootstrap interval, over subjects if the table names them, and a warning if rows were met."""
    rows, truth = read_cohort(question, target, model.features)
    predicted = model.predict_rows(rows.X).reset_index(drop=True)
    weights = None if rows.weights is None else rows.weights.to_numpy()
    labels = target.class_labels if isinstance(target, Classes) else None
    if labels is not None:
        predicted["prediction"] = labels[pd.Index(target.classes).get_indexer(predicted["prediction"])]
    fixed = _FixedPredictions(predicted, labels)

    def score(some: np.ndarray) -> float:
        own_weights = None if weights is None else weights[some]
        if labels is not None and metric.name == "roc_auc":
            return _auc(truth[some] == labels[1], fixed.predict_proba(some)[:, 1], own_weights)
        return metric(fixed, some, truth[some], own_weights)

    subjects = rows.identifiers.get(question.groups)
    units = np.arange(len(truth)) if subjects is None else pd.factorize(subjects, use_na_sentinel=False)[0]
    found = _bootstrap(score, units, np.random.default_rng(seed))
    facts = {}
    if not isinstance(target, Survival):
        scored = predicted.assign(fold=0, truth=truth, weight=1.0 if weights is None else weights)
        facts = in_units(scored, target.task, positive)
    if target.is_class:
        facts["right"] = float((predicted["prediction"] == truth).sum())
        found = _no_surer_than_the_rows(found, metric.name, truth)
    notes = [*rows.notes, *model.describe(model.surprises(rows))]
    if question.groups is not None and subjects is None:
        notes.append(f"It has no column {question.groups!r}, so the interval treats its rows as independent.")
    name = Path(question.test).name if is_path(question.test) else "the test table"
    return Cohort(name, len(truth), found, facts, notes), _overlap(question, rows)


class _FixedPredictions(BaseEstimator):
    """Lets a scorer look up predictions that are already made. Its X holds the positions of rows."""

    def __init__(self, predicted: pd.DataFrame, classes: np.ndarray | None) -> None:
        self.predicted = predicted
        self.classes = classes
        self.classes_ = classes
        self._predictions = predicted["prediction"].to_numpy(dtype=None if classes is None else classes.dtype)
        self._probabilities = predicted.drop(columns="prediction").to_numpy()

    def predict(self, X: np.ndarray) -> np.ndarray:
        return self._predictions[X]

    def predict_proba(self, X: np.ndarray) -> np.ndarray:
        return self._probabilities[X]

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.estimator_type = "regressor" if self.classes is None else "classifier"
        return tags


def _auc(actual: np.ndarray, probability: np.ndarray, weights: np.ndarray | None) -> float:
    """scikit-learn's scorer spends milliseconds on checks, which a thousand resamples turn into a wait."""
    weights = np.ones(len(actual)) if weights is None else weights
    ranks = np.unique(probability, return_inverse=True)[1]
    cases, others = (np.bincount(ranks, weights * rows) for rows in (actual, ~actual))
    pairs = cases.sum() * others.sum()
    return float(cases @ (others.cumsum() - others / 2) / pairs) if pairs else np.nan


def _bootstrap(score: Any, units: np.ndarray, rng: np.random.Generator) -> Score:
    """The percentile interval, from drawing whole units with replacement."""
    everyone = np.arange(len(units))
    count = units.max() + 1
    resampled = []
    for _ in range(int(np.clip(MOST_ROWS_RESAMPLED // len(units), LEAST_RESAMPLES, RESAMPLES))):
        times_drawn = np.bincount(rng.integers(count, size=count), minlength=count)
        resampled.append(score(np.repeat(everyone, times_drawn[units])))
    low, high = pd.Series(resampled).quantile([0.025, 0.975]) if count > 1 else (np.nan, np.nan)
    return Score(score(everyone), float(low), float(high))


def _no_surer_than_the_rows(found: Score, metric: str, truth: np.ndarray) -> Score:
    """With few mistakes or none, every resample agrees. Wilson's interval knows how few rows there were."""
    counts = np.unique(truth, return_counts=True)[1]
    if metric in ("accuracy", "balanced_accuracy"):
        rows = len(truth) if metric == "accuracy" else len(counts) ** 2 / (1 / counts).sum()
    elif found.low == found.high == 1:
        rows = counts.min()
    else:
        return found
    low, high = wilson(found.score, rows)
    return Score(found.score, min(found.low, low), min(max(found.high, high), 1.0))


def _overlap(question: Question, rows: NewRows) -> list[Trap]:
    """Subjects of the training table, or else copies of its rows if those are too varied to repeat by chance."""
    data = question.data
    if question.groups in rows.identifiers:
        known = data.set_aside[question.groups].astype(str).str.strip().str.removesuffix(".0")
        met = rows.identifiers[question.groups].astype(str).str.strip().str.removesuffix(".0").isin(known)
        what = f"have a value of {question.groups!r} that the training table has too"
    else:
        training = _hashes(data.X[rows.X.columns])
        met = _hashes(rows.X).isin(training) & (training.nunique() > VARIED * len(training))
        what = "repeat a training row"
    if met.mean() < 0.05:
        return []
    message = (
        f"Of the test table's {plural(len(met), 'row')}, {met.sum():,} {what}. A test on what the model has met "
        "overestimates the score. Leave those rows out of one of the tables."
    )
    return [Trap("test_overlap", (), message)]


def _hashes(X: pd.DataFrame) -> pd.Series:
    numbers = X.select_dtypes("number", exclude="timedelta").columns
    return pd.util.hash_pandas_object(X.astype(dict.fromkeys(numbers, float)), index=False)
