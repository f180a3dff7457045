"""The files of SPSS, Stata and SAS, by way of pyreadstat."""

import codecs
import sys
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING

import pandas as pd

from fshelpers.datasets.files.formats.frames import from_frame
from fshelpers.datasets.files.formats.stored_times import from_sas, from_spss, from_stata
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
            missing_ranges.pop(stored, None)
        elif column.dtype.kind == "f" and about.readstat_variable_types.get(stored) == "float":
            column = column.astype("float32")
        columns[stored] = column
    table = from_frame(pd.DataFrame(columns).set_axis(pd.RangeIndex(1, len(frame) + 1)))
    labels = {}
    declared = {}
    for name, (stored, column) in zip(table.names, columns.items(), strict=True):
        if (label := tidy(about.column_names_to_labels.get(stored) or "")) and label != name:
            labels[name] = label
        value_labels = about.variable_value_labels.get(stored, {})
        if value_labels or stored in missing_ranges:
            declared[name] = _declared(column, value_labels, missing_ranges.get(stored, []))
    return replace(table, labels=labels, declared=declared)


def _read(path: Path, function: str, encoding: str) -> tuple[pd.DataFrame, "metadata_container", dict[str, list[dict]]]:
    """The cells, what the file says of them, and the codes that an SPSS file declares missing."""
    import pyreadstat

    read = getattr(pyreadstat, function)
    settings: dict[str, object] = {"disable_datetime_conversion": True}
    codec = codecs.lookup(encoding).name
    if codec != "utf-8" and function != "read_por":  # most files name their own, and a portable one always does
        settings["encoding"] = codec.replace("_", "-")  # as iconv spells it
    with_missing = {"user_missing": True} if function == "read_sav" else {}
    try:
        _, head = read(str(path), metadataonly=True, **with_missing, **settings)
        check_size(head.number_rows or 0, head.number_columns)
        frame, about = read(str(path), **settings)
    except (pyreadstat.ReadstatError, pyreadstat.PyreadstatError) as error:
        remedy = "Set encoding (--encoding), such as 'cp1252'" if "encoding" in str(error) else "Save it again"
        raise ValueError(f"{path.name} cannot be read as a {path.suffix} file: {error}. {remedy}.") from None
    return frame, about, dict(head.missing_ranges)


def _declared(column: pd.Series, meanings: dict, missing: list[dict]) -> Declared:
    """The marks of a missing value include the labels of such codes, since an export may hold either."""
    codes = [span["lo"] for span in missing if span["lo"] == span["hi"]]
    largest = sys.float_info.max  # JSON has no infinity
    ranges = [(max(span["lo"], -largest), min(span["hi"], largest)) for span in missing if span["lo"] != span["hi"]]
    marks = as_text(codes).to_pylist()
    value_labels = {}
    for code, text, label in zip(meanings, as_text(meanings).to_pylist(), map(tidy, meanings.values()), strict=True):
        lettered = isinstance(code, str) and column.dtype.kind in "iuf"  # Stata's missing values .a to .z
        if lettered or code in codes or any(low <= code <= high for low, high in ranges):
            marks += [f".{text}"] if lettered else []
            marks += [label] if label and leading_number(label) is None else []
        elif label:
            value_labels[text] = label
    in_use = [*value_labels.values(), *(column.dropna().unique() if column.dtype.kind == "O" else ())]
    valid = {tidy(str(text)).casefold() for text in in_use}
    return Declared(value_labels, tuple(mark for mark in marks if mark.casefold() not in valid), tuple(ranges))
