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
    """For each method, a bar of its `true` findings and one of its `false` ones."""
    figure, axes = canvas(7.5, 3.6)
    places = np.arange(len(counts))
    for shift, (name, colour) in zip((-0.2, 0.2), {"true": BLUE, "false": ORANGE}.items(), strict=True):
        label = "planted" if name == "true" else "not planted"
        axes.bar_label(axes.barh(places + shift, counts[name], 0.4, color=colour, label=label), padding=3)
    axes.set_yticks(places, counts.index)
    axes.invert_yaxis()
    axes.set(xlabel="Features or clusters found", title=f"What each method finds, with {planted} features planted")
    axes.legend(loc="lower right")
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
