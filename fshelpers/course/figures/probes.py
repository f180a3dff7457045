"""Features beside their random probes, and the threshold between them."""

from collections.abc import Collection, Iterable, Sequence

import numpy as np
import pandas as pd
from matplotlib.figure import Figure
from matplotlib.ticker import MaxNLocator

from fshelpers.plots.style import BLUE, COLOURS, GREEN, GREY, INK, WINE, canvas, plain


def plot_shuffling(tables: dict[str, pd.DataFrame], classes: pd.Series) -> Figure:
    """The first two features of each table against each other, coloured by the rows' two `classes`."""
    figure, grid = canvas(9, 3.7, ncols=len(tables), sharex=True, sharey=True)
    for axes, (name, table) in zip(grid, tables.items(), strict=True):
        for (label, part), shade, mark in zip(table.groupby(classes.map(plain)), [GREEN, WINE], "o^", strict=True):
            axes.scatter(part.iloc[:, 0], part.iloc[:, 1], s=14, color=shade, marker=mark, alpha=0.6, label=label)
        axes.set(title=name, xlabel=f"{plain(table.columns[0])} (as recorded)")
    grid[0].set(ylabel=f"{plain(table.columns[1])} (as recorded)")
    grid[0].legend()
    figure.suptitle("Shuffling whole rows moves no point, and only changes which target each point has")
    return figure


def plot_threshold(
    index: pd.Series,
    probes: pd.Series,
    threshold: float,
    title: str,
    log: bool = False,
    among: Iterable[Sequence[pd.Series]] = (),
) -> Figure:
    """The ranked features under the probes, on one axis, with the `threshold` through both.

    The axis also has room for the pairs of indices and probes in `among`, so that it stays still under a slider.
    """
    ranked = index.sort_values(ascending=False)
    places = np.arange(len(ranked))
    above = (ranked > threshold).to_numpy()
    figure, axes = canvas(8, 1.7 + 0.155 * max(len(ranked), 10))
    axes.plot(probes, np.full(len(probes), -2), "|", ms=12, mew=1.5, color=COLOURS["probes"], label="probes")
    for name, which in {"kept": above, "dropped": ~above}.items():
        axes.plot(ranked[which], places[which], "o", ms=5, color=COLOURS[name], label=f"{name} ({which.sum()})")
    axes.axvline(threshold, color=INK, linestyle="--", label=f"threshold ({threshold:.3g})")
    axes.set_yticks([-2, *places], ["all the probes", *map(plain, ranked.index)], fontsize=8.5)
    axes.set(title=title, xlabel="relevance index", ylabel="feature", ylim=(len(ranked), -3.5))
    if log:
        axes.set(xscale="log", xlabel="relevance index (logarithmic scale)")
    axes.update_datalim([(value, 0) for pair in among for values in pair for value in values if value > 0])
    axes.autoscale_view()
    figure.legend(loc="outside lower center", ncols=4, frameon=False)
    return figure


def plot_step_up(p_values: pd.Series, level: float, useful: Collection[str]) -> Figure:
    """The sorted p-values beside the line of Benjamini and Hochberg. The `useful` features stand out."""
    ordered = p_values.sort_values()
    ranks = np.arange(1, len(ordered) + 1)
    planted = ordered.index.isin(useful)
    figure, axes = canvas(height=3.6)
    axes.plot(ranks, level * ranks / len(ranks), "--", color=INK, label=f"the bound, {level:g} i / {len(ranks)}")
    axes.plot(ranks[planted], ordered[planted], "o", color=BLUE, label="planted")
    axes.plot(ranks[~planted], ordered[~planted], "s", color=GREY, label="noise")
    axes.set(title="Keep all up to the last p-value under the line", xlabel="rank i", yscale="log")
    axes.set(ylabel="p-value (logarithmic scale)")
    axes.xaxis.set_major_locator(MaxNLocator(integer=True))
    axes.legend(loc="lower right")
    return figure
