"""The study of one table, step by step: data checks, the choice, its nested validation, and the findings."""

from collections.abc import Callable
from dataclasses import replace

import numpy as np
import pandas as pd

from fshelpers.core.design import Design
from fshelpers.core.messages import check_count
from fshelpers.core.progress import status
from fshelpers.models.metrics import read_metric
from fshelpers.report.cautions import weigh
from fshelpers.report.cohort import score_cohort
from fshelpers.report.cohort_rows import read_cohort
from fshelpers.report.data_checks.target import counts_or_classes
from fshelpers.report.describing import describe_effects, describe_in_units, describe_tables
from fshelpers.report.findings import SELECTION, Alternative, Findings, score_in
from fshelpers.report.leakage import Suspects
from fshelpers.report.model import Model
from fshelpers.report.plan import Plan, make_plan
from fshelpers.report.question import Question
from fshelpers.report.recipe import recipe
from fshelpers.report.result import Study
from fshelpers.report.safeguards import make_safe
from fshelpers.report.search import Search, choose, validate
from fshelpers.report.setting import describe_setting, positive_of

LEAST_ROWS = 10
OFTEN = 0.3


def study_table(question: Question, *, seed: int = 0, quick: bool = False, n_jobs: int | None = None) -> Study:
    """Check the data, choose the features, and validate that choice by nested cross-validation."""
    check_count("seed", seed, 0)
    with status("Checking the data") as tell:
        _check_size(question)
        question, mended, traps = make_safe(question)
        design = _design_of(question)
        target = design.target
        metric = read_metric(question.metric or ("balanced_accuracy" if target.is_class else None), target)
        if question.test is not None:
            read_cohort(question, target, [])  # a fault in it is told before the long work
        traps += counts_or_classes(question.data, target) if question.task == "auto" else []
        plan = make_plan(question, target.task, metric.name, quick, seed)
        search, suspects, without = _search(design, Suspects.among(traps, question, target), plan, n_jobs, tell)

        tell("Describing the result")
        setting = describe_setting(question, search, plan, seed)
        tables = describe_tables(question, search)
        facts = describe_in_units(search) | search.facts
        found = Findings(setting, search.verdict, search.selected, facts, [], tables, without=without)
        model = None
        if search.verdict.has_model:
            model = Model.of(search.selector.estimator_, question.data, [*search.selected, *question.adjust])
            found = _with_model(found, question, search)
        if model is not None and question.test is not None:
            cohort, overlap = score_cohort(question, target, model, metric, positive_of(target), seed)
            found = replace(found, test=cohort)
            mended += [trap for trap in overlap if trap.remedy]
            traps += [trap for trap in overlap if not trap.remedy]
        often = search.chosen.columns[search.chosen.mean() >= OFTEN]
        used = {found.setting.target, *search.selected, *question.adjust, *often}
        private = [*found.private, *(trap.private for trap in [*mended, *traps] if trap.private)]
        found = replace(found, cautions=weigh(mended, traps, suspects, used), private=private)
        return Study(found, model, question, search.selector, search.evaluation, plan)


def _search(
    design: Design, suspects: Suspects, plan: Plan, n_jobs: int | None, tell: Callable[[str], object]
) -> tuple[Search, Suspects, Alternative | None]:
    """The validated choice, what became of the suspects, and if they are in doubt the answer without them."""
    tell("Choosing the features")
    others = _without(design, suspects.names)
    selector = choose(others if suspects.are_left_out else design, plan, n_jobs)
    if suspects.are_left_out and suspects.are_measured and selector.verdict_ == "no_signal":
        suspects = suspects.allowed()  # a law of nature looks the same, and they are all that there is to report
        selector = choose(design, plan, n_jobs)
    tell("Repeating the choice in each fold")
    search = validate(others if suspects.are_left_out else design, selector, plan, n_jobs)
    if suspects.are_left_out or not suspects.names:
        return search, suspects, None
    without = None
    if len(others.table.names) > len(plan.selector.adjust or []):
        tell("Repeating the study without the features that may be leakage")
        rest = validate(others, choose(others, plan, n_jobs), plan, n_jobs, importances=False)
        without = Alternative(suspects.names, rest.verdict, rest.selected, score_in(rest.scores, SELECTION))
    if search.verdict.has_model and (without is None or not without.verdict.has_model):
        search = replace(search, verdict=replace(search.verdict, confirmed=False, may_be_leakage=True))
    return search, suspects, without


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


def _check_size(question: Question) -> None:
    data = question.data
    if len(data.y) < LEAST_ROWS:
        name = pd.DataFrame(data.y).columns[-1]
        raise ValueError(f"Validation needs {LEAST_ROWS} rows with a target; {name!r} has {len(data.y)}.")
    if len(question.adjust) == data.X.shape[1]:
        raise ValueError("Every feature is a covariate, so none is left to choose. Name fewer with adjust (--adjust).")


def _design_of(question: Question) -> Design:
    _check_size(question)
    data = question.data
    rows = {"groups": question.row_groups, "time": question.row_times, "sample_weight": data.weights}
    return Design.read(data.X, data.y, question.task, positive=question.positive, **rows)


def _without(design: Design, names: list[str]) -> Design:
    return design.with_features(np.flatnonzero(~design.table.names.isin(names))) if names else design
