"""A validated choice as the tables and held-out figures of `Findings`."""

from dataclasses import replace

import pandas as pd

from fshelpers.core.design import Design
from fshelpers.evaluation.effects import effects
from fshelpers.evaluation.use import Use
from fshelpers.models.fold import GUESSING
from fshelpers.report.alternatives import describe_alternatives, substitutes_among
from fshelpers.report.effects import rests_on_few_rows, without_single_rows
from fshelpers.report.features import describe_columns, describe_contributions, describe_features
from fshelpers.report.findings import Findings, Setting
from fshelpers.report.formula import formula_lines, formula_of, formula_tables, has_formula
from fshelpers.report.held_out import held_out_rows
from fshelpers.report.model import Model
from fshelpers.report.panels import budget_table
from fshelpers.report.participants import participant_table
from fshelpers.report.presenters import PRESENTERS
from fshelpers.report.profiles import target_profile
from fshelpers.report.question import Question
from fshelpers.report.sample_size import sample_size_table
from fshelpers.report.validation import Validation
from fshelpers.report.verdict import Score

MOST_PROFILES = 24


def describe_in_units(validation: Validation, use: Use) -> dict[str, float]:
    """The held-out results that need no metric."""
    design, evaluation, target = validation.design, validation.evaluation, validation.design.target
    return PRESENTERS[target.task].nested_facts(
        held_out_rows(design, evaluation, use), held_out_rows(design, evaluation, Use(), GUESSING), target
    )


def describe_tables(question: Question, validation: Validation, use: Use) -> dict[str, pd.DataFrame]:
    """Each table that the verdict allows."""
    alternatives = describe_alternatives(validation)
    substitutes = substitutes_among(alternatives)
    tables = {
        "scores": validation.evaluation.summary.drop(columns=["model", "seconds"]),
        "features": describe_features(
            question, validation.design, validation.verdict, validation.selected, validation.resampled, substitutes
        ),
        "columns": describe_columns(question.data),
        "participants": participant_table(question.data.X[[*question.adjust, *validation.selected]], question.data.y),
        "sample_size": sample_size_table(validation, use),
    }
    if not validation.verdict.has_model:
        return tables
    target = validation.design.target
    rows = held_out_rows(validation.design, validation.evaluation, use)
    importances = pd.concat([validation.evaluation.importances, validation.drops])
    contributions = describe_contributions(validation.selected, importances)
    return tables | {
        "contributions": contributions,
        "panels": validation.panels,
        **({"budgets": budget_table(validation.found, validation.evaluation)} if "cost" in validation.panels else {}),
        "alternatives": alternatives,
        "substitutes": substitutes,
        "profiles": _profiles(question, validation, contributions["feature"][:MOST_PROFILES]),
        "calibration_fit": PRESENTERS[target.task].calibration_table(rows, target, use),
        **PRESENTERS[target.task].performance_tables(rows, target, use),
    }


def describe_effects(design: Design, selected: list[str], setting: Setting) -> pd.DataFrame:
    """The effects of the kept features and the covariates, with notes in `attrs`. Forced features are tested too."""
    design = replace(design, target=PRESENTERS[setting.task].for_effects(design.target), keep=())
    table = effects(design, [*design.table.names.get_indexer(selected), *design.adjust], random_state=setting.seed)
    shown = without_single_rows(table, rests_on_few_rows(table, design), setting.class_counts)
    shown.attrs = {"notes": list(table.attrs["notes"])}
    return shown


def with_substitutes(effects: pd.DataFrame, substitutes: pd.DataFrame, groups: dict[str, list[str]]) -> pd.DataFrame:
    """The effects, whose `substitutes` are those of the study's alternatives. `q_cluster` is about their `cluster`."""
    group_of = {member: name for name, members in groups.items() for member in members}
    by_feature = substitutes.groupby("feature")["substitute"].agg(list)
    own = [by_feature.get(group_of.get(feature, feature), []) for feature in effects["feature"]]
    return effects.assign(cluster=effects["substitutes"].map(list), substitutes=own)


def with_formula(found: Findings, model: Model, validation: Validation) -> Findings:
    """The findings with the model's formula or, beside a blend, with the score of the best model that has one."""
    if has_formula(model):
        formula = formula_of(model, intervals=False)
        return replace(found, formula=formula_lines(formula), tables=found.tables | formula_tables(formula))
    plain = validation.evaluation.panels_by("family")
    if plain.empty:
        return found
    scores = Score(*plain[["score", "low", "high"]].iloc[0]).as_facts("plain")
    return replace(found, plain_family=plain["family"].iloc[0], in_units=found.in_units | scores)


def _profiles(question: Question, validation: Validation, names: pd.Series) -> pd.DataFrame:
    design = validation.design
    parts = {name: target_profile(question.data.X[name], design.target, design.weights) for name in names}
    return pd.concat(parts, names=["feature"]).reset_index(level=0).reset_index(drop=True)
