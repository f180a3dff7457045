"""How the target varies with each kept column."""

from collections.abc import Mapping

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from fshelpers.plots.style import BLUE, GREY, canvas, colours, plain


def target_profiles(profiles: Mapping[str, pd.DataFrame], title: str) -> Figure:
    """A panel for each named result of `target_profile`."""
    across = min(len(profiles), 3)
    down = -(-len(profiles) // across)
    figure, panels = canvas(
        max(6, 3.1 * across), 0.6 + 2.3 * down, nrows=down, ncols=across, squeeze=False, sharex=True
    )
    for number, axes in enumerate(panels.flat):
        if number >= len(profiles):
            axes.remove()
            continue
        name, profile = list(profiles.items())[number]
        (_stack if profile.columns.name == "share of the rows" else _points)(axes, profile)
        axes.set_yticks(range(len(profile)), [plain(label, 23) for label in profile.index], fontsize=8)
        axes.set_title(plain(name, 28), fontsize=10)
        axes.tick_params(labelbottom=True)
        axes.set_ylim(len(profile) - 0.5, -0.5)
        if number >= len(profiles) - across:
            axes.set_xlabel(plain(profile.columns.name))
    handles, labels = panels[0, 0].get_legend_handles_labels()
    if handles:
        figure.legend(handles, labels, loc="outside lower center", ncols=4, frameon=False, title="class")
    figure.suptitle(title)
    return figure


def _points(axes: Axes, profile: pd.DataFrame) -> None:
    spots = np.arange(len(profile))
    axes.hlines(spots, profile["low"], profile["high"], color=BLUE, alpha=0.4, lw=3)
    axes.plot(profile["mean"], spots, "o", color=BLUE, ms=5)


def _stack(axes: Axes, profile: pd.DataFrame) -> None:
    palette = colours(profile.columns.drop("(other)", errors="ignore")) | {"(other)": GREY}
    for label, start in (profile.cumsum(axis=1) - profile).items():
        axes.barh(range(len(profile)), profile[label], left=start, color=palette[label], label=plain(label, 20), lw=0)
    axes.set_xlim(0, 1)
    axes.grid(visible=False)
