"""The rows of a second cohort that make a fair test."""

from dataclasses import replace
from functools import partial

import numpy as np
import pandas as pd

from fshelpers.core.disclosure import LEAST_ROWS
from fshelpers.core.messages import plural
from fshelpers.datasets.files import NewRows, read_again
from fshelpers.datasets.files.new_rows import NOT_SCORED
from fshelpers.datasets.files.reading import reading_of
from fshelpers.report.data_checks import Remedy, Trap
from fshelpers.report.presenters import PRESENTERS
from fshelpers.report.question import Question

VARIED = 0.99
FEW_ROWS = 0.05


def read_cohort(question: Question, features: list[str]) -> tuple[NewRows, np.ndarray]:
    """The second cohort's rows that have a target, and that target as the model has it.

    Stray classes and wild values are left out, as they are in training, with a note.
    """
    reading = reading_of(question.data)
    read = partial(read_again, question.test, reading, target=True, join=question.joins or None)
    rows = read(features).with_target()
    if features and question.time in rows.identifiers:
        rows = replace(rows, times=read([question.time]).with_target().X[question.time])
    if len(rows.y) < LEAST_ROWS:
        raise ValueError(
            f"The test table needs {LEAST_ROWS} rows with a value of {reading.target!r}; it has {len(rows.y)}. "
            "For fewer rows, leave it out and use predict."
        )
    target = question.design.target
    truth, unfit, reason = PRESENTERS[target.task].cohort_truth(rows.y, target, question)
    return without_rows(rows, unfit, reason), truth[~unfit]


def without_rows(rows: NewRows, unfit: np.ndarray, reason: str) -> NewRows:
    """The other rows, with a note."""
    if not unfit.any():
        return rows
    parts = {name: getattr(rows, name) for name in ("X", "identifiers", "y", "weights", "times")}
    note = f"{unfit.sum():,} of {len(unfit):,} {NOT_SCORED} {reason}."
    return replace(
        rows, notes=(*rows.notes, note), **{name: part[~unfit] for name, part in parts.items() if part is not None}
    )


def overlap(question: Question, rows: NewRows) -> list[Trap]:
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
    if met.mean() < FEW_ROWS:
        return []
    seen = (
        f"Of the test table's {plural(len(met), 'row')}, {met.sum():,} {what}. A test on what the model has met "
        "overestimates the score."
    )
    done = "So only its other rows were scored." if (~met).sum() >= LEAST_ROWS else "Too few others are left to score."
    remedy = None if "test_overlap" in question.as_is else Remedy(f"{seen} {done}", left_out=np.flatnonzero(met))
    return [Trap("test_overlap", (), f"{seen} Leave those rows out of one of the tables.", remedy=remedy)]


def _hashes(X: pd.DataFrame) -> pd.Series:
    numbers = X.select_dtypes("number", exclude="timedelta").columns
    return pd.util.hash_pandas_object(X.astype(dict.fromkeys(numbers, float)), index=False)
