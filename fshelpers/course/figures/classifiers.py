"""The three classifiers: what they make of two features, how they train, and how their errors compare."""

from collections.abc import Mapping, Sequence

import numpy as np
import pandas as pd
from matplotlib.colors import ListedColormap
from matplotlib.figure import Figure
from sklearn.svm import SVC

from fshelpers.plots.style import BLUE, GREEN, INK, WINE, canvas, colours, plain


def decision_regions(X: pd.DataFrame, y: pd.Series, grid: np.ndarray, answers: Mapping[str, np.ndarray]) -> Figure:
    """Rows of two features and two classes, over each model's `answers` on the square of `grid` by `grid`."""
    figure, panels = canvas(9.5, 3.6, ncols=len(answers), sharey=True)
    classes, shades = np.unique(y), [GREEN, WINE]
    for axes, (name, answer) in zip(panels, answers.items(), strict=True):
        second = (answer == classes[1]).reshape(len(grid), -1)
        axes.contourf(grid, grid, second, levels=[-0.5, 0.5, 1.5], cmap=ListedColormap(shades), alpha=0.2)
        axes.contour(grid, grid, second, levels=[0.5], colors=INK, linewidths=1)
        for label, shade, marker in zip(classes, shades, "o^", strict=True):
            axes.scatter(*X[y == label].to_numpy().T, s=9, color=shade, marker=marker, lw=0, label=plain(label))
        axes.set(title=name, xlim=grid[[0, -1]], ylim=grid[[0, -1]])
        axes.grid(False)
    figure.supxlabel(f"{plain(X.columns[0])} (standardised)", fontsize="medium")
    panels[0].set_ylabel(f"{plain(X.columns[1])} (standardised)")
    panels[0].legend(loc="lower left", markerscale=2)
    figure.suptitle("The class that each model gives to every point of the plane")
    return figure


def training_curves(losses: Mapping[str, Sequence[np.ndarray]], loss: str = "mean log-loss plus penalty") -> Figure:
    """The loss at each step of several runs of each solver."""
    figure, axes = canvas()
    for name, colour in colours(losses).items():
        for number, run in enumerate(losses[name]):
            axes.plot(np.arange(1, len(run) + 1), run, color=colour, lw=1.2, alpha=0.7, label=None if number else name)
    axes.set(title="Training loss, one line for each start", xscale="log", yscale="log")
    axes.set(xlabel="step", ylabel=loss)
    axes.legend()
    return figure


def beside_keras(in_keras: Sequence[float], ours: Sequence[float] | float, title: str, loss: str) -> Figure:
    """The loss in each epoch of Keras's training, over our own curve or over the loss of our exact solution."""
    figure, axes = canvas(7.5, 3.3)
    epochs = np.arange(1, len(in_keras) + 1)
    axes.plot(epochs, np.broadcast_to(ours, len(epochs)), color=BLUE, lw=6, alpha=0.4, label="fshelpers")
    axes.plot(epochs, in_keras, color=INK, lw=1.2, label="Keras")
    axes.set(title=title, xlabel="epoch", ylabel=loss, ylim=(0, None))
    axes.legend()
    return figure


def soft_margin(svm: SVC, X: pd.DataFrame, y: pd.Series) -> Figure:
    """The boundary, the margin and the support vectors of an SVM that was fitted to the two features of X."""
    figure, axes = canvas(7.5, 4.4)
    rows = X.to_numpy()
    across, up = np.meshgrid(*np.linspace(rows.min(axis=0) - 0.3, rows.max(axis=0) + 0.3, 90).T)
    sums = svm.decision_function(np.column_stack([across.ravel(), up.ravel()])).reshape(across.shape)
    axes.contourf(across, up, sums, levels=[-1, 1], colors="#E8E8E8")
    axes.contour(across, up, sums, levels=[-1, 0, 1], colors=INK, linewidths=[0.7, 1.5, 0.7], linestyles="-")
    for label, shade, marker in zip(np.unique(y), [GREEN, WINE], "o^", strict=True):
        axes.scatter(*rows[y == label].T, s=14, color=shade, marker=marker, lw=0, label=plain(label))
    axes.scatter(*svm.support_vectors_.T, s=50, facecolor="none", edgecolor=INK, lw=0.6, label="support vector")
    axes.set_title(f"C = {svm.C:g}: {len(svm.support_)} support vectors (grey: the margin)")
    axes.set(xlabel=f"{plain(X.columns[0])} (standardised)", ylabel=f"{plain(X.columns[1])} (standardised)")
    axes.grid(False)
    figure.legend(loc="outside right center", frameon=False)
    return figure
