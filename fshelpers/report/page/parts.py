"""The page's charts and tables as rows that a template only has to lay out."""

from collections.abc import Hashable
from math import floor, isnan, log10
from typing import Any, NamedTuple

import pandas as pd

from fshelpers.core.messages import joined
from fshelpers.models.fold import ALL_COLUMNS, GUESSING
from fshelpers.models.tasks.classification import probability_column
from fshelpers.report.figures import MOST_BARS, stability_rows
from fshelpers.report.findings import SELECTION, Findings
from fshelpers.report.format_1 import Format1Findings
from fshelpers.report.numbers import amount, in_metric, interval_text, percent, score_text
from fshelpers.report.verdict import Score

NAMED_IN_FULL = 4
MOST_DROPPED = 2
MOST_WITH_ALTERNATIVES = 30
MOST_COLUMNS_OPEN = 40
MOST_COLUMNS_FOLDED = 300
MOST_ROWS_A_FEATURE = 5
MOST_EFFECTS_OPEN = 40
MOST_TERMS_OPEN, MOST_TERMS_FOLDED = 60, 400
MOST_STEPS_OPEN = 8
NOTES_ON_COLUMNS = ("Column ", "The numbers in ", "'NA' is read")


class Bar(NamedTuple):
    """A row of a chart. `length` and the ends of the `spread` are percentages of its width."""

    name: str
    text: str
    length: float
    spread: tuple[float, float] | None = None
    kept: bool = True


class Tile(NamedTuple):
    """A score on the first screen."""

    title: str
    value: str
    interval: str


def tiles(found: Findings) -> list[Tile]:
    """The scores to compare. Where all features are kept, they are not set beside themselves."""
    setting, metric = found.setting, found.setting.metric
    scores = {"Cross-validated": found.score(SELECTION)}
    if found.test is not None:
        scores["Second cohort"] = found.test.score
    if found.verdict.against_all is not None:
        scores[f"All {setting.candidates:,} features"] = found.score(ALL_COLUMNS)
    scores["Covariates alone" if setting.adjust else "Dummy baseline"] = found.score(GUESSING)
    return [
        Tile(title, score_text(score.score, metric), "" if score.low == score.high else interval_text(score, metric))
        for title, score in scores.items()
    ]


def contribution_bars(found: Findings) -> tuple[list[Bar], list[str]]:
    """The bars, and the names of the kept features that have none."""
    table = found.tables["contributions"]
    shown = table.head(MOST_BARS)
    longest = shown[["contribution", "high"]].max(axis=None)
    scale = 100 / longest if longest > 0 else 0.0
    bars = []
    for row in shown.itertuples():
        if isnan(row.contribution):
            bars.append(Bar(row.feature, "in no fold", 0.0))
        else:
            length, low, high = (max(value * scale, 0.0) for value in (row.contribution, row.low, row.high))
            bars.append(Bar(row.feature, in_metric(row.contribution, found.setting.metric), length, (low, high)))
    return bars, table["feature"][MOST_BARS:].tolist()


def labels_of(found: Findings) -> dict[str, str]:
    """What the file says of each column, such as the name of a gene beside its code."""
    columns = found.tables["columns"]
    return {name: label for name, label in zip(columns["column"], columns["label"], strict=True) if label}


def stability_bars(found: Findings) -> list[Bar]:
    """How often the folds chose each feature."""
    rows = stability_rows(found).itertuples()
    return [Bar(row.feature, percent(row.frequency), 100 * row.frequency, kept=row.kept) for row in rows]


def panel_rows(found: Findings) -> list[dict[str, Any]]:
    """Each panel. A long one that is much like the one before names only what it adds, and says so in its `lead`."""
    metric = found.setting.metric
    rows = []
    before: list[str] = []
    for panel in found.tables["panels"].to_dict("records"):
        names, lead = panel["features"], ""
        dropped = [name for name in before if name not in names]
        if len(names) > NAMED_IN_FULL and len(names) == found.setting.candidates:
            names, lead = [], "all the features"
        elif len(names) > NAMED_IN_FULL and before and len(dropped) <= MOST_DROPPED and not panel["recommended"]:
            names = [name for name in names if name not in before]
            lead = f"those above, less {joined(dropped)}" if dropped else "those above"
            lead += ", plus" if names else ""
        score = Score(panel["score"], panel["low"], panel["high"])
        shown = {"score": score_text(score.score, metric), "interval": interval_text(score, metric)}
        rows.append(panel | shown | {"names": names, "lead": lead})
        before = panel["features"]
    return rows


def has_grouped_panels(found: Findings) -> bool:
    """Whether some panel has more features than its size says."""
    panels = found.tables["panels"]
    return bool((panels["features"].map(len) > panels["size"]).any())


def effect_rows(found: Findings) -> tuple[list[dict[str, Any]], list[dict[str, Any]]]:
    """The effects to show, and those to fold away, so that one feature's many levels do not crowd out the others."""
    table = found.tables["effects"]
    shown = table.groupby("feature").cumcount() < MOST_ROWS_A_FEATURE
    shown &= shown.cumsum() <= MOST_EFFECTS_OPEN
    return _as_text(table[shown], found), _as_text(table[~shown], found)


def _as_text(table: pd.DataFrame, found: Findings) -> list[dict[str, Any]]:
    """A feature's name and q-values stand in the first of its rows only."""
    rows = []
    for row, is_first in zip(table.fillna({"note": ""}).itertuples(), ~table["feature"].duplicated(), strict=True):
        level = f"{row.level} against {row.reference}" if _is_given(row.level) else "for one unit more"
        estimate, low, high = _effect_texts(row)
        shown = {
            "feature": row.feature if is_first else "",
            "contrast": f"{level}; {row.outcome}"
            if found.setting.positive is None and _is_given(row.outcome)
            else level,
            "estimate": estimate,
            "interval": row.note or f"{low} to {high}",
            "related": _q_text(row.q_related) if is_first else "",
            "adds": _q_text(row.q_adds) if is_first else "",
            "cluster": _q_text(row.q_cluster) if is_first and row.q_cluster < row.q_adds else "",
        }
        rows.append(shown)
    return rows


def _is_given(label: Hashable) -> bool:
    return not pd.isna(label) and label != ""


def _effect_texts(row: Any) -> list[str]:
    """The estimate and its ends. A ratio near 1 gets the digits that show how it differs from 1."""
    if isnan(row.estimate):
        return ["none", "", ""]
    distance = max(abs(row.low - 1), abs(row.high - 1))
    digits = 2 - floor(log10(distance)) if row.measure != "slope" and 1e-9 < distance < 0.1 else 3
    return [amount(value, digits=digits) for value in (row.estimate, row.low, row.high)]


def _q_text(q: float) -> str:
    return "untested" if isnan(q) else "<0.001" if q < 0.001 else amount(q, digits=2)


def swap_rows(found: Findings) -> list[tuple[str, list[Any]]]:
    """Each of the first kept features that has substitutes, with those."""
    by_feature = found.tables["alternatives"].dropna(subset="substitute").groupby("feature", sort=False)
    return [(feature, list(rows.itertuples())) for feature, rows in by_feature][:MOST_WITH_ALTERNATIVES]


def irreplaceable_rows(found: Findings) -> list[Any]:
    """The kept features that have no substitute, if the score without them is known."""
    table = found.tables["alternatives"]
    return list(table[table["feature"].notna() & table["substitute"].isna() & table["score"].notna()].itertuples())


def other_panel_rows(found: Findings) -> list[Any]:
    """The whole panels that do as well."""
    table = found.tables["alternatives"]
    return list(table[table["feature"].isna()].itertuples())


def column_rows(found: Findings) -> tuple[list[Any], list[Any], int]:
    """The columns worth a look (kept, no candidate, or with a note), the others, and how many more are not shown."""
    table = found.tables["features"].merge(found.tables["columns"], "outer", left_on="feature", right_on="column")
    outcome = table["feature"].isna()
    table["reason"] = table["reason"].where(~outcome, "The " + table["role"] + ".")
    noted = pd.Series([note not in why for note, why in zip(table["note"], table["reason"], strict=True)])
    table["note"] = table["note"].where(noted, "")
    table["open"] = outcome | table["kept"].eq(True) | table["rank"].isna() | noted
    table = table.assign(outcome=outcome).sort_values(["open", "outcome", "rank"], ascending=[False, False, True])
    first = min(int(table["open"].sum()), MOST_COLUMNS_OPEN)
    rows = list(table.head(first + MOST_COLUMNS_FOLDED).itertuples())
    return rows[:first], rows[first:], len(table) - len(rows)


def formula_sums(found: Findings) -> list[tuple[str, list[Any]]]:
    """Each sum of the formula, with its lines."""
    return [(name, list(rows.itertuples())) for name, rows in found.tables["formula"].groupby("sum", sort=False)]


def risks_by_total(found: Findings) -> list[tuple[int, str]]:
    """Each total of a points score, with its risk."""
    table, positive = found.tables["points"], found.setting.positive
    risks = table.iloc[:, -1] if positive is None else table[probability_column(positive)]
    return list(zip(table["total"], map(percent, risks), strict=True))


def rows_to_a_point(table: pd.DataFrame) -> str:
    """The fewest and the most `rows` behind a point of a figure."""
    return " to ".join(dict.fromkeys(f"{rows:,}" for rows in (table["rows"].min(), table["rows"].max())))


def may_hold_rows(found: Findings) -> bool:
    """Whether the study was opened from a format that stored single rows."""
    return isinstance(found, Format1Findings)


def notes_on_rows(found: Findings) -> list[str]:
    """The reader's notes on the table as a whole, which bear on the answer."""
    return [note for note in found.setting.notes if not note.startswith(NOTES_ON_COLUMNS)]
