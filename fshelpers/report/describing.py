"""A finished search as the tables and held-out figures of `Findings`."""

from dataclasses import replace
from typing import Any

import numpy as np
import pandas as pd

from fshelpers.core.target import Classes, Survival
from fshelpers.evaluation.effects import effects
from fshelpers.evaluation.stability import stand_ins
from fshelpers.models.fold import GUESSING
from fshelpers.report import held_out
from fshelpers.report.effects import rests_on_few_rows, without_single_rows
from fshelpers.report.features import describe_columns, describe_contributions, describe_features
from fshelpers.report.findings import SELECTION, score_in
from fshelpers.report.profiles import target_profile
from fshelpers.report.question import Question
from fshelpers.report.residuals import residual_tables
from fshelpers.report.risk_groups import risk_tables
from fshelpers.report.search import Search
from fshelpers.report.setting import positive_of

MOST_PROFILES = 24


def describe_in_units(search: Search) -> dict[str, float]:
    """The held-out results that need no metric."""
    target = search.design.target
    facts = held_out.in_units(_predictions(search, SELECTION), target.task, positive_of(target))
    if target.task == "regress":
        facts["baseline_error"] = held_out.in_units(_predictions(search, GUESSING), target.task, None)["error"]
        facts |= held_out.shape_of(target.winsorised().values)
    return facts


def describe_tables(question: Question, search: Search) -> dict[str, pd.DataFrame]:
    """Each table that the verdict allows."""
    substitutes = _substitutes(search, question.adjust)
    tables = {
        "scores": search.evaluation.summary.drop(columns=["model", "seconds"]),
        "features": describe_features(
            question, search.design, search.verdict, search.selected, search.chosen, substitutes
        ),
        "columns": describe_columns(question.data),
    }
    if not search.verdict.has_model:
        return tables
    importances: Any = search.evaluation.importances
    contributions = describe_contributions(search.selected, importances)
    return tables | {
        "contributions": contributions,
        "panels": _panels(search),
        "substitutes": substitutes,
        "profiles": _profiles(question, search, contributions["feature"][:MOST_PROFILES]),
        **_performance(search),
    }


def describe_effects(question: Question, search: Search, seed: int) -> tuple[pd.DataFrame, list[str]]:
    """The table of the kept features' effects, and the sentences on how to read it."""
    names = search.design.table.names
    design = replace(search.design, adjust=tuple(names.get_indexer(question.adjust).tolist()))
    target = design.target
    if isinstance(target, Classes) and positive_of(target) == target.class_labels[0]:  # odds are of the second class
        design = replace(design, target=Classes(1 - target.values, target.classes[::-1]))
    table = effects(design, names.get_indexer(search.selected), random_state=seed)
    notes = list(table.attrs["notes"])
    counts = pd.Series(target.labels).astype(str).value_counts().to_dict() if target.is_class else {}
    table = without_single_rows(table, rests_on_few_rows(table, design), counts)
    return table.assign(substitutes=table["substitutes"].map(list)), notes


def _predictions(search: Search, selector: str) -> pd.DataFrame:
    rows = search.evaluation.predictions.loc[lambda rows: rows["selector"] == selector].reset_index(drop=True)
    weights = search.design.weights
    return rows.assign(weight=1.0 if weights is None else weights[rows["row"]])


def _performance(search: Search) -> dict[str, pd.DataFrame]:
    rows, target = _predictions(search, SELECTION), search.design.target
    if isinstance(target, Classes):
        return held_out.class_tables(rows, positive_of(target))
    if not isinstance(target, Survival):
        return residual_tables(rows.drop_duplicates("row"))
    # Each fold has a model of its own, so risks are compared as ranks within their fold.
    ranks = rows.groupby("fold")["prediction"].rank(pct=True).groupby(rows["row"]).mean()
    weights = rows.groupby("row")["weight"].first()[ranks.index]
    followed = {"time": target.time[ranks.index], "event": target.event[ranks.index]}
    return risk_tables(pd.DataFrame(followed | {"risk": ranks.to_numpy(), "weight": weights.to_numpy()}))


def _panels(search: Search) -> pd.DataFrame:
    """The names that all rows gave for each size, with the nested score of choosing that many in every fold."""
    named = search.selector.panels_[["size", "features"]]
    nested = search.evaluation.panels.loc[lambda rows: rows["selector"] == SELECTION].drop(columns="selector")
    others = named[named["size"] != len(search.selected)].merge(nested, on="size").dropna(subset="score")
    own = {"size": len(search.selected), "features": search.selected, **score_in(search.scores, SELECTION)._asdict()}
    rows = [row | {"recommended": False} for row in others[list(own)].to_dict("records")]
    return pd.DataFrame([*rows, own | {"recommended": True}]).sort_values("size", ignore_index=True)


def _substitutes(search: Search, adjust: list[str]) -> pd.DataFrame:
    table = search.design.table
    kept = table.names.get_indexer(search.selected if search.verdict.has_model else [])
    similar = stand_ins(table, search.chosen.to_numpy(), np.asarray(kept)).rename(columns={"stand_in": "substitute"})
    return similar[~similar["substitute"].isin([*search.selected, *adjust])].reset_index(drop=True)


def _profiles(question: Question, search: Search, names: pd.Series) -> pd.DataFrame:
    design = search.design
    parts = {name: target_profile(question.data.X[name], design.target, design.weights) for name in names}
    return pd.concat(parts, names=["feature"]).reset_index(level=0).reset_index(drop=True)
