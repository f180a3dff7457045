"""Where a model is right and wrong on held-out rows. Each function draws one table of a study."""

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.ticker import PercentFormatter

from fshelpers.plots.labels import compact_ticks, tick_labels, wrapped
from fshelpers.plots.style import BLUE, GREY, INK, colours

MOST_ANNOTATED = 7


def draw_roc(axes: Axes, curves: pd.DataFrame) -> None:
    """The ROC curve of each `class` against the rest."""
    axes.plot([0, 1], [0, 1], ":", color=GREY)
    _by_class(axes, curves, "false_positive_rate", "sensitivity")
    axes.set(title="ROC curve (dotted: chance)", xlabel="false positive rate", ylabel="sensitivity")


def draw_precision_recall(axes: Axes, curves: pd.DataFrame) -> None:
    """The precision of each `class` as more and more of its rows are found."""
    _by_class(axes, curves.dropna(subset="precision"), "sensitivity", "precision")
    axes.set(title="Precision against recall", xlabel="recall (sensitivity)", ylabel="precision")
    if curves["class"].nunique() == 1:
        axes.axhline(curves["precision"].iloc[-1], ls=":", color=GREY)
        axes.set_title("Precision against recall (dotted: chance)")


def draw_calibration(axes: Axes, bins: pd.DataFrame) -> None:
    """The `observed` share of each `class` against the `predicted` probability."""
    axes.plot([0, 1], [0, 1], ":", color=GREY)
    for label, colour in colours(bins["class"]).items():
        own = bins[bins["class"] == label]
        axes.vlines(own["predicted"], own["low"], own["high"], color=colour, alpha=0.4, lw=2)
    _by_class(axes, bins, "predicted", "observed", "o-")
    axes.set(title="Calibration (dotted: perfect)", xlabel="predicted probability", ylabel="observed share, 95% bar")


def _by_class(axes: Axes, table: pd.DataFrame, x: str, y: str, style: str = "-") -> None:
    palette = colours(table["class"])
    for (label, colour), name in zip(palette.items(), tick_labels(palette, 16), strict=True):
        own = table[table["class"] == label]
        axes.plot(own[x], own[y], style, color=colour, ms=3.5, label=name)
    axes.set(xlim=(-0.02, 1.02), ylim=(-0.02, 1.02))
    axes.xaxis.set_major_formatter(PercentFormatter(1))
    axes.yaxis.set_major_formatter(PercentFormatter(1))
    axes.legend(title="class", ncols=1 if len(palette) < 4 else 2, columnspacing=0.8, handlelength=1.2)


def draw_confusion(axes: Axes, counts: pd.DataFrame) -> None:
    """For each `truth`, the `share` of its `rows` that got each `prediction`."""
    classes = list(dict.fromkeys(counts["truth"]))
    shares = counts.pivot(index="truth", columns="prediction", values="share").loc[classes, classes].to_numpy()
    totals = counts.groupby("truth")["rows"].sum()[classes]
    axes.pcolormesh(shares, cmap="Blues", vmin=0, vmax=1, edgecolors="white", lw=0.5)
    for (row, column), share in np.ndenumerate(shares if len(classes) <= MOST_ANNOTATED else []):
        colour = "white" if share > 0.55 else INK
        axes.text(column + 0.5, row + 0.5, f"{share:.0%}", ha="center", va="center", color=colour)
    names = tick_labels(classes, 14, 1)
    middles = np.arange(len(classes)) + 0.5
    axes.set_xticks(middles, names, rotation=90 if len(names) * max(map(len, names)) > 28 else 0)
    axes.set_yticks(middles, [f"{name} ({total:,.0f})" for name, total in zip(names, totals, strict=True)])
    axes.set(xlabel="predicted class", ylabel="true class (rows)", ylim=(len(classes), 0))
    axes.set_title("Confusion matrix" if len(classes) <= MOST_ANNOTATED else "Confusion (dark: most of a class)")
    axes.grid(visible=False)


def draw_agreement(axes: Axes, ranges: pd.DataFrame, target: str) -> None:
    """The mean `truth` against the mean `prediction`, with the spread of the residuals about it."""
    _with_spread(axes, ranges, ranges["prediction"])
    axes.axline((ranges["prediction"].mean(),) * 2, slope=1, color=GREY, lw=1, ls=":")
    _label(axes, "Truth against prediction (dotted: perfect)", target, wrapped(f"true {target}", 30, 2))


def draw_residuals(axes: Axes, ranges: pd.DataFrame, target: str) -> None:
    """The mean residual and its spread, against the mean `prediction`."""
    _with_spread(axes, ranges, 0.0)
    axes.axhline(0, color=GREY, lw=1, ls=":")
    _label(axes, "Residuals", target, "true − predicted")


def draw_errors(axes: Axes, bars: pd.DataFrame, target: str) -> None:
    """A histogram whose bars, `from` one value `to` another, have their `share` as their area. Long tails are cut."""
    widths = bars["to"] - bars["from"]
    axes.bar(bars["from"], bars["share"] / widths, widths, align="edge", color=BLUE, alpha=0.6, ec="white", lw=0.5)
    if len(bars) > 2:
        low, high = bars["to"].iloc[0], bars["from"].iloc[-1]
        axes.set_xlim(
            max(bars["from"].iloc[0], low - (high - low) / 4), min(bars["to"].iloc[-1], high + (high - low) / 4)
        )
    axes.axvline(0, color=GREY, lw=1, ls=":")
    axes.set(title="Distribution of the residuals", xlabel=wrapped(f"true − predicted {target}", 40, 2))
    axes.set(ylabel="density (area: share of the rows)", yticks=[])
    compact_ticks(axes.xaxis)


def _with_spread(axes: Axes, ranges: pd.DataFrame, base: pd.Series | float) -> None:
    """The residuals of each range of the prediction, above `base`."""
    places = ranges["prediction"]
    means = base + ranges["truth"] - places
    axes.plot(places, means, "o-", color=BLUE, ms=3.5, lw=1.2, label="mean")
    for ends_at, label, alpha in (("quartile", "middle half", 0.3), ("decile", "middle 80%", 0.12)):
        low, high = f"lower_{ends_at}", f"upper_{ends_at}"
        if ranges[low].notna().all():
            ends = (base + ranges[low], base + ranges[high])
            if len(ranges) > 1:
                axes.fill_between(places, *ends, color=BLUE, alpha=alpha, lw=0, label=label)
            else:
                axes.vlines(places, *ends, color=BLUE, alpha=alpha, lw=8, label=label)
    axes.legend(frameon=False, handlelength=1.2, labelspacing=0.2)


def _label(axes: Axes, title: str, target: str, ylabel: str) -> None:
    axes.set(title=title, xlabel=wrapped(f"predicted {target}", 40, 2), ylabel=ylabel)
    compact_ticks(axes.xaxis)
    compact_ticks(axes.yaxis)
