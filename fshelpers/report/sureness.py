"""How sure the answer is, in words: how often each feature was chosen, and whether the rows were enough."""

from math import comb, hypot

import pandas as pd
from scipy.special import ndtri

from fshelpers.core.messages import joined, plural, some_of
from fshelpers.models.wording import metric_label, the
from fshelpers.report.findings import Findings, Setting
from fshelpers.report.numbers import amount, interval_text, percent, score_text
from fshelpers.report.verdict import Score
from fshelpers.stats.sample_size import FIT, OVERFITTING

STEADY = 0.5
MOST_NAMED = 4


def frequencies(found: Findings) -> pd.Series:
    """The share of the resamples that chose each kept feature."""
    return found.tables["features"].set_index("feature").loc[found.selected, "frequency"]


def resamples(setting: Setting) -> str:
    """How many times the choice was repeated."""
    return plural(setting.folds + setting.halves, "resample") if setting.halves else plural(setting.folds, "fold")


def resampling(setting: Setting) -> str:
    """What those were."""
    if not setting.halves:
        return f"The search was repeated in {setting.folds} folds."
    return (
        f"The choice was repeated in {resamples(setting)}: by the search on the training rows of {setting.folds} "
        f"folds, and at the kept size on {setting.halves} random halves of the {setting.independent_units}."
    )


def steadiness(found: Findings) -> str:
    """How far the choice depends on the rows, judged by the very shares that the page shows."""
    if found.verdict.kind != "selected":
        return ""
    shares = frequencies(found).sort_values(ascending=False, kind="stable")
    unsteady = [f"{name} ({percent(share)})" for name, share in shares[shares < STEADY].items()]
    if not unsteady:
        subject = "The kept feature was" if len(shares) == 1 else "Each kept feature was"
        least = "all" if shares.min() == 1 else f"{'at least ' * (len(shares) > 1)}{percent(shares.min())}"
        return f"{subject} chosen in {least} of {resamples(found.setting)}."
    if len(shares) == 1:
        start = f"This feature was chosen in only {percent(shares.iloc[0])} of {resamples(found.setting)}"
    else:
        verb = "was" if len(unsteady) == 1 else "were"
        start = (
            f"{len(unsteady):,} of the {len(shares):,} features {verb} chosen in under half of "
            f"{resamples(found.setting)}: {some_of(unsteady, MOST_NAMED)}"
        )
    return f"{start}. Other rows may well give another list."


def subgroup_gaps(found: Findings) -> str:
    """Each column in which one group's interval lies below another's, by more than the worst of so many pairs would."""
    if not len(table := found.tables.get("subgroups", pd.DataFrame())):
        return ""
    said = []
    for column, groups in table.dropna(subset="high").groupby("column", sort=False):
        worst, best = groups.loc[groups["high"].idxmin()], groups.loc[groups["low"].idxmax()]
        error = hypot(worst["high"] - worst["score"], best["score"] - best["low"]) / ndtri(0.975)
        least_gap = -ndtri(0.025 / max(comb(len(groups), 2), 1)) * error
        if worst["high"] < best["low"] and best["score"] - worst["score"] > least_gap:
            low, high = (score_text(group["score"], group["metric"]) for group in (worst, best))
            said.append(
                f"The model does clearly worse where {column} is {worst['group']} than where it is {best['group']} "
                f"({metric_label(worst['metric'])} {low} against {high})."
            )
    return " ".join(said)


def subgroup_verdict(found: Findings) -> str:
    """The gaps, or that there is none, if any two groups could be compared."""
    table = found.tables["subgroups"]
    if not table.dropna(subset="high")["column"].duplicated().any():
        return "Too few groups could be scored for a comparison."
    scope = "; the column “Left out” was not compared" if "left_out" in table else ""
    return subgroup_gaps(found) or f"No group was clearly worse than another, allowing for all pairs{scope}."


def cohort_calibration(found: Findings) -> str:
    """The ways in which the predictions for a second cohort are clearly off."""
    faults = []
    for row in found.tables.get("cohort_calibration_fit", pd.DataFrame()).itertuples():
        ideal, below, above = (1, "extreme", "timid") if row.measure == "slope" else (0, "high", "low")
        faults += [f"too {below}"] * (row.high < ideal) + [f"too {above}"] * (row.low > ideal)
    if not faults or found.test is None:
        return ""
    verb = "may be" if found.test.lacks_subjects else "are"
    return f"For the second cohort, the predictions {verb} {joined(faults)} on the whole."


def sample_size_rows(found: Findings, kind: str) -> pd.DataFrame:
    """Those of one kind. A stored study may have none."""
    table = found.tables.get("sample_size", pd.DataFrame(columns=["kind", "about", "parameters", "rows"]))
    return table[table["kind"] == kind]


def rows_needed(found: Findings, kind: str = "all candidates") -> int | None:
    """The most that any criterion asks for."""
    rows = sample_size_rows(found, kind)["rows"]
    return int(rows.max()) if len(rows) else None


def few_rows(found: Findings) -> str:
    """For the first screen: that the sample is small for the search, and what would settle an open verdict."""
    needed, setting = rows_needed(found), found.setting
    said = []
    criteria = sample_size_rows(found, "all candidates")
    if needed is not None and (criteria["about"].isin([OVERFITTING, FIT]) & (criteria["rows"] > setting.rows)).any():
        said.append(
            f"The sample is small: {what_tells(setting)} for {plural(setting.candidates, 'candidate')}, where "
            f"a regression of all at once would need about {amount(needed, digits=2)} rows."
        )
    return " ".join([*said, to_settle(found)]).strip()


def what_tells(setting: Setting) -> str:
    """The count that decides how much can be learnt."""
    rows = plural(setting.rows, "row")
    if setting.events is not None:
        return f"{rows} with {plural(setting.events, 'event')}"
    if setting.class_counts:
        return f"{rows}, {min(setting.class_counts.values()):,} of them in the smallest class,"
    return rows if setting.subjects is None else f"{rows} from {plural(setting.subjects, 'subject')}"


def to_settle(found: Findings) -> str:
    """How many rows an open verdict calls for."""
    rows = sample_size_rows(found, "verdict").itertuples()
    return " ".join(f"It would take about {row.rows:,} rows to {row.about}." for row in rows)


def criteria(found: Findings) -> str:
    """The sample beside the published criteria."""
    needed, setting = rows_needed(found), found.setting
    sample = f"There are {what_tells(setting)} for {plural(setting.candidates, 'candidate')}."
    if needed is None:
        return f"{sample} The criteria of Riley et al. (2019) do not cover more than two classes."
    basis = "a model as good as this one" if found.verdict.confirmed else "a model of usual strength"
    if needed <= setting.rows:
        judgement = "The sample has that many."
    else:
        judgement = (
            "The sample has fewer. The score allows for that, since it comes from held-out rows; but the list of "
            "features, their effects and each single prediction are less sure."
        )
    if setting.subjects is not None or setting.is_series or setting.folds_by_cluster:
        judgement += " This sample's rows are not independent, and so count for less."
    return (
        f"{sample} By the criteria of Riley et al. (2019), and for {basis}, a regression of all candidates needs "
        f"{needed:,} independent rows. {judgement}"
    )


def departure_from_criteria(setting: Setting) -> str:
    """Where the rows that are needed may be more than the published formulas give."""
    if setting.task != "survival":
        return ""
    return (
        "The published formula for the overall risk takes the hazard as constant; where the Kaplan-Meier interval "
        "of these rows calls for more rows, that number is used."
    )


def more_rows(found: Findings) -> str:
    """What the learning curve leads one to expect."""
    ahead, metric = sample_size_rows(found, "forecast"), found.setting.metric
    if ahead.empty:
        return ""
    last = Score(*ahead[["score", "low", "high"]].iloc[-1])
    return (
        f"With four times the rows, expect {the(metric_label(metric))} to go from "
        f"{score_text(found.score().score, metric)} to about {score_text(last.score, metric)} "
        f"({interval_text(last, metric)}). That is a rough forecast, from repeating the choice and the fit on a "
        "quarter and on half of each fold's training rows."
    )
