"""A study's fitted model, with what it needs to read new rows as the training rows were read."""

from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any, Self

import pandas as pd

from fshelpers.core.messages import plural
from fshelpers.datasets.dataset import Dataset
from fshelpers.datasets.files.again import NewRows, read_in_parts
from fshelpers.datasets.files.reading import Reading, reading_of
from fshelpers.report.numbers import amount

FAR = 0.5  # of the training range, beyond either end of it


class NewRowsWarning(UserWarning):
    """New rows hold something that the training rows did not, or that had to be mended."""


@dataclass(frozen=True, repr=False, eq=False)
class Model:
    """A `predictor` of the raw `features`.

    `ranges` has the lowest and highest training value of each numeric feature, and `complete` names the features
    that had no missing value in training.
    """

    predictor: Any
    features: list[str]
    reading: Reading
    ranges: dict[str, list[float]]
    complete: list[str]

    @classmethod
    def of(cls, predictor: Any, data: Dataset, used: list[str]) -> Self:
        """The model of a predictor that was fitted on those features of `data`."""
        X = data.X.loc[:, data.X.columns.isin(used)]
        numbers = X.select_dtypes("number", exclude="timedelta").dropna(axis=1, how="all")
        ranges = {name: [float(column.min()), float(column.max())] for name, column in numbers.items()}
        complete = X.columns[X.notna().all()].tolist()
        return cls(predictor, X.columns.tolist(), reading_of(data).only(X.columns), ranges, complete)

    def to_dict(self) -> dict[str, Any]:
        """All but the predictor, as plain values."""
        values = {"features": self.features, "ranges": self.ranges, "complete": self.complete}
        return values | {"reading": self.reading.to_dict()}

    @classmethod
    def from_dict(cls, values: dict[str, Any], predictor: Any) -> Self:
        """The reverse of `to_dict`."""
        reading = Reading.from_dict(values["reading"])
        return cls(predictor, values["features"], reading, values["ranges"], values["complete"])

    def predict_in_parts(self, source: Any, **options: Any) -> Iterator[tuple[pd.DataFrame, list[str]]]:
        """Predictions for every row of a file or frame, some megabytes at a time, with notes on all rows so far."""
        surprises: Counter[tuple[str, str]] = Counter()
        for rows in read_in_parts(source, self.reading, self.features, **options):
            surprises.update(self.surprises(rows))
            predictions = self.predict_rows(rows.X)
            clashing = {name: f"{name} (input)" for name in rows.identifiers if name in predictions}
            frame = pd.concat([rows.identifiers.rename(columns=clashing), predictions], axis=1)
            yield frame, [*rows.notes, *self.describe(surprises)]

    def predict_rows(self, X: pd.DataFrame) -> pd.DataFrame:
        """The `prediction` and, for classes, a `probability_<class>` of each, for rows that are already read."""
        if not len(X):
            raise ValueError("The new table has no rows.")
        columns = {"prediction": self.predictor.predict(X)}
        if hasattr(self.predictor, "predict_proba"):
            classes = self.predictor.classes_
            probabilities = self.predictor.predict_proba(X)
            columns |= {f"probability_{label}": probabilities[:, spot] for spot, label in enumerate(classes)}
        return pd.DataFrame(columns, index=X.index)

    def surprises(self, rows: NewRows) -> dict[tuple[str, str], int]:
        """By feature and kind, the number of values of a kind that the model has never met."""
        counts = {(name, "missing"): int(rows.X[name].isna().sum()) for name in self.complete}
        for name, (low, high) in self.ranges.items():
            margin = FAR * (high - low)
            values = rows.X[name].astype(float)
            counts[name, "far"] = int(((values < low - margin) | (values > high + margin)).sum())
        return {key: count for key, count in counts.items() if count}

    def describe(self, surprises: dict[tuple[str, str], int]) -> list[str]:
        """A sentence for each of `surprises`."""
        notes = []
        for (name, kind), count in surprises.items():
            rows = plural(count, "row")
            if kind == "missing":
                notes.append(f"Column {name!r}: missing in {rows}, but never in training, so the value is imputed.")
            else:
                low, high = (amount(end, digits=4) for end in self.ranges[name])
                notes.append(
                    f"Column {name!r}: far outside the training range of {low} to {high} in {rows}. "
                    "Check the unit; the model knows nothing of such values."
                )
        return notes
