"""One BFSW search step by step, and many searches beside the paper's."""

from typing import Any

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.lines import Line2D
from matplotlib.ticker import MaxNLocator

from fshelpers.plots.style import COLOURS, GREEN, GREY, INK, RED, SKY, canvas, plain

_KEYS: dict[str, dict[str, Any]] = {
    "accepted": {"marker": "o", "color": GREEN, "linestyle": ""},
    "rejected": {"marker": "X", "color": RED, "linestyle": ""},
    "returned": {"marker": "o", "color": INK, "linestyle": "", "markersize": 15, "markerfacecolor": "none"},
    "cut": {"color": GREY},
    "backtrack": {"color": INK, "linestyle": "--"},
}


def plot_search(history: pd.DataFrame) -> Figure:
    """The `history_` of a BFSWSelector: each set's size and held-out loss, and the move that led to it."""
    figure, (sizes, losses) = canvas(8, 5.2, nrows=2, sharex=True, height_ratios=[3, 2])
    _draw_moves(sizes, history)
    _draw_sets(losses, history, "loss")
    sizes.set(title="The sets that the search met, each joined to the set that it was cut from", xlabel="")
    sizes.legend(handles=_legend_keys(), loc=(1.01, 0.3))
    losses.axhline(history["loss"].min(), color=GREY, linestyle=":", label="least loss")
    losses.set(xlabel="step", ylabel="held-out loss")
    losses.legend(loc=(1.01, 0.4))
    return figure


def plot_search_step(
    history: pd.DataFrame, step: int, probes: np.ndarray | None = None, measure: str = "loss"
) -> Figure:
    """The whole search with `step` marked, beside the ranked list that this step cut and, if given, the probes.

    `measure` is the column of the history by which the search decided.
    """
    line = history.loc[step]
    parent = history.loc[0 if step == 0 else line["parent"]]
    ranked = pd.Series(parent["indices"], parent["features"]).sort_values(ascending=False)
    figure, (path, bars) = canvas(9.5, max(4.4, 1.6 + 0.17 * history["n_features"].max()), ncols=2)
    _draw_moves(path, history)
    path.axvspan(step - 0.4, step + 0.4, color=SKY, alpha=0.25, lw=0)
    path.set_title("The search, with this step shaded")
    path.legend(handles=_legend_keys(), loc="upper right", labelspacing=0.8)
    shades = [COLOURS["kept" if name in line["features"] else "dropped"] for name in ranked.index]
    bars.barh(range(len(ranked)), ranked, color=shades)
    labels = [plain(name, 24) for name in ranked.index]
    if probes is not None:
        bars.scatter(probes, np.full(len(probes), len(ranked)), color=COLOURS["probes"], alpha=0.7, clip_on=False)
        labels.append("the probes")
    bars.set_yticks(range(len(labels)), labels, fontsize=9)
    bars.set(title=f"The set of step {parent.name}, ranked (blue: kept)", xlabel="relevance index")
    bars.set_ylim(len(labels) - 0.3, -0.7)
    bars.grid(axis="y", visible=False)
    if step:
        bars.axvline(line["threshold"], color=INK, linestyle="--", label=f"threshold, from the {line['source']}")
        figure.legend(*bars.get_legend_handles_labels(), loc="outside lower right")
    score = f"held-out {measure} {np.round(line[measure], 3):.3f}" if line["n_features"] else "nothing to train"
    outcome = "accepted" if line["accepted"] else "rejected"
    figure.suptitle(f"Step {step}, {line['move']}: a set of {line['n_features']}, {score}, {outcome}")
    return figure


def plot_first_threshold(indices: np.ndarray, probes: np.ndarray, title: str) -> Figure:
    """The features' indices over the probes', with the mean probe at which the search first cuts."""
    figure, axes = canvas(8, 2.4)
    for place, (name, values) in enumerate({"features": indices, "probes": probes}.items()):
        axes.scatter(values, place + np.linspace(-0.2, 0.2, len(values)), color=COLOURS[name])
    axes.axvline(probes.mean(), color=INK, linestyle="--", label="the mean probe")
    axes.set_yticks([0, 1], ["features", "probes"])
    axes.set(title=plain(title, 70), xlabel="relevance index", xlim=(0, None), ylim=(1.5, -0.5))
    axes.legend(loc="lower left")
    return figure


def plot_beside_paper(runs: pd.DataFrame, paper: pd.DataFrame) -> Figure:
    """For each `table`, the number of `columns` and the `score` in every run of each `method`, below the `paper`'s."""
    tables = list(runs["table"].unique())
    figure, grid = canvas(10, 0.6 + 2.4 * len(tables), nrows=len(tables), ncols=2, squeeze=False, sharey="row")
    for table, pair in zip(tables, grid, strict=True):
        ours, theirs = runs[runs["table"] == table], paper[paper["table"] == table]
        methods = [*theirs["method"], *ours["method"].unique()]
        for axes, measure, label in zip(pair, ["columns", "score"], ["features kept", "test accuracy"], strict=True):
            axes.scatter(theirs[measure], range(len(theirs)), marker="D", color=COLOURS["paper"])
            for place, (_, part) in enumerate(ours.groupby("method", sort=False), len(theirs)):
                heights = place + np.linspace(-0.2, 0.2, len(part))
                axes.scatter(part[measure], heights, s=16, color=COLOURS["BFSW"])
                axes.vlines(part[measure].mean(), place - 0.35, place + 0.35, color=INK)
            axes.set(title=plain(table), xlabel=label, ylim=(len(methods) - 0.5, -0.5))
        pair[0].set_yticks(range(len(methods)), methods)
        pair[0].set_xlim(left=0)
        pair[1].xaxis.set_major_locator(MaxNLocator(4))
        pair[0].xaxis.set_major_locator(MaxNLocator(integer=True))
    figure.suptitle("The paper's single run (diamonds) beside our runs (dots) and their mean (line)")
    return figure


def _legend_keys() -> list[Line2D]:
    return [Line2D([], [], label=name, **key) for name, key in _KEYS.items()]


def _draw_moves(axes: Axes, history: pd.DataFrame) -> None:
    sizes = history["n_features"]
    for number, line in history.loc[1:].iterrows():
        axes.plot([line["parent"], number], sizes[[line["parent"], number]], **_KEYS[line["move"]])
    _draw_sets(axes, history, "n_features")
    axes.set(xlabel="step", ylabel="features in the set", xlim=(-0.5, len(history) - 0.5))
    axes.set(ylim=(-0.06 * sizes.max(), 1.1 * sizes.max()))
    axes.xaxis.set_major_locator(MaxNLocator(integer=True, min_n_ticks=1))
    axes.yaxis.set_major_locator(MaxNLocator(integer=True))


def _draw_sets(axes: Axes, history: pd.DataFrame, measure: str) -> None:
    kinds = {"accepted": history["accepted"], "rejected": ~history["accepted"], "returned": history["best"]}
    for name, which in kinds.items():
        axes.plot(history.index[which], history.loc[which, measure], **{"markersize": 8, **_KEYS[name]})
    axes.margins(y=0.15)
