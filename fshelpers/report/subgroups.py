"""How well the model does in each site, sex or period, and in a site that it has never met."""

from dataclasses import replace
from typing import Any

import numpy as np
import pandas as pd

from fshelpers.core.design import Design
from fshelpers.core.disclosure import LEAST_ROWS
from fshelpers.core.folds import Fold
from fshelpers.core.table import as_table
from fshelpers.evaluation.nested import evaluate_on
from fshelpers.evaluation.outer_folds import OuterFolds
from fshelpers.evaluation.use import Use
from fshelpers.models.tasks import task_of
from fshelpers.report.aggregates import OTHER
from fshelpers.report.data_checks.batches import is_named_as_batch, names_a_batch
from fshelpers.report.findings import SELECTION
from fshelpers.report.held_out import discrimination, held_out_rows, scorer_for
from fshelpers.report.plan import Plan
from fshelpers.report.presenters import PRESENTERS
from fshelpers.report.question import Question
from fshelpers.report.row_groups import MISSING, groups_of
from fshelpers.report.scoring import bootstrap, no_surer_than_the_rows
from fshelpers.report.validation import Validation
from fshelpers.report.verdict import Score

MOST_LEVELS, RANGES = 30, 4
RESAMPLES = 400
LEAST_UNITS = 10
UNKNOWN = Score(np.nan, np.nan, np.nan)


def subgroup_table(
    by: dict[str, pd.Series], validation: Validation, plan: Plan, question: Question, n_jobs: int | None
) -> pd.DataFrame:
    """One row for each group of each column of `by`, as `Study.subgroups` describes it."""
    presenter, seed = PRESENTERS[validation.design.target.task], question.seed
    records = []
    for name, column in by.items():
        column = column.reset_index(drop=True)
        # If the folds kept these sites whole, the independent units within one are its rows. Groups that are
        # not named as sites may be people, of whom no single one is shown.
        were_left_out = name == question.groups and (is_named_as_batch(name) or names_a_batch(column))
        design = replace(validation.design, groups=None) if were_left_out else validation.design
        rows = held_out_rows(design, validation.evaluation, Use()).query("weight > 0")
        is_site = were_left_out or _holds_sites(column)
        labels = column.astype("category") if is_site else column
        groups = groups_of(labels, MOST_LEVELS, RANGES).labels
        parts = dict(list(rows.groupby(groups.array[rows["row"]], observed=True)))
        parts = {group: part for group, part in parts.items() if _subjects(design, part["row"].unique()) >= LEAST_ROWS}
        sites = [site for site in parts if site not in (MISSING, OTHER) and _can_be_judged(parts[site], design)]
        # In a series, the other sites' rows include the future.
        can_leave_out = is_site and design.times is None and not were_left_out
        left_out = _left_out(design, [groups == site for site in sites], plan, n_jobs) if can_leave_out else None
        for group, part in parts.items():
            record: dict[str, Any] = {"column": name, "group": group, "rows": part["row"].nunique()}
            record["metric"] = discrimination(design, rows).name
            record |= _score(part, design, seed)._asdict() | presenter.levels(part, design.target, plan.use)
            slope = presenter.slope(part, design.target) if _can_be_judged(part, design) else UNKNOWN
            record |= zip(("slope", "slope_low", "slope_high"), slope, strict=True)
            if left_out is not None:
                unmet = _score(left_out[left_out["row"].isin(part["row"])], design, seed)
                record |= zip(("left_out", "left_out_low", "left_out_high"), unmet, strict=True)
            records.append(record)
    return pd.DataFrame(records)


def _holds_sites(column: pd.Series) -> bool:
    """A new site may come, but no new sex or age. Three or more labels without an order are taken for sites."""
    is_ordered = isinstance(column.dtype, pd.CategoricalDtype) and column.cat.ordered
    has_labels = as_table(column.to_frame()).categorical[0] and not is_ordered
    return names_a_batch(column) or bool(has_labels and column.nunique() > 2)


def _subjects(design: Design, rows: np.ndarray) -> int:
    return len(rows) if design.groups is None else len(pd.unique(design.groups[rows]))


def _can_be_judged(rows: pd.DataFrame, design: Design) -> bool:
    """Whether there are enough independent units, and enough events or rows outside the commonest class."""
    target = design.target.take(rows["row"].unique())
    telling = task_of(target).informative_rows(target).sum()
    if target.is_class and len(target.values):
        telling = len(target.values) - np.bincount(target.values).max()
    least_units = LEAST_UNITS if design.times is None else 3  # a block of time holds many rows
    return telling >= LEAST_ROWS and target.varies and rows["unit"].nunique() >= least_units


def _score(rows: pd.DataFrame, design: Design, seed: int) -> Score:
    if not _can_be_judged(rows, design):
        return UNKNOWN
    metric = discrimination(design, rows)
    score = bootstrap(scorer_for(rows, design, metric), rows["unit"].to_numpy(), seed, RESAMPLES)
    if not design.target.is_class:
        return score
    return no_surer_than_the_rows(score, metric.name, design.target.values[rows["row"].unique()])


def _left_out(design: Design, sites: list[pd.Series], plan: Plan, n_jobs: int | None) -> pd.DataFrame | None:
    """Each site's predictions by the whole procedure, repeated without it and its subjects, if that finds signal."""
    folds: list[Fold] = []
    for is_tested in map(np.asarray, sites):
        is_met = is_tested if design.groups is None else np.isin(design.groups, design.groups[is_tested])
        train = np.flatnonzero(~is_met)
        if _subjects(design, train) >= LEAST_UNITS and design.target.take(train).varies:
            folds.append((train, np.flatnonzero(is_tested)))
    if not folds:
        return None
    selector = plan.selector_for(design)
    outer = OuterFolds.draw(design, selector.search_settings.scoring, folds, 1, 0)
    evaluation = evaluate_on(outer, {SELECTION: selector}, {}, n_jobs=n_jobs, panels=[])
    found = evaluation.chosen[SELECTION].sum(axis=1) > len(design.adjust)
    rows = held_out_rows(design, evaluation, Use())
    return rows[(rows["weight"] > 0) & rows["fold"].map(found)]
