"""`n_features_to_select` for the selectors that work with mutual information."""

from typing import Any, Self

from fshelpers.core.messages import check_count, plural
from fshelpers.core.types import Features, RowValues
from fshelpers.selection.base import BaseSelector

NOTHING_VARIES = "No signal: every column is constant, so none can tell anything about the target."
LADDER = (1, 2, 3, 4, 6, 8, 11, 15, 20, 27, 36, 50, 70, 100)


class SizedSelector(BaseSelector):
    """A filter that is told how many features to keep, or finds that out."""

    n_features_to_select: int | str
    supports = frozenset({"survival", "weights"})

    def fit(self, X: Features, y: RowValues, sample_weight: RowValues | None = None) -> Self:
        """Choose among the features of X for the target y. The weights are as for `mutual_info`."""
        return self._fit(X, y, sample_weight=sample_weight)

    def heeds(self, need: str) -> bool:
        """A search for a stated number of features tests nothing, so it assumes nothing of the rows."""
        return need in self.supports or (need in ("groups", "time") and self.n_features_to_select != "auto")


def size_ladder(largest: int) -> list[int]:
    """Sizes that grow by about a third, up to and with `largest`."""
    return [*(size for size in LADDER if size < largest), largest]


def read_size(wanted: Any, keep: list[int]) -> int | None:
    """The number of features, which is no less than those to keep; None for ``"auto"``."""
    if isinstance(wanted, str) and wanted == "auto":
        return None
    check_count("n_features_to_select, unless it is 'auto',", wanted)
    return max(int(wanted), len(keep))


def size_reason(kept: int, wanted: int) -> str:
    """Why a search for a stated number of features ended."""
    if kept < wanted:
        return f"Kept {plural(kept, 'feature')}, fewer than were asked for: the table has no more that vary."
    return f"Kept {plural(kept, 'feature')}, as asked."
