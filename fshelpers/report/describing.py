"""A validated choice as the tables and held-out figures of `Findings`."""

from dataclasses import replace
from typing import Any

import numpy as np
import pandas as pd

from fshelpers.evaluation.effects import effects
from fshelpers.evaluation.stability import stand_ins
from fshelpers.models.fold import GUESSING
from fshelpers.report.effects import rests_on_few_rows, without_single_rows
from fshelpers.report.features import describe_columns, describe_contributions, describe_features
from fshelpers.report.findings import SELECTION, Setting, score_in
from fshelpers.report.presenters import PRESENTERS
from fshelpers.report.profiles import target_profile
from fshelpers.report.question import Question
from fshelpers.report.validation import Validation

MOST_PROFILES = 24


def describe_in_units(validation: Validation) -> dict[str, float]:
    """The held-out results that need no metric."""
    target = validation.design.target
    return PRESENTERS[target.task].nested_facts(
        _predictions(validation, SELECTION), _predictions(validation, GUESSING), target
    )


def describe_tables(question: Question, validation: Validation) -> dict[str, pd.DataFrame]:
    """Each table that the verdict allows."""
    substitutes = _substitutes(validation, question.adjust)
    tables = {
        "scores": validation.evaluation.summary.drop(columns=["model", "seconds"]),
        "features": describe_features(
            question, validation.design, validation.verdict, validation.selected, validation.chosen, substitutes
        ),
        "columns": describe_columns(question.data),
    }
    if not validation.verdict.has_model:
        return tables
    target = validation.design.target
    importances: Any = validation.evaluation.importances
    contributions = describe_contributions(validation.selected, importances)
    return tables | {
        "contributions": contributions,
        "panels": _panels(validation),
        "substitutes": substitutes,
        "profiles": _profiles(question, validation, contributions["feature"][:MOST_PROFILES]),
        **PRESENTERS[target.task].performance_tables(_predictions(validation, SELECTION), target),
    }


def describe_effects(validation: Validation, setting: Setting) -> tuple[pd.DataFrame, list[str]]:
    """The table of the kept features' effects, and the sentences on how to read it. Forced features are tested too."""
    design = replace(validation.design, target=PRESENTERS[setting.task].for_effects(validation.design.target), keep=())
    table = effects(design, design.table.names.get_indexer(validation.selected), random_state=setting.seed)
    notes = list(table.attrs["notes"])
    table = without_single_rows(table, rests_on_few_rows(table, design), setting.class_counts)
    return table.assign(substitutes=table["substitutes"].map(list)), notes


def _predictions(validation: Validation, selector: str) -> pd.DataFrame:
    rows = validation.evaluation.predictions.loc[lambda rows: rows["selector"] == selector].reset_index(drop=True)
    weights = validation.design.weights
    return rows.assign(weight=1.0 if weights is None else weights[rows["row"]])


def _panels(validation: Validation) -> pd.DataFrame:
    """The names that all rows gave for each size, with the nested score of choosing that many in every fold."""
    named = validation.selector.panels_[["size", "features"]]
    nested = validation.evaluation.panels.loc[lambda rows: rows["selector"] == SELECTION].drop(columns="selector")
    others = named[named["size"] != len(validation.selected)].merge(nested, on="size").dropna(subset="score")
    own = {
        "size": len(validation.selected),
        "features": validation.selected,
        **score_in(validation.scores, SELECTION)._asdict(),
    }
    rows = [row | {"recommended": False} for row in others[list(own)].to_dict("records")]
    return pd.DataFrame([*rows, own | {"recommended": True}]).sort_values("size", ignore_index=True)


def _substitutes(validation: Validation, adjust: list[str]) -> pd.DataFrame:
    table = validation.design.table
    kept = table.names.get_indexer(validation.selected if validation.verdict.has_model else [])
    similar = stand_ins(table, validation.chosen.to_numpy(), np.asarray(kept)).rename(
        columns={"stand_in": "substitute"}
    )
    return similar[~similar["substitute"].isin([*validation.selected, *adjust])].reset_index(drop=True)


def _profiles(question: Question, validation: Validation, names: pd.Series) -> pd.DataFrame:
    design = validation.design
    parts = {name: target_profile(question.data.X[name], design.target, design.weights) for name in names}
    return pd.concat(parts, names=["feature"]).reset_index(level=0).reset_index(drop=True)
