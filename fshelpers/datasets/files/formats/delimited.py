"""CSV and its relatives as cells of text, whole or in parts.

`pyarrow.csv` is not used: a lone quote, as a ditto mark or left unclosed, makes it swallow rows without an error, and
it needs the same number of values on every line, which titles, footnotes and R's short header do not have.
"""

from collections import deque
from collections.abc import Iterable, Iterator
from dataclasses import replace
from functools import partial
from itertools import chain, islice, repeat
from pathlib import Path

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from fshelpers.datasets.files.formats.packed import blocks_of, lines_of
from fshelpers.datasets.files.formats.records import BETWEEN, cells_of, find_dialect, records
from fshelpers.datasets.files.layout import ragged_row
from fshelpers.datasets.files.options import FileOptions
from fshelpers.datasets.files.sheet import MOST_BYTES, Arrange, Part, Sheet, check_size, left_out
from fshelpers.datasets.files.trimming import FOOT_ROWS

HEAD_LINES = 500
HEAD_CHARACTERS = 1_000_000
BLOCK_CHARACTERS = 16_000_000

Numbered = tuple[int, str]


def read_delimited(path: Path, options: FileOptions, arrange: Arrange, most_cells: int) -> Sheet:
    """The table, or its first rows and a way to its `parts` if it has more than `most_cells`."""
    text = DelimitedText(path, options)
    whole = text.fits(most_cells)
    table = replace(arrange(text.grid(text.records() if whole else text.head)), delimiter=text.dialect.delimiter)
    if text.short_header:
        table.notes.append("The header is one name short, as R writes it, so the first column labels the rows.")
    return table if whole else replace(table, parts=partial(text.parts, table, arrange))


class DelimitedText:
    """A file that is gone through as often as needed, and is never held as a whole."""

    def __init__(self, path: Path, options: FileOptions) -> None:
        self.path = path
        self.options = options
        sample = "".join(_first_of(line for line in self._lines() if not line.isspace()))
        if not sample:
            skipped = f" after the first {options.skip_rows}" if options.skip_rows else ""
            raise ValueError(f"{path.name} holds no rows{skipped}.")
        self.dialect = find_dialect(sample, options.separator)
        check_size(1, self.dialect.width)
        self.short_header = 0
        head = _first_of(self.records())
        self.short_header = _short_header(head, sure=self.dialect.delimiter != "," or sample.startswith('"'))
        self.head = list(islice(self.records(), len(head)))
        self.width = max(record.count(BETWEEN) for record in self.head) + 1

    def records(self) -> Iterator[str]:
        """One for each row of the file. Those that are passed over are empty."""
        skipped = self.options.skip_rows
        every = chain(repeat("", skipped), records(self._lines(), self.dialect, skipped + 1))
        if self.short_header:
            yield from islice(every, self.short_header - 1)
            yield BETWEEN + next(every)
        yield from every

    def fits(self, most_cells: int) -> bool:
        """Whether the file can be read at once. The lines are only counted, so the answer is quick."""
        characters = 0
        rows = -1  # the header
        for block in blocks_of(self.path, self.options.codec):
            characters += len(block)
            rows += block.count("\n")
            if rows * self.width > most_cells or characters > MOST_BYTES:
                return False
        return True

    def grid(self, every: Iterable[str]) -> list[pa.Array]:
        """The columns of cells. One past the end of its line is null, and a spare column shows a line too long."""
        blocks = [self._split(block, range(self.width + 1))[0] for block in _blocks(enumerate(every, start=1))]
        return [pa.concat_arrays(list(pieces)) for pieces in zip(*blocks, strict=True)]

    def parts(self, head: Sheet, arrange: Arrange, positions: list[int], wanted: np.ndarray | None) -> Iterator[Part]:
        """These columns of the table that begins as `head`, in all rows or in those `wanted`."""
        body = self._body(head, arrange, notes=head.notes if wanted is None else [])
        if wanted is not None:
            chosen = set(wanted.tolist())
            body = (numbered for position, numbered in enumerate(body) if position in chosen)
        usual = self.head[head.rows[0] - 1].count(BETWEEN) + 1
        last = head.places[-1]
        for block in _blocks(body):
            (*columns, beyond), lengths = self._split(block, [*(head.places[spot] for spot in positions), self.width])
            odd = (lengths <= last) | (pc.binary_length(beyond).fill_null(0).to_numpy() > 0)
            if odd.any():
                raise ragged_row(block[odd.argmax()][0], lengths[odd.argmax()], usual)
            yield pd.Index([row for row, _ in block]), columns

    def _lines(self) -> Iterator[str]:
        return islice(lines_of(self.path, self.options.codec), self.options.skip_rows, None)

    def _body(self, head: Sheet, arrange: Arrange, notes: list[str]) -> Iterator[Numbered]:
        """The rows of data. The last few are held back until `arrange` has said which of them are a footer."""
        above = {record for record in self.head[: head.rows[0] - 1] if record}
        lengths = {len(record) for record in above}  # quicker to compare than the records
        tail: deque[Numbered] = deque()
        for row, record in islice(enumerate(self.records(), start=1), head.rows[0] - 1, None):
            blank = len(head.names) > 1 and not record.strip()
            if not blank and not (len(record) in lengths and record in above):
                tail.append((row, record))
                if len(tail) > FOOT_ROWS:
                    yield tail.popleft()
        start = self.head[: min(len(self.head), tail[0][0] - 1)]
        kept = set(arrange(self.grid([*start, *(record for _, record in tail)])).rows - len(start) - 1)
        if footer := [row for spot, (row, record) in enumerate(tail) if spot not in kept and record]:
            notes.append(left_out(footer, "a total or a footnote"))
        yield from (numbered for spot, numbered in enumerate(tail) if spot in kept)

    def _split(self, block: list[Numbered], places: Iterable[int]) -> tuple[list[pa.Array], np.ndarray]:
        """The cells in these places, and the number of values in each record."""
        every, starts = cells_of([record for _, record in block])
        lengths = np.diff(starts)
        for spot in np.flatnonzero(lengths > self.width + 1):
            row, record = block[spot]
            if record.split(BETWEEN, self.width + 1)[-1].strip():
                raise ragged_row(row, lengths[spot], self.dialect.width)
        across = np.fromiter(places, dtype=np.int32)[:, None]
        indices = pa.array((starts[:-1] + across).ravel(), mask=(across >= lengths).ravel())
        cells = pc.utf8_trim_whitespace(every.take(indices))
        return [cells.slice(spot * len(block), len(block)) for spot in range(len(across))], lengths


def _first_of(texts: Iterable[str]) -> list[str]:
    """Enough of the first lines or records to show how the file is written."""
    first = []
    filled = 0
    characters = 0
    for text in texts:
        first.append(text)
        filled += bool(text)
        characters += len(text)
        if filled == HEAD_LINES or (characters > HEAD_CHARACTERS and filled >= 20):
            break
    return first


def _blocks(numbered: Iterable[Numbered]) -> Iterator[list[Numbered]]:
    block = []
    characters = 0
    for one in numbered:
        block.append(one)
        characters += len(one[1]) + 50
        if characters > BLOCK_CHARACTERS:
            yield block
            block = []
            characters = 0
    if block:
        yield block


def _short_header(head: list[str], sure: bool) -> int:
    """The row of a header that lacks a name for the rows' labels, or 0.

    Between unquoted commas it is never `sure`, since a decimal comma in every row looks the same.
    """
    filled = [(row, record.split(BETWEEN)) for row, record in enumerate(head, start=1) if record]
    if not sure or len(filled) < 2:
        return 0
    (row, names), *below = filled
    body = [cells for _, cells in below]
    one_longer = len(names) > 1 and all(len(cells) == len(names) + 1 for cells in body)
    labelled = len({cells[0] for cells in body}) == len(body)
    return row if one_longer and labelled and any(cells[-1].strip() for cells in body) else 0
