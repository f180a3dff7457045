"""A wide sparse table as a narrow dense one, on which the search is as fair as on any other."""

from typing import NamedTuple

import numpy as np
from sklearn.model_selection import PredefinedSplit

from fshelpers.core.design import Design
from fshelpers.core.types import CrossValidation, Seed
from fshelpers.models.sparse import made_dense, screen


class Screened(NamedTuple):
    """The positions of the features that passed the screen, a design of those on the other rows, and a sentence."""

    positions: np.ndarray
    design: Design
    remark: str


def screen_on_some_rows(design: Design, cv: CrossValidation, random_state: Seed) -> Screened:
    """The best of very many features fit the rows that chose them by luck, so the search must not see those rows."""
    if np.iterable(cv) or isinstance(cv, PredefinedSplit):
        raise ValueError(
            "Some rows of a wide sparse matrix are set aside to screen its features, so cv cannot list rows. "
            "Pass a number of folds, or a splitter."
        )
    screening, searching = design.folds(2, 1, random_state)[-1]
    positions = screen(design.take(screening))
    remark = (
        f"The {len(design.table.names):,} features were first screened to {len(positions):,} on {len(screening):,} "
        f"rows. The scores come from the other {len(searching):,}, and 'all features' means those screened."
    )
    return Screened(positions, made_dense(design.take(searching), positions), remark)
