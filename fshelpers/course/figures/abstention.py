"""Figures of a classifier that may decline to answer."""

from collections.abc import Mapping

import numpy as np
import pandas as pd
from matplotlib.figure import Figure
from matplotlib.ticker import PercentFormatter

from fshelpers.plots.curves import draw_curve
from fshelpers.plots.style import COLOURS, GREY, INK, canvas, colours


def abstention_curves(curves: Mapping[str, pd.DataFrame], coverage: float) -> Figure:
    """Error against coverage for each way of abstaining, with a line at one `coverage`."""
    figure, axes = canvas(8.5)
    palette = colours(curves)
    for name, curve in curves.items():
        draw_curve(axes, curve, name, palette[name], x="coverage")
    axes.axvline(coverage, color=INK, ls=":", label="coverage of the band")
    axes.set(title="Error among the answered rows (band: one standard error)", ylim=(0, None))
    axes.set(xlabel="coverage: share of the rows that are answered", ylabel="error")
    axes.xaxis.set_major_formatter(PercentFormatter(1))
    figure.legend(loc="outside right center", frameon=False)
    return figure


def abstention_band(output: np.ndarray, wrong: np.ndarray, low: float, high: float) -> Figure:
    """Right and wrong answers by the fractional part of the output, with the band that is declined."""
    figure, axes = canvas(7.5, 3.6)
    fraction = output % 1
    answered = (fraction < low) | (fraction > high)
    axes.hist(
        [fraction[wrong], fraction[~wrong]],
        bins=np.linspace(0, 1, 21),
        stacked=True,
        color=[COLOURS["probes"], COLOURS["kept"]],
        label=["wrong", "right"],
    )
    axes.axvspan(low, high, color=GREY, alpha=0.3, label="declined")
    error = f"{wrong[answered].mean():.1%}" if answered.any() else "no"
    axes.set_title(f"Answering {answered.mean():.0%} of the rows, with {error} error ({wrong.mean():.1%} on all)")
    axes.set(xlabel="fractional part of the output", ylabel="held-out rows")
    figure.legend(loc="outside right center", frameon=False)
    return figure
