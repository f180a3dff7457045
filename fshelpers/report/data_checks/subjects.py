"""Rows that belong to one subject, so that random folds would test on subjects that the model has met."""

from dataclasses import replace

import numpy as np
import pandas as pd

from fshelpers.core.levels import FEW_LEVELS
from fshelpers.core.table import Table
from fshelpers.core.target import Target
from fshelpers.datasets.dataset import Dataset
from fshelpers.datasets.files.identifiers import is_named_as_identifier
from fshelpers.report.data_checks.trap import (
    MOST_COLUMNS,
    MOST_ROWS,
    Remedy,
    Trap,
    flag,
    lag_correlation,
    numeric_ranks,
)

ALIKE = 0.3
FEW_ROWS = 0.02
LEAST_SUBJECTS = 4
MOST_KINDS = 20  # levels, each with many rows, that may be species or products as well as subjects


def subjects(data: Dataset, table: Table, target: Target) -> list[Trap]:
    """Identifiers that repeat, and features whose levels each hold rows that are much alike. The gravest is first."""
    ranks, names = numeric_ranks(table.take(slice(MOST_ROWS)))
    described = data.columns["kind"] if data.columns is not None else {}
    found = [column for name, column in data.set_aside.items() if described.get(name, "identifier") == "identifier"]
    found += [column for column in _candidates(data, table) if _holds_subjects(column, ranks[:, names != column.name])]
    repeating = [column for column in found if column.dtype.kind != "M" and column.dropna().duplicated().any()]
    compared = ranks, target.take(slice(MOST_ROWS)).ranked().matrix()
    return [_trap(column) for column in sorted(repeating, key=lambda column: -_harm(column, compared))]


def subjects_across(data: Dataset, table: Table, groups: np.ndarray) -> list[Trap]:
    """Subjects whose rows are much alike, and lie in several of the `groups` that the folds respect."""
    ranks, names = numeric_ranks(table.take(slice(MOST_ROWS)))
    labels = [column for _, column in data.set_aside.items() if column.dtype.kind != "M"]
    return [
        replace(_trap(column), remedy=None)
        for column in [*labels, *_candidates(data, table)]
        if _holds_subjects(column, ranks[:, names != column.name])
        and pd.Series(groups).groupby(subject_codes(column)).nunique().mean() > 1.5
    ][:1]


def subject_codes(column: pd.Series) -> np.ndarray:
    """A number for each row's subject. A row that names none is a subject of its own."""
    codes = pd.factorize(column)[0]
    return np.where(codes < 0, len(codes) + np.arange(len(codes)), codes)


def _candidates(data: Dataset, table: Table) -> list[pd.Series]:
    head = table.values[:MOST_ROWS]
    whole = ~np.nan_to_num(head % 1).any(axis=0)
    return [data.X.iloc[:, position] for position in np.flatnonzero(whole)[:MOST_COLUMNS]]


def _holds_subjects(column: pd.Series, features: np.ndarray) -> bool:
    """Whether, in most features, two rows of one level are far more alike than two of neighbouring levels."""
    codes, levels = pd.factorize(column.iloc[:MOST_ROWS], sort=column.dtype.kind in "iuf")
    least = LEAST_SUBJECTS if is_named_as_identifier(str(column.name)) else FEW_LEVELS
    counts = np.bincount(codes + 1)
    if not features.size or not least <= len(levels) <= 0.7 * len(codes) or counts.max() > len(codes) / 3:
        return False
    order = np.lexsort((np.random.default_rng(0).random(len(codes)), codes))
    within = np.diff(codes[order]) == 0
    likeness = lag_correlation(features[order], within)
    if column.dtype.kind in "iuf":  # rows of about one age are alike too, but so are those of the next
        means = pd.DataFrame(features).groupby(codes).mean().to_numpy()
        likeness = likeness * (1 - np.clip(1.5 * lag_correlation(means), 0, 1))
    return bool(np.median(likeness) > max(ALIKE, 3 / np.sqrt(within.sum())))


def _harm(column: pd.Series, compared: tuple[np.ndarray, np.ndarray]) -> float:
    """How many rows repeat a subject, times how alike a subject's rows are in the features and in the target."""
    codes = subject_codes(column.iloc[:MOST_ROWS])
    order = np.argsort(codes, kind="stable")
    within = np.diff(codes[order]) == 0
    return float(within.sum() * sum(lag_correlation(part[order], within).mean() for part in compared if part.size))


def _trap(column: pd.Series) -> Trap:
    name = str(column.name)
    seen = f"{name!r} has {column.nunique():,} different values in {len(column):,} rows"
    message = (
        f"{seen}. If rows that share one belong to one subject, random folds test on subjects that the model has met, "
        f"so the score may be optimistic. Use {flag('groups', name)}."
    )
    if column.dropna().duplicated().sum() < FEW_ROWS * len(column) or column.nunique() < LEAST_SUBJECTS:
        return Trap("groups", (name,), message, mild=True)
    may_be_kinds = column.nunique() <= min(MOST_KINDS, len(column) / FEW_LEVELS)
    if may_be_kinds and not is_named_as_identifier(name):
        return Trap("groups", (name,), message)
    done = f"{seen}, so it was taken to name the subjects. A subject's rows stayed in one fold, and it is no feature."
    if column.hasnans:
        return Trap("groups", (name,), message, remedy=Remedy(done, {"aside": [name]}, clusters=subject_codes(column)))
    return Trap("groups", (name,), message, remedy=Remedy(done, {"groups": name}))
