"""A network's weights, and the rankings of features that follow from them."""

from collections.abc import Collection, Mapping

import numpy as np
import pandas as pd
import seaborn as sns
from matplotlib.collections import LineCollection
from matplotlib.figure import Figure
from matplotlib.lines import Line2D
from matplotlib.patches import Patch
from matplotlib.ticker import MaxNLocator

from fshelpers.plots.style import BLUE, COLOURS, GREY, INK, PALETTE, RED, canvas, colours, plain


def plot_paths(hidden: pd.DataFrame, output: np.ndarray, marked: str) -> Figure:
    """A network with lines as thick as its weights are large. `hidden` is inputs by units; one input is `marked`."""
    figure, axes = canvas(height=4.0)
    heights = [np.linspace(1, 0, size + 2)[1:-1] for size in (len(hidden), *output.shape)]
    largest = max(hidden.abs().max(axis=None), np.abs(output).max())
    for layer, weights in enumerate([hidden.to_numpy(), output]):
        pairs = list(np.ndindex(weights.shape))
        lines = [np.array([(layer, heights[layer][a]), (layer + 1, heights[layer + 1][b])]) for a, b in pairs]
        shades = [BLUE if layer or hidden.index[a] == marked else "#BBBBBB" for a, _ in pairs]
        axes.add_collection(LineCollection(lines, colors=shades, linewidths=6 * np.abs(weights).ravel() / largest))
    for layer, nodes in enumerate(heights):
        axes.scatter([layer] * len(nodes), nodes, s=220, color="white", edgecolor=INK, zorder=3)
    axes.set_yticks(heights[0], [plain(name) for name in hidden.index])
    axes.set_xticks(range(3), ["inputs $i$", "hidden units $j$", "outputs $o$"])
    axes.set(title=f"The paths from {plain(marked)} to the output (thickness: size of the weight)")
    axes.set(xlabel="layer", ylabel="input")
    axes.grid(visible=False)
    return figure


def plot_ranking(indices: pd.DataFrame, title: str, useful: Collection[str] = ()) -> Figure:
    """Each feature's mean index, with one deviation if `indices` has several rows. The `useful` features stand out."""
    return plot_rankings({"": indices}, title, useful)


def plot_rankings(rankings: Mapping[str, pd.DataFrame], title: str, useful: Collection[str] = ()) -> Figure:
    """A panel like `plot_ranking` for each named table of indices."""
    features = max(10, *(indices.shape[1] for indices in rankings.values()))
    figure, panels = canvas(6 + 1.5 * len(rankings), 1.4 + 0.17 * features, ncols=len(rankings), squeeze=False)
    for axes, (name, indices) in zip(panels[0], rankings.items(), strict=True):
        ranked = indices.mean().sort_values(ascending=False)
        spread = indices[ranked.index].std() if len(indices) > 1 else None
        shades = [BLUE if not useful or feature in useful else GREY for feature in ranked.index]
        axes.barh(range(len(ranked)), ranked, xerr=spread, color=shades, tick_label=list(map(plain, ranked.index)))
        axes.set(title=name, ylabel="feature", ylim=(len(ranked) - 0.3, -0.7))
        axes.set(xlabel="relevance index" + ("" if spread is None else f" (mean ± 1 SD over {len(indices)} runs)"))
        axes.grid(axis="y", visible=False)
    if useful:
        axes.legend(handles=[Patch(color=BLUE, label="planted"), Patch(color=GREY, label="noise")], loc="lower right")
    figure.suptitle(title)
    return figure


def plot_subsets(scores: pd.DataFrame, metric: str) -> Figure:
    """The `score` of each run on `k` features, side by side for each way in which they were `taken`."""
    figure, axes = canvas(height=3.8)
    groups = {"x": "k", "y": "score", "hue": "taken", "palette": [BLUE, GREY, RED], "ax": axes}
    sns.stripplot(scores, dodge=True, jitter=False, alpha=0.45, **groups)
    sns.pointplot(scores, dodge=0.8 * 2 / 3, errorbar=None, linestyle="", marker="_", ms=26, legend=False, **groups)
    axes.set(title="New networks on a few features of the ranked list", xlabel="number of features, k")
    axes.set(ylabel=f"{metric} (dot: one split; line: mean)")
    axes.legend(title=None, loc="lower right")
    return figure


def plot_units(indices: pd.DataFrame, spreads: pd.Series) -> Figure:
    """Index against standard deviation, with a panel for each column of `indices`."""
    figure, grid = canvas(9, 3.6, ncols=indices.shape[1], sharex=True, sharey=True)
    for axes, (name, index), colour in zip(grid, indices.items(), [RED, BLUE], strict=True):
        axes.scatter(spreads, index, color=colour)
        axes.set(title=str(name), xscale="log", yscale="log", xlabel="the feature's standard deviation, as recorded")
    grid[0].set(ylabel="relevance index")
    figure.suptitle("One network, two rankings: each dot is a feature")
    return figure


def plot_ranks(ranks: dict[str, pd.DataFrame]) -> Figure:
    """For each way to train, every feature's rank in every run (a row), with the features in order of mean rank."""
    figure, grid = canvas(3.3 * len(ranks), 3.8, ncols=len(ranks), sharey=True)
    for axes, (name, table) in zip(grid, ranks.items(), strict=True):
        ordered, places = table[table.mean().sort_values().index], np.arange(1, table.shape[1] + 1)
        axes.vlines(places, ordered.min(), ordered.max(), color=GREY, linewidth=1)
        axes.scatter(np.tile(places, len(table)), ordered.to_numpy().ravel(), s=12, color=BLUE, alpha=0.4, zorder=3)
        axes.set(title=name, xlabel="feature, in order of mean rank")
        axes.xaxis.set_major_locator(MaxNLocator(integer=True))
    grid[0].set(ylabel="rank in one run (1 is the top)")
    grid[0].invert_yaxis()
    grid[0].legend(handles=[Line2D([], [], color=GREY, label="range over seeds")], loc="lower left")
    figure.suptitle("How far a feature's rank moves when only the initial weights change")
    return figure


def plot_lines(table: pd.DataFrame, x: str, y: str, hue: str, title: str, log: str = "") -> Figure:
    """The mean of `y` against `x` for each `hue`, with its range over runs as a band. `log` names logarithmic axes."""
    figure, axes = canvas(height=3.8)
    palette = colours(table[hue]) if set(table[hue]) & set(COLOURS) else PALETTE[: table[hue].nunique()]
    sns.lineplot(table, x=x, y=y, hue=hue, style=hue, markers=True, palette=palette, errorbar=("pi", 100), ax=axes)
    axes.set(title=title, ylabel=f"{y} (mean and range)", **{f"{axis}scale": "log" for axis in log})
    axes.set_xticks(ticks := np.unique(table[x]), [f"{tick:g}" for tick in ticks])
    axes.xaxis.minorticks_off()
    axes.legend(title=None)
    return figure
