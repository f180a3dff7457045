"""The tables that have a row for each feature: whether it was kept, what it contributes, and how it was read."""

import numpy as np
import pandas as pd

from fshelpers.core.design import Design
from fshelpers.core.messages import plural
from fshelpers.datasets.dataset import Dataset
from fshelpers.evaluation.stability import LEAST_SIMILARITY
from fshelpers.information.api import mutual_info
from fshelpers.report.aggregates import QUARTILES
from fshelpers.report.question import Question
from fshelpers.report.verdict import Verdict


def describe_features(
    question: Question,
    design: Design,
    verdict: Verdict,
    selected: list[str],
    chosen: pd.DataFrame,
    substitutes: pd.DataFrame,
) -> pd.DataFrame:
    """One row for each column but the target: `feature`, `rank`, `kept`, `frequency`, `information` and `reason`.

    The kept features come in the order of their choice, then the other candidates by their own information about the
    target, in bits. Columns that were no candidates come last and have no rank. `chosen` is resamples by features.
    """
    table = design.table
    bins = int(np.clip(np.sqrt(design.n_rows) / 3, 3, 10))
    bits = mutual_info(table, design.target, "binned", bins=bins, bias_correction=True, sample_weight=design.weights)
    others = bits.drop([*selected, *question.adjust]).sort_values(ascending=False, kind="stable")
    ranked = [*selected, *others.index]
    reasons = dict.fromkeys(ranked, _why_not(question, verdict, len(selected)))
    for row in substitutes.sort_values("similarity").itertuples():
        if {row.feature, row.substitute} <= reasons.keys():
            verb = "Says much the same as" if row.similarity >= LEAST_SIMILARITY else "Says some of the same as"
            reasons[row.substitute] = f"{verb} {row.feature!r} ({row.similarity:.2f})."
    reasons |= dict.fromkeys(table.names[~table.varies], "Does not vary.")
    reasons |= {name: _why_kept(verdict, chosen[name]) for name in selected}
    reasons |= dict.fromkeys(question.keep, "Kept on request.")
    reasons |= dict.fromkeys(question.adjust, "A covariate, which is in every model.")
    reasons |= {name: why for name, why in _left_out(question).items() if name not in reasons}
    names = pd.Index(list(reasons))
    return pd.DataFrame(
        {
            "feature": names,
            "rank": pd.array([*range(1, len(ranked) + 1), *[None] * (len(names) - len(ranked))], dtype="Int64"),
            "kept": names.isin(selected),
            "frequency": chosen.mean().reindex(names, fill_value=0.0).round(4).to_numpy(),
            "information": bits.reindex(names).round(4).to_numpy(),
            "reason": list(reasons.values()),
        }
    )


def describe_contributions(selected: list[str], importances: pd.DataFrame) -> pd.DataFrame:
    """For each kept `feature`, the score lost by permuting it: its mean, its quartiles, and in how many `folds`."""
    drops = importances.groupby("feature")["drop"]
    summary = {"contribution": drops.mean(), QUARTILES[0]: drops.quantile(0.25), QUARTILES[1]: drops.quantile(0.75)}
    table = pd.DataFrame(summary, dtype=float).reindex(selected)
    table["folds"] = drops.count().reindex(selected, fill_value=0)
    return table.rename_axis("feature").sort_values("contribution", ascending=False, kind="stable").reset_index()


def describe_columns(data: Dataset) -> pd.DataFrame:
    """How each `column` was read: its `kind`, `role`, number `missing`, the reader's `note`, and the file's `label`."""
    columns = data.columns
    if columns is None:
        parts = {"feature": data.X, "target": pd.DataFrame(data.y), "set aside": data.set_aside}
        columns = pd.concat([_from_types(part, role) for role, part in parts.items() if part.shape[1]])
    table = columns.rename(columns={"gaps": "missing"}).rename_axis("column").reset_index()
    return table.assign(label=[data.labels.get(name, "") for name in table["column"]])


def _from_types(frame: pd.DataFrame, role: str) -> pd.DataFrame:
    kinds = [
        "date" if dtype.kind == "M" else "number" if dtype.kind in "iufm" else "category" for dtype in frame.dtypes
    ]
    return pd.DataFrame({"kind": kinds, "role": role, "gaps": frame.isna().sum(), "note": ""})


def _why_kept(verdict: Verdict, chosen: pd.Series) -> str:
    if verdict.kind == "keep_all":
        return "No smaller set did as well."
    return f"Chosen in {chosen.sum()} of {plural(len(chosen), 'resample')}."


def _why_not(question: Question, verdict: Verdict, kept: int) -> str:
    if not verdict.has_model:
        return "No signal was found."
    if kept == question.max_features:
        return f"Not among the {kept:,} that were allowed."
    if question.costs is not None or question.max_cost is not None:
        return (
            "Adds too little for its cost." if question.max_cost is None else "Not in the best set within the budget."
        )
    return "Adds too little to the kept features."


def _left_out(question: Question) -> dict[str, str]:
    """Why each column would be no candidate. The only features that are none are those that leak."""
    data = question.data
    why = dict.fromkeys(data.X.columns, "Left out: it gives the target away.")
    why |= dict.fromkeys(data.set_aside.columns, "Left out: it is an identifier.")
    if data.columns is not None:
        unused = data.columns[data.columns["role"] == "left out"]
        why |= {row.Index: f"Left out ({row.kind}). {row.note}".strip() for row in unused.itertuples()}
    roles = {
        question.groups: "Names the groups that the folds respect.",
        question.time if isinstance(question.time, str) else None: "Puts the folds in time order.",
        None if data.weights is None else data.weights.name: "Weights the rows.",
    }
    return why | {name: role for name, role in roles.items() if name is not None}
