"""Any source as a `Sheet`."""

import lzma
import zipfile
import zlib
from collections.abc import Collection, Iterator
from contextlib import contextmanager
from dataclasses import replace
from functools import partial
from os import PathLike
from pathlib import Path
from typing import TypeAlias, TypeGuard
from xml.etree.ElementTree import ParseError

import numpy as np
import pandas as pd
import pyarrow as pa
from python_calamine import CalamineError

from fshelpers.core.messages import nearest_names
from fshelpers.datasets.dataset import Dataset
from fshelpers.datasets.files import sheet
from fshelpers.datasets.files.formats.arff import read_arff
from fshelpers.datasets.files.formats.delimited import read_delimited
from fshelpers.datasets.files.formats.delta import delta_log
from fshelpers.datasets.files.formats.frames import ArrowStream, from_arrow, from_frame
from fshelpers.datasets.files.formats.packed import format_of
from fshelpers.datasets.files.formats.parquet import is_parquet, parquet_files, read_parquet
from fshelpers.datasets.files.formats.statistical import READERS, read_statistical
from fshelpers.datasets.files.formats.workbooks import read_workbook
from fshelpers.datasets.files.layout import find_table
from fshelpers.datasets.files.options import FileOptions
from fshelpers.datasets.files.reading import as_frame
from fshelpers.datasets.files.sheet import Arrange, Part, Sheet
from fshelpers.datasets.files.transposing import transposed

# A path, a Dataset, or a frame of pandas or of any library that hands its columns to Arrow.
Source: TypeAlias = str | PathLike[str] | Dataset | pd.DataFrame | ArrowStream

WORKBOOKS = {".xlsx", ".xlsm", ".xlsb", ".xls", ".ods"}
OTHER_FORMATS = {
    *(".json", ".jsonl", ".xml", ".html", ".pdf", ".docx", ".rds", ".rdata", ".rda", ".mat", ".npy", ".npz", ".pkl"),
    *(".h5", ".h5ad", ".feather", ".sqlite", ".db", ".sas7bcat", ".numbers"),
}
DAMAGED = (
    OSError,
    EOFError,
    CalamineError,
    pa.ArrowException,
    zipfile.BadZipFile,
    zlib.error,
    lzma.LZMAError,
    ParseError,
)


def read_source(
    source: Source,
    options: FileOptions,
    arrange: Arrange | None = None,
    *,
    clue: object = None,
    known: Collection[str] = (),
    most_cells: int | None = None,
) -> Sheet:
    """A file, a frame or a Dataset.

    `clue` is a column's name by which to tell the right sheet of a workbook, and `known` are names by which to tell
    the right column of a transposed table. CSV or Parquet with over `most_cells` comes with `parts`.
    """
    if options.transpose:
        arrange = partial(find_table, header=options.header is not False, transposed=True)
    elif arrange is None:
        arrange = partial(find_table, header=options.header)
    if options.transpose or most_cells is None:
        most_cells = sheet.MOST_CELLS
    if is_path(source):
        table = _read_file(Path(source).expanduser(), options, arrange, clue, most_cells)
    elif isinstance(source, Dataset):
        table = replace(from_frame(as_frame(source)), labels=dict(source.labels))
    elif isinstance(source, pd.DataFrame):
        table = from_frame(source.reset_index() if _named_rows(source, options) else source)
    elif isinstance(source, ArrowStream):
        table = from_arrow(source)
    else:
        raise ValueError(f"source must be a path, a pandas or Polars frame, or a Dataset; got {type(source).__name__}.")
    return transposed(table, known) if options.transpose else table


def is_path(source: object) -> TypeGuard[str | PathLike[str]]:
    """Whether the source names a file."""
    return isinstance(source, str | PathLike)


def is_workbook(path: str | PathLike[str]) -> bool:
    """Whether the file has sheets."""
    return Path(path).suffix.lower() in WORKBOOKS


def files_of(source: str | PathLike[str]) -> list[Path]:
    """The file itself, or those that make up a folder's table."""
    path = Path(source).expanduser()
    return [*parquet_files(path), *delta_log(path)] if path.is_dir() else [path]


def _named_rows(frame: pd.DataFrame, options: FileOptions) -> bool:
    """A frame with features in rows mostly has their names as its index."""
    return options.transpose and frame.index.nlevels == 1 and frame.index.dtype.kind == "O"


def _read_file(path: Path, options: FileOptions, arrange: Arrange, clue: object, most_cells: int) -> Sheet:
    """Read the format that the file's name gives; a name that gives none means delimited text."""
    if not path.exists():
        beside = [file.name for file in path.parent.glob("*.*")]
        raise ValueError(f"There is no file {str(path)!r}. {nearest_names(path.name, beside) if beside else ''}")
    ending = format_of(path)
    if ending in OTHER_FORMATS and path.is_file():
        raise ValueError(f"{ending} files are not read. Save the table as CSV, Excel or Parquet.")
    if ending in {*WORKBOOKS, *READERS} and ending != path.suffix.lower():
        raise ValueError(f"{path.name} is packed. Unpack it, and name the {ending} file.")
    if options.sheet is not None and ending not in WORKBOOKS:
        raise ValueError(f"sheet is for a workbook, and {path.name} is not one. Leave it out.")
    with _explained(path, options):
        if path.is_dir() or is_parquet(path):
            table = read_parquet(path, most_cells)
        elif ending == ".arff":
            table = read_arff(path, options.codec)
        elif ending in READERS:
            table = read_statistical(path, options.encoding)
        elif ending in WORKBOOKS:
            table = read_workbook(path, options.sheet, clue, arrange, options.skip_rows)
        else:
            table = read_delimited(path, options, arrange, most_cells)
    if (plain := table.parts) is None:
        return table

    def parts(positions: list[int], wanted: np.ndarray | None) -> Iterator[Part]:
        with _explained(path, options):
            yield from plain(positions, wanted)

    return replace(table, parts=parts)


@contextmanager
def _explained(path: Path, options: FileOptions) -> Iterator[None]:
    """The libraries' errors, as messages with a remedy."""
    try:
        yield
    except UnicodeError:
        raise ValueError(
            f"{path.name} is not {options.encoding} text. Save it as UTF-8, or set encoding (--encoding): "
            "'cp1252' for a CSV file from Excel in Western Europe or the Americas, 'utf-16' for its Unicode text."
        ) from None
    except (*DAMAGED, NotImplementedError) as error:
        raise ValueError(
            f"{path.name} cannot be read as {'Parquet' if path.is_dir() else f'a {path.suffix} file'}: {error}. "
            "Export it again, or mend its name's ending."
        ) from None
