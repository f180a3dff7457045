"""Kaplan-Meier curves by held-out risk, as tables in which no row's own time appears."""

import numpy as np
import pandas as pd

from fshelpers.core.disclosure import LEAST_ROWS
from fshelpers.core.round_numbers import equal_shares, range_of, round_cuts, roundest, with_ends
from fshelpers.plots.survival import group_names, thirds, time_ticks
from fshelpers.stats.kaplan_meier import kaplan_meier

MOST_STEPS = 60
LEEWAY = 0.07  # of the rows, by which a cut-off may move from a third to a round risk
SUMMARY = ["group", "from", "to", "rows", "events", "predicted", "observed", "low", "high", "median"]


def risk_tables(rows: pd.DataFrame, horizon: float | None = None) -> dict[str, pd.DataFrame]:
    """The curves of the `risk_groups` and their numbers `at_risk`, from rows of `time`, `event`, `risk` and `weight`.

    The rows may also have `entry` and `competing`. A curve gives the `survival` up to each round `time`, from `low` to
    `high`. Its `rows` are those whose follow-up ended since the time before, at least five, and `events` is the whole
    group's count. A number at risk is missing where it is from 1 to 4.

    If the risks are probabilities by a `horizon`, `risk_summary` has each group's cut-offs `from` and `to`, its mean
    `predicted` and its `observed` risk, and the `median` time by which half had the event, if five rows were still
    at risk then.
    """
    rows = rows[(rows["weight"] > 0) & rows["risk"].notna()]
    if len(rows) < LEAST_ROWS:
        return {}
    cuts = _round_thirds(rows["risk"].to_numpy())
    groups = thirds(rows["risk"].to_numpy()) if horizon is None else range_of(rows["risk"], cuts)
    if np.bincount(groups, minlength=1 if horizon is None else len(cuts) + 1).min() < LEAST_ROWS:
        cuts = round_cuts(rows["risk"], [0.5])
        groups = range_of(rows["risk"], cuts)
    parts = {name: rows[groups == number] for number, name in enumerate(group_names(groups))}
    curves = pd.concat([_at_round_times(part).assign(group=name) for name, part in parts.items()], ignore_index=True)
    ticks = time_ticks(curves["time"].max())
    counts = [(name, tick, _at_risk(part, tick)) for name, part in parts.items() for tick in ticks]
    tables = {
        "risk_groups": curves[["group", "time", "survival", "low", "high", "rows", "events"]],
        "at_risk": pd.DataFrame(counts, columns=["group", "time", "rows"]),
    }
    if horizon is not None:
        limits = zip(parts.items(), [0.0, *cuts], [*cuts, 1.0], strict=True)
        records = [(name, low, high, *_summary(part, horizon)) for (name, part), low, high in limits]
        tables["risk_summary"] = pd.DataFrame(records, columns=SUMMARY)
    return tables


def curve_of(rows: pd.DataFrame) -> pd.DataFrame:
    """The exact curve of some rows."""
    more = {name: rows[name].to_numpy() for name in ("entry", "competing") if name in rows}
    time, event = rows["time"].to_numpy(dtype=float), rows["event"].to_numpy(dtype=bool)
    return kaplan_meier(time, event, rows["weight"].to_numpy(dtype=float), **more)


def incidence_by(curve: pd.DataFrame, horizon: float, digits: int = 3) -> tuple[float, float, float]:
    """The share that had the event by then, and its interval. NaN if the rows' follow-up ended too soon to tell."""
    if curve.index[-1] < horizon and curve["survival"].iloc[-1] > 0:
        return np.nan, np.nan, np.nan
    survival, low, high = curve[curve.index <= horizon].iloc[-1]
    return round(1 - survival, digits), round(1 - high, digits), round(1 - low, digits)


def _round_thirds(risk: np.ndarray) -> np.ndarray:
    near = np.quantile(risk, equal_shares(3)[:, None] + [-LEEWAY, LEEWAY])
    return np.unique([roundest(low, high) if low < high else float(f"{high:.2g}") for low, high in near])


def _summary(rows: pd.DataFrame, horizon: float) -> tuple[float, ...]:
    curve = curve_of(rows)
    halved = curve.index[curve["survival"] <= 0.5]
    is_reached = len(halved) and _at_risk(rows, halved[0]) >= LEAST_ROWS  # the last rows alone can halve any curve
    median = float(f"{halved[0]:.2g}") if is_reached else np.nan
    predicted = float(np.average(rows["risk"], weights=rows["weight"]))
    return len(rows), int(rows["event"].sum()), predicted, *incidence_by(curve, horizon), median


def _at_risk(rows: pd.DataFrame, time: float) -> float:
    count = ((rows["time"] >= time) & ((rows.get("entry", 0) < time) | (rows.get("entry", 0) <= 0))).sum()
    return np.nan if 0 < count < LEAST_ROWS else count


def _at_round_times(rows: pd.DataFrame) -> pd.DataFrame:
    time, exact = rows["time"].to_numpy(dtype=float), curve_of(rows)
    # Cutting from the end leaves the fewest rows for the last step, which is the longest.
    cuts = 0 - round_cuts(-time, equal_shares(min(len(time) // LEAST_ROWS, MOST_STEPS)))[::-1]
    ends = with_ends(time, cuts)[1:]
    positions = [0, *np.searchsorted(exact.index, ends, side="right") - 1]
    # In full precision, a product of fractions could be factored into the order of the events.
    curve = exact.iloc[positions].round(3).reset_index(drop=True)
    leaving = np.bincount(np.searchsorted(cuts, time))
    return curve.assign(time=[0.0, *ends], rows=[0, *leaving], events=int(rows["event"].sum()))
