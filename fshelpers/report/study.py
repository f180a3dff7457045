"""The study of one table, step by step: data checks, the choice, its nested validation, and the findings."""

from collections.abc import Callable
from dataclasses import replace
from functools import partial
from operator import call
from typing import Any

import numpy as np
import pandas as pd

from fshelpers.core.design import Design
from fshelpers.core.processes import with_spare_workers
from fshelpers.core.progress import status
from fshelpers.evaluation.use import Use, choose_decision
from fshelpers.report.cohort import score_cohort
from fshelpers.report.cohort_rows import read_cohort
from fshelpers.report.data_checks import Trap
from fshelpers.report.data_checks.leaks import leaks
from fshelpers.report.data_checks.target import counts_or_classes
from fshelpers.report.describing import (
    describe_effects,
    describe_in_units,
    describe_tables,
    with_formula,
    with_substitutes,
)
from fshelpers.report.findings import SELECTION, Findings, Setting, WithoutSuspects, score_in
from fshelpers.report.leakage import Suspects
from fshelpers.report.model import Model
from fshelpers.report.periods import check_periods
from fshelpers.report.plan import Plan, make_plan
from fshelpers.report.proportional_hazards import check_hazards
from fshelpers.report.question import Question
from fshelpers.report.recipe import recipe
from fshelpers.report.result import Study
from fshelpers.report.safeguards import make_safe
from fshelpers.report.search_words import describe_penalties, describe_search
from fshelpers.report.setting import describe_setting
from fshelpers.report.subgroups import subgroup_table
from fshelpers.report.validation import Validation, choose, resample, validate
from fshelpers.report.warnings import weigh
from fshelpers.selection.auto import AutoSelector

LEAST_ROWS_TO_VALIDATE = 10
OFTEN = 0.3
EVIDENCE = ["q_related", "q_adds", "substitutes", "q_cluster"]  # a covariate is not tested
TABLE_RULE = (
    "On all rows, the nested score of each size had the last word: a smaller set was preferred if it did as well by "
    "that rule, and a larger one only if it was surely better. This check followed the search, and no fold repeated it."
)


def study_table(question: Question, n_jobs: int | None = None) -> Study:
    """Check the data, choose the features, and validate that choice by nested cross-validation."""
    with status("Checking the data") as tell:
        _check_size(question)
        question, mended, traps = make_safe(question)
        _check_size(question)  # a safeguard may have left rows out
        question = question.with_calendar()
        traps += _leaks_in_dates(question)
        plan = make_plan(question)
        by = {name: question.column(name) for name in question.by}
        if question.test is not None:
            read_cohort(question, [])  # a fault in it is told before the long work
        traps += counts_or_classes(question.data, question.design.target) if question.task == "auto" else []
        validation, suspects, without = _answer(question.design, Suspects.among(traps, question), plan, n_jobs, tell)
        tell("Repeating the choice on halves of the rows")
        validation = resample(validation, plan, n_jobs)
        tell("Describing the result")
        setting = describe_setting(question, validation, plan)
        selector, tables, effects = _described(question, validation, plan, setting)
        facts = describe_in_units(validation, plan.use) | validation.facts
        found = Findings(
            setting,
            validation.verdict,
            validation.selected,
            facts,
            [],
            tables,
            without=without,
            search=describe_search(validation.found),
            panels_are_nested_by_size=True,
        )
        model = None
        if validation.verdict.has_model:
            model = _model(question, validation, selector, plan.use)
            found = with_formula(_with_model(found, question, selector, model, effects), model, validation)
            checked, drifting = check_hazards(question.design, question.data.X[model.features], model.predictor)
            found, traps = replace(found, tables=found.tables | checked), traps + drifting
            traps += check_periods(question, validation, model)
        if model is not None and by:
            tell("Scoring the subgroups")
            subgroups = subgroup_table(by, validation, plan, question, n_jobs)
            found = replace(found, tables=found.tables | {"subgroups": subgroups})
        if model is not None and question.test is not None:
            cohort, tables, overlap = score_cohort(question, model, _baseline(model, validation))
            found = replace(found, test=cohort, tables=found.tables | tables)
            mended += [trap for trap in overlap if trap.remedy]
            traps += [trap for trap in overlap if not trap.remedy]
        often = validation.chosen.columns[validation.chosen.mean() >= OFTEN]
        used = {setting.target, *validation.selected, *question.adjust, *often}
        private = [trap.private for trap in [*mended, *traps] if trap.private]
        found = replace(found, traps=weigh(mended, traps, suspects, used), private=private)
        return Study(found, model, question, selector, validation.evaluation, plan)


def _answer(
    design: Design, suspects: Suspects, plan: Plan, n_jobs: int | None, tell: Callable[[str], object]
) -> tuple[Validation, Suspects, WithoutSuspects | None]:
    """The validated choice, what became of the suspects of leakage, and if in doubt the answer without them."""
    tell("Choosing the features")
    others = _without(design, suspects.names)
    found = choose(others if suspects.are_left_out else design, plan, n_jobs)
    if suspects.are_left_out and suspects.are_measured and found.verdict == "no_signal":
        suspects = suspects.allowed()  # a law of nature looks the same, and they are all that there is to report
        found = choose(design, plan, n_jobs)
    tell("Repeating the choice in each fold")
    validation = validate(others if suspects.are_left_out else design, found, plan, n_jobs)
    if suspects.are_left_out or not suspects.names:
        return validation, suspects, None
    without = None
    if len(others.table.names) > len(others.adjust):
        tell("Repeating the study without the features that may be leakage")
        rest = validate(others, choose(others, plan, n_jobs), plan, n_jobs, in_full=False)
        without = WithoutSuspects(suspects.names, rest.verdict, rest.selected, score_in(rest.scores, SELECTION))
    if validation.verdict.has_model and (without is None or not without.verdict.has_model):
        validation = replace(validation, verdict=replace(validation.verdict, confirmed=False, may_be_leakage=True))
    return validation, suspects, without


def _described(
    question: Question, validation: Validation, plan: Plan, setting: Setting
) -> tuple[AutoSelector, dict[str, pd.DataFrame], pd.DataFrame]:
    """The fitted selector, the tables and the effects. A worker that is spare estimates the effects meanwhile."""
    steps: list[Callable[[], Any]] = [
        lambda: (validation.fit_selector(plan), describe_tables(question, validation, plan.use))
    ]
    if validation.verdict.has_model:
        steps.append(partial(describe_effects, validation.design, validation.selected, setting))
    (selector, tables), *effects = with_spare_workers(call, steps, "Describing")
    return selector, tables, effects[0] if effects else pd.DataFrame()


def _model(question: Question, validation: Validation, selector: AutoSelector, use: Use) -> Model:
    """It predicts the same before it is saved as after."""
    predictor = selector.estimator_.without_single_rows([] if use.horizon is None else [use.horizon])
    model = Model.of(predictor, question.data, [*validation.selected, *question.adjust], question.calendar)
    if not use.rule.is_set:
        return replace(model, horizon=use.horizon)
    inputs = predictor.unchecked().model_inputs(question.data.X[model.features])
    return replace(model, decision=choose_decision(use.rule, validation.found, predictor.model_, inputs))


def _baseline(model: Model, validation: Validation) -> Model | None:
    """The model of the covariates alone, if there are any."""
    if not validation.design.adjust:
        return None
    return replace(model, predictor=validation.found.fit_baseline(), decision=None, horizon=None)


def _with_model(
    found: Findings, question: Question, selector: AutoSelector, model: Model, effects: pd.DataFrame
) -> Findings:
    """The findings, and what there is to say only if some features were kept."""
    is_covariate = effects["feature"].isin(question.adjust)
    tables = {"effects": with_substitutes(effects[~is_covariate], found.tables["substitutes"], question.feature_groups)}
    if is_covariate.any():
        tables["covariates"] = effects[is_covariate].drop(columns=EVIDENCE).reset_index(drop=True)
    return replace(
        found,
        tables=found.tables | tables,
        notes_on_effects=effects.attrs["notes"],
        model=selector.estimator_.description,
        penalties=describe_penalties(selector.estimator_),
        model_is_saved=selector.search_settings.learner.is_named,
        rule=f"{selector.rule_} {TABLE_RULE}",
        threshold=model.threshold,
        recipe=recipe(question, found.selected),
    )


def _leaks_in_dates(question: Question) -> list[Trap]:
    """A date that was recorded after the outcome can give it away, and so can its month."""
    if not question.calendar:
        return []
    design = question.design
    derived = design.table.take(columns=design.table.names.get_indexer([one.name for one in question.calendar]))
    return leaks(derived, design.target, design.group_codes)


def _check_size(question: Question) -> None:
    data = question.data
    if len(data.y) < LEAST_ROWS_TO_VALIDATE:
        name = pd.DataFrame(data.y).columns[-1]
        raise ValueError(f"Validation needs {LEAST_ROWS_TO_VALIDATE} rows with a target; {name!r} has {len(data.y)}.")
    if len(question.adjust) == data.X.shape[1]:
        raise ValueError("Every feature is a covariate, so none is left to choose. Name fewer with adjust (--adjust).")


def _without(design: Design, names: list[str]) -> Design:
    return design.with_features(np.flatnonzero(~design.table.names.isin(names))) if names else design
