"""Rows that are no data: titles, units, copies of the header, totals and footnotes."""

import re

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from fshelpers.datasets.files.header import HEAD_ROWS
from fshelpers.datasets.files.numbers import is_gap, is_nearly_a_number, leading_number
from fshelpers.datasets.files.reading import Reading
from fshelpers.datasets.files.sheet import left_out

FOOT_ROWS = 12
TOTAL = re.compile(r"(grand )?(totals?|summe|gesamt)\W*", re.IGNORECASE)
SUMMARY = re.compile(r"(grand )?(totals?|sum|summe|gesamt|mean|average)(\W*| \(.*\))", re.IGNORECASE)
# One of these alone in the last row may be a name or a state.
STATISTIC = re.compile(r"(median|min(imum)?|max(imum)?|s\.?d|sem?|std|st\w*\W*dev\w*|count|n)\W*", re.IGNORECASE)


def without_title(rows: np.ndarray, counts: np.ndarray, notes: list[str]) -> np.ndarray:
    """The table starts at the first row that is over half as full as the fullest of the early rows."""
    early = counts[rows[:HEAD_ROWS]]
    start = int(np.argmax(early > early.max() / 2))
    if start:
        notes.append(f"The table starts in row {rows[start] + 1}; what stands above it is left out as a title.")
    return rows[start:]


def with_one_header(
    columns: list[pa.Array], rows: np.ndarray, counts: np.ndarray, notes: list[str], transposed: bool
) -> np.ndarray:
    """Of several rows of words above the numbers, the fullest holds the names. The rest are settings or units."""
    wordy = _rows_of_words(columns, rows)
    if not wordy:
        return rows
    names = int(counts[rows[: wordy[-1] + 1]].argmax())
    if names:
        notes.append(left_out(rows[:names] + 1, "a title or a setting above the columns' names"))
    if units := [spot for spot in wordy if spot > names and not transposed]:
        notes.append(left_out(rows[units] + 1, "units or remarks below the columns' names (see skip_rows)"))
    return np.delete(rows, [*range(names), *units])


def _rows_of_words(columns: list[pa.Array], rows: np.ndarray) -> list[int]:
    """The rows above the first data that have no number, but words of their own in two columns of numbers."""
    heads = [column.take(rows[:HEAD_ROWS]).fill_null("").to_pylist() for column in columns[:100]]
    numeric = []
    for cells in heads:
        is_number = [leading_number(text) is not None or is_nearly_a_number(text) for text in cells]
        if sum(is_number) > sum(not is_gap(text) for text in cells) / 2:
            numeric.append((cells, is_number))
    wordy = []
    for spot in range(len(heads[0])):
        numbers = sum(is_number[spot] for _, is_number in numeric)
        if numbers > len(numeric) / 2:
            break
        if not numbers and sum(not is_gap(cells[spot]) and cells.count(cells[spot]) == 1 for cells, _ in numeric) > 1:
            wordy.append(spot)
    return wordy


def footer_labels(columns: list[pa.Array], rows: np.ndarray, counts: np.ndarray) -> dict[int, str]:
    """The last rows, with their first cell, while they are a lone remark or are labelled as a total or a statistic."""
    labels: dict[int, str] = {}
    for row in rows[: max(2, len(rows) - FOOT_ROWS) - 1 : -1]:
        column, text = next((column, text) for column in columns if (text := column[row].as_py()))
        remark = counts[row] == 1 and counts[rows[0]] > 2
        summary = SUMMARY.fullmatch(text) or STATISTIC.fullmatch(text)
        if not (remark or summary) or pc.sum(pc.equal(column[rows[0] :], text)).as_py() > 1:
            break
        labels = {int(row): text} | labels
    if len(labels) == 1 and all(map(STATISTIC.fullmatch, labels.values())):
        return {}
    return labels


def without_footer(rows: np.ndarray, footer: dict[int, str], notes: list[str]) -> np.ndarray:
    """The rows above the footer."""
    if footer:
        named = [f"{row + 1} ({text[:40]!r})" for row, text in footer.items()]
        notes.append(left_out(named, "a total or a footnote"))
    return rows[: len(rows) - len(footer)]


def without_copies(columns: list[pa.Array], rows: np.ndarray, notes: list[str]) -> np.ndarray:
    """The rows below the header, but for its copies, which come of joining files or pages."""
    copies = rows[1:]
    for column in columns:
        if len(copies):
            copies = copies[pc.equal(column.take(copies), column[rows[0]]).to_numpy(zero_copy_only=False)]
    if len(copies):
        notes.append(left_out(copies + 1, "a copy of the header"))
    return np.setdiff1d(rows[1:], copies, assume_unique=True)


def without_expected(
    columns: list[pa.Array], rows: np.ndarray, counts: np.ndarray, reading: Reading, notes: list[str]
) -> np.ndarray:
    """A later file loses a doubtful row only if the training file had such rows, since it may need a prediction."""
    footer = footer_labels(columns, rows, counts)
    levels = {str(label).casefold() for column in reading.columns for label in column.labels}
    if any(text.casefold() in levels for text in footer.values()):
        footer = {}
    surely = all(map(_is_surely_a_footer, footer.values()))
    if footer and (reading.trimmed or surely):
        rows = without_footer(rows, footer, notes)
    elif footer:
        row, text = next(iter(footer.items()))
        notes.append(f"Row {row + 1} ({text[:40]!r}) may be a total or a footnote, but is read as data.")
    if units := _rows_of_units(columns, rows, reading, levels):
        notes.append(left_out(rows[units] + 1, "units or remarks below the columns' names"))
        rows = np.delete(rows, units)
    return rows


def _is_surely_a_footer(text: str) -> bool:
    """A total, a sentence, or a rule such as -----."""
    return bool(TOTAL.fullmatch(text) or text.count(" ") >= 3 or re.fullmatch(r"(\W)\1\1+", text))


def _rows_of_units(columns: list[pa.Array], rows: np.ndarray, reading: Reading, labels: set[str]) -> list[int]:
    """If training had none, it can only be the first row: words or dashes, and none of the known `labels`."""
    wordy = [spot for spot in _rows_of_words(columns, rows) if spot]
    if reading.trimmed:
        return wordy
    if len(rows) < 3 or reading.options.header is False:
        return []
    cells = {(column[rows[1]].as_py() or "").casefold() for column in columns}
    only_dashes = len(columns) > 2 and not "".join(cells).strip("-–—")
    return [1] if (1 in wordy or only_dashes) and not cells & labels else []
