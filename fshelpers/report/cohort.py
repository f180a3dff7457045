"""The finished model, scored once on a second cohort. Nothing is chosen on it."""

from dataclasses import replace
from pathlib import Path

import numpy as np
import pandas as pd

from fshelpers.core.disclosure import LEAST_ROWS
from fshelpers.core.target import Classes, Target
from fshelpers.core.target.reading import read_survival
from fshelpers.datasets.files import NewRows
from fshelpers.datasets.files.sources import is_path
from fshelpers.evaluation.use import Use
from fshelpers.models.gain import blocks_of_time
from fshelpers.report.cohort_rows import overlap, read_cohort, without_rows
from fshelpers.report.data_checks.trap import Trap, flag, trap_on
from fshelpers.report.findings import AS_INDEPENDENT, Cohort
from fshelpers.report.horizon_tables import cohort_risks
from fshelpers.report.model import Model
from fshelpers.report.participants import participant_table
from fshelpers.report.presenters import PRESENTERS
from fshelpers.report.question import Question
from fshelpers.report.scoring import Scorer, bootstrap, no_surer_than_the_rows, scorer_of
from fshelpers.report.verdict import Score

LEAST_BLOCKS, MOST_BLOCKS = 10, 30


def score_cohort(
    question: Question, model: Model, baseline: Model | None
) -> tuple[Cohort | None, dict[str, pd.DataFrame], list[Trap]]:
    """The score and the tables of the rows that the model has not met, if there are enough, and any warnings.

    The `baseline` is the model of the covariates alone.
    """
    rows, truth = read_cohort(question, model.columns)
    rows = model.with_features(rows)
    refusals = {} if "test_units" in question.as_is else model.refusals(rows.X)
    if refusals:  # the study itself stands, and is not thrown away
        seen = "The second cohort was not scored, because it has another unit or coding than the training table in {}."
        (trap,) = trap_on(
            "test_units", refusals, f"{seen} Convert it or, if it is right, use {flag('as_is', 'test_units')}."
        )
        return None, {}, [replace(trap, private=" ".join(refusals.values()))]
    traps = overlap(question, rows)
    if traps and (remedy := traps[0].remedy) is not None and remedy.left_out is not None:
        met = np.isin(np.arange(len(truth)), remedy.left_out)
        rows, truth = without_rows(rows, met, "the model has met them"), truth[~met]
    if len(truth) < LEAST_ROWS:
        return None, {}, traps
    return *_score(question, model, baseline, rows, truth), traps


def _score(
    question: Question, model: Model, baseline: Model | None, rows: NewRows, truth: np.ndarray
) -> tuple[Cohort, dict[str, pd.DataFrame]]:
    """With a bootstrap interval, over subjects if the table names them, or over blocks of a series."""
    target, metric, units = question.design.target, question.chosen_metric, _units(question, rows)
    presenter, weights = PRESENTERS[target.task], None if rows.weights is None else rows.weights.to_numpy()

    def with_interval(score: Scorer) -> Score:
        found = bootstrap(score, units, question.seed)
        return no_surer_than_the_rows(found, metric.name, truth) if target.is_class else found

    as_used = _predicted(model, rows, target)
    predicted = as_used if model.decision is None else _predicted(replace(model, decision=None), rows, target)
    own = scorer_of(predicted, truth, weights, target, metric)
    found = with_interval(own)
    scored = as_used.assign(fold=0, truth=truth.tolist(), weight=1.0 if weights is None else weights, unit=units)
    facts = presenter.cohort_facts(scored, target)
    if model.horizon is not None:
        facts |= cohort_risks(read_survival(rows.y), scored[model.risk_column].to_numpy(), weights, model.horizon)
    if baseline is not None:
        plain = scorer_of(_predicted(baseline, rows, target), truth, weights, target, metric)
        facts |= with_interval(plain).as_facts("covariates")
        facts |= bootstrap(lambda some: own(some) - plain(some), units, question.seed).as_facts("gain")
    tables = {"cohort_participants": participant_table(rows.X[model.features], rows.y)}
    if model.decision is None or not model.decision.shift:  # else the probabilities are for another population
        scored = predicted.assign(fold=0, row=np.arange(len(truth)), weight=scored["weight"], unit=units)
        scored = scored.rename(columns={model.risk_column: "risk"} if model.horizon else {})
        own_target = presenter.as_target(truth, rows.y, target)
        tables["cohort_calibration_fit"] = presenter.calibration_table(scored, own_target, Use(horizon=model.horizon))
    notes = [*rows.notes, *model.describe(model.surprises(rows))]
    if question.groups is not None and question.groups not in rows.identifiers:
        notes.append(f"It has no column {question.groups!r}, so the interval {AS_INDEPENDENT}.")
    if question.time is not None:
        notes.append("Its rows are in time order, so the interval comes from resampling whole blocks of them.")
    name = Path(question.test).name if is_path(question.test) else "the test table"
    return Cohort(name, len(truth), found, facts, notes), tables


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
