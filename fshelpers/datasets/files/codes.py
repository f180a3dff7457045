"""Numbers that stand for labels: the value labels of SPSS and Stata, codes such as a postcode, and classes."""

import re
from dataclasses import replace

import pandas as pd

from fshelpers.core.messages import some_of
from fshelpers.core.target import as_target
from fshelpers.datasets.files.infer import Column
from fshelpers.datasets.files.numbers import GAPS_AMONG_NUMBERS, is_gap
from fshelpers.datasets.files.plain import finished
from fshelpers.datasets.files.sheet import as_text
from fshelpers.datasets.files.written import WrittenColumn

_PADDED_OR_SIGNED = re.compile(r"[0+]\d+")


def codes_of(column: Column) -> list[str]:
    """The column's distinct values in their order, as text."""
    return as_text(pd.factorize(column.values, sort=True)[1].tolist()).to_pylist()


def as_labels(column: Column, written: WrittenColumn, labels: list[str]) -> Column:
    """The column as a category with these labels."""
    coded = column.reading.coded or column.reading.kind == "number"
    return column.read_as(written, kind="category", labels=tuple(dict.fromkeys(labels)), coded=coded)


def with_value_labels(column: Column, written: WrittenColumn) -> Column:
    """Numbers of which only some have a label stay numbers: a scale with named ends, or ages with 99 for "refused"."""
    value_labels = dict(column.reading.value_labels)
    codes = codes_of(column)
    if column.kind == "category" or set(codes) <= set(value_labels):
        labels = [value_labels.get(code, code) for code in codes]
        note = column.note if labels == codes else "The file's value labels."
        return replace(as_labels(column, written, labels), note=note)
    if named := [f"{code} ({value_labels[code]!r})" for code in codes if code in value_labels]:
        remark = (
            f"read as numbers, since only some values have a label: {some_of(named)}. "
            "If one of these is no measurement, name it with missing (--missing)"
        )
        return replace(column, note=f"Labelled values: {some_of(named)}.", remarks=(remark,))
    return column


def with_classes_as_given(column: Column, written: WrittenColumn, task: str) -> Column:
    """A target whose classes are what a prediction should say: True and not "True", 01 or +1 and not 1."""
    if column.kind == "category":
        return _with_own_types(column, written)
    if column.kind != "number":
        return column
    numbers = pd.Series(finished(column.values[~pd.isna(column.values)]), name=column.reading.name)
    distinct = numbers.nunique()
    if distinct < 2 or not as_target(numbers, task).is_class:
        return column
    texts = {text for text in written.without(column.reading.missing) if not is_gap(text)}
    if len(texts) == distinct and any(map(_PADDED_OR_SIGNED.fullmatch, texts)):
        missing = tuple(sorted({*column.reading.missing, *GAPS_AMONG_NUMBERS}))
        return column.read_as(written, kind="category", labels=tuple(sorted(texts)), missing=missing, keeps_codes=True)
    if as_target(numbers).is_class:
        return column
    labels = tuple(sorted(numbers.unique().tolist()))
    return column.read_as(written, kind="category", labels=labels, coded=True, keeps_codes=True)


def _with_own_types(column: Column, written: WrittenColumn) -> Column:
    """Truth values, and the numbers in a frame's categorical, have been read as text up to here."""
    if column.reading.value_labels:
        return column
    own = {"False": False, "True": True}
    if isinstance(written.cells, pd.Series) and written.cells.dtype == "category":
        levels = written.cells.cat.categories
        own = (
            dict(zip(as_text(levels).to_pylist(), levels.tolist(), strict=True)) if levels.dtype.kind in "biuf" else {}
        )
    if not set(column.reading.labels) <= set(own):
        return column
    return column.read_as(written, labels=tuple(sorted(own[str(label)] for label in column.reading.labels)))
