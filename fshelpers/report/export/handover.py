"""What every export is made from, and the seal by which an unchanged export is known again."""

import hashlib
import io
import re
import zipfile
from collections.abc import Hashable
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Self

from fshelpers.core.levels import plain_spelling
from fshelpers.datasets.calendar import PARTS
from fshelpers.datasets.files.labels import case_sensitive, is_numeral, short_forms
from fshelpers.datasets.files.numbers import GAPS, GAPS_AMONG_NUMBERS
from fshelpers.datasets.files.reading import ColumnReading
from fshelpers.datasets.files.sheet import tidy
from fshelpers.report import sentences
from fshelpers.report.findings import Findings
from fshelpers.report.formula import Formula, formula_of
from fshelpers.report.formula.terms import LabelTerm
from fshelpers.report.model import Model

SEAL = "Exported by fshelpers, seal "
SEAL_LENGTH = 16
MOST_BYTES = 200_000_000


@dataclass(frozen=True)
class Input:
    """How a feature comes from a `column` of the user's rows.

    Attributes
    ----------
    kind : {"number", "label", "date", "weekday", "month", "hour"}
        A date counts in days since 1970. Its parts are labels whose `spellings` are their numbers, from Monday as 0.
    blanks : list of str
        Texts that mean a missing value, in lower case.
    sentinels : list of pairs
        The ranges of numbers that mean one.
    spellings : dict
        From each text that stands for a label to that label's position in the feature's terms.
    exact : bool
        Whether the letter case of a spelling matters.
    """

    column: str
    kind: str
    blanks: list[str]
    sentinels: list[tuple[float, float]]
    spellings: dict[str, int]
    exact: bool = False
    unit: str = ""


@dataclass(frozen=True, eq=False)
class Handover:
    """The formula, its `inputs` by feature, and `notes` that say what it predicts, by which rule and how well."""

    model: Model
    formula: Formula
    inputs: dict[Hashable, Input]
    title: str
    notes: list[str]

    @classmethod
    def of(cls, found: Findings, model: Model) -> Self:
        """Of a study whose model has a formula."""
        formula = formula_of(model)
        inputs = {
            term.feature: _input(model, str(term.feature), term.labels if isinstance(term, LabelTerm) else None)
            for term in formula.sums[0].terms
        }
        notes = [
            f"The model is {found.model}, fitted on {sentences.sample(found.setting)}.",
            sentences.decision(found),
            sentences.expectation(found),
            "" if found.verdict.confirmed else sentences.headline(found),
        ]
        return cls(model, formula, inputs, f"Predicting {sentences.outcome(found.setting)}", [*filter(None, notes)])


def _input(model: Model, feature: str, labels: list[Any] | None) -> Input:
    if (derived := model.calendar.get(feature)) is not None:
        places = {label: place for place, label in enumerate(labels or [])}
        spellings = {str(number): places[label] for number, label in PARTS[derived.part].items() if label in places}
        return Input(derived.column, derived.part, sorted(GAPS_AMONG_NUMBERS), [], spellings)
    reading = model.reading.column(feature)
    if reading.zone not in ("", "UTC"):
        raise ValueError(
            f"The model uses the dates in {feature!r} as numbers, and an export cannot follow their time zone. "
            "Convert them to times without a zone, and run the report again."
        )
    marks = {*reading.missing, *reading.declared_missing}
    codes = [float(mark) for mark in marks if is_numeral(mark) and "," not in mark]
    if labels is None:
        blanks = sorted(GAPS_AMONG_NUMBERS | {mark.lower() for mark in marks})
        sentinels = [*((code, code) for code in sorted(codes)), *reading.missing_ranges]
        return Input(feature, "date" if reading.kind == "date" else "number", blanks, sentinels, {}, unit=reading.unit)
    gaps = (GAPS_AMONG_NUMBERS if reading.coded else GAPS) - {str(label).lower() for label in reading.labels}
    blanks = sorted(gaps | {mark.lower() for mark in marks} | set(map(str, codes)))
    exact = reading.exact or bool(reading.case_sensitive or case_sensitive([*map(str, labels)]))
    return Input(feature, "label", blanks, [], _spellings(labels, reading, exact), exact)


def _spellings(labels: list[Any], reading: ColumnReading, exact: bool) -> dict[str, int]:
    """Each label as it is written; then as a database may hold it: as its code, as 20.0 for 20, or as 1 for true."""
    spellings = {tidy(str(label)): place for place, label in enumerate(labels)}
    others = {} if reading.keeps_codes else dict(reading.value_labels)
    for other, label in (others | short_forms(spellings)).items():
        if label in spellings:
            spellings.setdefault(other, spellings[label])
    for text, place in list(spellings.items()):
        if not (text.isascii() or exact):  # SQLite knows the case of English letters alone
            for other in (text.lower(), text.upper()):
                spellings.setdefault(other, place)
        if is_numeral(text):
            plain = plain_spelling(text)
            for other in (plain, plain if "." in plain else f"{plain}.0"):
                spellings.setdefault(other, place)
    return spellings


def sealed(content: bytes, opening: str, closing: str = "") -> bytes:
    """The text with a last line, a comment, that vouches for all before it."""
    return content + f"{opening}{SEAL}{_digest(content)}{closing}\n".encode()


def sealed_archive(content: bytes) -> bytes:
    """The same for a zip archive, which has a comment of its own."""
    file = io.BytesIO(content)
    with zipfile.ZipFile(file, "a") as archive:
        archive.comment = f"{SEAL}{_digest_of_archive(archive)}".encode()
    return file.getvalue()


def is_export(path: Path) -> bool:
    """Whether the file is empty, or an export that no one has changed."""
    if not path.is_file() or path.stat().st_size > MOST_BYTES:
        return False
    if zipfile.is_zipfile(path):
        with zipfile.ZipFile(path) as archive:
            return archive.comment == f"{SEAL}{_digest_of_archive(archive)}".encode()
    content = path.read_bytes()
    start = content.rstrip(b"\n").rfind(b"\n") + 1
    return not content or bool(re.search(f"{SEAL}{_digest(content[:start])}".encode(), content[start:]))


def _digest(content: bytes) -> str:
    return hashlib.sha256(content).hexdigest()[:SEAL_LENGTH]


def _digest_of_archive(archive: zipfile.ZipFile) -> str:
    return _digest(repr([(part.filename, part.CRC) for part in archive.infolist()]).encode())
