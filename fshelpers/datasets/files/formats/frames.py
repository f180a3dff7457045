"""Tables whose columns have types. Numbers, dates and declared categories keep them; the rest is read as text."""

from collections.abc import Iterable
from typing import Protocol, runtime_checkable

import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from fshelpers.datasets.files.sheet import Cells, Sheet, as_text, check_size, distinct_names


@runtime_checkable
class ArrowStream(Protocol):
    """A table that hands its columns to Arrow, as a Polars frame does."""

    def __arrow_c_stream__(self, requested_schema: object = None) -> object: ...


def from_frame(frame: pd.DataFrame) -> Sheet:
    """A pandas frame."""
    check_size(1, frame.shape[1])
    labels = [" ".join(map(str, label)) if isinstance(label, tuple) else str(label) for label in frame.columns]
    return typed_sheet(labels, [series_cells(column) for _, column in frame.items()], frame.index)


def from_arrow(source: ArrowStream) -> Sheet:
    """A frame of another library."""
    table = pa.table(source)
    check_size(1, table.shape[1])
    return typed_sheet(table.column_names, [arrow_cells(column) for column in table.columns], pd.RangeIndex(len(table)))


def typed_sheet(written: Iterable[str], columns: list[Cells], rows: pd.Index) -> Sheet:
    """The columns under their tidied names."""
    notes: list[str] = []
    return Sheet(distinct_names(written, notes), columns, rows, notes)


def series_cells(column: pd.Series) -> Cells:
    """A pandas column."""
    if isinstance(column.dtype, pd.ArrowDtype):
        return arrow_cells(pa.array(column))
    return column if column.dtype.kind in "iufMm" or column.dtype == "category" else as_text(column.tolist())


def arrow_cells(column: pa.Array | pa.ChunkedArray) -> Cells:
    """An Arrow column. Whole numbers never pass through floats, which would round long identifiers."""
    kind = column.type
    if pa.types.is_string(kind) or pa.types.is_large_string(kind):
        text = pc.utf8_trim_whitespace(column.cast(pa.string())).fill_null("")
        return text.combine_chunks() if isinstance(text, pa.ChunkedArray) else text
    if pa.types.is_integer(kind) and column.null_count:
        return column.to_pandas(types_mapper=lambda _: pd.UInt64Dtype() if kind == pa.uint64() else pd.Int64Dtype())
    if pa.types.is_decimal(kind) and kind.scale:
        return column.cast(pa.string()).cast(pa.float64()).to_pandas()  # by way of text, for the nearest float
    if pa.types.is_dictionary(kind):
        return pd.Series(column.to_pylist(), dtype="category")
    return series_cells(column.to_pandas(date_as_object=False))
