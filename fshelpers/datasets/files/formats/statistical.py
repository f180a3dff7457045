"""The files of SPSS, Stata and SAS, by way of pyreadstat."""

import codecs
import sys
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING

import pandas as pd

from fshelpers.core.disclosure import LEAST_ROWS
from fshelpers.datasets.files.formats.frames import from_frame
from fshelpers.datasets.files.formats.stored_times import counts_periods, from_sas, from_spss, from_stata
from fshelpers.datasets.files.numbers import leading_number
from fshelpers.datasets.files.sheet import Declared, Sheet, as_text, check_size, tidy

if TYPE_CHECKING:
    from pyreadstat import metadata_container

# pyreadstat's function for each format, and ours for its dates and times.
READERS = {
    ".sav": ("read_sav", from_spss),
    ".zsav": ("read_sav", from_spss),
    ".por": ("read_por", from_spss),
    ".dta": ("read_dta", from_stata),
    ".sas7bdat": ("read_sas7bdat", from_sas),
    ".xpt": ("read_xport", from_sas),
}
# The encodings that iconv knows by another name than Python does.
_ICONV_NAMES = {"mac-roman": "macintosh", "mac-latin2": "mac-centraleurope"}


def read_statistical(path: Path, encoding: str) -> Sheet:
    """The codes as they are stored, with their labels beside them. User-defined missing values are missing."""
    function, convert_times = READERS[path.suffix.lower()]
    frame, about, missing_ranges = _read(path, function, encoding)
    check_size(*frame.shape)  # a transport file does not say how many rows it has
    columns = {}
    for stored, column in frame.infer_objects().items():
        display_format = about.original_variable_types.get(stored) or ""
        if column.dtype.kind in "iuf" and (times := convert_times(column.astype(float), display_format)) is not None:
            column = times
        elif column.dtype.kind == "f" and about.readstat_variable_types.get(stored) == "float":
            column = column.astype("float32")
        columns[stored] = column
    table = from_frame(pd.DataFrame(columns).set_axis(pd.RangeIndex(1, len(frame) + 1)))
    labels = {}
    declared = {}
    for name, stored in zip(table.names, columns, strict=True):
        if (label := tidy(about.column_names_to_labels.get(stored) or "")) and label != name:
            labels[name] = label
        value_labels = about.variable_value_labels.get(stored, {})
        display_format = about.original_variable_types.get(stored) or ""
        period = display_format if counts_periods(display_format) else ""
        if value_labels or period or stored in missing_ranges:
            is_numeric = about.readstat_variable_types.get(stored) != "string"
            codes = _declared(frame[stored], is_numeric, value_labels, missing_ranges.get(stored, []))
            declared[name] = replace(codes, period=period)
    stored_names = dict(zip(table.names, columns, strict=True))
    with_marks = {name: stored_names[name] for name in declared if _has_labelled_marks(declared[name])}
    if with_marks and function in ("read_sav", "read_dta"):
        marked, _, _ = _read(path, function, encoding, usecols=list(with_marks.values()), user_missing=True)
        for name, stored in with_marks.items():
            rows = marked[stored].map(about.variable_value_labels.get(stored, {})).dropna().map(tidy).value_counts()
            rare = tuple(mark for mark in declared[name].missing if 0 < rows.get(mark, 0) < LEAST_ROWS)
            declared[name] = replace(declared[name], rare_marks=rare)
    return replace(table, labels=labels, declared=declared)


def _has_labelled_marks(declared: Declared) -> bool:
    """Whether some marks of a missing value are words, whose rows only a reading with the missing codes can count."""
    return any(leading_number(mark) is None for mark in declared.missing)


def _read(
    path: Path, function: str, encoding: str, **options: object
) -> tuple[pd.DataFrame, "metadata_container", dict[str, list[dict]]]:
    """The cells, what the file says of them, and the codes that an SPSS file declares missing.

    The `options` are pyreadstat's, for the cells.
    """
    import pyreadstat
    from pyreadstat._readstat_parser import PyreadstatError  # the package exports it only from 1.3.4 on

    read = getattr(pyreadstat, function)
    settings: dict[str, object] = {"disable_datetime_conversion": True}
    codec = codecs.lookup(encoding).name.removesuffix("-sig")
    if codec != "utf-8" and function != "read_por":  # most files name their own, and a portable one always does
        settings["encoding"] = _ICONV_NAMES.get(codec, codec.replace("_", "-"))
    with_missing = {"user_missing": True} if function == "read_sav" else {}
    try:
        _, head = read(str(path), metadataonly=True, **with_missing, **settings)
        check_size(head.number_rows or 0, head.number_columns)
        frame, about = read(str(path), **settings, **options)
    except (pyreadstat.ReadstatError, PyreadstatError) as error:
        of_encoding = "encoding" in str(error) or "character set" in str(error)
        remedy = "Set encoding (--encoding), such as 'cp1252'" if of_encoding else "Save it again"
        raise ValueError(f"{path.name} cannot be read as a {path.suffix} file: {error}. {remedy}.") from None
    return frame, about, dict(head.missing_ranges)


def _declared(column: pd.Series, is_numeric: bool, labelled: dict, missing: list[dict]) -> Declared:
    """The marks of a missing value include the labels of such codes, since an export may hold either."""
    codes = [span["lo"] for span in missing if span["lo"] == span["hi"]]
    largest = sys.float_info.max  # JSON has no infinity
    ranges = [(max(span["lo"], -largest), min(span["hi"], largest)) for span in missing if span["lo"] != span["hi"]]
    marks = as_text(codes).to_pylist()
    labels_of_marks = []
    value_labels = {}
    for code, text, label in zip(labelled, as_text(labelled).to_pylist(), map(tidy, labelled.values()), strict=True):
        lettered = isinstance(code, str) and is_numeric  # Stata's missing values .a to .z
        if lettered or code in codes or any(low <= code <= high for low, high in ranges):
            marks += [f".{text}"] if lettered else []
            labels_of_marks += [label] if label and leading_number(label) is None else []
        elif label:
            value_labels[text] = label
    in_use = [*value_labels.values(), *(column.dropna().unique() if not is_numeric else ())]
    valid = {tidy(str(text)) for text in in_use}
    marks += [label for label in labels_of_marks if label not in valid]
    return Declared(value_labels, tuple(marks), tuple(ranges))
