"""The weekday, the month and the hour of a date, as features."""

from dataclasses import replace
from typing import NamedTuple

import numpy as np
import pandas as pd

from fshelpers.datasets.dataset import Dataset
from fshelpers.datasets.files.reading import reading_of

# Each part's labels, by the number that pandas has for it.
PARTS = {
    "weekday": dict(enumerate(["Monday", "Tuesday", "Wednesday", "Thursday", "Friday", "Saturday", "Sunday"])),
    "month": dict(
        enumerate(
            [
                "January",
                "February",
                "March",
                "April",
                "May",
                "June",
                "July",
                "August",
                "September",
                "October",
                "November",
                "December",
            ],
            start=1,
        )
    ),
    "hour": {hour: f"{hour:02}:00" for hour in range(24)},
}
LEAST_DATES = 14  # fewer are batches, whose weekday or month would only be another name for the batch
NEARLY_A_YEAR = pd.Timedelta(days=350)
MOST_MISSING = 0.05  # a date that many rows lack is often that of the outcome


class CalendarFeature(NamedTuple):
    """One of the `PARTS` of a `column` of dates. They are held in UTC if they had a `zone`, and the part is local."""

    column: str
    part: str
    zone: str = ""

    @property
    def name(self) -> str:
        """Such as ``ordered (weekday)``."""
        return f"{self.column} ({self.part})"

    def values(self, frame: pd.DataFrame) -> pd.Categorical:
        """For the rows of a frame that has the column."""
        labels = PARTS[self.part]
        dates = frame[self.column]
        if self.zone and dates.dt.tz is None:
            dates = dates.dt.tz_localize("UTC").dt.tz_convert(self.zone)
        numbers = getattr(dates.dt, "day_of_week" if self.part == "weekday" else self.part).to_numpy(
            dtype=float, na_value=np.nan
        )
        codes = np.nan_to_num(numbers - min(labels), nan=-1).astype(int)
        return pd.Categorical.from_codes(codes, list(labels.values()), ordered=True)


def calendar_features(data: Dataset, in_time: bool = False) -> list[CalendarFeature]:
    """The parts that vary, of each column of dates that is nearly complete.

    If later rows are to be predicted `in_time`, the month needs a year of dates: before that, the next one is new.
    Beside a time to an event only dates that are features count, since another may be the end of the follow-up.
    """
    taken = {*data.X.columns, *data.set_aside.columns, *pd.DataFrame(data.y).columns}
    found = []
    for frame in (data.X,) if isinstance(data.y, pd.DataFrame) else (data.set_aside, data.X):
        for name, dtype in frame.dtypes.items():
            if dtype.kind == "M" and frame[name].nunique() >= LEAST_DATES and frame[name].isna().mean() <= MOST_MISSING:
                zone = reading_of(data).column(name).zone
                has_months = not in_time or frame[name].max() - frame[name].min() >= NEARLY_A_YEAR
                parts = (CalendarFeature(name, part, zone) for part in PARTS if has_months or part != "month")
                found += [
                    one for one in parts if one.name not in taken and one.values(frame).dropna().unique().size > 1
                ]
    return found


def with_calendar(data: Dataset, in_time: bool = False) -> Dataset:
    """The table with the weekday, the month and the hour of its dates as further features, as a study has them."""
    return with_features(data, calendar_features(data, in_time))


def with_features(data: Dataset, features: list[CalendarFeature]) -> Dataset:
    """The table with those parts of its dates."""
    if not features:
        return data
    added = {one.name: one.values(data.X if one.column in data.X else data.set_aside) for one in features}
    columns = data.columns
    if columns is not None:
        notes = [f"The {one.part} of {one.column!r}." for one in features]
        gaps = [int(values.isna().sum()) for values in added.values()]
        more = pd.DataFrame({"kind": "category", "role": "feature", "gaps": gaps, "note": notes}, index=list(added))
        columns = pd.concat([columns, more]).rename_axis(columns.index.name)
    return replace(data, X=data.X.assign(**added), columns=columns, reading=reading_of(data))
