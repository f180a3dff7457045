"""What a fitted selector found: the figure behind its `plot` method."""

from collections.abc import Callable, Hashable
from typing import Any

import matplotlib.pyplot as plt
import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.ticker import MaxNLocator

from fshelpers.core.messages import plural
from fshelpers.core.types import Estimator
from fshelpers.plots.bars import MOST_BARS, draw_bars, name_the_rows
from fshelpers.plots.curves import size_axis
from fshelpers.plots.labels import shortened, wrapped
from fshelpers.plots.style import BLUE, GREY, INK, ORANGE

MOST_NAMED = 8
RING: dict[str, Any] = {"marker": "o", "ms": 13, "mfc": "none", "mec": INK, "mew": 1.8, "ls": "", "label": "kept"}


def plot_selector(selector: Estimator, kept: list[Hashable], ax: Axes | None = None) -> Axes:
    """Draw the selector's `history_` in the way that suits its class. `kept` are the names that it chose."""
    axes = ax or plt.subplots(figsize=(7.5, 5), layout="constrained")[1]
    known = [DRAWINGS[kind.__name__] for kind in type(selector).__mro__ if kind.__name__ in DRAWINGS]
    draw = known[0] if known and len(selector.history_) else _any_history
    subtitle = draw(axes, selector, kept)
    title = f"{type(selector).__name__} kept {len(kept):,} of {plural(selector.n_features_in_, 'feature')}"
    axes.set_title(f"{title}\n{wrapped(subtitle, 52, 4)}" if subtitle else title)
    return axes


def _named(kept: list[Hashable]) -> str:
    """For a figure whose axes do not name the features."""
    more = f" and {len(kept) - MOST_NAMED:,} more" if len(kept) > MOST_NAMED else ""
    return ", ".join(shortened(kept[:MOST_NAMED], 24)) + more


def _bars(axes: Axes, steps: pd.DataFrame, column: str, label: str, kept: list[Hashable]) -> str:
    shown = steps.head(MOST_BARS)
    draw_bars(axes, shown["feature"].tolist(), shown[column], shown["feature"].isin(kept))
    axes.set_xlabel(label)
    return f"The first {MOST_BARS} are shown" if len(steps) > MOST_BARS else ""


def _mrmr(axes: Axes, selector: Estimator, kept: list[Hashable]) -> str:
    steps = selector.history_.head(MOST_BARS)
    places = name_the_rows(axes, steps["feature"].tolist())
    axes.barh(places - 0.2, steps["relevance"], height=0.4, color=BLUE, label="relevance")
    axes.barh(places + 0.2, steps["redundancy"], height=0.4, color=ORANGE, label="redundancy")
    axes.set(xlabel="mutual information (bits)", ylabel="in the order of choice")
    axes.legend()
    return f"The first {MOST_BARS} are shown" if len(selector.history_) > MOST_BARS else ""


def _joint_mi(axes: Axes, selector: Estimator, kept: list[Hashable]) -> str:
    steps = selector.history_
    last = max(MOST_BARS, int(np.argmax(steps["chosen"])) + 1)
    steps = steps.iloc[last - MOST_BARS : last]
    moves = [f"{step.action} {', '.join(map(str, step.features))}" for step in steps.itertuples()]
    places = name_the_rows(axes, moves)
    axes.plot(steps["joint_information"], places, "o-", color=BLUE)
    axes.plot(steps["joint_information"][steps["chosen"]], places[steps["chosen"]], **RING)
    axes.set(xlabel="joint information of the set after each step (bits)")
    axes.legend()
    return ""


def _probe(axes: Axes, selector: Estimator, kept: list[Hashable]) -> str:
    return _bars(axes, selector.history_, "relevance", "relevance index", kept)


def _conditional(axes: Axes, selector: Estimator, kept: list[Hashable]) -> str:
    steps = selector.history_.sort_values(["cluster", "probability"], ascending=[True, False])
    shown = steps.head(MOST_BARS)
    shared = shown["cluster"].notna() & shown["cluster"].duplicated(keep=False)
    names = [
        f"{step.feature} (cluster {step.cluster:.0f})" if in_cluster else step.feature
        for step, in_cluster in zip(shown.itertuples(), shared, strict=True)
    ]
    draw_bars(axes, names, shown["probability"], shown["feature"].isin(kept))
    axes.set(xlabel="probability that the feature adds to the others", xlim=(0, 1))
    return f"The first {MOST_BARS} are shown" if len(steps) > MOST_BARS else ""


def _gram_schmidt(axes: Axes, selector: Estimator, kept: list[Hashable]) -> str:
    return _bars(axes, selector.history_, "cos2", "share of the remaining variance explained (cos²)", kept)


def _stepwise(axes: Axes, selector: Estimator, kept: list[Hashable]) -> str:
    added = selector.history_.query("action == 'add'").drop_duplicates("feature", keep="last")
    return _bars(axes, added.assign(gain=1 - added["wilks"]), "gain", "1 − partial Wilks' Λ, on entry", kept)


def _sensitivity(axes: Axes, selector: Estimator, kept: list[Hashable]) -> str:
    last_seen = selector.history_.drop_duplicates("feature", keep="last")
    steps = last_seen.sort_values(["round", "sensitivity"], ascending=False)
    return _bars(axes, steps, "sensitivity", "sensitivity in the feature's last round", kept)


def _by_size(axes: Axes, sizes: pd.Series, errors: pd.Series, chosen: pd.Series, style: str) -> None:
    axes.plot(sizes, errors, style, color=BLUE, alpha=0.7, label="tried")
    axes.plot(sizes[chosen], errors[chosen], **RING)
    axes.set(xlabel="number of features", ylabel="error on the search's held-out rows")
    axes.xaxis.set_major_locator(MaxNLocator(integer=True))
    axes.legend()


def _bfsw(axes: Axes, selector: Estimator, kept: list[Hashable]) -> str:
    tried = selector.history_
    _by_size(axes, tried["n_features"], tried["error"], tried["best"], "o")
    return _named(kept)


def _hvs(axes: Axes, selector: Estimator, kept: list[Hashable]) -> str:
    tried = selector.history_
    _by_size(axes, tried["size"], tried["error"], tried["chosen"], "o-")
    return _named(kept)


def _genetic(axes: Axes, selector: Estimator, kept: list[Hashable]) -> str:
    generations = selector.history_
    axes.plot(generations["generation"], generations["best_fitness"], "o-", color=BLUE, label="best set")
    axes.plot(generations["generation"], generations["mean_fitness"], color=GREY, label="mean of the population")
    axes.set(xlabel="generation", ylabel="fitness")
    axes.legend()
    return _named(kept)


def _auto(axes: Axes, selector: Estimator, kept: list[Hashable]) -> str:
    tried = selector.history_.query("size > 0")
    best = tried.sort_values("score", ascending=False).drop_duplicates("size").sort_values("size")
    margin = best["standard_error"]
    axes.plot(best["size"], best["score"], "o-", color=BLUE, label="best of each size, ± one standard error")
    axes.fill_between(best["size"], best["score"] - margin, best["score"] + margin, color=BLUE, alpha=0.15, lw=0)
    if (chosen := tried["chosen"]).any():
        axes.plot(tried["size"][chosen], tried["score"][chosen], **RING)
    size_axis(axes, best["size"])
    axes.set(xlabel="number of features", ylabel="inner validation score (optimistic)")
    axes.legend()
    return _named(kept)


def _any_history(axes: Axes, selector: Estimator, kept: list[Hashable]) -> str:
    """For a user's own selector: the first figure that its history gives for each feature, or else the kept names."""
    steps = selector.history_
    figures = steps.select_dtypes("float").columns
    if "feature" in steps and len(steps) and len(figures):
        return _bars(axes, steps, figures[0], wrapped(figures[0], 60), kept)
    places = name_the_rows(axes, kept[:MOST_BARS])
    axes.plot(places + 1, places, "o", color=BLUE)
    axes.set_xlabel("place in the order of choice")
    axes.xaxis.set_major_locator(MaxNLocator(integer=True))
    return "" if kept else selector.reason_


DRAWINGS: dict[str, Callable[[Axes, Any, list[Any]], str]] = {
    "AutoSelector": _auto,
    "BFSWSelector": _bfsw,
    "ConditionalSelector": _conditional,
    "GeneticSelector": _genetic,
    "GramSchmidtSelector": _gram_schmidt,
    "HVSSelector": _hvs,
    "JointMISelector": _joint_mi,
    "MRMRSelector": _mrmr,
    "ProbeSelector": _probe,
    "SensitivitySelector": _sensitivity,
    "StepwiseLDASelector": _stepwise,
}
