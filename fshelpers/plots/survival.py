"""Kaplan-Meier curves by risk group."""

from typing import Any, cast

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.ticker import MaxNLocator, PercentFormatter
from scipy.stats import rankdata

from fshelpers.plots.style import BLUE, INK, ORANGE, RED, canvas, plain
from fshelpers.stats.kaplan_meier import kaplan_meier

# The colour and the line of each group, by the number of groups.
LOOKS = {
    1: {"all rows": (INK, "-")},
    2: {"lower risk": (BLUE, "-"), "higher risk": (RED, "-.")},
    3: {"low risk": (BLUE, "-"), "medium risk": (ORANGE, "--"), "high risk": (RED, "-.")},
}
MOST_STEPS = 1000
LINE_HEIGHT = 13  # points


def plot_risk_groups(
    time: Any,
    event: Any,
    risk: Any,
    ax: Axes | None = None,
    *,
    weights: Any = None,
    time_name: object = "follow-up time",
    title: str = "Kaplan-Meier curves by held-out risk, with 95% intervals",
) -> Figure:
    """Draw the share still free of the event in each third of `risk`, above the numbers of rows at risk.

    Pass risks that were predicted for held-out rows: on its own training rows, a model parts even noise. Equal risks
    stay in one group, so there may be fewer than three. Rows whose risk is NaN are left out.
    """
    risk = np.asarray(risk, dtype=float)
    weights = np.ones(len(risk)) if weights is None else np.asarray(weights, dtype=float)
    if not len(time) == len(event) == len(risk) == len(weights):
        raise ValueError("time, event, risk and any weights must have one value for each row.")
    if not np.isin(event, (0, 1)).all():
        raise ValueError("event must be True or 1 where the event happened, and False or 0 where the row is censored.")
    shown = ~np.isnan(risk) & (weights > 0)
    time = np.asarray(time, dtype=float)[shown]
    event = np.asarray(event, dtype=bool)[shown]
    weights = weights[shown]
    groups = thirds(risk[shown])
    axes = canvas(7.5, 4.6)[1] if ax is None else ax
    ticks = time_ticks(time.max())
    for number, (name, (colour, line)) in enumerate(LOOKS[groups.max() + 1].items()):
        rows = groups == number
        curve = kaplan_meier(time[rows], event[rows], weights[rows])
        curve = curve.iloc[np.unique(np.linspace(0, len(curve) - 1, MOST_STEPS).round().astype(int))]
        label = _label(name, event[rows].sum(), rows.sum())
        axes.step(curve.index, curve["survival"], where="post", color=colour, linestyle=line, label=label)
        axes.fill_between(curve.index, curve["low"], curve["high"], step="post", color=colour, alpha=0.15, lw=0)
        _write_below(axes, number + 1, name, {tick: f"{(time[rows] >= tick).sum():,}" for tick in ticks}, colour)
    _finish(axes, time.max(), time_name)
    axes.set_title(title)
    return cast(Figure, axes.figure)


def draw_risk_groups(axes: Axes, curves: pd.DataFrame, at_risk: pd.DataFrame, time_name: str, rising: bool) -> None:
    """Draw the tables of `report.risk_groups`. A curve is known at its points only, which straight lines join.

    The last step may span a long time with few rows, so it is left out. `rising`
    curves show the share that has had the event.
    """
    if rising:
        curves = curves.assign(**{name: 1 - curves[name] for name in ("survival", "low", "high")})
    for number, (name, (colour, line)) in enumerate(LOOKS[curves["group"].nunique()].items()):
        curve = curves[curves["group"] == name]
        label = _label(name, curve["events"].iloc[0], curve["rows"].sum())
        curve = curve.iloc[:-1] if len(curve) > 2 else curve
        axes.plot(curve["time"], curve["survival"], color=colour, linestyle=line, label=label)
        axes.fill_between(curve["time"], curve["low"], curve["high"], color=colour, alpha=0.15, lw=0)
        counts = at_risk[at_risk["group"] == name].set_index("time")["rows"]
        texts = {tick: "<5" if np.isnan(count) else f"{count:,.0f}" for tick, count in counts.items()}
        _write_below(axes, number + 1, name, texts, colour)
    _finish(axes, curves["time"].max(), time_name)
    if rising:
        axes.set_ylabel("share that has had the event")


def time_ticks(end: float) -> np.ndarray:
    """Round times from 0 to `end`."""
    ticks = np.asarray(MaxNLocator(6).tick_values(0, end))
    return ticks[(ticks >= 0) & (ticks <= end)]


def group_names(groups: np.ndarray) -> list[str]:
    """The names of groups that are numbered from 0, the lowest risk first."""
    return list(LOOKS[groups.max() + 1])


def thirds(risk: np.ndarray) -> np.ndarray:
    """Groups numbered from 0, the lowest risk first."""
    distinct, codes = np.unique(risk, return_inverse=True)
    if len(distinct) <= len(LOOKS):
        return codes
    return np.unique((len(LOOKS) * (rankdata(risk) - 0.5)) // len(risk), return_inverse=True)[1]


def _label(name: str, events: int, rows: int) -> str:
    return f"{name}: {events:,} of {rows:,} had the event"


def _finish(axes: Axes, end: float, time_name: object) -> None:
    _write_below(axes, 0, "at risk", {}, INK)
    axes.set_xticks(time_ticks(end))
    # Curves may run anywhere, so the legend gets room of its own above them.
    axes.set(xlim=(0, 1.02 * end or 1), ylim=(0, 1.28), yticks=np.linspace(0, 1, 6), xlabel=plain(time_name, 60))
    axes.set_ylabel("share still free of the event")
    axes.yaxis.set_major_formatter(PercentFormatter(1))
    axes.legend(loc="upper center", fontsize=8, frameon=False, borderaxespad=0.2)


def _write_below(axes: Axes, line: int, name: str, counts: dict[Any, str], colour: str) -> None:
    """One line of the table under the time axis."""
    down = -42 - LINE_HEIGHT * line
    look: dict[str, Any] = {"xycoords": axes.get_xaxis_transform(), "textcoords": "offset points", "fontsize": 8}
    axes.annotate(name, (0, 0), (-22, down), ha="right", color=colour, annotation_clip=False, **look)
    for tick, count in counts.items():
        axes.annotate(count, (tick, 0), (0, down), ha="center", color=INK, annotation_clip=False, **look)
