"""Kaplan-Meier curves by held-out risk, as tables in which no row's own time appears."""

import numpy as np
import pandas as pd

from fshelpers.core.disclosure import LEAST_ROWS
from fshelpers.core.round_numbers import equal_shares, range_of, round_cuts, with_ends
from fshelpers.plots.survival import group_names, thirds, time_ticks
from fshelpers.stats.kaplan_meier import kaplan_meier

MOST_STEPS = 60


def risk_tables(rows: pd.DataFrame) -> dict[str, pd.DataFrame]:
    """The curves of the `risk_groups` and their numbers `at_risk`, from rows of `time`, `event`, `risk` and `weight`.

    A curve gives the `survival` up to each round `time`, from `low` to `high`. Its `rows` are those whose follow-up
    ended since the time before, at least five, and `events` is the whole group's count. A number at risk is missing
    where it is from 1 to 4.
    """
    rows = rows[(rows["weight"] > 0) & rows["risk"].notna()]
    if len(rows) < LEAST_ROWS:
        return {}
    groups = thirds(rows["risk"].to_numpy())
    if np.bincount(groups).min() < LEAST_ROWS:
        groups = range_of(rows["risk"], round_cuts(rows["risk"], [0.5]))
    parts = {name: rows[groups == number] for number, name in enumerate(group_names(groups))}
    curves = pd.concat([_curve(part).assign(group=name) for name, part in parts.items()], ignore_index=True)
    ticks = time_ticks(curves["time"].max())
    counts = [(name, tick, (part["time"] >= tick).sum()) for name, part in parts.items() for tick in ticks]
    at_risk = pd.DataFrame(counts, columns=["group", "time", "rows"])
    at_risk["rows"] = at_risk["rows"].mask(at_risk["rows"].between(1, LEAST_ROWS - 1))
    return {"risk_groups": curves[["group", "time", "survival", "low", "high", "rows", "events"]], "at_risk": at_risk}


def _curve(rows: pd.DataFrame) -> pd.DataFrame:
    time, event = rows["time"].to_numpy(dtype=float), rows["event"].to_numpy(dtype=bool)
    exact = kaplan_meier(time, event, rows["weight"].to_numpy(dtype=float))
    # Cutting from the end leaves the fewest rows for the last step, which is the longest.
    cuts = 0 - round_cuts(-time, equal_shares(min(len(time) // LEAST_ROWS, MOST_STEPS)))[::-1]
    ends = with_ends(time, cuts)[1:]
    positions = [0, *np.searchsorted(exact.index, ends, side="right") - 1]
    # In full precision, a product of fractions could be factored into the order of the events.
    curve = exact.iloc[positions].round(3).reset_index(drop=True)
    leaving = np.bincount(np.searchsorted(cuts, time))
    return curve.assign(time=[0.0, *ends], rows=[0, *leaving], events=int(event.sum()))
