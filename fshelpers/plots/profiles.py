"""How the target varies with one feature, which lies along the horizontal axis."""

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.ticker import PercentFormatter

from fshelpers.plots.labels import compact_ticks, tick_labels, wrapped
from fshelpers.plots.style import BLUE, GREY, ORANGE, colours

LONGEST_BAR = 1.0  # beyond the points, as a share of their range
CHARACTERS_ACROSS = 42
CHARACTERS_BESIDE_A_LEGEND = 28


def draw_profile(
    axes: Axes, profile: pd.DataFrame, title: str, measure: str, span: tuple[float, float], are_shares: bool
) -> None:
    """Draw one feature's rows of `report.profiles.target_profile`. `measure` names the vertical axis.

    That covers the `span`, so that the figures of a study can be compared.
    """
    if profile["class"].nunique() > 1:
        _stacked(axes, profile)
    elif profile["middle"].notna().any():
        _along_a_scale(axes, profile)
    else:
        _points(axes, _name_the_groups(axes, profile), profile, "o")
    axes.set(title=wrapped(title, 34), ylabel=wrapped(measure, 28, 2))
    compact_ticks(axes.yaxis)
    axes.set_ylim(*span)
    if are_shares:
        axes.yaxis.set_major_formatter(PercentFormatter(1))


def shared_span(profiles: pd.DataFrame) -> tuple[float, float]:
    """A vertical axis for them all. It may cut the bar of a small group, which would flatten every figure."""
    if profiles["class"].nunique() > 1:
        return 0.0, 1.0
    values, (low, high) = profiles["value"], profiles.iloc[:, -2:].to_numpy(dtype=float).T
    room = max(LONGEST_BAR * (values.max() - values.min()), np.nanmedian(high - low)) or 1.0
    bottom = min(max(np.nanmin(low), values.min() - room), values.min()) - room / 20
    top = max(min(np.nanmax(high), values.max() + room), values.max()) + room / 20
    return 0.0 if "low" in profiles else bottom, top  # a share or a rate begins at 0


def _points(axes: Axes, places: np.ndarray, profile: pd.DataFrame, style: str) -> None:
    low, high = profile.iloc[:, -2:].to_numpy(dtype=float).T  # an interval, or the quartiles
    axes.vlines(places, low, high, color=BLUE, alpha=0.35, lw=3)
    axes.plot(places, profile["value"], style, color=BLUE, ms=4.5, lw=1.2, clip_on=False)


def _along_a_scale(axes: Axes, profile: pd.DataFrame) -> None:
    """Each range at its median. The rows without a value have no place there, and are a level line."""
    ranges = profile.dropna(subset="middle")
    _points(axes, ranges["middle"].to_numpy(), ranges, "o-")
    compact_ticks(axes.xaxis)
    fewest, most = ranges["rows"].min(), ranges["rows"].max()
    counts = f"{most:,}" if fewest == most else f"{fewest:,} to {most:,}"
    axes.set_xlabel(f"median of each range ({counts} rows)")
    for missing in profile[profile["middle"].isna()].itertuples():
        axes.axhline(missing.value, color=ORANGE, ls="--", lw=1.2, label=f"missing ({missing.rows:,})")
        axes.legend()


def _name_the_groups(axes: Axes, groups: pd.DataFrame, across: int = CHARACTERS_ACROSS) -> np.ndarray:
    """Level labels with their counts: upright where each word fits, and otherwise on their side."""
    room = across // len(groups)
    counts = [f"({rows:,})" for rows in groups["rows"]]
    words = [word for label in [*groups["group"], *counts] for word in label.split()]
    places = np.arange(len(groups))
    if max(map(len, words)) <= room and groups["group"].str.len().max() <= 2.5 * room:
        labels = tick_labels(groups["group"], room, 3)
        axes.set_xticks(places, [f"{label}\n{count}" for label, count in zip(labels, counts, strict=True)])
    else:
        labels = tick_labels(groups["group"], 20, 2)
        axes.set_xticks(places, [f"{label} {count}" for label, count in zip(labels, counts, strict=True)], rotation=90)
    axes.set(xlim=(-0.5, len(groups) - 0.5), xlabel="value (rows)")
    axes.grid(axis="x", visible=False)
    return places


def _stacked(axes: Axes, profile: pd.DataFrame) -> None:
    places = _name_the_groups(axes, profile.drop_duplicates("group"), CHARACTERS_BESIDE_A_LEGEND)
    classes = list(dict.fromkeys(profile["class"]))
    palette = colours(classes) | {"(other)": GREY}
    bottom = np.zeros(len(places))
    for label, name in zip(classes, tick_labels(classes, 13, 3), strict=True):
        heights = profile.loc[profile["class"] == label, "value"].to_numpy()
        axes.bar(places, heights, bottom=bottom, color=palette[label], label=name, lw=0)
        bottom = bottom + heights
    axes.legend(title="class", loc="upper left", bbox_to_anchor=(1, 1), frameon=False, handlelength=0.8, borderpad=0)
    axes.grid(visible=False)


def draw_curve(axes: Axes, curve: pd.DataFrame, feature: str, span: tuple[float, float]) -> None:
    """The `value` that a feature adds to a model's `sum` at each `knot`, on an axis that covers the `span`."""
    axes.axhline(0, color=GREY, lw=1, ls=":")
    axes.plot(curve["knot"], curve["value"], "o-", color=BLUE, ms=3)
    margin = 0.05 * (span[1] - span[0]) or 1.0
    axes.set(title=wrapped(f"The curve of {feature}", 38, 2), xlabel=wrapped(feature, 44, 2))
    axes.set(ylabel=f"adds to {curve['sum'].iloc[0]}", ylim=(span[0] - margin, span[1] + margin))
    compact_ticks(axes.xaxis)
    compact_ticks(axes.yaxis)
