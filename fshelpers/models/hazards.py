"""From hazard ratios to the probability of the event by some time."""

from collections.abc import Iterable
from dataclasses import dataclass, replace
from typing import Self

import numpy as np

from fshelpers.core.messages import check_number
from fshelpers.core.round_numbers import equal_shares, round_cuts
from fshelpers.core.target import Survival
from fshelpers.stats.partial_likelihood import PartialLikelihood, ties_for

MOST_PERIODS = 24
LEAST_HAZARD = 1e-300


def check_horizon(horizon: float, end: float) -> None:
    """Refuse anything but a time within the follow-up."""
    check_number("horizon (--horizon)", horizon)
    if horizon > end:
        raise ValueError(
            f"The horizon {horizon:g} is past the follow-up, of which nothing is known beyond {end:g}. Choose an "
            "earlier horizon (--horizon), in the unit of the follow-up time."
        )


@dataclass(frozen=True, eq=False)
class Hazards:
    """The cumulative hazard of a row whose log hazard ratios are 0, as `times` by causes.

    The first cause is the event, and any second is the competing events. `grid` has round times, with five or more
    rows between them. Unless the hazard is `stepped`, as it is estimated, it is a straight line between its times.
    """

    times: np.ndarray
    cumulative: np.ndarray
    grid: np.ndarray
    stepped: bool = True

    @classmethod
    def fit(cls, target: Survival, weights: np.ndarray, log_ratios: np.ndarray) -> Self:
        """`log_ratios` are the model's for these rows, by causes."""
        target, times = target.without_early_events(), np.unique(target.time)
        steps = np.zeros((len(times), log_ratios.shape[1]))
        for cause, ended in enumerate([target.event] if target.competing is None else [target.event, target.competing]):
            if (weights * ended).any():
                own = Survival.of(target.time, ended, target.entry)
                when, hazards = PartialLikelihood(own, weights, ties_for(own)).baseline(log_ratios[:, cause])
                steps[np.searchsorted(times, when), cause] = hazards
        grid = round_cuts(target.time, [*equal_shares(MOST_PERIODS - 1), 1 - 1 / len(weights)])
        return cls(times, steps.cumsum(axis=0), grid)

    @property
    def end(self) -> float:
        """The last time of which anything is known."""
        return float(self.times[-1])

    def at(self, times: np.ndarray) -> np.ndarray:
        """Times by causes."""
        if not self.stepped:
            return np.column_stack([np.interp(times, self.times, own) for own in self.cumulative.T])
        from_zero = np.vstack([np.zeros(self.cumulative.shape[1]), self.cumulative])
        return from_zero[np.searchsorted(self.times, times, side="right")]

    def periods(self, horizon: float) -> np.ndarray:
        """Periods by causes: the hazard within each, up to the horizon. One cause needs only one period."""
        competes = self.cumulative.shape[1] > 1
        ends = np.append(self.grid[(self.grid < horizon) & competes], horizon)
        steps = np.diff(self.at(ends), axis=0, prepend=0)
        return steps[steps.any(axis=1)]

    def risk(self, log_ratios: np.ndarray, horizon: float) -> np.ndarray:
        """The cumulative incidence. Within a period, the causes share the rows that leave as their hazards do."""
        ratios = np.exp(log_ratios)
        risk, free = np.zeros(len(ratios)), np.ones(len(ratios))
        for hazards in self.periods(horizon):
            total = np.maximum(ratios @ hazards, LEAST_HAZARD)
            leaving = free * -np.expm1(-total)
            risk += leaving * ratios[:, 0] * hazards[0] / total
            free -= leaving
        return risk

    def without_single_rows(self, horizons: Iterable[float] = ()) -> Self:
        """Exact at the round times and at these horizons. Its steps would tell the time of every event."""
        if not self.stepped:
            return self
        times = np.unique([0.0, *self.grid, *horizons])
        return replace(self, times=times, cumulative=self.at(times), stepped=False)
