"""Nested scores with their intervals: of each selector, and of each size or cost of panel."""

from collections.abc import Mapping

import matplotlib.pyplot as plt
import numpy as np
import pandas as pd
from matplotlib.axes import Axes

from fshelpers.models.fold import ALL_COLUMNS, GUESSING
from fshelpers.models.wording import as_shown, is_loss, metric_label
from fshelpers.plots.bars import name_the_rows
from fshelpers.plots.curves import size_axis
from fshelpers.plots.labels import compact_ticks, wrapped
from fshelpers.plots.style import BLUE, GREY, INK, ORANGE, colours, plain

WIDE_RANGE = 20
BASELINE_NAMES = {ALL_COLUMNS: "all features", GUESSING: "dummy baseline"}


def plot_scores(summary: pd.DataFrame, metric: str, ax: Axes | None = None) -> Axes:
    """A row for each selector of an evaluation's `summary`, with a point and an interval for each model."""
    sizes = summary.groupby("selector", sort=False)["size"].mean()
    palette = colours(summary["model"])
    height = 1.5 + len(sizes) * (0.3 + 0.1 * len(palette))
    axes = ax or plt.subplots(figsize=(7.5, height), layout="constrained")[1]
    names = [f"{BASELINE_NAMES.get(name, name)} ({round(size, 1):,g})" for name, size in sizes.items()]
    name_the_rows(axes, names)
    for number, (model, rows) in enumerate(summary.groupby("model", sort=False)):
        places = sizes.index.get_indexer(rows["selector"]) + 0.6 * ((number + 0.5) / len(palette) - 0.5)
        axes.hlines(places, as_shown(rows["low"], metric), as_shown(rows["high"], metric), color=palette[model])
        axes.plot(as_shown(rows["score"], metric), places, "o", color=palette[model], label=plain(model))
    axes.set(title="Nested scores, with 95% intervals", xlabel=metric_label(metric))
    axes.set_ylabel("selector (mean number of features)")
    compact_ticks(axes.xaxis, 7)
    if len(palette) > 1:
        axes.legend(title="model")
    return axes


def draw_panels(axes: Axes, panels: pd.DataFrame, metric: str, baselines: Mapping[str, float]) -> None:
    """The `score` of each `size` with its band from `low` to `high`, and a ring where it is `recommended`."""
    score, low, high = (as_shown(panels[column], metric) for column in ("score", "low", "high"))
    axes.plot(panels["size"], score, "o-", color=BLUE, ms=4)
    axes.fill_between(panels["size"], low, high, color=BLUE, alpha=0.15, lw=0)
    if (chosen := panels["recommended"].astype(bool)).any():
        axes.plot(panels["size"][chosen], score[chosen], "o", ms=12, mfc="none", mec=INK, mew=1.5, label="kept")
    for name, level in baselines.items():
        colour, style = (INK, "--") if name == ALL_COLUMNS else (GREY, ":")
        axes.axhline(as_shown(level, metric), color=colour, ls=style, lw=1.2, label=BASELINE_NAMES[name])
    size_axis(axes, panels["size"], most=9)
    compact_ticks(axes.yaxis)
    axes.set(title="Nested score by size, with its 95% band", xlabel="number of features")
    axes.set_ylabel(wrapped(metric_label(metric), 30))
    if axes.get_legend_handles_labels()[0]:
        axes.legend()


def draw_learning_curve(axes: Axes, table: pd.DataFrame, metric: str) -> None:
    """The `score` by the training `rows`, from `low` to `high`, for the `kind`s "curve" and "forecast"."""
    points = table[table["kind"].isin(["curve", "forecast"])]
    measured = int((points["kind"] == "curve").sum())
    parts = (points[:measured], "o-", BLUE, "measured"), (points[measured - 1 :], "--", ORANGE, "forecast")
    for part, style, colour, label in parts:
        score, low, high = (as_shown(part[column], metric) for column in ("score", "low", "high"))
        axes.plot(part["rows"], score, style, color=colour, ms=4, label=label)
        axes.fill_between(part["rows"], low, high, color=colour, alpha=0.15, lw=0)
    axes.set_xscale("log")
    axes.set_xticks(points["rows"], [f"{rows:,.0f}" for rows in points["rows"]])
    axes.minorticks_off()
    compact_ticks(axes.yaxis)
    axes.set(title="Learning curve, with its 95% band", xlabel="training rows (log scale)")
    axes.set_ylabel(wrapped(metric_label(metric), 30))
    axes.legend(loc="upper right" if is_loss(metric) else "lower right")


def draw_costs(axes: Axes, panels: pd.DataFrame, budgets: pd.DataFrame, metric: str) -> None:
    """The `score` against the `cost`, of the best set of each size and within each budget."""
    for sets, label, colour in ((budgets, "best within a budget", ORANGE), (panels, "best of a size", BLUE)):
        if len(sets):
            score, low, high = (as_shown(sets[column], metric) for column in ("score", "low", "high"))
            axes.vlines(sets["cost"], low, high, color=colour, alpha=0.35, lw=1)
            axes.plot(sets["cost"], score, "o" if sets is panels else "s", color=colour, ms=4, label=label)
    kept = panels[panels["recommended"].astype(bool)]
    axes.plot(kept["cost"], as_shown(kept["score"], metric), "o", ms=12, mfc="none", mec=INK, mew=1.5, label="kept")
    costs = pd.concat([panels["cost"], budgets["cost"]]).astype(float)
    cheapest = costs[costs > 0].min()
    if costs.max() > WIDE_RANGE * cheapest:  # a cost of 0 has no logarithm, so the axis begins as a linear one
        axes.set_xscale("symlog", linthresh=10 ** np.floor(np.log10(cheapest)), linscale=0.5)
        axes.set_xlim(-0.15 * cheapest if costs.min() == 0 else 0.7 * cheapest, 1.4 * costs.max())
        axes.xaxis.set_major_formatter(lambda value, _: f"{value:,.10g}")
    else:
        compact_ticks(axes.xaxis)
    compact_ticks(axes.yaxis)
    axes.set(title="Nested score by cost, with 95% intervals", xlabel="cost of the features")
    axes.set_ylabel(wrapped(metric_label(metric), 30))
    axes.legend(loc="upper right" if is_loss(metric) else "lower right")
