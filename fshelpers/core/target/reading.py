"""Reading y. This is the one place that decides which kind of target it is."""

import warnings

import numpy as np
import pandas as pd
from sklearn.exceptions import DataConversionWarning

from fshelpers.core.frames import as_pandas
from fshelpers.core.messages import check_choice, plural
from fshelpers.core.target.counts import looks_like_counts
from fshelpers.core.target.kinds import Classes, Numbers, Survival, Target
from fshelpers.core.types import RowValues

MOST_NUMBERED_CLASSES = 20
TASKS = ("auto", "classify", "regress", "survival")


def as_target(y: RowValues, task: str = "auto") -> Target:
    """Read a target.

    With ``task="auto"`` it is classes if it is text or a pandas category, has two values, or is at most 20 whole
    numbers with two rows to a value on average that are not shaped like counts. Other numbers are a numeric target.
    Two columns or fields, of which one holds truth values, are an event and the time to it. `read_survival` says what
    further ones may be.
    """
    if isinstance(y, Target):
        return y
    check_choice("task", task, TASKS)
    y = as_pandas(y)
    if task == "survival" or _has_event_and_time(y):
        return _as_survival(y, task)
    column = _as_column(y)
    label = "The target" if column.name is None else f"The target {column.name!r}"
    _check_values(column, label)
    codes, distinct = pd.factorize(column.astype(object) if column.dtype.kind == "O" else column, sort=True)
    if len(distinct) < 2:
        raise ValueError(
            f"{label} has one class or value only, in {len(column)} sample(s), so there is nothing to predict. "
            "Add rows with another outcome, or choose another target."
        )
    if task == "regress" or (task == "auto" and not _looks_like_classes(column, distinct)):
        return Numbers(_as_numbers(column, label))
    if len(distinct) > max(MOST_NUMBERED_CLASSES, len(column) / 2):
        raise ValueError(
            f"Unknown label type: {label[0].lower()}{label[1:]} has {len(distinct)} values in {len(column)} rows, "
            "too many for classes. If it is continuous, pass numbers and regress on them; else merge its classes."
        )
    return Classes(codes.astype(np.intp), np.asarray(distinct.infer_objects()))


def _check_values(column: pd.Series, label: str) -> None:
    if missing := int(column.isna().sum()):
        rows = plural(missing, "row")
        raise ValueError(f"{label} is NaN in {rows}. Drop those rows: they can neither teach nor test.")
    if column.dtype.kind == "c":
        raise ValueError(f"Complex data not supported: {label.lower()} must be real.")
    if column.dtype.kind in "biuf" and np.isinf(column.to_numpy(dtype=float)).any():
        raise ValueError(f"{label} holds infinity. Drop those rows, or replace it with a finite number.")


def _as_column(y: RowValues) -> pd.Series:
    if y is None:
        raise ValueError("This requires y to be passed, but the target y is None.")
    if isinstance(y, pd.Series):
        return y.infer_objects()
    values = np.array(y, dtype=object) if isinstance(y, list | tuple) else np.asarray(y)
    if values.ndim == 2 and values.shape[1] == 1:
        warnings.warn("A column-vector y was passed when a 1d array was expected.", DataConversionWarning, stacklevel=2)
        return _as_column(y.iloc[:, 0] if isinstance(y, pd.DataFrame) else values[:, 0])
    if values.ndim != 1:
        raise ValueError(f"y should be a 1d array, got the shape {values.shape}. Pass one target column at a time.")
    return pd.Series(values).infer_objects()


def _looks_like_classes(column: pd.Series, distinct: pd.Index) -> bool:
    if column.dtype.kind not in "biuf" or len(distinct) == 2:
        return True
    whole = bool((distinct.to_numpy(dtype=float) % 1 == 0).all())
    few = len(distinct) <= min(MOST_NUMBERED_CLASSES, len(column) / 2)
    return whole and few and not looks_like_counts(column.to_numpy(dtype=float))


def _as_numbers(column: pd.Series, label: str) -> np.ndarray:
    try:
        return column.to_numpy(dtype=float)
    except (TypeError, ValueError) as error:
        raise ValueError(f"{label} is not a number ({error}). Classify it, or convert it to numbers.") from None


def _has_event_and_time(y: RowValues) -> bool:
    if not (isinstance(y, pd.DataFrame) or (isinstance(y, np.ndarray) and y.dtype.names)):
        return False
    kinds = [dtype.kind for dtype in pd.DataFrame(y[:1]).dtypes]
    return kinds.count("b") in (1, 2) and len(kinds) - kinds.count("b") in (1, 2)


def _as_survival(y: RowValues, task: str) -> Survival:
    if not _has_event_and_time(y):
        raise ValueError(
            "A time-to-event target has two columns: the follow-up time, and True where it ended in the event. "
            "Pass such a DataFrame, scikit-survival's y, or the y of load_table(..., event=...)."
        )
    if task not in ("auto", "survival"):
        raise ValueError(f"y is a time to an event, which the task {task!r} cannot take. Use a survival model.")
    target = read_survival(pd.DataFrame(y))
    if not target.event.any():
        name = next(name for name, dtype in pd.DataFrame(y).dtypes.items() if dtype.kind == "b")
        raise ValueError(f"The event {name!r} never happened, so there is nothing to predict. Check its coding.")
    return target


def read_survival(frame: pd.DataFrame) -> Survival:
    """A second column of truth values marks competing events. Of two columns of times, the earlier is the entry."""
    columns = [column for _, column in frame.items()]
    for column in columns:
        _check_values(column, f"The {'event' if column.dtype.kind == 'b' else 'follow-up time'} {column.name!r}")
    event, *competing = (column.to_numpy(dtype=bool) for column in columns if column.dtype.kind == "b")
    if competing and (event & competing[0]).any():
        raise ValueError("Some rows have both the event and a competing event. Mark only the one that came first.")
    times = [(_as_times(column), column.name) for column in columns if column.dtype.kind != "b"]
    *entered, (time, name) = sorted(times, key=lambda pair: pair[0].mean())
    entry = None
    if entered:
        entry, entry_name = entered[0]
        if late := int((entry > time).sum()):
            raise ValueError(late_entry_message(entry_name, name, late))
        entry = np.minimum(entry, np.nextafter(time, -np.inf))  # a row is at risk at its own end
    return Survival.of(time, event, entry, competing[0] if competing else None)


def late_entry_message(entry: object, time: object, rows: int) -> str:
    """Why some rows cannot be right."""
    return (
        f"The entry {entry!r} is later than the follow-up time {time!r} in {plural(rows, 'row')}. "
        "Both must count from the same origin, such as birth or diagnosis. Correct or drop those rows."
    )


def _as_times(column: pd.Series) -> np.ndarray:
    times = _as_numbers(column, f"The follow-up time {column.name!r}")
    if (times < 0).any():
        raise ValueError(f"The follow-up time {column.name!r} is negative in some rows. Correct or drop them.")
    return times
