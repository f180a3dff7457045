"""Figures of errors that were measured split by split: a frame with `table`, `model`, `size`, `training` and `test`."""

from math import inf

import pandas as pd
import seaborn as sns
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.ticker import PercentFormatter

from fshelpers.course.figures.regression import model_colours
from fshelpers.plots.style import INK, canvas, plain


def errors_by_table(errors: pd.DataFrame) -> Figure:
    """Each model's test error against the number of features, a panel for each table."""
    tables = errors.groupby("table", sort=False)
    figure, panels = canvas(max(7.5, 3.2 * tables.ngroups), 3.6, ncols=tables.ngroups, squeeze=False)
    for axes, (name, rows) in zip(panels[0], tables, strict=True):
        _draw_errors(axes, rows, "test", errorbar="sd", marker="o", legend=axes is panels[0, 0])
        axes.set(title=plain(name), ylabel="")
    panels[0, 0].set_ylabel("test error")
    figure.suptitle("Error against the number of features (band: standard deviation over the splits)")
    return figure


def training_and_test(errors: pd.DataFrame, title: str) -> Figure:
    """The training and the test error against the number of features, a panel for each model."""
    models = errors.groupby("model", sort=False)
    figure, panels = canvas(2.5 * models.ngroups, 3.6, ncols=models.ngroups, sharey=True, squeeze=False)
    for axes, (name, rows) in zip(panels[0], models, strict=True):
        _draw_errors(axes, rows, "test", errorbar="sd", marker="o", legend=False)
        _draw_errors(axes, rows, "training", errorbar=None, linestyle="--", legend=False)
        axes.set(title=name, ylabel="error")
    panels[0, 0].set_ylim(bottom=0)
    figure.suptitle(f"{title}: test error (solid, with its standard deviation over folds) and training error (dashed)")
    return figure


def errors_by_model(errors: pd.DataFrame) -> Figure:
    """The models' test errors side by side, with a line for each split, and a panel for each table."""
    tables, palette = errors.groupby("table", sort=False), model_colours(errors["model"])
    figure, panels = canvas(max(7.5, 2.5 * tables.ngroups), 3.4, ncols=tables.ngroups, squeeze=False)
    for axes, (name, rows) in zip(panels[0], tables, strict=True):
        by_split = rows.pivot(index="model", columns="split", values="test").loc[list(palette)]
        axes.plot(by_split.index, by_split, color=INK, alpha=0.25, lw=1)
        axes.scatter(by_split.index, by_split.mean(axis=1), color=list(palette.values()), s=60, zorder=3)
        axes.set(title=f"{plain(name, 16)}, k = {rows['size'].max()}", ylim=(0, None))
        axes.yaxis.set_major_formatter(PercentFormatter(1))
    panels[0, 0].set_ylabel("test error")
    figure.suptitle("Tuned models on the same k features (line: one split; dot: the mean)")
    return figure


def _draw_errors(axes: Axes, errors: pd.DataFrame, rows: str, **style: object) -> None:
    """What follows a comma in a model's name is a setting, and does not change its colour."""
    kinds = {name: name.split(",")[0] for name in errors["model"]}
    palette = {name: model_colours(kinds.values())[kind] for name, kind in kinds.items()}
    sns.lineplot(errors, x="size", y=rows, hue="model", palette=palette, ax=axes, **style)
    sizes = sorted(errors["size"].unique())
    axes.set(xscale="log", xlabel="number of features, k")
    apart = [size for size, following in zip(sizes, [*sizes[1:], inf], strict=True) if following > 1.3 * size]
    axes.set_xticks(apart, map(str, apart))
    axes.minorticks_off()
    axes.yaxis.set_major_formatter(PercentFormatter(1))
