"""A wide sparse table as a narrow dense one, on which the race is as fair as on any other."""

from typing import Any, NamedTuple

import numpy as np
from sklearn.model_selection import PredefinedSplit

from fshelpers.core.design import Design
from fshelpers.selection.scoring.sparse import made_dense, screen


class Screened(NamedTuple):
    """The positions of the features that passed the screen, a design of those on the other rows, and a sentence."""

    positions: np.ndarray
    design: Design
    remark: str


def screen_on_some_rows(design: Design, cv: Any, random_state: Any) -> Screened:
    """The best of very many features fit the rows that chose them by luck, so the race must not see those rows."""
    if np.iterable(cv) or isinstance(cv, PredefinedSplit):
        raise ValueError(
            "Some rows of a wide sparse matrix are set aside to screen its features, so cv cannot list rows. "
            "Pass a number of folds, or a splitter."
        )
    screening, racing = design.folds(2, 1, random_state)[-1]
    positions = screen(design.take(screening))
    remark = (
        f"The {len(design.table.names):,} features were first screened to {len(positions):,} on {len(screening):,} "
        f"rows. The scores come from the other {len(racing):,}, and 'all features' means those screened."
    )
    return Screened(positions, made_dense(design.take(racing), positions), remark)
