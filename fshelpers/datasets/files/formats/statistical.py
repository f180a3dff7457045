"""The files of SPSS, Stata and SAS, by way of pyreadstat."""

from dataclasses import replace
from pathlib import Path

import pandas as pd

from fshelpers.datasets.files.formats.frames import from_frame
from fshelpers.datasets.files.sheet import Declared, Sheet, as_text, check_size, tidy

READERS = {
    ".sav": "read_sav",
    ".zsav": "read_sav",
    ".por": "read_por",
    ".dta": "read_dta",
    ".sas7bdat": "read_sas7bdat",
    ".xpt": "read_xport",
}


def read_statistical(path: Path, encoding: str) -> Sheet:
    """The codes as they are stored, with their labels beside them. User-defined missing values are missing."""
    import pyreadstat

    read = getattr(pyreadstat, READERS[path.suffix.lower()])
    settings = {} if encoding == "utf-8" else {"encoding": encoding}  # most files name their own
    try:
        _, about = read(str(path), metadataonly=True, **settings)
        check_size(about.number_rows or 0, about.number_columns)
        frame, about = read(str(path), **settings)
    except (pyreadstat.ReadstatError, pyreadstat.PyreadstatError) as error:
        remedy = "Set encoding (--encoding), such as 'cp1252'" if "encoding" in str(error) else "Save it again"
        raise ValueError(f"{path.name} cannot be read as a {path.suffix} file: {error}. {remedy}.") from None
    check_size(*frame.shape)  # a transport file does not say how many rows it has
    frame = frame.infer_objects().set_axis(pd.RangeIndex(1, len(frame) + 1))
    single = {name: "float32" for name, kind in about.readstat_variable_types.items() if kind == "float"}
    table = from_frame(frame.astype({name: kind for name, kind in single.items() if frame[name].dtype.kind == "f"}))
    labels = {}
    value_labels = {}
    for name, stored in zip(table.names, frame.columns, strict=True):
        if (label := tidy(about.column_names_to_labels.get(stored) or "")) and label != name:
            labels[name] = label
        if meanings := about.variable_value_labels.get(stored):
            pairs = zip(as_text(meanings).to_pylist(), map(tidy, meanings.values()), strict=True)
            value_labels[name] = {code: meaning for code, meaning in pairs if meaning}
    return replace(table, labels=labels, declared={n: Declared(v) for n, v in value_labels.items()})
