"""Weka's ARFF. It is read here because SciPy fails on Weka's own quoting, and liac-arff on its dates."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, replace
from itertools import islice
from pathlib import Path

import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from fshelpers.datasets.files.formats.frames import typed_sheet
from fshelpers.datasets.files.formats.packed import blocks_of, lines_of
from fshelpers.datasets.files.sheet import Cells, Declared, Sheet, check_bytes, check_size

BLOCK_CELLS = 1_000_000
_QUOTED = r"""'(?:[^'\\]|\\.)*'|"(?:[^"\\]|\\.)*\""""
_ATTRIBUTE = re.compile(rf"@attribute\s+({_QUOTED}|[^\s{{]+)\s*(.*)", re.IGNORECASE)
_VALUE = re.compile(rf"{_QUOTED}|%.*|[^\s,{{}}]+")
# Between commas, a value without quotes may hold spaces.
_BETWEEN_COMMAS = re.compile(rf"{_QUOTED}|%.*|[^\s,{{}}]+(?:[ ]+[^\s,{{}}%'\"][^\s,{{}}]*)*")
_NEEDS_CARE = re.compile(r"""['"%\s{]""")
_ESCAPES = {"n": "\n", "t": "\t", "r": "\r"}
_JAVA_DATES = {"yyyy": "%Y", "yy": "%y", "MMM": "%b", "MM": "%m", "dd": "%d", "HH": "%H", "mm": "%M", "ss": "%S"}


@dataclass(frozen=True)
class Attribute:
    """`kind` is "numeric", "nominal", "string" or "date"; `details` are the declared labels, or the date's format."""

    name: str
    kind: str
    details: list[str]


def read_arff(path: Path, encoding: str) -> Sheet:
    """Dense or sparse rows, with the types that the header declares."""
    lines = _content(path, encoding)
    attributes = _header(lines, path)
    _check_size(path, encoding, len(attributes))
    rows = []
    blocks = []
    values: list[str] = []
    for number, line in lines:
        rows.append(number)
        values += _row(line, number, attributes)
        if len(values) > BLOCK_CELLS:
            blocks.append(pa.array(values, pa.string()))
            values = []
    every = pa.concat_arrays([*blocks, pa.array(values, pa.string())])
    texts = [every[spot :: len(attributes)] for spot in range(len(attributes))]
    columns = [_typed(cells, attribute) for cells, attribute in zip(texts, attributes, strict=True)]
    table = typed_sheet([attribute.name for attribute in attributes], columns, pd.Index(rows))
    declared = {
        name: Declared(literal=("?",))  # it stood in quotes
        for name, cells, attribute in zip(table.names, texts, attributes, strict=True)
        if attribute.kind in ("nominal", "string") and pc.any(pc.equal(cells, "?")).as_py()
    }
    return replace(table, declared=declared, delimiter=",")


def _content(path: Path, encoding: str) -> Iterator[tuple[int, str]]:
    for number, line in enumerate(lines_of(path, encoding), start=1):
        if (text := line.strip()) and text[0] != "%":
            yield number, text


def _check_size(path: Path, encoding: str, width: int) -> None:
    """Lines are counted before any is split, so that a refusal is quick."""
    characters = 0
    rows = 0
    for block in blocks_of(path, encoding):
        characters += len(block)
        rows += block.count("\n") - sum(map(block.count, ("\n\n", "\n%", "\n@")))
        check_size(rows, width)
        check_bytes(path, characters)


def _header(lines: Iterator[tuple[int, str]], path: Path) -> list[Attribute]:
    attributes: list[Attribute] = []
    for number, line in lines:
        if line.lower().startswith("@data") and attributes:
            return attributes
        if declared := _ATTRIBUTE.fullmatch(line):
            attributes.append(_attribute(_unquoted(declared[1]), declared[2]))
            check_size(1, len(attributes))
        elif not line.lower().startswith("@relation"):
            raise ValueError(f"{path.name} cannot be read as ARFF: line {number} is no @relation, @attribute or @data.")
    raise ValueError(f"{path.name} cannot be read as ARFF: it has no @data line.")


def _attribute(name: str, declared: str) -> Attribute:
    words = _values(declared)
    if declared.startswith("{"):
        return Attribute(name, "nominal", _values(declared, _BETWEEN_COMMAS) if "," in declared else words)
    kind = re.split(r"\W", declared.lower())[0]
    if kind not in ("numeric", "real", "integer", "string", "date"):
        raise ValueError(f"Attribute {name!r} has the type {declared!r}, which is not read. Save the table as CSV.")
    return Attribute(name, kind if kind in ("string", "date") else "numeric", words[1:])


def _row(line: str, number: int, attributes: list[Attribute]) -> list[str]:
    if line.startswith("{"):
        return _sparse_row(line, number, attributes)
    if not _NEEDS_CARE.search(line):
        values = ["" if value == "?" else value for value in line.split(",")] if "?" in line else line.split(",")
    elif len(values := _values(line, _BETWEEN_COMMAS)) < len(attributes):
        values = _values(line)  # Weka also takes spaces for commas
    if len(values) == len(attributes) + 1 and line.endswith("}"):
        raise ValueError(f"Row {number} has a weight in braces. Save the weights as an attribute, and use weights.")
    if len(values) != len(attributes):
        raise ValueError(f"Row {number} has {len(values)} values for {len(attributes)} attributes. Mend that row.")
    return values


def _sparse_row(line: str, number: int, attributes: list[Attribute]) -> list[str]:
    """Pairs of a position and a value. What is not listed is zero, or a nominal attribute's first label."""
    values = [attribute.details[0] if attribute.kind == "nominal" else "0" for attribute in attributes]
    try:
        for position, value in _pairs(line):
            values[int(position)] = value
    except (ValueError, IndexError):
        raise ValueError(f"Row {number} is no list of positions and values, as a sparse row must be.") from None
    return values


def _pairs(line: str) -> Iterator[tuple[str, str]]:
    listed = iter(_values(line, _BETWEEN_COMMAS))
    for text in listed:
        position, _, value = text.partition(" ")
        if not value:  # it is in quotes or after a tab, and so comes on its own
            [value] = islice(listed, 1)
            yield position, value
        else:
            yield position, "" if value.strip() == "?" else value.strip()


def _values(text: str, pattern: re.Pattern[str] = _VALUE) -> list[str]:
    """A question mark without quotes is a missing value, and becomes ""."""
    return ["" if value == "?" else _unquoted(value) for value in pattern.findall(text) if value[0] != "%"]


def _unquoted(value: str) -> str:
    if len(value) < 2 or value[0] not in "'\"" or value[-1] != value[0]:
        return value
    return re.sub(r"\\(.)", lambda escaped: _ESCAPES.get(escaped[1], escaped[1]), value[1:-1])


def _typed(texts: pa.Array, attribute: Attribute) -> Cells:
    """A column whose cells do not fit its type stays text, and the general rules then name the cell."""
    if attribute.kind == "nominal":
        return pd.Series(texts.to_pylist(), dtype="category")
    try:
        if attribute.kind == "numeric":
            return pc.replace_substring_regex(texts, r"^\??$", "nan").cast(pa.float64()).to_pandas()
        if attribute.kind == "date" and attribute.details:
            return pd.Series(pd.to_datetime(texts.to_pylist(), format=_date_format(attribute.details[0])))
    except ValueError:
        return texts
    return texts


def _date_format(java: str) -> str:
    """Java's pattern, such as dd/MM/yyyy, as Python's."""
    return re.sub(r"'([^']*)'|([a-zA-Z])\2*", lambda run: run[1] or _JAVA_DATES.get(run[0], run[0]), java)
