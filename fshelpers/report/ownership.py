"""Whether fshelpers wrote a file: by its recorded hash where there is one, and otherwise by its form."""

import codecs
import csv
import hashlib
import json
import re
from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from fshelpers.report.outputs import IsOurs, original_of, spare_places

HEAD_BYTES = 2**16


@dataclass(frozen=True)
class Record:
    """What was written into `folder`: the SHA-256 of each file by name, or None where only the name was recorded.

    `forms` has, for a pattern of names, the test that recognises a file without a hash.
    """

    folder: Path
    hashes: Mapping[str, str | None]
    forms: Mapping[str, IsOurs]

    def is_ours(self, path: Path) -> bool:
        """Whether this file of the folder, or this substitute for one, is as fshelpers wrote it."""
        original = original_of(path)
        name = original.relative_to(self.folder).as_posix()
        if recorded := self.hashes.get(name):
            if file_hash(path) == recorded:
                return True
            # A file that was held open is older than the record, which describes its substitute.
            if not any(place.is_file() and file_hash(place) == recorded for place in spare_places(original)):
                return False
        return any(re.fullmatch(pattern, name) and has_form(path) for pattern, has_form in self.forms.items())


def content_hash(content: bytes) -> str:
    """The SHA-256 of a file that is about to be written."""
    return hashlib.sha256(content).hexdigest()


def file_hash(path: Path) -> str:
    """The SHA-256 of a file."""
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()


def head_of(path: Path) -> bytes:
    """The start of a file, which may be of any size."""
    with path.open("rb") as file:
        return file.read(HEAD_BYTES)


def csv_header(path: Path) -> list[str]:
    """The columns of a CSV file in the form that `csv_bytes` gives, and none for any other file.

    That form is a byte order mark with bare line feeds. Spreadsheets do not write both, nor pandas unless asked to.
    """
    line = head_of(path).partition(b"\n")[0]
    if not line.startswith(codecs.BOM_UTF8) or b"\r" in line:
        return []
    return next(csv.reader([line.decode("utf-8-sig", errors="replace")]))


def json_object(path: Path) -> dict[str, Any]:
    """What a JSON file holds; empty if it is absent or no JSON object."""
    try:
        found = json.loads(path.read_bytes())
    except (OSError, ValueError):
        return {}
    return found if isinstance(found, dict) else {}


def papermill_record(path: Path) -> dict[str, Any]:
    """What papermill noted in a notebook that fshelpers executed. papermill on its own also notes the paths."""
    notebook = json_object(path)
    if not all("papermill" in cell.get("metadata", {}) for cell in notebook.get("cells", [])):
        return {}  # someone has added a cell
    metadata = notebook.get("metadata")
    record = metadata.get("papermill") if isinstance(metadata, dict) else None
    return record if isinstance(record, dict) and "input_path" not in record else {}


def is_executed_notebook(path: Path) -> bool:
    """Whether fshelpers executed this notebook."""
    return bool(papermill_record(path))
