"""Figures about how far a selection and its score can be trusted."""

from collections.abc import Iterable, Mapping

import numpy as np
import pandas as pd
import seaborn as sns
from matplotlib.colors import ListedColormap
from matplotlib.figure import Figure
from matplotlib.ticker import NullFormatter

from fshelpers.models.fold import ALL_COLUMNS, GUESSING
from fshelpers.plots.style import BLUE, COLOURS, GREY, INK, RED, canvas, colours, plain

MOST_COLUMNS = 30


def flattered_scores(scores: pd.DataFrame) -> Figure:
    """The `accuracy` of two kinds of `protocol`, the mistaken one first, against the number of noise `columns`."""
    figure, axes = canvas()
    sns.lineplot(
        scores, x="columns", y="accuracy", hue="protocol", palette=[RED, BLUE], marker="o", errorbar="sd", ax=axes
    )
    axes.axhline(0.5, color=GREY, ls="--", label="the truth")
    widths = scores["columns"].unique()
    axes.set(xscale="log", xlabel="features of pure noise to choose from, d", ylabel="cross-validated accuracy")
    axes.set_xticks(widths, [f"{width:,}" for width in widths])
    axes.set_title("Accuracy on pure noise (band: standard deviation over tables)")
    axes.legend()
    return figure


def covering_intervals(intervals: Mapping[str, np.ndarray], truth: float) -> Figure:
    """For each method, its intervals (tables by mean, low and high). Those that miss the `truth` stand out."""
    figure, panels = canvas(8.5, 3.8, ncols=len(intervals), sharey=True)
    for axes, (name, rows) in zip(panels, intervals.items(), strict=True):
        mean, low, high = rows[np.argsort(rows[:, 0])].T
        covers, spots = (low <= truth) & (truth <= high), np.arange(1, len(rows) + 1)
        axes.vlines(spots, low, high, color=np.where(covers, GREY, RED), lw=np.where(covers, 1.2, 2.2))
        axes.plot(spots, mean, ".", color=INK, ms=3)
        axes.axhline(truth, color=INK, ls="--", lw=1)
        axes.set(title=f"{name}: {covers.sum()} of {len(rows)} cover it", xlabel="table, in order of its score")
    panels[0].set_ylabel("accuracy")
    figure.suptitle("95% intervals on tables whose true accuracy is known (dashed)")
    return figure


def choices(chosen: pd.DataFrame, title: str) -> Figure:
    """Which features each fold kept, the most often kept first."""
    counts = chosen.sum().sort_values(ascending=False, kind="stable")
    shown = chosen[counts.index[counts > 0][:MOST_COLUMNS]]
    figure, axes = canvas(7.5, 1.4 + 0.22 * shown.shape[1])
    shades = ListedColormap(["#EEEEEE", COLOURS["kept"]])
    axes.pcolormesh(shown.T.to_numpy(float), cmap=shades, vmin=0, vmax=1, edgecolors="white", lw=1.5)
    axes.set_xticks(np.arange(len(shown)) + 0.5, range(1, len(shown) + 1))
    axes.set_yticks(np.arange(shown.shape[1]) + 0.5, [plain(name) for name in shown])
    axes.set(title=f"{title} (blue: kept)", xlabel="fold", ylim=(shown.shape[1], 0))
    axes.grid(False)
    return figure


def discoveries(found: pd.DataFrame, useful: int) -> Figure:
    """The `true` and the `false` features that each `selector` kept, over several tables."""
    figure, panels = canvas(8.5, 3.2, ncols=2, sharey=True)
    shared = {"y": "selector", "hue": "selector", "palette": _by_method(found["selector"]), "legend": False}
    for axes, kind in zip(panels, ("true", "false"), strict=True):
        sns.barplot(found, x=kind, errorbar=("pi", 100), saturation=1, ax=axes, **shared)
        axes.set(xlabel=f"{kind} features kept", ylabel="")
    panels[0].axvline(useful, color=INK, ls="--")
    figure.suptitle(f"What is kept when {useful} features matter (bar: mean; line: range over tables)")
    return figure


def side_by_side(summary: pd.DataFrame, title: str) -> Figure:
    """An evaluation's selectors on four counts."""
    everything = summary[summary["selector"] == ALL_COLUMNS].iloc[0]
    rows = summary[~summary["selector"].isin([ALL_COLUMNS, GUESSING])]
    palette, spots = _by_method(rows["selector"]), np.arange(len(rows))
    shades = [palette[name] for name in rows["selector"]]
    figure, panels = canvas(9.5, 1.5 + 0.28 * len(rows), ncols=4, sharey=True, width_ratios=[1.8, 1, 1, 1])
    panels[0].hlines(spots, 100 * rows["vs_all_low"], 100 * rows["vs_all_high"], color=shades)
    panels[0].scatter(100 * rows["vs_all"], spots, color=shades, zorder=3)
    panels[0].axvline(0, color=INK, ls="--", lw=1)
    panels[0].set_xlabel("change in accuracy from all features\n(points, with a 95% interval)")
    labels = {"size": f"features kept\nof {everything['size']:.0f}", "stability": "stability"}
    for axes, (column, label) in zip(panels[1:3], labels.items(), strict=True):
        axes.barh(spots, rows[column], color=shades, height=0.6)
        axes.set_xlabel(label)
    panels[2].set_xlim(min(0, np.nan_to_num(rows["stability"].min())), 1)
    panels[3].scatter(rows["seconds"], spots, color=shades)
    least, most = np.log10(rows["seconds"]).agg(["min", "max"])
    panels[3].set(xscale="log", xlabel="seconds for\none selection", xlim=(10 ** np.floor(least), 10 ** np.ceil(most)))
    panels[3].xaxis.set_minor_formatter(NullFormatter())
    panels[0].set_yticks(spots, rows["selector"])
    panels[0].set_ylim(len(rows) - 0.5, -0.5)
    figure.suptitle(
        f"{plain(title)}: each selector beside all the features, whose accuracy is {everything['score']:.1%}"
    )
    return figure


def _by_method(names: Iterable[str]) -> dict[str, str]:
    """What follows a comma in a name is a setting, and does not change the colour."""
    methods = {name: name.split(",")[0] for name in names}
    palette = colours(methods.values())
    return {name: palette[method] for name, method in methods.items()}
