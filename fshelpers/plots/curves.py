"""Error against the number of features."""

from collections.abc import Iterable, Mapping

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from fshelpers.plots.style import canvas, colours, plain


def draw_curve(axes: Axes, curve: pd.DataFrame, label: str, colour: str, band: bool = True, x: str = "size") -> None:
    """A line through `error`, and a band of one `standard_error` on each side."""
    axes.plot(curve[x], curve["error"], "o-", ms=7 if len(curve) == 1 else 3.5, color=colour, label=plain(label))
    if band:
        low, high = (curve["error"] + sign * curve["standard_error"] for sign in (-1, 1))
        axes.fill_between(
            curve[x], low, high, color=colour, alpha=0.3 if len(curve) == 1 else 0.13, lw=8 if len(curve) == 1 else 0
        )


def size_axis(axes: Axes, sizes: Iterable[int], most: int = 17) -> None:
    """A logarithmic axis with a tick at each size that has room for its label."""
    ticks: list[int] = []
    distinct = sorted({size for size in sizes if size > 0}) or [1]
    for size in distinct:
        if not ticks or np.log(size / ticks[-1]) > np.log(distinct[-1]) / most:
            ticks.append(size)
    axes.set_xscale("log")
    axes.set_xticks(ticks, [str(size) for size in ticks])
    axes.minorticks_off()
    axes.set_xlabel("number of columns, k")


def error_curves(curves: Mapping[str, pd.DataFrame], title: str, ylabel: str = "held-out error") -> Figure:
    """One panel for each named result of `error_curve`, with a line for each model."""
    figure, panels = canvas(max(7.5, 3.2 * len(curves)), 3.8, ncols=len(curves), squeeze=False)
    palette = colours(model for curve in curves.values() for model in curve["model"])
    for axes, (name, curve) in zip(panels[0], curves.items(), strict=True):
        for model, rows in curve.groupby("model", sort=False):
            draw_curve(axes, rows, model, palette[model])
        size_axis(axes, curve["size"])
        axes.set_title(plain(name) if len(curves) > 1 else "")
    panels[0, 0].set_ylabel(ylabel)
    panels[0, 0].legend()
    figure.suptitle(f"{title} (band: one standard error)")
    return figure
