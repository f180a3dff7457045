"""A bound on the classes of a logistic model, whose cost grows with the cube of their number."""

import numpy as np

from fshelpers.core.design import Design

MOST_ESTIMATED_CLASSES = 50
MOST_TESTED_CLASSES = 20


def in_largest_classes(design: Design, most: int) -> Design:
    """The rows of the `most` largest classes, which for most targets is all of them.

    Leaving out other classes changes no true odds ratio between these, and cannot make a feature seem to matter.
    """
    if class_count(design) <= most:
        return design
    largest = np.argsort(-_class_sizes(design), kind="stable")[:most]
    return design.take(np.flatnonzero(np.isin(design.target.values, largest)))


def class_count(design: Design) -> int:
    """The classes that have rows, or 0 for another kind of target."""
    return int(np.count_nonzero(_class_sizes(design))) if design.target.is_class else 0


def _class_sizes(design: Design) -> np.ndarray:
    return np.bincount(design.target.values, None if design.weights is None else design.weights > 0)
