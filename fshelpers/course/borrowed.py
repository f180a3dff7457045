"""Private parts of the package that lessons use. Lessons import them from `fshelpers.course`, so they can move."""

from fshelpers.core.messages import NoSignalWarning
from fshelpers.core.target import as_target
from fshelpers.datasets import known_information
from fshelpers.datasets.bundled import available, bundled_names
from fshelpers.datasets.cohort import HAZARD_RATIOS
from fshelpers.evaluation.abstention import abstention_curve, band_confidence
from fshelpers.selection.bfsw.search import Search, SetScore
from fshelpers.stats.concordance import concordance
from fshelpers.stats.cox import cox_path
from fshelpers.stats.intervals import interval, overlap

__all__ = [
    "HAZARD_RATIOS",
    "NoSignalWarning",
    "Search",
    "SetScore",
    "abstention_curve",
    "as_target",
    "available",
    "band_confidence",
    "bundled_names",
    "concordance",
    "cox_path",
    "interval",
    "known_information",
    "overlap",
]
