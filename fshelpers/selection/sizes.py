"""`n_features_to_select` for the selectors that work with mutual information."""

from typing import Any

from fshelpers.core.messages import check_count

NOTHING_VARIES = "No signal: every column is constant, so none can tell anything about the target."


def read_size(wanted: Any, keep: list[int]) -> int | None:
    """The number of columns, which is no less than those to keep; None for ``"auto"``."""
    if isinstance(wanted, str) and wanted == "auto":
        return None
    check_count("n_features_to_select, unless it is 'auto',", wanted)
    return max(int(wanted), len(keep))


def size_reason(kept: int, wanted: int) -> str:
    """Why a search for a stated number of columns ended."""
    if kept < wanted:
        return f"Kept {kept} column(s), fewer than were asked for: the table has no more that vary."
    return f"Kept the {kept} column(s) that were asked for."
