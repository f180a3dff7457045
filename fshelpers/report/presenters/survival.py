"""A study of the time to an event."""

from typing import Any

import numpy as np
import pandas as pd
from scipy.special import gammaincinv

from fshelpers.core.target import Survival
from fshelpers.report.findings import Findings, Setting
from fshelpers.report.numbers import percent
from fshelpers.report.presenters.base import CohortTruth, GroupSummary, Presenter
from fshelpers.report.question import Question
from fshelpers.report.risk_groups import risk_tables


class SurvivalPresenter(Presenter[Survival]):
    """A prediction is a risk score, which has a meaning only beside another row's."""

    loss = "partial-likelihood loss"

    def counts(self, target: Survival) -> dict[str, Any]:
        return {"events": int(target.event.sum())}

    def performance_tables(self, rows: pd.DataFrame, target: Survival) -> dict[str, pd.DataFrame]:
        """Each fold has a model of its own, so risks are compared as ranks within their fold."""
        ranks = rows.groupby("fold")["prediction"].rank(pct=True).groupby(rows["row"]).mean()
        weights = rows.groupby("row")["weight"].first()[ranks.index]
        followed = {"time": target.time[ranks.index], "event": target.event[ranks.index]}
        return risk_tables(pd.DataFrame(followed | {"risk": ranks.to_numpy(), "weight": weights.to_numpy()}))

    def group_summary(self, target: Survival) -> GroupSummary:
        """Events for each unit of follow-up time, with the exact Poisson interval."""

        def rate(rows: np.ndarray, weights: np.ndarray) -> list[tuple[str, float, float, float]]:
            weights = weights * weights.sum() / (weights**2).sum()
            events = weights @ target.event[rows]
            followed = weights @ target.time[rows] or np.nan
            low = gammaincinv(events, 0.025) if events else 0.0
            return [("", events / followed, low / followed, gammaincinv(events + 1, 0.975) / followed)]

        return rate

    def cohort_truth(self, y: pd.DataFrame, target: Survival, question: Question) -> CohortTruth:
        followed = Survival.of(y.iloc[:, 1].to_numpy(float), y.iloc[:, 0].to_numpy(bool))
        return CohortTruth(followed.labels, np.zeros(len(y), dtype=bool))

    def expectation(self, found: Findings, baseline: str) -> str:
        share = percent(found.score().score)
        return f"the model ranks the earlier of two events as the higher risk for {share} of the pairs."

    def decision(self, found: Findings) -> str:
        return "It predicts a risk score: the higher it is, the sooner the event is expected."

    def profile_axis(self, setting: Setting) -> str:
        return f"events per unit of {setting.target}"

    def effects_model(self, found: Findings) -> str:
        return "Cox model of the chosen features; a ratio above 1 means an earlier event."
