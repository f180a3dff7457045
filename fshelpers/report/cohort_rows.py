"""The rows of a second cohort that make a fair test."""

from dataclasses import replace

import numpy as np
import pandas as pd

from fshelpers.core.disclosure import LEAST_ROWS
from fshelpers.core.messages import listed, plural
from fshelpers.core.target import Classes, Survival, Target
from fshelpers.core.target.outliers import find_slips
from fshelpers.datasets.files import NewRows, read_again
from fshelpers.datasets.files.reading import reading_of
from fshelpers.report.data_checks import Remedy, Trap
from fshelpers.report.question import Question

VARIED = 0.99
FEW_ROWS = 0.05
MOST_STRAYS = 0.1


def read_cohort(question: Question, target: Target, features: list[str]) -> tuple[NewRows, np.ndarray]:
    """The second cohort's rows that have a target, and that target as the model has it.

    Stray classes and wild values are left out, as they are in training, with a note.
    """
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
        truth = rows.y.to_numpy(dtype=float)
        wild = np.isin(np.arange(len(truth)), _wild_rows(truth, target)) & ("target_outliers" not in question.as_is)
        return without_rows(rows, wild, "their target lies far beyond all other values"), truth[~wild]
    codes = pd.Index(target.classes.astype(object)).get_indexer(rows.y.astype(object))
    unknown = codes < 0
    if unknown.mean() > (MOST_STRAYS if "rare_classes" in question.left_out else 0):
        raise ValueError(
            f"The test table has {listed(rows.y[unknown].unique())} in {reading.target!r}, which the training table "
            f"lacks; it has {listed(target.classes)}. Spell the classes alike, or leave those rows out."
        )
    return without_rows(rows, unknown, "their class was too rare to learn"), target.class_labels[codes[~unknown]]


def _wild_rows(truth: np.ndarray, target: Target) -> np.ndarray:
    """A few rows say little of what is usual, so the training values are the company in which they must stand out."""
    rows = find_slips(np.concatenate([truth, target.values]))
    return rows[rows < len(truth)]


def without_rows(rows: NewRows, unfit: np.ndarray, reason: str) -> NewRows:
    """The other rows, with a note."""
    if not unfit.any():
        return rows
    parts = {name: getattr(rows, name) for name in ("X", "identifiers", "y", "weights")}
    note = f"{unfit.sum():,} of {len(unfit):,} rows are not scored because {reason}."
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
