"""A study of the time to an event."""

from typing import Any

import numpy as np
import pandas as pd
from scipy.special import gammaincinv

from fshelpers.core.messages import plural
from fshelpers.core.target import Survival
from fshelpers.core.target.reading import read_survival
from fshelpers.evaluation.use import Use
from fshelpers.report.aggregates import weighted_mean
from fshelpers.report.findings import Findings, Setting
from fshelpers.report.horizon_tables import accuracy_table, calibration_table
from fshelpers.report.numbers import percent
from fshelpers.report.presenters.base import (
    CohortTruth,
    Ends,
    GroupSummary,
    Losses,
    Presenter,
    cox_snell_r2,
    unit_weights,
)
from fshelpers.report.question import Question
from fshelpers.report.risk_groups import curve_of, incidence_by, risk_tables
from fshelpers.stats.calibration import UNKNOWN, calibration_slope
from fshelpers.stats.kaplan_meier import kaplan_meier
from fshelpers.stats.regression.likelihoods import Cox
from fshelpers.stats.sample_size import RISK, for_estimated_risk, for_events, highest_r2_of_events


class SurvivalPresenter(Presenter[Survival]):
    """A prediction is a log hazard ratio. A named model also gives the risk by a horizon."""

    loss = "partial-likelihood loss"
    dummy = "gives every row the same risk"

    def counts(self, target: Survival) -> dict[str, Any]:
        return {"events": int(target.event.sum())}

    def nested_facts(self, rows: pd.DataFrame, baseline: pd.DataFrame, target: Survival) -> dict[str, float]:
        """`unranked` counts the rows that only folds without a model predicted, and `early` the events left out."""
        early = target.ended.sum() - target.without_early_events().ended.sum()
        return {"unranked": float(rows["row"].nunique() - _ranked(rows)["row"].nunique()), "early": float(early)}

    def performance_tables(self, rows: pd.DataFrame, target: Survival, use: Use) -> dict[str, pd.DataFrame]:
        """Each fold has a model of its own, so without probabilities the risks are ranks within their fold."""
        target = target.without_early_events()
        if use.horizon is None:
            rows = rows.assign(risk=rows.groupby("fold")["prediction"].rank(pct=True))
        each = _each_once(_ranked(rows), target)
        tables = risk_tables(each, use.horizon)
        if use.horizon is not None:
            tables["at_horizon"] = accuracy_table(rows, target, use.horizon)
            if "risk_groups" in tables:
                tables["risk_calibration"] = calibration_table(each[each["weight"] > 0], use.horizon)
        return tables

    def slope(self, rows: pd.DataFrame, target: Survival) -> Ends:
        """A log hazard ratio has no level of its own, so each fold's are centred."""
        own, risks = target.take(rows["row"].to_numpy()), rows["prediction"].astype(float)
        if not own.event.any():
            return UNKNOWN
        centred = (risks - risks.groupby(rows["fold"]).transform("mean")).to_numpy()
        return calibration_slope(Cox(own, unit_weights(rows)), centred, rows["unit"].to_numpy())

    def bias(self, rows: pd.DataFrame, target: Survival, use: Use) -> dict[str, Ends]:
        if use.horizon is None:
            return {}
        each = _each_once(rows, target.without_early_events())
        predicted = weighted_mean(each["risk"], each["weight"])
        observed, low, high = incidence_by(curve_of(each), use.horizon)
        return {"observed less predicted risk": (observed - predicted, low - predicted, high - predicted)}

    def levels(self, rows: pd.DataFrame, target: Survival, use: Use) -> dict[str, float]:
        if use.horizon is None:
            return {}
        each = _each_once(rows, target.without_early_events())
        observed = incidence_by(curve_of(each), use.horizon)[0]
        return {"observed": observed, "predicted": weighted_mean(each["risk"], each["weight"])}

    def level_words(self, setting: Setting) -> str:
        return "the risk of the event by the horizon"

    def discrimination(self, rows: pd.DataFrame, target: Survival) -> str:
        return "concordance"

    def rows_needed(self, target: Survival, parameters: int, losses: Losses | None, use: Use) -> dict[str, int]:
        """The published criterion takes the hazard as constant, so it asks for too few rows if the events come early.

        The Kaplan-Meier interval assumes no such thing, and the larger of the two stands.
        """
        share, follow_up = float(target.event.mean()), float(target.followed.mean())
        r2 = cox_snell_r2(losses, highest_r2_of_events(share))
        start = 0.0 if target.entry is None else float(target.entry.min())
        horizon = use.horizon or start + follow_up
        needed = for_events(parameters, r2, share / follow_up, follow_up, horizon - start)
        own = target.without_early_events()
        curve = kaplan_meier(own.time, own.event, entry=own.entry, competing=own.competing)
        _, low, high = incidence_by(curve, horizon, digits=9)
        return needed | {RISK: max(needed[RISK], for_estimated_risk(len(own.time), low, high))}

    def as_target(self, truth: np.ndarray, y: pd.DataFrame, target: Survival) -> Survival:
        return read_survival(y)

    def group_summary(self, target: Survival) -> GroupSummary:
        """Events for each unit of follow-up time, with the exact Poisson interval."""

        def rate(rows: np.ndarray, weights: np.ndarray) -> list[tuple[str, float, float, float]]:
            weights = weights * weights.sum() / (weights**2).sum()
            events = weights @ target.event[rows]
            followed = weights @ target.followed[rows] or np.nan
            low = gammaincinv(events, 0.025) if events else 0.0
            return [("", events / followed, low / followed, gammaincinv(events + 1, 0.975) / followed)]

        return rate

    def cohort_truth(self, y: pd.DataFrame, target: Survival, question: Question) -> CohortTruth:
        return CohortTruth(read_survival(y).labels, np.zeros(len(y), dtype=bool))

    def expectation(self, found: Findings, baseline: str) -> str:
        share = percent(found.score().score)
        return (
            f"the model gives the higher risk to the one whose event comes first in {share} of comparable pairs, "
            "counting a tie as half."
        )

    def decision(self, found: Findings) -> str:
        setting = found.setting
        if setting.horizon is None:
            return "The prediction is a risk score: the higher it is, the sooner the event is expected."
        said = [
            f"The model gives each row's risk of the event by {setting.target} = {setting.horizon:,.12g}, beside its "
            "log hazard ratio as the prediction."
        ]
        if setting.competing:
            said.append("That risk is a cumulative incidence: a row that has a competing event first does not count.")
        if setting.entry is not None:
            said.append(f"It is that of a row followed from the earliest {setting.entry}, whatever its own.")
        if early := int(found.in_units.get("early", 0)):
            said.append(
                f"It leaves out the first {plural(early, 'event')}, when too few rows were at risk to tell a rate."
            )
        if _is_no_more_accurate(found):
            said.append("On held-out rows, these risks were no more accurate than one risk for all.")
        return " ".join(said)

    def profile_axis(self, setting: Setting) -> str:
        return f"events per unit of {setting.target}"

    def profile_bars(self, setting: Setting) -> str:
        return "A point is the events of its rows over the time for which they were followed, with its 95% interval."

    def effects_model(self, found: Findings) -> str:
        return "Cox model of the chosen features; a ratio above 1 means an earlier event."


def _is_no_more_accurate(found: Findings) -> bool:
    """Whether the Brier score at the horizon is no better than that of the held-out rows' own overall risk.

    In a series that risk may drift, so nobody could have known it, and to fall short of it is no fault.
    """
    if "at_horizon" not in found.tables or found.setting.is_series:
        return False
    brier = found.tables["at_horizon"].set_index("measure").loc["Brier score"]
    return bool(brier["value"] >= brier["baseline"])


def _each_once(rows: pd.DataFrame, target: Survival) -> pd.DataFrame:
    """Each row's mean risk over the repeats, with its outcome."""
    each = rows.groupby("row")[["risk", "weight"]].mean()
    outcome = {"time": target.time, "event": target.event, "entry": target.entry, "competing": target.competing}
    return each.assign(**{name: values[each.index] for name, values in outcome.items() if values is not None})


def _ranked(rows: pd.DataFrame) -> pd.DataFrame:
    """Without the folds that found no signal. They give all their rows one risk, which says nothing of any."""
    return rows[rows.groupby("fold")["prediction"].transform("nunique") > 1]
