"""The page's charts and tables as rows that a template only has to lay out."""

from math import isnan
from typing import Any, NamedTuple

import pandas as pd

from fshelpers.core.messages import joined
from fshelpers.evaluation.stability import MOST_STAND_INS
from fshelpers.models.fold import ALL_COLUMNS, GUESSING
from fshelpers.models.tasks.classification import probability_column
from fshelpers.models.wording import as_shown
from fshelpers.report.alternatives import LOSS_THAT_IS_SMALL
from fshelpers.report.figures import MOST_BARS, stability_rows
from fshelpers.report.findings import SELECTION, Findings
from fshelpers.report.format_1 import Format1Findings
from fshelpers.report.numbers import in_metric, interval_text, percent, score_text
from fshelpers.report.sureness import frequencies
from fshelpers.report.verdict import Score

NAMED_IN_FULL = 4
MOST_DROPPED = 2
MOST_WITH_ALTERNATIVES = 30
MOST_COLUMNS = 100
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
    chosen: str = ""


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
    shown = [
        Tile(
            title,
            score_text(score.score, metric),
            "" if score.high - score.low < 1e-9 else interval_text(score, metric),
        )
        for title, score in scores.items()
    ]
    if not setting.adjust:
        return shown
    change = f"{'+' * (as_shown(found.gain.score, metric) > 0)}{score_text(found.gain.score, metric)}"
    return [Tile("Added to the covariates", change, interval_text(found.gain, metric)), *shown]


def contribution_bars(found: Findings) -> tuple[list[Bar], list[str]]:
    """The bars, and the names of the kept features that have none."""
    table = found.tables["contributions"]
    shown = table.head(MOST_BARS)
    longest = shown[["contribution", "upper_quartile"]].max(axis=None)
    scale = 100 / longest if longest > 0 else 0.0
    shares = frequencies(found).map(percent) if found.verdict.kind == "selected" else {}
    bars = []
    for row in shown.itertuples():
        chosen = shares.get(row.feature, "")
        if isnan(row.contribution):
            bars.append(Bar(row.feature, "unknown", 0.0, chosen=chosen))
        else:
            ends = row.contribution, row.lower_quartile, row.upper_quartile
            length, low, high = (max(value * scale, 0.0) for value in ends)
            text = in_metric(row.contribution, found.setting.metric)
            bars.append(Bar(row.feature, text, length, (low, high), chosen=chosen))
    return bars, table["feature"][MOST_BARS:].tolist()


def labels_of(found: Findings) -> dict[str, str]:
    """What the file says of each column, such as the name of a gene beside its code."""
    columns = found.tables["columns"]
    return {name: label for name, label in zip(columns["column"], columns["label"], strict=True) if label}


def stability_bars(found: Findings) -> list[Bar]:
    """How often the resamples chose each feature."""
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


def swap_rows(found: Findings) -> list[tuple[str, list[Any]]]:
    """Each of the first kept features that has substitutes, with those."""
    by_feature = found.tables["alternatives"].dropna(subset="substitute").groupby("feature", sort=False)
    return [(feature, list(rows.itertuples())) for feature, rows in by_feature][:MOST_WITH_ALTERNATIVES]


def note_on_swaps(swaps: list[tuple[str, list[Any]]]) -> str:
    """Explains whichever limits and marks show among the `swap_rows`."""
    rows = [row for _, of_feature in swaps for row in of_feature]
    notes = []
    if any(len(of_feature) == MOST_STAND_INS for _, of_feature in swaps):
        notes.append(f"At most {MOST_STAND_INS} substitutes are listed for a feature.")
    if any(isnan(row.score) for row in rows):
        notes.append("Of many swaps, only each feature's most promising are scored, not always the most alike.")
    if any(not isnan(row.score) and not row.as_good for row in rows):
        limit = percent(LOSS_THAT_IS_SMALL)
        notes.append(f"A swap is marked “may lose” if it gives up over {limit} of the gain over the baseline.")
    return " ".join(notes)


def irreplaceable_rows(found: Findings) -> list[Any]:
    """The kept features that have no substitute, if the score without them is known."""
    table = found.tables["alternatives"]
    return list(table[table["feature"].notna() & table["substitute"].isna() & table["score"].notna()].itertuples())


def other_panel_rows(found: Findings) -> list[Any]:
    """The whole panels that do as well."""
    table = found.tables["alternatives"]
    return list(table[table["feature"].isna()].itertuples())


def column_rows(found: Findings) -> tuple[list[Any], int]:
    """The columns, first those worth a look (kept, no candidate, or with a note); and how many more are not shown."""
    table = found.tables["features"].merge(found.tables["columns"], "outer", left_on="feature", right_on="column")
    outcome = table["feature"].isna()
    table["reason"] = table["reason"].where(~outcome, "The " + table["role"] + ".")
    noted = pd.Series([note not in why for note, why in zip(table["note"], table["reason"], strict=True)])
    table["note"] = table["note"].where(noted, "")
    table["open"] = outcome | table["kept"].eq(True) | table["rank"].isna() | noted
    table = table.assign(outcome=outcome).sort_values(["open", "outcome", "rank"], ascending=[False, False, True])
    rows = list(table.head(MOST_COLUMNS).itertuples())
    return rows, len(table) - len(rows)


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
