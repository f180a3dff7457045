"""Running any selector, ours or another library's, on a design."""

from contextlib import suppress
from typing import Any

import numpy as np
from sklearn.base import clone

from fshelpers.core.design import Design
from fshelpers.core.encoder import fit_encoder
from fshelpers.core.messages import NoSignalWarning
from fshelpers.core.quiet import ignoring
from fshelpers.models.fitting import refusals
from fshelpers.models.inner_folds import fit_like_outer
from fshelpers.selection.base import BaseSelector

NOTHING = np.array([], dtype=np.intp)


def run_selector(selector: Any, design: Design) -> tuple[Any, np.ndarray]:
    """A fitted clone, and the positions that it keeps: best first, if it is one of ours.

    Another library's selector gets the user's columns. If it cannot take their missing values or text, it gets them
    imputed and one-hot encoded, in their own units.
    """
    if not hasattr(selector, "get_support"):
        raise ValueError(f"{selector!r} is no selector: it lacks get_support. Pass it among the models instead.")
    if not design.target.varies:
        return None, NOTHING
    if isinstance(selector, BaseSelector):
        fitted = _fit_ours(selector, design)
        return fitted, np.concatenate([fitted.adjusted_, fitted.order_])
    y = design.target.labels
    with suppress(*refusals(design)):
        fitted = fit_like_outer(selector, design.as_given(), y, design)
        return fitted, np.flatnonzero(fitted.get_support())
    encoder = fit_encoder(design.table, design.target)
    fitted = fit_like_outer(selector, encoder.unscaled(design.table), y, design)
    return fitted, np.unique(encoder.owners_[fitted.get_support()])


def unheeded(selector: Any, design: Design) -> bool:
    """Whether one of our selectors treats the rows as independent, although the design says that they are not."""
    needs = [need for need, given in (("groups", design.groups), ("time", design.times)) if given is not None]
    return _has_our_fit(selector) and not all(map(selector._supports, needs))


def _fit_ours(selector: BaseSelector, design: Design) -> BaseSelector:
    if _has_our_fit(selector):
        fitted = clone(selector)
        fitted._fit_design(design)
        return fitted
    with ignoring(category=NoSignalWarning):  # an empty selection is scored as the dummy baseline
        return fit_like_outer(selector, design.table, design.target, design)


def _has_our_fit(selector: Any) -> bool:
    """A user's subclass may do more in a `fit` of its own, which must then be called."""
    return isinstance(selector, BaseSelector) and type(selector).fit.__module__.startswith("fshelpers.")
