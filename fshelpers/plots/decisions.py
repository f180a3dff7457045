"""What flagging rows by their probability achieves. Each function draws the `curves` of one class."""

import pandas as pd
from matplotlib.axes import Axes
from matplotlib.ticker import PercentFormatter

from fshelpers.plots.style import BLUE, GREY, INK, ORANGE

LEAST_SHARE_FOR_LIFT = 0.02  # the lift of fewer rows is mostly noise


def draw_gains(axes: Axes, curves: pd.DataFrame, rule: tuple[float, float]) -> None:
    """The `sensitivity` against the share `flagged`. `rule` is the saved rule's point."""
    axes.plot([0, 1], [0, 1], ":", color=GREY, label="at random")
    axes.plot(curves["flagged"], curves["sensitivity"], color=BLUE, label="by the model")
    _mark(axes, *rule)
    axes.set(title="Gains", xlabel="share of the rows flagged, likeliest first", ylabel="share of the positives found")
    axes.yaxis.set_major_formatter(PercentFormatter(1))


def draw_lift(axes: Axes, curves: pd.DataFrame, rule: tuple[float, float]) -> None:
    """How many times as common the positives are among the flagged rows as among all."""
    shown = curves[curves["flagged"] >= min(LEAST_SHARE_FOR_LIFT, curves["precision"].iloc[-1])]
    axes.axhline(1, ls=":", color=GREY, label="at random")
    axes.plot(shown["flagged"], shown["lift"], color=BLUE, label="by the model")
    _mark(axes, rule[0], rule[1] / (rule[0] or float("nan")))
    axes.set(title="Lift", xlabel="share of the rows flagged, likeliest first", ylabel="times as many positives")
    axes.set_ylim(bottom=0)


def draw_net_benefit(axes: Axes, curves: pd.DataFrame, threshold: float | None) -> None:
    """The decision curve of Vickers and Elkin (2006), beside flagging every row and flagging none."""
    rate = curves["precision"].iloc[-1]
    shown = curves[curves["threshold"] < 1]
    thresholds = shown["threshold"]
    axes.axhline(0, ls=":", color=GREY, label="flag none")
    axes.plot(thresholds, rate - (1 - rate) * thresholds / (1 - thresholds), "--", color=ORANGE, label="flag all")
    axes.plot(thresholds, shown["net_benefit"], color=BLUE, label="by the model")
    if threshold is not None:
        axes.axvline(threshold, color=INK, lw=0.8, label="the saved rule")
    axes.set(title="Net benefit", xlabel="threshold on the probability", ylabel="net positives found, for each row")
    axes.set(ylim=(-0.2 * rate, 1.1 * rate), xlim=(0, None))
    axes.xaxis.set_major_formatter(PercentFormatter(1))
    axes.legend(handlelength=1.6, labelspacing=0.2)


def _mark(axes: Axes, flagged: float, value: float) -> None:
    axes.plot(flagged, value, "o", color=INK, ms=5, label="the saved rule")
    axes.set_xlim(-0.02, 1.02)
    axes.xaxis.set_major_formatter(PercentFormatter(1))
    axes.legend(handlelength=1.6, labelspacing=0.2)
