"""The finished model, scored once on a second cohort. Nothing is chosen on it."""

from collections.abc import Callable
from dataclasses import replace
from pathlib import Path

import numpy as np
import pandas as pd
from sklearn.base import BaseEstimator
from sklearn.utils import Tags

from fshelpers.core.disclosure import LEAST_ROWS
from fshelpers.core.target import Classes, Target
from fshelpers.core.target.reading import read_survival
from fshelpers.datasets.files import NewRows
from fshelpers.datasets.files.sources import is_path
from fshelpers.models.gain import blocks_of_time
from fshelpers.report.cohort_rows import overlap, read_cohort, without_rows
from fshelpers.report.data_checks.trap import Trap, flag, trap_on
from fshelpers.report.findings import Cohort
from fshelpers.report.horizon_tables import cohort_risks
from fshelpers.report.model import Model
from fshelpers.report.presenters import PRESENTERS
from fshelpers.report.question import Question
from fshelpers.report.verdict import Score
from fshelpers.stats.concordance import auc
from fshelpers.stats.intervals import rows_behind, wilson

RESAMPLES = 1000
MOST_ROWS_RESAMPLED = 3_000_000
LEAST_RESAMPLES = 200
LEAST_BLOCKS, MOST_BLOCKS = 10, 30


def score_cohort(question: Question, model: Model) -> tuple[Cohort | None, list[Trap]]:
    """The score on the rows that the model has not met, if there are enough, and a warning if it has met some."""
    rows, truth = read_cohort(question, model.columns)
    rows = model.with_features(rows)
    refusals = {} if "test_units" in question.as_is else model.refusals(rows.X)
    if refusals:  # the study itself stands, and is not thrown away
        seen = "The second cohort was not scored, because it has another unit or coding than the training table in {}."
        (trap,) = trap_on(
            "test_units", refusals, f"{seen} Convert it or, if it is right, use {flag('as_is', 'test_units')}."
        )
        return None, [replace(trap, private=" ".join(refusals.values()))]
    traps = overlap(question, rows)
    if traps and (remedy := traps[0].remedy) is not None and remedy.left_out is not None:
        met = np.isin(np.arange(len(truth)), remedy.left_out)
        rows, truth = without_rows(rows, met, "the model has met them"), truth[~met]
    if len(truth) < LEAST_ROWS:
        return None, traps
    return _score(question, model, rows, truth), traps


def _score(question: Question, model: Model, rows: NewRows, truth: np.ndarray) -> Cohort:
    """With a bootstrap interval, over subjects if the table names them, or over blocks of a series."""
    target, metric = question.design.target, question.chosen_metric
    as_used = _predicted(model, rows, target)
    predicted = as_used if model.decision is None else _predicted(replace(model, decision=None), rows, target)
    weights = None if rows.weights is None else rows.weights.to_numpy()
    labels = target.class_labels if isinstance(target, Classes) else None
    fixed = _FixedPredictions(predicted, labels)

    def score(some: np.ndarray) -> float:
        own_weights = None if weights is None else weights[some]
        if labels is not None and metric.name == "roc_auc":
            return auc(truth[some] == labels[1], fixed.predict_proba(some)[:, 1], own_weights)
        return metric(fixed, some, truth[some], own_weights)

    found = _bootstrap(score, _units(question, rows), np.random.default_rng(question.seed))
    if labels is not None:
        found = _no_surer_than_the_rows(found, metric.name, truth)
    scored = as_used.assign(fold=0, truth=truth.tolist(), weight=1.0 if weights is None else weights)
    facts = PRESENTERS[target.task].cohort_facts(scored, target)
    if model.horizon is not None:
        facts |= cohort_risks(read_survival(rows.y), scored[model.risk_column].to_numpy(), weights, model.horizon)
    notes = [*rows.notes, *model.describe(model.surprises(rows))]
    if question.groups is not None and question.groups not in rows.identifiers:
        notes.append(f"It has no column {question.groups!r}, so the interval treats its rows as independent.")
    if question.time is not None:
        notes.append("Its rows are in time order, so the interval comes from resampling whole blocks of them.")
    name = Path(question.test).name if is_path(question.test) else "the test table"
    return Cohort(name, len(truth), found, facts, notes)


def _predicted(model: Model, rows: NewRows, target: Target) -> pd.DataFrame:
    """With any classes as the metric has them."""
    predicted = model.predict_rows(rows.X).reset_index(drop=True)
    if isinstance(target, Classes):
        predicted["prediction"] = target.class_labels[pd.Index(target.classes).get_indexer(predicted["prediction"])]
    return predicted


def _units(question: Question, rows: NewRows) -> np.ndarray:
    """Each row's subject or block, from 0. Without its column of times, a series is in the order of the file."""
    if question.groups in rows.identifiers:
        return pd.factorize(rows.identifiers[question.groups], use_na_sentinel=False)[0]
    in_order = np.arange(len(rows.X))
    if question.time is None:
        return in_order
    times = in_order if rows.times is None else pd.factorize(rows.times, sort=True)[0]
    return blocks_of_time(times, int(np.clip(len(times) ** (1 / 3), LEAST_BLOCKS, MOST_BLOCKS)))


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


def _bootstrap(score: Callable[[np.ndarray], float], units: np.ndarray, rng: np.random.Generator) -> Score:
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
    if metric in ("accuracy", "balanced_accuracy"):
        rows = rows_behind(truth, balanced=metric != "accuracy")
    elif found.low == found.high == 1:
        rows = np.unique(truth, return_counts=True)[1].min()
    else:
        return found
    low, high = wilson(found.score, rows)
    return Score(found.score, min(found.low, low), min(max(found.high, high), 1.0))
