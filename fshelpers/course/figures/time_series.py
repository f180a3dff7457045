"""Figures for series and their forecasts."""

import pandas as pd
from matplotlib.figure import Figure
from matplotlib.ticker import LogLocator

from fshelpers.course.figures.regression import model_colours, selector_label
from fshelpers.plots.style import COLOURS, GREY, canvas, colours, plain


def plot_series(series: pd.Series | pd.DataFrame, title: str, label: str) -> Figure:
    """One or more series over time."""
    figure, axes = canvas(8.5, 2.8)
    frame = pd.DataFrame(series)
    for name, values in frame.items():
        axes.plot(values, linewidth=1.2, label=plain(name))
    axes.set(title=title, xlabel=_time_label(frame), ylabel=label)
    if frame.shape[1] > 1:
        axes.legend()
    return figure


def plot_lag_profile(profile: pd.DataFrame, title: str) -> Figure:
    """A panel of bars over the lags for each measure in the columns of `profile`."""
    figure, panels = canvas(8.5, 3.0, ncols=profile.shape[1], squeeze=False)
    for axes, (name, values) in zip(panels[0], profile.items(), strict=True):
        axes.bar(values.index, values, color=COLOURS["features"])
        axes.set(xlabel="lag (steps)", ylabel=name)
        axes.locator_params(axis="x", integer=True)
    figure.suptitle(title)
    return figure


def plot_chance_correlations(correlations: dict[str, pd.Series]) -> Figure:
    """A row of dots for the features, which come first, and one for each kind of probe."""
    figure, axes = canvas(7.5, 2.6)
    for number, (name, values) in enumerate(correlations.items()):
        axes.scatter(values, [name] * len(values), s=30, alpha=0.5, color=COLOURS["probes" if number else "features"])
    axes.set(title="Correlations that arise by chance", xlabel="correlation with the target")
    axes.set(xlim=(-1, 1), ylim=(len(correlations) - 0.5, -0.5))
    return figure


def plot_forecasts(truth: pd.Series, forecasts: pd.DataFrame, title: str, label: str) -> Figure:
    """Each model's forecasts, in a panel of their own, over the series that they aim at."""
    palette = model_colours(forecasts.columns)
    figure, panels = canvas(8.5, 0.9 + 1.2 * len(palette), nrows=len(palette), sharex=True, sharey=True, squeeze=False)
    for axes, (name, colour) in zip(panels[:, 0], palette.items(), strict=True):
        axes.fill_between(truth.index, truth, color=GREY, alpha=0.45, lw=0, label="truth")
        axes.plot(forecasts[name], color=colour, linewidth=1.6, label=name)
        axes.legend(loc="center left", bbox_to_anchor=(1, 0.5), frameon=False)
    panels[0, 0].set_title(title)
    panels[-1, 0].set_xlabel(_time_label(truth))
    figure.supylabel(label, fontsize="medium")
    return figure


def plot_forecast_errors(errors: pd.Series, naive: float, title: str, label: str) -> Figure:
    """`errors` is indexed by selector, model and fold. Each model has a panel, and each selector a line of it."""
    rows = errors.rename("error").reset_index()
    palette, models = colours(rows["selector"]), rows.groupby("model", sort=False)
    figure, panels = canvas(8.5, 0.9 + 1.35 * models.ngroups, nrows=models.ngroups, sharex=True, squeeze=False)
    for axes, (model, own) in zip(panels[:, 0], models, strict=True):
        for place, (selector, colour) in enumerate(palette.items()):
            periods = own.loc[own["selector"] == selector, "error"]
            axes.scatter(periods, [place] * len(periods), marker="|", s=70, color=colour, lw=1)
            axes.scatter(periods.mean(), place, s=60, color=colour, edgecolor="white", zorder=3)
        axes.axvline(naive, color=GREY, linestyle="--")
        axes.set_yticks(range(len(palette)), [selector_label(name) for name in palette])
        axes.set(title=model, ylim=(len(palette) - 0.5, -0.5))
    panels[-1, 0].set(xlabel=f"{label}, on a logarithmic scale", xscale="log")
    panels[-1, 0].xaxis.set_major_locator(LogLocator(subs=(1, 1.5, 2, 3, 5, 7)))
    panels[-1, 0].xaxis.set_major_formatter("{x:g}")
    panels[-1, 0].minorticks_off()
    figure.suptitle(f"{title} (dot: the mean; tick: one test period; dashed: persistence)")
    return figure


def _time_label(series: pd.Series | pd.DataFrame) -> str:
    return plain(series.index.name or "time")
