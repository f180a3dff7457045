"""Keeping a feature whose relevance is within chance behind the useful ones."""

import numpy as np

from fshelpers.core.design import Design
from fshelpers.models.kernel import pilot_importances
from fshelpers.models.rows import TrainingRows
from fshelpers.models.trees import tree_importances, trees_are_available
from fshelpers.selection.chance.information import information_p_values
from fshelpers.stats.association import correlation_p_values, partial_p_values

HEAD = 20
WITHIN_CHANCE, BEYOND_CHANCE = 0.05, 0.001
LARGE_SHARE = 1.5  # times the mean importance


def marginal_p_values(design: Design, rows: TrainingRows, owners: np.ndarray, unit_of: np.ndarray) -> np.ndarray:
    """By position, for each unit: the least of its tests of binned information and of correlation with the target."""
    least = np.ones(len(unit_of))
    if design.target.task != "survival":  # the spread of martingale residuals depends on the length of the follow-up
        np.minimum.at(least, unit_of, information_p_values(design))
    np.minimum.at(least, owners, correlation_p_values(rows.X, rows.Y, rows.weights))
    return least


def chance_behind(order: np.ndarray, p: np.ndarray, rows: TrainingRows, owners: np.ndarray) -> np.ndarray:
    """Move the features at the head of an order that show nothing behind the last that is clearly relevant.

    A feature that is within chance alone keeps its place if it shows something beside the others.
    """
    head = order[:HEAD]
    last = np.flatnonzero(p[head] < BEYOND_CHANCE).max(initial=0)
    ahead = head[: last + 1]
    doubtful = p[ahead] > WITHIN_CHANCE
    if not doubtful.any():
        return order
    columns = _columns_of(head, order, owners)
    doubtful &= ~np.isin(ahead, _useful_together(rows.with_columns(columns), owners[columns]))
    return np.concatenate([ahead[~doubtful], ahead[doubtful], order[last + 1 :]])


def count_shown(order: np.ndarray, size: int, p: np.ndarray, rows: TrainingRows, owners: np.ndarray) -> int:
    """How many of the first `size` features there are up to the last that shows more than the best of chance would."""
    level = WITHIN_CHANCE / (2 * (len(order) - size + 1))  # two tests, of the best of the features that were left
    chosen = order[:size]
    shown = p[chosen] < level
    if size and not shown[-1]:
        columns = _columns_of(chosen, order, owners)
        shown |= np.isin(chosen, _useful_together(rows.with_columns(columns), owners[columns], level))
    return int(np.flatnonzero(shown).max(initial=-1)) + 1


def next_adds(order: np.ndarray, size: int, rows: TrainingRows, owners: np.ndarray) -> bool:
    """Whether the feature after the first `size` has a partial regression coefficient far beyond chance."""
    columns = _columns_of(order[: size + 1], order, owners)
    p = partial_p_values(rows.X[:, columns], rows.Y)[owners[columns] == order[size]]
    return bool(p.min() < WITHIN_CHANCE / (len(p) * len(order)))


def _columns_of(features: np.ndarray, order: np.ndarray, owners: np.ndarray) -> np.ndarray:
    """The columns of some features, and of those outside the order, which are in every model."""
    return np.flatnonzero(np.isin(owners, features) | ~np.isin(owners, order))


def _useful_together(rows: TrainingRows, owners: np.ndarray, level: float = BEYOND_CHANCE) -> np.ndarray:
    """The features with a clear partial regression coefficient, or with a large share in a flexible model."""
    useful = list(owners[partial_p_values(rows.X, rows.Y) < level])
    importances = [pilot_importances(rows, np.ones(len(owners)))]
    importances += [tree_importances(rows)] if trees_are_available() else []
    for own in importances:
        totals = np.bincount(owners, own)
        useful += list(np.flatnonzero(totals > LARGE_SHARE * totals.sum() / len(set(owners))))
    return np.array(useful, dtype=np.intp)
