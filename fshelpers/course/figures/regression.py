"""Figures for a numeric target."""

from collections.abc import Iterable

import numpy as np
import pandas as pd
import seaborn as sns
from matplotlib.figure import Figure

from fshelpers.models.fold import ALL_COLUMNS
from fshelpers.plots.style import COLOURS, INK, WINE, canvas, colours, plain


def model_colours(names: Iterable[str]) -> dict[str, str]:
    """SVR has the SVM's colour, and no other model borrows that of a network that is absent."""
    distinct = list(dict.fromkeys(names))
    palette = colours(["MLP", "RBF", "SVM", *distinct]) | {"SVR": COLOURS["SVM"], "linear": WINE}
    return {name: palette[name] for name in distinct}


def selector_label(name: str) -> str:
    """What a figure calls a selector of an evaluation."""
    return "all features" if name == ALL_COLUMNS else name


def plot_against_target(X: pd.DataFrame, y: pd.Series, title: str) -> Figure:
    """The target against each feature, a panel for each."""
    figure, panels = canvas(1.5 * X.shape[1] + 0.5, 2.5, ncols=X.shape[1], sharey=True, squeeze=False)
    for axes, (name, values) in zip(panels[0], X.items(), strict=True):
        axes.scatter(values, y, s=6, alpha=0.6, linewidth=0, color=COLOURS["features"])
        axes.set_xlabel(plain(name))
    panels[0, 0].set_ylabel(f"target {plain(y.name)}")
    figure.suptitle(title)
    return figure


def plot_model_scores(summary: pd.DataFrame, title: str) -> Figure:
    """Each model's R² with its interval, for each selector in the `summary` of an evaluation."""
    figure, axes = canvas(7.5, 3.8)
    shown = summary[summary["selector"] != "guessing"]
    models, palette = list(shown["model"].unique()), colours(shown["selector"])
    for number, (name, rows) in enumerate(shown.groupby("selector", sort=False)):
        places = rows["model"].map(models.index) + 0.14 * (number - (len(palette) - 1) / 2)
        bars = [rows["score"] - rows["low"], rows["high"] - rows["score"]]
        label = f"{selector_label(name)} ({rows['size'].mean():.3g})"
        axes.errorbar(places, rows["score"], bars, fmt="o", capsize=3, color=palette[name], label=label)
    axes.axhline(0, color=COLOURS["guessing"], linestyle=":")
    axes.set_xticks(range(len(models)), models)
    axes.set(title=plain(title, 60), xlabel="model", ylabel="held-out R², with its 95% interval")
    axes.set_xlim(-0.5, len(models) - 0.5)
    axes.legend(title="selector (features kept)", loc="upper left", bbox_to_anchor=(1, 1), frameon=False)
    return figure


def plot_predictions(predictions: pd.DataFrame, target: object) -> Figure:
    """Held-out predictions against the truth, a panel for each model."""
    palette = model_colours(predictions["model"])
    figure, panels = canvas(2.3 * len(palette) + 0.4, 3.1, ncols=len(palette), sharex=True, sharey=True, squeeze=False)
    for axes, (name, rows) in zip(panels[0], predictions.groupby("model", sort=False), strict=True):
        axes.scatter(rows["truth"], rows["prediction"], s=8, alpha=0.5, linewidth=0, color=palette[name])
        axes.axline((rows["truth"].mean(),) * 2, slope=1, color=INK, linewidth=1)
        axes.set(title=name, xlabel=f"true {plain(target, 20)}")
    panels[0, 0].set_ylabel(f"predicted {plain(target, 20)}")
    figure.suptitle("Held-out predictions; a perfect model would follow the line")
    return figure


def plot_choices(frequency: pd.DataFrame, title: str, label: str) -> Figure:
    """The `frequency` of an evaluation as a strip for each selector, with the features in the table's order."""
    figure, axes = canvas(8.5, 1.5 + 0.4 * frequency.shape[1])
    names = [plain(name).removeprefix("lag_") for name in frequency.index]
    shares = pd.DataFrame(np.asarray(frequency).T, frequency.columns, names)
    sns.heatmap(shares, vmin=0, vmax=1, cmap="Blues", linewidths=1, cbar_kws={"label": "share of folds"}, ax=axes)
    axes.tick_params(axis="y", rotation=0)
    axes.set(title=title, xlabel=label, ylabel="")
    return figure
