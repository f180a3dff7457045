"""Mutual information: what it sees, how it is estimated, and what it says about error."""

from collections.abc import Mapping
from typing import Any

import numpy as np
import pandas as pd
import seaborn as sns
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.ticker import FormatStrFormatter, PercentFormatter

from fshelpers.plots.style import BLUE, COLOURS, GREEN, GREY, INK, ORANGE, canvas, colours, plain

REPAIRS = {"binned, corrected": BLUE, "Parzen, leave-one-out": GREEN}


def plot_dependences(samples: Mapping[str, tuple[pd.DataFrame, pd.Series, float]], correlations: pd.Series) -> Figure:
    """Each named sample of one feature and its target, under its correlation and its true bits."""
    figure, panels = canvas(2.7 * len(samples), 3.1, ncols=len(samples))
    for axes, (name, (X, y, bits)) in zip(panels, samples.items(), strict=True):
        is_class = y.nunique() == 2
        jitter = np.linspace(-0.15, 0.15, len(y)) * is_class
        axes.scatter(X.iloc[:, 0], y + jitter, s=7, alpha=0.5, color=BLUE, linewidth=0)
        axes.set(title=f"{name}\nr = {correlations[name]:.2f}, I = {bits:.2f} bit", xlabel="feature X")
        axes.set(ylabel="class Y (jittered)" if is_class else "numeric target Y")
        if is_class:
            axes.set_yticks([0, 1])
    figure.suptitle("Correlation r and true mutual information I of four kinds of dependence")
    return figure


def plot_smoothing(rows: pd.DataFrame, estimates: pd.DataFrame, setting: str, value: float, bits: float) -> Figure:
    """Left, the `estimated` and `true` posterior at `x`, with the class `y`. Right, `bits` against the `setting`."""
    figure, (left, right) = canvas(10, 3.7, ncols=2)
    rows, colour = rows.sort_values("x"), COLOURS[estimates["estimator"].iloc[0]]
    left.plot(rows["x"], 1.12 * rows["y"] - 0.06, "|", color=GREY, label="rows")
    left.plot(rows["x"], rows["true"], "--", color=INK, label="truth")
    left.plot(rows["x"], rows["estimated"], drawstyle="steps-mid", color=colour)
    left.set(title=f"The estimated posterior at {setting} = {value:.3g}", xlabel="feature X", ylabel="p(Y = 1 | x)")
    left.legend(loc="upper left", bbox_to_anchor=(1, 1), frameon=False, handlelength=1.2)
    _draw_estimates(right, estimates, setting, bits)
    right.axvline(value, color=GREY)
    right.set(title="The bits that each setting gives", ylim=(-0.03, 1.03))
    right.set_xlabel("bandwidth h (standard deviations)" if setting == "bandwidth" else setting)
    right.legend(loc="best")
    return figure


def plot_convergence(estimates: pd.DataFrame, truths: Mapping[str, float]) -> Figure:
    """For each `sample`, the `bits` of each `estimator` against the `rows`, beside the true value."""
    figure, panels = canvas(2.7 * len(truths), 3.5, ncols=len(truths))
    for axes, (name, bits) in zip(panels, truths.items(), strict=True):
        _draw_estimates(axes, estimates[estimates["sample"] == name], "rows", bits)
        axes.set(title=name, xlabel="rows n", ylim=(0, None))
        axes.yaxis.label.set_visible(axes is panels[0])
    figure.legend(*panels[0].get_legend_handles_labels(), loc="outside lower center", ncols=4, frameon=False)
    figure.suptitle("Three estimators at their defaults, against known answers")
    return figure


def plot_bias(estimates: pd.DataFrame, against: str, title: str, formula: pd.Series | None = None) -> Figure:
    """The `bits` that each `estimator` finds in pure noise, against the named column, and what a `formula` predicts."""
    figure, axes = canvas(height=3.6)
    _draw_estimates(axes, estimates, against, 0.0)
    if formula is not None:
        axes.plot(formula.index, formula, ":", color=INK, label="the formula for the bias")
    axes.set(title=title, xlabel=f"number of {against}", ylim=(-0.03, 1.03))
    axes.legend()
    return figure


def plot_xor(X: pd.DataFrame, y: pd.Series, bits: pd.Series) -> Figure:
    """Two features coloured by class, and the bits of each alone and of both."""
    figure, (left, right) = canvas(9, 3.6, ncols=2)
    for label, colour in enumerate((BLUE, ORANGE)):
        left.scatter(*X[y == label].to_numpy().T, s=10, color=colour, linewidth=0, label=f"class {label}")
    left.set(title="XOR: the class is whether the signs differ", xlabel=X.columns[0], ylabel=X.columns[1])
    left.legend(loc="upper left", bbox_to_anchor=(1, 1), markerscale=2, handletextpad=0.1)
    right.bar_label(right.bar(bits.index, bits, color=COLOURS["Parzen"]), fmt="%.2f")
    right.set(title="What the features tell about the class", xlabel="features")
    right.set(ylabel="estimated information (bits)", ylim=(0, 1))
    return figure


def plot_relevance(bits: pd.DataFrame, chance: pd.Series, name: str) -> Figure:
    """A dot for each feature and estimator, and a line at the threshold that `chance` sets for each estimator."""
    figure, axes = canvas(8, 1.6 + 0.18 * len(bits))
    for (estimator, column), marker in zip(bits.items(), "osD", strict=False):
        axes.plot(column.to_numpy(), range(len(bits)), marker, ms=5, color=COLOURS[estimator], label=estimator)
        axes.axvline(chance[estimator], color=COLOURS[estimator], ls=":")
    axes.plot([], [], ":", color=INK, label="threshold from\nshuffled targets")
    axes.set_yticks(range(len(bits)), [plain(column) for column in bits.index])
    axes.set(title=f"The most relevant features of {plain(name)}", xlabel="I(X$_j$; Y) (bits)", ylabel="feature")
    axes.set(xlim=(0, None), ylim=(len(bits) - 0.5, -0.5))
    figure.legend(loc="outside right center", frameon=False)
    return figure


def plot_fano(bound: pd.Series, features: pd.DataFrame) -> Figure:
    """The least error for each H(Y | X), as `bound`; and each feature's `conditional entropy`, `error` and `spread`."""
    figure, axes = canvas()
    axes.fill_between(bound.index, bound, color=GREY, alpha=0.3, linewidth=0, label="ruled out by Fano's inequality")
    axes.plot(bound.index, bound, color=INK)
    style: dict[str, Any] = {"fmt": "o", "ms": 4, "color": BLUE, "elinewidth": 0.7}
    left = features["conditional entropy"]
    axes.errorbar(left, features["error"], features["spread"], label="a tree on one feature", **style)
    axes.set(title="Error against the conditional entropy of each feature", xlabel="estimated H(Y | X$_j$) (bits)")
    axes.set(ylabel="held-out error (±1 SD over folds)", xlim=(0, None), ylim=(0, None))
    axes.yaxis.set_major_formatter(PercentFormatter(1, 0))
    axes.legend(loc="upper left")
    return figure


def _draw_estimates(axes: Axes, estimates: pd.DataFrame, against: str, truth: float) -> None:
    palette = colours(estimates["estimator"]) | REPAIRS
    for name, rows in estimates.groupby("estimator", sort=False):
        line = {"color": palette[name], "label": name, "marker": "o", "markersize": 4, "markeredgewidth": 0}
        sns.lineplot(rows, x=against, y="bits", errorbar="sd", legend=False, ax=axes, **line)
    axes.axhline(truth, color=COLOURS["truth"], ls="--", label="truth")
    axes.set(xscale="log", ylabel="estimate (bits, ±1 SD)")
    values = np.unique(estimates[against])
    axes.set_xticks(values[:: -(-len(values) // 8)])
    axes.xaxis.set_major_formatter(FormatStrFormatter("%g"))
    axes.minorticks_off()
