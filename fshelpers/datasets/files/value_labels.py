"""The value labels of SPSS and Stata in a later file, whose cells may be the codes or the labels."""

from collections import Counter
from collections.abc import Collection, Iterable
from dataclasses import replace

import numpy as np

from fshelpers.core.messages import some_of
from fshelpers.datasets.files.labels import LabelFinder, folded, is_numeral, plain_digits
from fshelpers.datasets.files.plain import without_codes
from fshelpers.datasets.files.reading import ColumnReading


def distinct_labels(value_labels: dict[str, str], in_use: Collection[str]) -> dict[str, str]:
    """Codes `in_use` that share a value label stay apart: each such label gets its code, as in "Other (4)"."""
    uses = Counter(label for code, label in value_labels.items() if code in in_use)
    return {code: label if uses[label] < 2 else f"{label} ({code})" for code, label in value_labels.items()}


def with_own_labels(reading: ColumnReading, own: dict[str, str]) -> ColumnReading:
    """The reading for a later file that has its `own` value labels. They overrule what the first file declared."""
    value_labels = dict(reading.value_labels)
    finder = LabelFinder(reading.labels, reading.exact)
    bare_codes = set(reading.labels) - set(value_labels.values())
    distinct = distinct_labels(own, own)
    missing = set(reading.declared_missing)
    for code, label in own.items():
        if not is_numeral(label) and label not in finder.known and _marks_missing(reading, code, label):
            missing.add(code)
            value_labels.pop(code, None)
        elif value_labels.get(code) in (label, f"{label} ({code})"):
            continue
        elif label in finder.known:
            value_labels[code] = label
        elif finder.find(code) not in bare_codes:
            value_labels[code] = distinct[code]
    return replace(
        reading, value_labels=tuple(value_labels.items()), declared_missing=tuple(sorted(missing - set(value_labels)))
    )


def may_be_confused(reading: ColumnReading) -> bool:
    """Whether some cell could be a code or a label, with another value as each."""
    value_labels = dict(reading.value_labels)
    return any(
        is_numeral(label) or _is_other_code(reading, value_labels, label) for label in value_labels.values() if label
    )


def for_codes_or_labels(reading: ColumnReading, cells: Iterable[str]) -> ColumnReading:
    """The reading for a column with these distinct cells, which are either all codes or all labels."""
    value_labels = dict(reading.value_labels)
    labels = {plain_digits(label) for label in value_labels.values()}
    texts = {plain_digits(text) for text in cells} - {""}
    codes = {text for text in texts if _is_other_code(reading, value_labels, text)}
    only_codes = (codes - labels) & set(value_labels)  # a code without a label is the same in either export
    only_labels = {text for text in (texts & labels) - codes if text not in value_labels}
    if reading.kind == "number":  # any number may be a measurement
        only_labels = {text for text in only_labels if not is_numeral(text)}
        if not only_labels:
            return reading
    if only_labels and (not only_codes or reading.pooled):  # what looks like a code may be a label that was too rare
        return _for_labels(reading, labels)
    if (both := codes & labels) and (only_labels or not only_codes):
        raise ValueError(
            f"Column {reading.name!r} has {some_of(map(repr, sorted(both)))}, which the training file had both as a "
            "code and as the value label of another code, and the other cells do not show which is meant. Give these "
            "rows as an SPSS or Stata file with its value labels, or among rows that hold all the codes or all the "
            "labels."
        )
    return reading


def as_codes(reading: ColumnReading, texts: list[str]) -> list[str]:
    """The cells, with its code for each value label. A numeral is a label only in a column that `holds_labels`."""
    value_labels = dict(reading.value_labels)
    uses = Counter(value_labels.values())
    codes = {
        plain_digits(label): code
        for code, label in value_labels.items()
        if label and uses[label] == 1 and (reading.holds_labels or not (is_numeral(label) or label in value_labels))
    }
    if not codes:
        return texts
    finder = LabelFinder([*codes, *value_labels, *reading.declared_missing], reading.exact)
    spelt = [plain_digits(text) if is_numeral(text) else str(finder.find(text) or text) for text in texts]
    return [codes.get(label, text) for label, text in zip(spelt, texts, strict=True)]


def label_of(code: str, value_labels: dict[str, str]) -> str:
    """A code's value label. One that was too rare to be recorded gets a name that no other label has."""
    label = value_labels.get(code, value_labels.get(plain_digits(code), code))
    return label or f"code {code}"


def declared_missing(reading: ColumnReading, stored: np.ndarray) -> np.ndarray:
    """Which of these numbers, as a file stores them, were declared missing. A code with a value label never is."""
    missing = np.isnan(without_codes(stored, reading.declared_missing))
    for low, high in reading.missing_ranges:
        missing |= (low <= stored) & (stored <= high)
    labelled = [float(plain_digits(code)) for code, _ in reading.value_labels if is_numeral(code)]
    return missing & ~np.isin(stored, labelled)


def _marks_missing(reading: ColumnReading, code: str, label: str) -> bool:
    """A later label can make a category of a code that was declared missing, unless the values are the codes."""
    if folded(label) in map(folded, reading.declared_missing):
        return True
    return reading.values_are_codes and is_numeral(code) and _is_declared_missing(reading, code)


def _is_declared_missing(reading: ColumnReading, numeral: str) -> bool:
    return bool(declared_missing(reading, np.array([float(plain_digits(numeral))]))[0])


def _is_other_code(reading: ColumnReading, value_labels: dict[str, str], text: str) -> bool:
    """Whether the text, taken as a code, stands for something other than itself."""
    if text in value_labels:
        return plain_digits(value_labels[text]) != text
    if is_numeral(text):
        return _is_declared_missing(reading, text)
    return text in reading.declared_missing and text in value_labels.values()


def _for_labels(reading: ColumnReading, labels: set[str]) -> ColumnReading:
    """A label is a value, even if it is spelt like a code that marks a missing one."""
    if reading.values_are_codes:
        return replace(reading, holds_labels=True)
    known = {plain_digits(str(label)) for label in reading.labels}
    return replace(
        reading,
        holds_labels=True,
        missing=tuple(mark for mark in reading.missing if plain_digits(mark) not in known),
        declared_missing=tuple(mark for mark in reading.declared_missing if plain_digits(mark) not in labels),
    )
