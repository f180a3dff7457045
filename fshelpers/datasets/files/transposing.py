"""A table with one row for each feature and one column for each sample, as instruments write it."""

import re
from collections.abc import Collection

import numpy as np
import pandas as pd
import pyarrow as pa

from fshelpers.core.messages import some_of
from fshelpers.datasets.files.numbers import is_gap, leading_number
from fshelpers.datasets.files.sheet import Cells, Sheet, check_size, distinct_names, name_key, text_of, tidy

SAMPLE = "sample"
HINT = "If each feature is a row and each sample a column, set transpose (--transpose)."
_NAMES_FEATURES = re.compile(
    r"(gene|probe|protein|peptide|transcript|metabolite|compound|analyte|feature|variable|marker|snp|otu|asv|taxon)"
    r"s?(set)?(id|name|symbol|description|accession.*)?|idref|ensembl.*"
)
_REPEAT = re.compile(r"(.*) \(\d+\)")


def transposed(table: Sheet, known: Collection[str]) -> Sheet:
    """The samples as rows, with their names in the column "sample". Annotations name and label the features.

    `known` are the names that the features had in an earlier file.
    """
    if table.parts is not None:
        raise ValueError("The table is past the limit for transposing, since it cannot be sampled by row. Save less.")
    samples = _sample_columns(table)
    check_size(len(samples), len(table.rows) + 1)
    annotations = sorted(set(range(len(table.names))) - set(samples))
    texts = {spot: [tidy(text) for text in text_of(table.columns[spot]).to_pylist()] for spot in annotations[:20]}
    naming = max(texts, key=lambda spot: (len(set(known) & set(texts[spot])), len(set(texts[spot]) - {""})))
    notes = [
        *table.notes,
        f"The table is transposed: {len(samples):,} columns are samples, and {len(table.rows):,} rows are features "
        f"named by {table.names[naming]!r}.",
    ]
    if others := list(dict.fromkeys(_stem(table.names[spot], table.names) for spot in annotations if spot != naming)):
        notes.append(f"Left out as annotations: {some_of(map(repr, others))}.")
    names = distinct_names([SAMPLE, *texts[naming]], notes)
    describing = [texts[spot] for spot in texts if spot != naming and spot < samples[0]]
    descriptions = max(describing, key=lambda cells: len(set(cells) - {""}) * sum(map(len, cells)), default=[])
    sample_names = [table.names[spot] for spot in samples]
    return Sheet(
        names,
        [pa.array(sample_names), *_turned([table.columns[spot] for spot in samples])],
        pd.Index(sample_names),
        notes,
        delimiter=table.delimiter,
        labels={name: text for name, text in zip(names[1:], descriptions, strict=False) if re.search("[a-z]{3}", text)},
        keys={SAMPLE: "It holds the names of the file's columns."},
    )


def looks_transposed(table: Sheet, target: object) -> bool:
    """Whether one of the first columns names features, or holds the name of a target that the header lacks."""
    for name, cells in zip(table.names[:3], table.columns, strict=False):
        if isinstance(cells, pa.Array):
            texts = cells[:100_000].to_pylist()
            if len(set(texts)) < 0.9 * len(texts):
                continue
            if _NAMES_FEATURES.fullmatch(name_key(name).lstrip("#").replace(".", "")) and len(texts) > len(table.names):
                return True
            lacking = isinstance(target, str) and name_key(target) not in map(name_key, table.names)
            # A row of classes below the header has been taken for one of units.
            if lacking and (target in texts or table.trimmed) and not _is_numeric(cells):
                return True
    return False


def _sample_columns(table: Sheet) -> list[int]:
    """After the first column, those of the commoner kind: numbers or text. A name that repeats counts once."""
    numeric = [_is_numeric(cells) for cells in table.columns[1:]]
    stems = [_stem(name, table.names) for name in table.names[1:]]
    votes = list(dict(zip(stems, numeric, strict=True)).values())
    one_with_flag = numeric[-2:] == [True, False]  # a single sample, and a column of calls after it
    if 2 * sum(votes) >= len(votes) or one_with_flag:
        return [spot for spot, is_numeric in enumerate(numeric, start=1) if is_numeric]
    return list(range(numeric.index(False) + 1, len(table.names)))


def _stem(name: str, names: list[str]) -> str:
    """The name as the file has it, without the number that was added to a repeat."""
    repeat = _REPEAT.fullmatch(name)
    return repeat[1] if repeat and repeat[1] in names else name


def _is_numeric(cells: Cells) -> bool:
    if isinstance(cells, pd.Series):
        return cells.dtype.kind in "iuf"
    present = [text for text in cells[:: max(1, len(cells) // 50)].to_pylist() if not is_gap(text)]
    return 2 * sum(leading_number(text) is not None for text in present) >= len(present)


def _turned(columns: list[Cells]) -> list[Cells]:
    if all(isinstance(cells, pd.Series) and cells.dtype.kind in "iuf" for cells in columns):
        matrix = np.array([cells.to_numpy(dtype=float, na_value=np.nan) for cells in columns])
        single = all(cells.dtype == np.float32 for cells in columns)
        return [pd.Series(values) for values in matrix.T.astype(np.float32 if single else float)]
    width = len(columns)
    every = pa.concat_arrays([text_of(cells) for cells in columns])
    by_row = every.take(np.arange(len(every)).reshape(width, -1).T.ravel())
    return [by_row.slice(start, width) for start in range(0, len(every), width)]
