"""CSV and its relatives as cells of text. DuckDB finds the delimiter and splits the lines."""

import bz2
import gzip
import io
import lzma
import re
import zipfile
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import partial
from itertools import islice
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import duckdb
import pyarrow as pa
import pyarrow.compute as pc

from fshelpers.datasets.files.sheet import MOST_BYTES, TAKE_LESS, check_size

LONGEST_LINE = 2_000_000
SAMPLE_LINES, SAMPLE_BYTES = 500, 1_000_000
# DuckDB takes the commas of 1,5;2,5 for delimiters, so its sample has a plain number in place of each such cell.
_DECIMAL_COMMA = re.compile(r"(?<![^;\t])[ +-]*[\d.]*,\d[\deE+% -]*(?![^;\t\n])")


def read_delimited(path: Path, encoding: str, delimiter: str | None, skip_rows: int) -> tuple[list[pa.Array], str]:
    """The columns of cells, one row for each line, and the delimiter. A cell past the end of its line is null."""
    with TemporaryDirectory() as folder, duckdb.connect(config={"temp_directory": folder}) as connection:
        connection.execute("SET enable_progress_bar = false")
        whole, sample = Path(folder) / "whole.csv", Path(folder) / "sample.csv"
        lines = partial(_lines, path, encoding, skip_rows, squeeze=delimiter == " ")
        if not _write_sample(lines(), sample):
            raise ValueError(f"{path.name} holds no rows{f' after the first {skip_rows}' if skip_rows else ''}.")
        with _splitting(path, folder):
            delimiter, escape, width = _dialect(connection, sample, delimiter)
        with whole.open("w", encoding="utf-8", newline="") as copy:
            for number, line in enumerate(lines(), start=1):
                check_size(number, width)
                copy.write(line or '""\n')  # a blank line stays, to keep the numbering
        with _splitting(path, folder):
            # One spare column catches a line that is too long, so that `layout` can say what is wrong with it.
            spare = {f"c{position}": "VARCHAR" for position in range(width + 1)}
            # A line break is never a whole cell, so with it as `nullstr` only the padding is null.
            table = connection.sql(
                "FROM read_csv($path, auto_detect=false, header=false, columns=$columns, delim=$delim, quote='\"', "
                "escape=$escape, comment='', null_padding=true, nullstr=chr(10), allow_quoted_nulls=false, "
                "parallel=false)",
                params={"path": str(whole), "columns": spare, "delim": delimiter, "escape": escape},
            )
            columns = pa.table(table).columns
    for position, column in enumerate(columns):  # in place, so that the table is never held twice
        columns[position] = pc.utf8_trim_whitespace(column).combine_chunks()
    return columns, delimiter


def open_text(path: Path, encoding: str) -> io.TextIOWrapper:
    """The file's text, unpacked if its name says that it is compressed."""
    unpack = UNPACKERS.get(path.suffix.lower(), lambda plain: plain.open("rb"))
    return io.TextIOWrapper(unpack(path), encoding=encoding)


@contextmanager
def _splitting(path: Path, folder: str) -> Iterator[None]:
    try:
        yield
    except (duckdb.Error, OSError) as error:
        cause = " ".join(line[:200] for line in str(error).split("Possible")[0].splitlines()[:4])
        raise ValueError(
            f"{path.name} cannot be split into columns. {cause.replace(folder, '')} Mend that line, or set "
            "delimiter (--delimiter) or skip_rows (--skip-rows)."
        ) from None


def _dialect(connection: duckdb.DuckDBPyConnection, sample: Path, delimiter: str | None) -> tuple[str, str, int]:
    given = {} if delimiter is None else {"delim": delimiter}
    found, escape, width = connection.execute(
        "SELECT Delimiter, Escape, len(Columns) FROM sniff_csv($path, all_varchar=true, header=false, quote='\"', "
        f"comment='', null_padding=true, parallel=false{', delim=$delim' if given else ''})",
        {"path": str(sample), **given},
    ).fetchall()[0]
    return found, "\\" if escape == "\\" else '"', width


def _lines(path: Path, encoding: str, skip_rows: int, squeeze: bool) -> Iterator[str]:
    """The lines with one kind of end. One that is blank or passed over is empty."""
    size = 0
    with open_text(path, encoding) as text:
        for number, line in enumerate(iter(partial(text.readline, LONGEST_LINE), "")):
            size += len(line)
            if size > MOST_BYTES or len(line) == LONGEST_LINE:
                raise ValueError(
                    f"{path.name} is past the limit of {MOST_BYTES:,} characters, or {LONGEST_LINE:,} on a line. "
                    + TAKE_LESS
                )
            if number < skip_rows or line.isspace():
                yield ""
            else:
                yield (" ".join(line.split()) if squeeze else line.removesuffix("\n")) + "\n"


def _write_sample(lines: Iterator[str], sample: Path) -> bool:
    """Write the first lines for DuckDB to find the delimiter in, and say whether there are any."""
    size = 0
    with sample.open("w", encoding="utf-8", newline="") as head:
        for number, line in enumerate(islice(filter(None, lines), SAMPLE_LINES)):
            if size > SAMPLE_BYTES and number >= 10:
                break
            check_size(1, max(map(line.count, ",;\t|")) + 1)  # DuckDB needs 40 kB for each column
            size += head.write(_DECIMAL_COMMA.sub("0", line) if ";" in line or "\t" in line else line)
    return size > 0


def _only_member(path: Path) -> Any:
    with zipfile.ZipFile(path) as archive:
        names = [name for name in archive.namelist() if not name.endswith("/") and not name.startswith("__MACOSX")]
        if len(names) != 1:
            raise ValueError(f"{path.name} holds {len(names)} files. Unpack it, and name the one with the table.")
        return archive.open(names[0])


UNPACKERS: dict[str, Callable[[Path], Any]] = {
    ".gz": gzip.open,
    ".bz2": bz2.open,
    ".xz": lzma.open,
    ".zst": lambda path: pa.input_stream(str(path), compression="zstd"),
    ".zip": _only_member,
}
