"""A Parquet file, or a folder of them, whole or in parts."""

import re
from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.dataset as ds
import pyarrow.parquet as pq

from fshelpers.datasets.files.formats.delta import current_files
from fshelpers.datasets.files.formats.frames import arrow_cells, typed_sheet
from fshelpers.datasets.files.sheet import Cells, Part, Sheet, check_size

BATCH_CELLS = 4_000_000
HEAD_ROWS = 100
_NAME = re.compile(r".*\.(parquet|parq|pq)(\.(gzip|gz|snappy|zstd?|brotli|lz4))?", re.IGNORECASE)


def is_parquet(path: Path) -> bool:
    """Whether the name says so. In ".parquet.gzip" the second ending only tells how the pages inside are packed."""
    return bool(_NAME.fullmatch(path.name))


def parquet_files(folder: Path) -> list[Path]:
    """The folder's files, with part-2 before part-10. Those that Spark and its like keep for themselves are left."""

    def in_order(file: Path) -> list[int | str]:
        return [int(piece) if piece.isdecimal() else piece for piece in re.split(r"(\d+)", file.as_posix())]

    def hidden(file: Path) -> bool:
        return any(part.startswith((".", "_")) and "=" not in part for part in file.relative_to(folder).parts)

    files = [file for file in folder.rglob("*") if is_parquet(file) and file.is_file() and not hidden(file)]
    return sorted(files, key=in_order)


def read_parquet(path: Path, most_cells: int) -> Sheet:
    """The table, or its first rows and a way to its `parts` if it has more than `most_cells`."""
    source = ParquetTable(path)
    check_size(1, len(source.names))
    whole = source.dataset.count_rows() * len(source.names) <= most_cells
    table = source.dataset.to_table() if whole else next(source.batches(source.dataset.schema.names, HEAD_ROWS))
    rows = pd.RangeIndex(1, len(table) + 1)
    sheet = typed_sheet(source.names, source.cells(table, source.names, rows), rows)
    if len(source.dataset.files) > 1:
        sheet.notes.append(f"The table is {len(source.dataset.files):,} files, one below another in order of name.")
    return sheet if whole else replace(sheet, parts=source.parts)


class ParquetTable:
    """The files as one table. A pandas index with a name comes first, and one without is left out."""

    def __init__(self, path: Path) -> None:
        self.dataset = _folder(path) if path.is_dir() else ds.dataset(str(path), format="parquet")
        schema = self.dataset.schema
        index = (schema.pandas_metadata or {}).get("index_columns", [])
        stored = [name for name in index if isinstance(name, str)]
        # An index that counts in even steps is stored as its start and its step.
        self.counters = {one["name"]: one for one in index if isinstance(one, dict) and one["name"] and path.is_file()}
        self.counters = {name: one for name, one in self.counters.items() if name not in schema.names}
        named = [name for name in stored if not name.startswith("__index_level_")]
        self.names = [*self.counters, *named, *(name for name in schema.names if name not in stored)]

    def batches(self, names: list[str], rows: int) -> Iterator[pa.Table]:
        """These columns, some rows at a time. A dataset's own scanner would read gigabytes ahead."""
        for fragment in self.dataset.get_fragments():
            from_folders = ds.get_partition_keys(fragment.partition_expression)
            with pq.ParquetFile(fragment.path, buffer_size=1 << 16, pre_buffer=False) as file:
                stored = set(names) & set(file.schema_arrow.names)
                for batch in file.iter_batches(rows, columns=list(stored), use_threads=False):
                    absent = {name: pa.repeat(from_folders.get(name), len(batch)) for name in set(names) - stored}
                    columns = [absent[name] if name in absent else batch[name] for name in names]
                    yield pa.table(columns, names=names).cast(pa.schema(map(self.dataset.schema.field, names)))

    def parts(self, positions: list[int], wanted: np.ndarray | None) -> Iterator[Part]:
        """These columns, in all rows or in those `wanted`."""
        names = [self.names[position] for position in positions]
        stored = [name for name in dict.fromkeys(names) if name not in self.counters]
        start = 0
        for batch in self.batches(stored or self.dataset.schema.names[:1], BATCH_CELLS // max(len(stored), 20)):
            spots = np.arange(start, start + len(batch))
            end = start + len(batch)
            if wanted is not None:
                spots = wanted[np.searchsorted(wanted, start) : np.searchsorted(wanted, end)]
                batch = batch.take(spots - start)
            if len(spots):
                yield pd.Index(spots + 1), self.cells(batch, names, pd.Index(spots + 1))
            start = end

    def cells(self, table: pa.Table, names: list[str], rows: pd.Index) -> list[Cells]:
        """The named columns of a table or a batch."""
        return [self._counted(name, rows) if name in self.counters else arrow_cells(table[name]) for name in names]

    def _counted(self, name: str, rows: pd.Index) -> pd.Series:
        return pd.Series(self.counters[name]["start"] + self.counters[name]["step"] * (rows.to_numpy() - 1))


def _folder(path: Path) -> ds.Dataset:
    """Subfolders such as year=2024 give columns, and a column that some files lack is missing in their rows."""
    files = [file.as_posix() for file in current_files(path, parquet_files(path))]
    if not files:
        raise ValueError(f"{path.name} is a folder without Parquet files. Name the file that holds the table.")
    settings = {"format": "parquet", "partitioning": "hive", "partition_base_dir": path.as_posix()}
    found = ds.dataset(files, **settings)
    schemas = [found.schema, *(fragment.physical_schema for fragment in found.get_fragments())]
    return ds.dataset(files, schema=pa.unify_schemas(schemas, promote_options="permissive"), **settings)
