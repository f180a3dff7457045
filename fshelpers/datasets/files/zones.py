"""The time zone of a column of dates, as a name that can be stored."""

from datetime import timezone
from zoneinfo import available_timezones

import numpy as np
import pandas as pd

from fshelpers.datasets.files.dates import written_offset
from fshelpers.datasets.files.written import WrittenColumn

MOST_DATES = 1000


def has_zone(written: WrittenColumn) -> bool:
    """Whether the cells say which zone they are in."""
    if written.dtype_kind == "M":
        return pd.DatetimeIndex(written.cells).tz is not None
    return any(written_offset(text) is not None for text in written.texts[:: len(written.texts) // MOST_DATES + 1])


def zone_of(written: WrittenColumn, in_utc: pd.DatetimeIndex) -> str:
    """The cells' own zone; or one whose clocks change as their offsets do; or else their commonest offset."""
    if not has_zone(written):
        return ""
    rows = np.flatnonzero(in_utc.notna())
    rows = rows[:: len(rows) // MOST_DATES + 1]
    if written.dtype_kind == "M":
        cells = pd.DatetimeIndex(written.cells)[rows]
        if name := getattr(cells.tz, "key", None) or getattr(cells.tz, "zone", None):
            return name
        offsets = pd.Series(cells.tz_localize(None) - in_utc[rows])
    else:
        offsets = pd.Series([written_offset(written.texts[spot]) for spot in written.spots[rows]], dtype="m8[s]")
        offsets = offsets.fillna(pd.Timedelta(0))
    moments = in_utc[rows].tz_localize("UTC")
    for name in sorted(available_timezones()) if offsets.nunique() > 1 else []:
        if (moments.tz_convert(name).tz_localize(None) - in_utc[rows] == offsets).all():
            return name
    return str(timezone(offsets.mode().iloc[0].to_pytimedelta()))
