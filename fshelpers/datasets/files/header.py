"""Which row of a table holds the names."""

from collections.abc import Iterable

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from fshelpers.datasets.files.numbers import is_gap, leading_number, number_and_unit
from fshelpers.datasets.files.sheet import name_key

HEAD_ROWS = 50


def has_header(columns: list[pa.Array], rows: np.ndarray) -> bool:
    """Whether the first row is unlike those below it: text above numbers, or a label that never recurs."""
    words, numbers, below, recurring, novel = 0, [], [], 0, 0
    for column in columns if len(columns) <= 400 else columns[:200] + columns[-200:]:
        first, *others = column.take(rows[:HEAD_ROWS]).to_pylist()
        others = [text for text in others if not is_gap(text)]
        if is_gap(first) or not others:
            continue
        values = [value for text in others if (value := leading_number(text)) is not None]
        if len(values) <= len(others) / 2:
            recurs = pc.any(pc.equal(pc.utf8_lower(column[rows[1] :]), first.lower())).as_py()
            recurring, novel = recurring + recurs, novel + (not recurs and len(set(others)) <= len(others) / 4)
        elif (value := leading_number(first)) is None or number_and_unit(first)[1] not in (
            number_and_unit(t)[1] for t in others
        ):
            words += 1
        else:
            numbers.append(value)
            below.append(values[0])
    if not numbers:
        return bool(words or novel >= recurring)
    counts_columns = len(numbers) > 2 and numbers == list(range(len(numbers)))
    if counts_columns or words > len(numbers) or (_in_order(numbers) and (words or novel > recurring)):
        return True
    if not words and novel <= recurring and not (len(numbers) > 7 and _in_order(numbers) and not _in_order(below)):
        return False
    raise ValueError(
        f"Row {rows[0] + 1} could hold the columns' names or the first values. "
        "Set header to True (--header) or to False (--no-header). "
        "If each feature is a row and each sample a column, set transpose (--transpose)."
    )


def row_of_known_names(columns: list[pa.Array], rows: np.ndarray, names: Iterable[str]) -> int | None:
    """The position among `rows` of the one that holds the most of these names, if any holds one."""
    heads = zip(*(column.take(rows[:HEAD_ROWS]).fill_null("").to_pylist() for column in columns), strict=True)
    keys = set(map(name_key, names))
    matches = [len(keys & set(map(name_key, cells))) for cells in heads]
    return int(np.argmax(matches)) if max(matches) else None


def _in_order(numbers: list[float]) -> bool:
    """Names that are numbers, such as years or wavelengths, rise or fall all the way."""
    steps = np.diff(numbers)
    return bool((steps > 0).all() or (steps < 0).all())
