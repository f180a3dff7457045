"""Figures of scikit-learn's own selectors: penalised coefficients, elimination and importances."""

from collections.abc import Mapping, Sequence

import numpy as np
import pandas as pd
from matplotlib.figure import Figure

from fshelpers.plots.style import BLUE, GREY, INK, canvas, colours


def coefficient_paths(paths: Mapping[str, pd.DataFrame], useful: Sequence[str]) -> Figure:
    """A panel for each method, from a frame of penalties by features. Those that are not `useful` are grey."""
    figure, panels = canvas(9.5, 3.7, ncols=len(paths), sharey=True)
    for axes, (method, path) in zip(panels, paths.items(), strict=True):
        for name, colour in colours(useful).items():
            axes.plot(path[name], color=colour, lw=2, label=name)
        noise = axes.plot(path.drop(columns=list(useful)), color=GREY, lw=0.8, zorder=1)
        noise[0].set_label("noise")
        axes.set(title=method, xscale="log", xlabel="strength of the penalty, α")
    panels[0].set_ylabel("coefficient of the standardised feature")
    figure.legend(*panels[0].get_legend_handles_labels(), loc="outside right center", frameon=False)
    figure.suptitle("Each coefficient along the path")
    return figure


def substitutes(coefficients: Mapping[str, pd.DataFrame]) -> Figure:
    """Two features' coefficients against each other, with a dot for each refit and a colour for each method."""
    figure, axes = canvas(6.2, 4.4)
    for method, colour in colours(coefficients).items():
        pairs = coefficients[method]
        axes.scatter(*pairs.to_numpy().T, color=colour, alpha=0.6, lw=0, label=method)
    axes.set(xlabel=f"coefficient of {pairs.columns[0]}", ylabel=f"coefficient of {pairs.columns[1]}", aspect="equal")
    axes.set_title("Two substitutes, refitted on resampled rows")
    axes.legend()
    return figure


def elimination_curve(results: Mapping[str, np.ndarray]) -> Figure:
    """The `cv_results_` of an `RFECV` that scores by R²."""
    figure, axes = canvas(7.5, 3.4)
    sizes, mean, spread = results["n_features"], results["mean_test_score"], results["std_test_score"]
    axes.plot(sizes, mean, "o-", color=BLUE)
    axes.fill_between(sizes, mean - spread, mean + spread, color=BLUE, alpha=0.15, lw=0)
    axes.axvline(sizes[mean.argmax()], color=INK, ls="--", label="the size that is chosen")
    axes.set(title="Recursive elimination (band: standard deviation over the folds)", xticks=sizes)
    axes.set(xlabel="number of features, k", ylabel="validation R²")
    axes.legend(loc="lower right")
    return figure


def importance_panels(importances: pd.DataFrame, useful: Sequence[str], title: str) -> Figure:
    """A panel of bars for each measure in a frame of features by measures."""
    figure, panels = canvas(9, 1.4 + 0.23 * len(importances), ncols=importances.shape[1], sharey=True)
    shades = np.where(importances.index.isin(useful), BLUE, GREY)
    for axes, (measure, values) in zip(panels, importances.items(), strict=True):
        axes.barh(values.index, values, color=shades)
        axes.axvline(0, color=INK, lw=0.8)
        axes.set_xlabel(str(measure))
        axes.grid(axis="y", visible=False)
    panels[0].invert_yaxis()
    figure.suptitle(f"{title} (blue: the feature affects the target)")
    return figure
