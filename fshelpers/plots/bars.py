"""One bar for each named feature."""

from collections.abc import Hashable, Sequence
from typing import Any

import numpy as np
from matplotlib.axes import Axes

from fshelpers.plots.labels import compact_ticks, tick_labels
from fshelpers.plots.style import COLOURS, INK

MOST_BARS = 25


def name_the_rows(axes: Axes, names: Sequence[Hashable]) -> np.ndarray:
    """Put the names down the vertical axis, the first at the top, and return their places."""
    places = np.arange(len(names))
    axes.set_yticks(places, tick_labels(names))
    axes.set_ylim(max(len(names), 1) - 0.5, -0.5)
    axes.grid(axis="y", visible=False)
    return places


def draw_bars(axes: Axes, names: Sequence[Hashable], values: Any, kept: Any = None, ends: Any = None) -> None:
    """Bars that are blue where `kept`, which by default is everywhere. `ends` are the lows and highs of intervals."""
    places = name_the_rows(axes, names)
    values = np.asarray(values, dtype=float)
    kept = np.ones(len(values), dtype=bool) if kept is None else np.asarray(kept, dtype=bool)
    for rows, label, colour in ((kept, "kept", COLOURS["kept"]), (~kept, "not kept", COLOURS["dropped"])):
        if rows.any():
            axes.barh(places[rows], values[rows], color=colour, label=label, height=0.7, lw=0)
    if ends is not None:
        axes.hlines(places, *ends, color=INK, lw=1.2)
    if not kept.all():
        axes.legend(loc="lower right")
    compact_ticks(axes.xaxis)


def height_for(names: Sequence[Hashable]) -> float:
    """The inches that a figure needs for a bar of each name."""
    lines = max((label.count("\n") + 1 for label in tick_labels(names)), default=1)
    return 1.3 + len(names) * (0.07 + 0.16 * lines)
