"""A study's fitted model, with what it needs to read new rows as the training rows were read."""

from collections import Counter
from collections.abc import Hashable, Iterable, Iterator
from dataclasses import asdict, dataclass, field, replace
from itertools import starmap
from typing import Any, Self

import numpy as np
import pandas as pd

from fshelpers.core.disclosure import LEAST_ROWS
from fshelpers.core.messages import plural
from fshelpers.datasets.calendar import CalendarFeature
from fshelpers.datasets.dataset import Dataset
from fshelpers.datasets.files import NewRows, read_in_parts
from fshelpers.datasets.files.reading import Reading, reading_of
from fshelpers.datasets.files.sources import Source
from fshelpers.models.decision import Decision
from fshelpers.models.expectations import NewRowsWarning
from fshelpers.models.tasks.classification import probability_column
from fshelpers.report.aggregates import outward
from fshelpers.report.numbers import amount
from fshelpers.report.reasons import reason_columns

__all__ = ["Model", "NewRowsWarning"]

FAR = 0.5  # of the training range, beyond either end of it


@dataclass(frozen=True, repr=False, eq=False)
class Model:
    """A `predictor` of the raw `features`.

    `ranges` has the training range of each numeric feature, rounded outward, and `complete` names the features
    that had no missing value in training. `calendar` has those of the features that come from a column of dates.
    A `decision` takes the place of the predictor's own threshold, and `horizon` is the time of the risks.
    """

    predictor: Any
    features: list[str]
    reading: Reading
    ranges: dict[str, list[float]]
    complete: list[str]
    calendar: dict[str, CalendarFeature] = field(default_factory=dict)
    decision: Decision | None = None
    horizon: float | None = None

    @classmethod
    def of(cls, predictor: Any, data: Dataset, used: list[str], calendar: Iterable[CalendarFeature] = ()) -> Self:
        """The model of a predictor that was fitted on those features of `data`."""
        X = data.X.loc[:, data.X.columns.isin(used)]
        numbers = X.select_dtypes("number", exclude="timedelta").dropna(axis=1, thresh=LEAST_ROWS)
        ranges = {name: list(outward(column.min(), column.max(), parts=5)) for name, column in numbers.items()}
        complete = X.columns[X.notna().all()].tolist()
        derived = {one.name: one for one in calendar if one.name in X}
        model = cls(predictor, X.columns.tolist(), reading_of(data), ranges, complete, derived)
        return replace(model, reading=model.reading.only(model.columns).without_rare_labels(X))

    @property
    def columns(self) -> list[str]:
        """What a new table must have."""
        sources = (self.calendar[name].column if name in self.calendar else name for name in self.features)
        return list(dict.fromkeys(sources))

    @property
    def risk_column(self) -> str:
        """Such as ``risk_365``."""
        return f"risk_{self.horizon:.12g}"

    @property
    def positive(self) -> int:
        """Of two classes, the position of the positive one."""
        return self.predictor.classes_.tolist().index(self.predictor.positive_)

    @property
    def threshold(self) -> float | None:
        """The probability from which the positive class is predicted, if the model goes by one."""
        if self.decision is not None:
            return self.decision.threshold
        return None if self.predictor.threshold_ is None else self.predictor.model_.threshold_of(self.positive)

    def with_features(self, rows: NewRows) -> NewRows:
        """The rows that were read, with the model's features in the place of its `columns`."""
        if not self.calendar:
            return rows
        derived = {name: one.values(rows.X) for name, one in self.calendar.items()}
        return replace(rows, X=rows.X.assign(**derived)[self.features])

    def to_dict(self) -> dict[str, Any]:
        """All but the predictor, as plain values."""
        values = {"features": self.features, "ranges": self.ranges, "complete": self.complete}
        use = {"decision": self.decision and asdict(self.decision), "horizon": self.horizon}
        return values | use | {"reading": self.reading.to_dict(), "calendar": list(self.calendar.values())}

    @classmethod
    def from_dict(cls, values: dict[str, Any], predictor: Any) -> Self:
        """The reverse of `to_dict`."""
        reading = Reading.from_dict(values["reading"])
        ranges = values["ranges"]
        if values["reading"]["format"] == 1:  # its ends are single rows' values
            ranges = {name: list(outward(low, high, parts=5)) for name, (low, high) in ranges.items()}
        calendar = {one.name: one for one in starmap(CalendarFeature, values.get("calendar", []))}
        decision = Decision(**values["decision"]) if values.get("decision") else None
        use = calendar, decision, values.get("horizon")
        return cls(predictor, values["features"], reading, ranges, values["complete"], *use)

    def predict_in_parts(
        self, source: Source, as_is: bool = False, reasons: bool = False, **options: Any
    ) -> Iterator[tuple[pd.DataFrame, list[str]]]:
        """Predictions for every row of a file or frame, some megabytes at a time, with notes on all rows so far.

        One part of a sorted file may be unlike the whole, so a feature's unit is in doubt only if it is so in most
        rows. One that is evidently in another unit or coding is an error after the last part, unless the rows
        are to be taken `as_is`.
        """
        surprises: Counter[tuple[str, str]] = Counter()
        refused: Counter[Hashable] = Counter()
        refusals: dict[Hashable, str] = {}
        total = 0
        for rows in map(self.with_features, read_in_parts(source, self.reading, self.columns, **options)):
            predictions = self.predict_rows(rows.X)
            if reasons:
                predictions = predictions.assign(**reason_columns(self.predictor.unchecked(), rows.X))
            surprises.update(self.surprises(rows))
            total += len(rows.X)
            for feature, reason in self.refusals(rows.X).items():
                refused[feature] += len(rows.X)
                refusals.setdefault(feature, reason)
            clashing = {name: f"{name} (input)" for name in rows.identifiers if name in predictions}
            frame = pd.concat([rows.identifiers.rename(columns=clashing), predictions], axis=1)
            told = {key: count for key, count in surprises.items() if key[1] != "unit" or count > total / 2}
            yield frame, [*rows.notes, *self.describe(told)]
        if not as_is and (evident := [refusals[feature] for feature, count in refused.items() if count > total / 2]):
            raise ValueError("\n".join([*evident, "If the rows are right, use --as-is (in Python, as_is=True)."]))

    def predict_rows(self, X: pd.DataFrame) -> pd.DataFrame:
        """The `prediction`, and each `probability_<class>`, or `low` and `high`, or the risk, for rows already read.

        They are not checked: see `refusals` and `surprises`.
        """
        if not len(X):
            raise ValueError("The new table has no rows.")
        predictor = self.predictor.unchecked()
        if hasattr(predictor, "predict_proba"):
            columns = self._classes(predictor, X)
        elif predictor.errors is not None:
            predictions, ends = predictor.predict_with_interval(X)
            columns = {"prediction": predictions, "low": ends[:, 0], "high": ends[:, 1]}
        else:
            columns = {"prediction": predictor.predict(X)}
            if self.horizon is not None:
                columns[self.risk_column] = predictor.predict_risk(X, self.horizon)
        return pd.DataFrame(columns, index=X.index)

    def _classes(self, predictor: Any, X: pd.DataFrame) -> dict[str, np.ndarray]:
        classes = predictor.classes_
        predictions, probabilities = predictor.predict_with_probabilities(X)
        if self.decision is not None:
            positive = self.positive
            risk = self.decision.probabilities(probabilities[:, positive])
            probabilities = np.column_stack([1 - risk, risk] if positive else [risk, 1 - risk])
            predictions = classes[self.decision.codes_for(risk, positive)]
        return {"prediction": predictions} | dict(zip(map(probability_column, classes), probabilities.T, strict=True))

    def refusals(self, X: pd.DataFrame) -> dict[Hashable, str]:
        """By feature, the reason why it is evidently in another unit or coding."""
        return {doubt.feature: doubt.message for doubt in self.predictor.doubts(X) if doubt.evident}

    def surprises(self, rows: NewRows) -> dict[tuple[str, str], int]:
        """By feature and kind, the number of values of a kind that the model has never met."""
        counts = {(name, "missing"): int(rows.X[name].isna().sum()) for name in self.complete}
        for name, (low, high) in self.ranges.items():
            margin = FAR * (high - low)
            values = rows.X[name].astype(float)
            counts[name, "far"] = int(((values < low - margin) | (values > high + margin)).sum())
        for doubt in self.predictor.doubts(rows.X):
            if doubt.kind == "unit":
                counts[doubt.feature, "unit"] = len(rows.X)
        return {key: count for key, count in counts.items() if count}

    def describe(self, surprises: dict[tuple[str, str], int]) -> list[str]:
        """A sentence for each of `surprises`."""
        notes = []
        for (name, kind), count in surprises.items():
            rows = plural(count, "row")
            if kind == "missing":
                notes.append(f"Column {name!r}: missing in {rows}, but never in training, so the value is imputed.")
            elif kind == "unit":
                notes.append(
                    f"Column {name!r}: several times larger or smaller than in training, across {rows}. "
                    "If its unit has changed, convert it back and predict again."
                )
            else:
                low, high = (amount(end, digits=4) for end in self.ranges[name])
                notes.append(
                    f"Column {name!r}: far outside the training range of {low} to {high} in {rows}. "
                    "Check the unit; the model knows nothing of such values."
                )
        return notes
