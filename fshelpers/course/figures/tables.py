"""A first look at a table: its target, its missing values, its scales and its folds."""

from collections.abc import Sequence

import numpy as np
import pandas as pd
import seaborn as sns
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.ticker import MaxNLocator, PercentFormatter

from fshelpers.core.target import as_target
from fshelpers.plots.style import BLUE, GREY, INK, ORANGE, RED, canvas, plain

MOST_BARS = 30


def plot_targets(targets: dict[str, pd.Series]) -> Figure:
    """For each named target, the rows in each class, or a histogram of a numeric target."""
    across = min(3, len(targets))
    down = -(-len(targets) // across)
    figure, grid = canvas(3.2 * max(across, 2), 2.7 * down, nrows=down, ncols=across, squeeze=False)
    for axes, (name, y) in zip(grid.flat, targets.items(), strict=False):
        if as_target(y).is_class:
            counts = y.value_counts()[:MOST_BARS]
            axes.bar(range(len(counts)), counts, color=BLUE, tick_label=[plain(label, 14) for label in counts.index])
            axes.tick_params(axis="x", labelrotation=90 if len(counts) > 4 else 0)
        else:
            sns.histplot(x=y.to_numpy(), bins=25, color=BLUE, ax=axes)
        axes.set(title=plain(name), xlabel=plain(y.name), ylabel="rows")
        axes.grid(axis="x", visible=False)
    for axes in grid.flat[len(targets) :]:
        axes.remove()
    figure.suptitle("How the rows are shared among the values of the target")
    return figure


def plot_missing(X: pd.DataFrame, name: str) -> Figure:
    """A mark for each missing value, in the features that have the most."""
    counts = X.isna().sum().nlargest(12)
    counts = counts[counts > 0]
    figure, axes = canvas(height=1.4 + 0.3 * len(counts))
    for line, column in enumerate(counts.index):
        axes.vlines(np.flatnonzero(X[column].isna()), line - 0.35, line + 0.35, color=RED, linewidth=0.8)
    axes.set_yticks(range(len(counts)), [f"{plain(column)} ({count})" for column, count in counts.items()])
    axes.set(title=f"Where values are missing in {plain(name)}", xlim=(-1, len(X)))
    axes.set(xlabel="row", ylabel="feature (values missing)")
    axes.invert_yaxis()
    axes.grid(visible=False)
    return figure


def plot_zeros(X: pd.DataFrame) -> Figure:
    """A histogram of each feature, with its zeros set apart."""
    figure, grid = canvas(3.2 * X.shape[1], 2.8, ncols=X.shape[1], squeeze=False)
    for axes, (name, column) in zip(grid.flat, X.items(), strict=True):
        parts = [column[column == 0], column[column != 0].dropna()]
        axes.hist(parts, bins=30, stacked=True, color=[RED, GREY], label=["zero", "other values"])
        axes.set(xlabel=f"{plain(name)} (as recorded)", ylabel="rows")
    grid.flat[-1].legend()
    figure.suptitle("Zeros that lie apart from all real measurements")
    return figure


def plot_shares(shares: pd.DataFrame) -> Figure:
    """Each feature's share of the distance between rows; one set of bars for each column of `shares`."""
    largest = shares.nlargest(10, shares.columns[0])
    figure, axes = canvas(height=4.2)
    largest.rename(index=plain).plot.barh(ax=axes, color=[ORANGE, BLUE], width=0.8)
    axes.set(title="The features that weigh most in the distance between two rows", ylabel="feature")
    axes.set(xlabel="share of the mean squared distance")
    axes.xaxis.set_major_formatter(PercentFormatter(1))
    axes.invert_yaxis()
    return figure


def plot_imputation(scores: pd.DataFrame) -> Figure:
    """`accuracy` against the share of values that were `hidden`, for each `protocol`, with one deviation as a band."""
    figure, axes = canvas()
    lines = {"hue": "protocol", "style": "protocol", "palette": [RED, ORANGE, BLUE], "markers": True}
    sns.lineplot(scores, x="hidden", y="accuracy", errorbar="sd", ax=axes, **lines)
    axes.set(
        title="Measured accuracy as more of the table is hidden",
        xlabel="share of the values that are hidden, and then imputed",
    )
    axes.set(ylabel="test accuracy (±1 SD over splits)")
    axes.xaxis.set(major_formatter=PercentFormatter(1, 0), major_locator=MaxNLocator(5))
    return figure


def plot_cross_validation(steps: Sequence[str], folds: int = 5) -> Figure:
    """A diagram: the folds of each split, and which of them a pipeline's `steps` are fitted on and applied to."""
    figure, (left, right) = canvas(10, 3.1, ncols=2, width_ratios=[2, 3])
    for split, fold in np.ndindex(folds, folds):
        role, colour = ("test", ORANGE) if split == fold else ("train", BLUE)
        left.barh(split + 1, 0.94, left=fold + 0.53, color=colour, alpha=0.35)
        left.text(fold + 1, split + 1, role, ha="center", va="center")
    places = range(1, folds + 1)
    left.set(title="Each fold is tested once", xlabel="fold of the rows", ylabel="split", xticks=places, yticks=places)
    left.invert_yaxis()
    left.grid(visible=False)
    fitted = ["training\nfolds", *(f"{step}\n(fit)" for step in steps)]
    applied = ["test\nfold", *(f"{step}\n(apply)" for step in steps), "score"]
    _draw_chain(right, fitted, height=1, colour=BLUE)
    _draw_chain(right, applied, height=0, colour=ORANGE)
    for place in range(1, len(fitted)):
        right.annotate("", (place, 0.22), (place, 0.78), arrowprops={"arrowstyle": "->", "color": INK, "ls": ":"})
    right.text(len(steps) + 0.1, 0.5, "what was learnt", va="center", style="italic")
    right.set(title="The pipeline within one split", xlim=(-0.5, len(applied) - 0.5), ylim=(-0.5, 1.4))
    right.set_axis_off()
    return figure


def _draw_chain(axes: Axes, labels: Sequence[str], height: float, colour: str) -> None:
    box = {"boxstyle": "round,pad=0.4", "facecolor": colour, "alpha": 0.35, "linewidth": 0}
    previous = None
    for place, label in enumerate(labels):
        text = axes.text(place, height, label, ha="center", va="center", bbox=box, fontsize=9)
        if previous is not None:
            arrow = {"arrowstyle": "->", "color": INK, "shrinkA": 6, "shrinkB": 6}
            axes.annotate("", (0, 0.5), (1, 0.5), xycoords=text, textcoords=previous, arrowprops=arrow)
        previous = text
