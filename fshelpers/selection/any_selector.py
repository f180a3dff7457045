"""Running any selector, ours or another library's, on a design."""

from contextlib import suppress

import numpy as np
import pandas as pd

from fshelpers.core.design import Design
from fshelpers.core.encoder import fit_encoder
from fshelpers.core.messages import NoSignalWarning
from fshelpers.core.quiet import ignoring
from fshelpers.core.types import Estimator
from fshelpers.models.fitting import refusals
from fshelpers.models.other_libraries import fit_like_outer
from fshelpers.selection.base import BaseSelector, Selection


def run_selector(selector: Estimator, design: Design) -> Selection:
    """What a selector keeps: best first, if it is one of ours. The selector itself stays as it is.

    Another library's selector gets the user's columns. If it cannot take their missing values or text, it gets them
    imputed and one-hot encoded, in their own units.
    """
    if not hasattr(selector, "get_support"):
        raise ValueError(f"{selector!r} is no selector: it lacks get_support. Pass it among the models instead.")
    if not design.target.varies:
        return _bare(np.array([], dtype=np.intp))
    if _has_our_fit(selector):
        return selector.select_design(design)
    if isinstance(selector, BaseSelector):
        with ignoring(category=NoSignalWarning):  # an empty selection is scored as the dummy baseline
            return fit_like_outer(selector, design.table, design.target, design).fitted_selection()
    y = design.target.labels
    with suppress(*refusals(design)):
        return _bare(np.flatnonzero(fit_like_outer(selector, design.as_given(), y, design).get_support()))
    encoder = fit_encoder(design.table, design.target)
    fitted = fit_like_outer(selector, encoder.unscaled(design.table), y, design)
    return _bare(np.unique(encoder.owners_[fitted.get_support()]))


def unheeded(selector: Estimator, design: Design) -> bool:
    """Whether one of our selectors treats the rows as independent, although the design says that they are not."""
    needs = [need for need, given in (("groups", design.groups), ("time", design.times)) if given is not None]
    return _has_our_fit(selector) and not all(map(selector.heeds, needs))


def _bare(positions: np.ndarray) -> Selection:
    return Selection(positions, pd.DataFrame(), "")


def _has_our_fit(selector: Estimator) -> bool:
    """A user's subclass may do more in a `fit` of its own, which must then be called."""
    return isinstance(selector, BaseSelector) and type(selector).fit.__module__.startswith("fshelpers.")
