"""The study of one table, step by step: data checks, the choice, its nested validation, and the findings."""

from dataclasses import replace

import numpy as np
import pandas as pd

from fshelpers.core.design import Design
from fshelpers.core.messages import check_count
from fshelpers.core.progress import status
from fshelpers.report.cautions import FEW_ROWS, Circumstances, share_of_copies, weigh
from fshelpers.report.cohort import read_cohort, score_cohort
from fshelpers.report.data_checks import Trap, find_traps
from fshelpers.report.data_checks.target import counts_or_classes
from fshelpers.report.describing import describe_effects, describe_in_units, describe_tables
from fshelpers.report.findings import SELECTION, Alternative, Findings, score_in
from fshelpers.report.leakage import are_plausible, suspects_of
from fshelpers.report.model import Model
from fshelpers.report.plan import Plan, make_plan
from fshelpers.report.question import Question
from fshelpers.report.recipe import recipe
from fshelpers.report.result import Study
from fshelpers.report.search import Search, choose, validate
from fshelpers.report.setting import describe_setting, positive_of
from fshelpers.validation.metrics import read_metric

LEAST_ROWS = 10
OFTEN = 0.3


def study_table(question: Question, *, seed: int = 0, quick: bool = False, n_jobs: int | None = None) -> Study:
    """Check the data, choose the features, and validate that choice by nested cross-validation."""
    check_count("seed", seed, 0)
    with status("Checking the data") as tell:
        design = _design_of(question)
        target = design.target
        metric = read_metric(question.metric or ("balanced_accuracy" if target.is_class else None), target)
        if question.test is not None:
            read_cohort(question, target, [])  # a fault in it is told before the long work
        traps = _checks(question, design)
        copies_grouped = design.independent and _has_many_copies(question, traps)
        if copies_grouped:
            design = replace(design, groups=pd.factorize(pd.util.hash_pandas_object(question.data.X, index=False))[0])
        plan = make_plan(question, target.task, metric.name, quick, seed)

        tell("Choosing the features")
        suspects = suspects_of(traps, question)
        in_doubt = suspects if are_plausible(suspects, question, target) else []
        left_out = [] if in_doubt else suspects
        selector = choose(_without(design, left_out), plan, n_jobs)
        if left_out and selector.verdict_ == "no_signal":  # they are all that there is to report
            left_out = []
            selector = choose(design, plan, n_jobs)

        tell("Repeating the choice in each fold")
        search = validate(_without(design, left_out), selector, plan, n_jobs)
        without = None
        if in_doubt:
            tell("Repeating the study without the features that may be leakage")
            without = _alternative(design, in_doubt, plan, n_jobs)

        tell("Describing the result")
        setting = describe_setting(question, search, plan, seed)
        tables = describe_tables(question, search)
        facts = describe_in_units(search)
        found = Findings(setting, search.verdict, search.selected, facts, [], tables, without=without)
        model = None
        if search.verdict.has_model:
            model = Model.of(search.selector.estimator_, question.data, [*search.selected, *question.adjust])
            found = _with_model(found, question, search)
        if model is not None and question.test is not None:
            cohort, overlap = score_cohort(question, target, model, metric, positive_of(target), seed)
            found = replace(found, test=cohort)
            traps += overlap
        often = search.chosen.columns[search.chosen.mean() >= OFTEN]
        used = {found.setting.target, *search.selected, *question.adjust, *often}
        done = Circumstances(question, search.design, search.selected, used, left_out, in_doubt, copies_grouped)
        found = replace(found, cautions=weigh(traps, done))
        return Study(found, model, question, search.selector, search.evaluation, plan)


def _with_model(found: Findings, question: Question, search: Search) -> Findings:
    """The findings, and what there is to say only if some features were kept."""
    setting, selector = found.setting, search.selector
    effects, notes = describe_effects(question, search, setting.seed)
    threshold = selector.threshold_
    if threshold is not None and str(selector.classes_[0]) == setting.positive:
        threshold = 1 - threshold
    return replace(
        found,
        tables=found.tables | {"effects": effects},
        notes_on_effects=notes,
        model=selector.estimator_.description,
        model_is_saved=isinstance(question.model, str),
        rule=selector.rule_,
        threshold=threshold,
        recipe=recipe(question, search.selected, setting.metric, setting.task, setting.seed),
    )


def _design_of(question: Question) -> Design:
    data = question.data
    if len(data.y) < LEAST_ROWS:
        name = pd.DataFrame(data.y).columns[-1]
        raise ValueError(f"Validation needs {LEAST_ROWS} rows with a target; {name!r} has {len(data.y)}.")
    if len(question.adjust) == data.X.shape[1]:
        raise ValueError("Every feature is a covariate, so none is left to choose. Name fewer with adjust (--adjust).")
    groups, time = (None if name is None else data.set_aside[name] for name in (question.groups, question.time))
    return Design.read(data.X, data.y, question.task, groups=groups, time=time, sample_weight=data.weights)


def _checks(question: Question, design: Design) -> list[Trap]:
    traps = find_traps(question.data, groups=question.groups, time=question.time, task=design.target.task)
    return traps + (counts_or_classes(question.data, design.target) if question.task == "auto" else [])


def _has_many_copies(question: Question, traps: list[Trap]) -> bool:
    """Unless the user named groups or a time, the copies of a row then form a group."""
    return any(trap.kind == "repeated_rows" for trap in traps) and share_of_copies(question.data.X) >= FEW_ROWS


def _without(design: Design, names: list[str]) -> Design:
    return design.with_features(np.flatnonzero(~design.table.names.isin(names))) if names else design


def _alternative(design: Design, suspects: list[str], plan: Plan, n_jobs: int | None) -> Alternative:
    others = _without(design, suspects)
    search = validate(others, choose(others, plan, n_jobs), plan, n_jobs, importances=False)
    return Alternative(suspects, search.verdict, search.selected, score_in(search.scores, SELECTION))
