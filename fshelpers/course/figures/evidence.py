"""Figures of lesson 12."""

import numpy as np
import pandas as pd
from matplotlib.figure import Figure

from fshelpers.plots.style import BLUE, GREY, INK, ORANGE, canvas, plain

PLACES = {
    "wrinkles": (0, 1),
    "age": (1, 2),
    "marker": (3, 2),
    "copy": (4, 1),
    "severity": (2, 1),
    "fever": (2, 0),
    "aspirin": (3.6, 0),
}
ARROWS = [
    ("age", "wrinkles"),
    ("age", "severity"),
    ("marker", "severity"),
    ("marker", "copy"),
    ("severity", "fever"),
    ("aspirin", "fever"),
]


def clinic_graph() -> Figure:
    """What causes what in the lesson's simulated clinic."""
    figure, axes = canvas(5.5, 2.8)
    boxes = {}
    for name, place in PLACES.items():
        box = {"boxstyle": "round,pad=0.4", "facecolor": ORANGE if name == "severity" else "white", "edgecolor": INK}
        boxes[name] = axes.text(*place, name, ha="center", va="center", bbox=box).get_bbox_patch()
    for cause, effect in ARROWS:
        arrow = {"arrowstyle": "-|>", "color": INK, "patchA": boxes[cause], "patchB": boxes[effect]}
        axes.annotate("", PLACES[effect], PLACES[cause], arrowprops=arrow)
    axes.set(xlim=(-0.6, 4.6), ylim=(-0.3, 2.3), title="What causes what in the clinic; severity is the target")
    axes.set_axis_off()
    return figure


def discoveries_by_method(counts: pd.DataFrame, planted: int) -> Figure:
    """For each method, its `true` discoveries and its `false` ones, on scales of their own."""
    figure, (true, false) = canvas(8.5, 3.2, ncols=2, sharey=True)
    true.bar_label(true.barh(counts.index, counts["true"], color=BLUE), padding=3)
    true.set(title="Planted", xlabel="features or clusters", xlim=(0, planted + 0.9))
    false.bar_label(false.barh(counts.index, counts["false"], color=ORANGE), padding=3)
    false.set(title="Not planted", xlabel="features or clusters (logarithmic above 1)")
    false.set_xscale("symlog", linthresh=1, linscale=0.4)
    false.set_xlim(0, 3 * counts["false"].max() + 1)
    false.xaxis.set_major_formatter("{x:g}")
    true.invert_yaxis()
    figure.suptitle(f"What each method finds, with {planted} features planted")
    return figure


def intervals(tables: dict[str, pd.DataFrame]) -> Figure:
    """Odds ratios with their intervals, from tables of effects of the same features."""
    figure, axes = canvas(7.5, 3.4)
    for number, ((label, table), colour) in enumerate(zip(tables.items(), (ORANGE, BLUE), strict=True)):
        places = np.arange(len(table)) + 0.25 * (number - 0.5)
        axes.hlines(places, table["low"], table["high"], color=colour)
        axes.plot(table["estimate"], places, "o", color=colour, label=label)
    axes.axvline(1, color=GREY)
    axes.set_yticks(np.arange(len(table)), [plain(name) for name in table.index])
    axes.set(xscale="log", xlabel="Odds ratio for one standard deviation, with its 95% interval")
    axes.xaxis.set_major_formatter("{x:g}")
    axes.xaxis.set_minor_formatter("")
    axes.set_xticks([0.25, 0.5, 1, 2, 4])
    axes.set_title("The best features for a shuffled target; every true ratio is 1")
    figure.legend(loc="outside lower center", ncols=2)
    return figure
