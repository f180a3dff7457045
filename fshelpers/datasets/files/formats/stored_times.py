"""The dates and durations of SPSS, Stata and SAS, which are numbers under a display format.

pyreadstat's own conversion knows only some spellings of these formats, and wraps a duration at 24 hours.
Each function returns None for a format that is no date or time.
"""

import re

import numpy as np
import pandas as pd

from fshelpers.datasets.files.sheet import as_text

SECONDS_A_DAY = 86_400
_SPSS_DATE = re.compile(r"([AEJS]?DATE|DATETIME|YMDHMS|QYR|MOYR|WKYR)[\d.]*")
_SPSS_DURATION = re.compile(r"[DM]?TIME[\d.]*")
_SAS_DATETIME = re.compile(
    r"(DATETIME|DATEAMPM|MDYAMPM|DT(DATE|MONYY|WKDATX|YEAR|YYQC)|[BE]8601(D[TNZX]|LX)|IS8601D[TNZ]|NLDATM[A-Z]*)[\d.]*"
)
_SAS_DATE = re.compile(
    r"(DATE|(DDMMYY|MMDDYY|YYMMDD|MMYY|YYMM|YYQR?)[BCDNPS]?|MONYY|YYMON|WEEKDAT[EX]|WORDDAT[EX]|JULIAN|YEAR"
    r"|([BE]|IS)8601DA|NLDATE[A-Z]*|EURDF(DD|DE|MY|WDX|WKX))[\d.]*"
)
_SAS_DURATION = re.compile(r"(TIME|TIMEAMPM|TOD|HHMM|MMSS|HOUR|([BE]|IS)8601TM)[\d.]*")
_STATA = re.compile(r"%-?(?:t([cCdwmqh])|d)(.*)")
_STATA_CLOCK = re.compile(r"[Hh]{2}[:_.]MM([:_.]SS(\.s+)?)?(_?[aApP]\.?[mM]\.?)?")
_MONTHS_A_PERIOD = {"m": 1, "q": 3, "h": 6}


def from_spss(numbers: pd.Series, display_format: str) -> pd.Series | None:
    """SPSS counts seconds from the eve of the Gregorian calendar."""
    if _SPSS_DATE.fullmatch(display_format.upper()):
        return _dates(numbers, "1582-10-14")
    return _durations(numbers) if _SPSS_DURATION.fullmatch(display_format.upper()) else None


def from_sas(numbers: pd.Series, display_format: str) -> pd.Series | None:
    """SAS counts days or seconds from 1960."""
    if _SAS_DATETIME.fullmatch(display_format.upper()):
        return _dates(numbers, "1960-01-01")
    if _SAS_DATE.fullmatch(display_format.upper()):
        return _dates(numbers * SECONDS_A_DAY, "1960-01-01")
    return _durations(numbers) if _SAS_DURATION.fullmatch(display_format.upper()) else None


def from_stata(numbers: pd.Series, display_format: str) -> pd.Series | None:
    """Stata counts from 1960, in the unit that follows "%t". A week, month, quarter or half year is its first day."""
    if not (parts := _STATA.fullmatch(display_format)):
        return None
    unit = (parts[1] or "d").lower()
    if unit == "c":
        return _durations(numbers / 1000) if _STATA_CLOCK.fullmatch(parts[2]) else _dates(numbers / 1000, "1960-01-01")
    if unit == "d":
        return _dates(numbers * SECONDS_A_DAY, "1960-01-01")
    periods = np.floor(numbers.fillna(0).to_numpy()).astype(np.int64)
    if unit == "w":  # each year has 52 weeks, of which the last is longer
        days = (np.datetime64("1960") + periods // 52).astype("datetime64[D]") + 7 * (periods % 52)
    else:
        days = np.datetime64("1960-01") + periods * _MONTHS_A_PERIOD[unit]
    return pd.Series(days.astype("datetime64[us]"), index=numbers.index).where(numbers.notna())


def counts_periods(display_format: str) -> bool:
    """Whether the format is one of Stata's for weeks, months, quarters or half years."""
    parts = _STATA.fullmatch(display_format)
    return parts is not None and parts[1] in ("w", *_MONTHS_A_PERIOD)


def _dates(seconds: pd.Series, origin: str) -> pd.Series:
    elapsed = np.round(seconds.to_numpy() * 1000).astype("timedelta64[ms]")
    return pd.Series(np.datetime64(origin, "us") + elapsed, index=seconds.index)


def _durations(seconds: pd.Series) -> pd.Series:
    """Written as 30:00:00, so that they are read in hours, as they are from a workbook or an export."""
    return pd.Series(as_text(pd.to_timedelta(seconds, unit="s").tolist()).to_pylist(), index=seconds.index)
