"""Numbers as people write them. A spelling with two meanings, such as 1,234, is never guessed at."""

import re
import unicodedata
from collections import Counter

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

GAPS = {"", "?", "na", "n/a", "nan", "null", "<na>", "\\n", "#n/a", "#div/0!", "#value!", "#ref!", "#num!", "#name?"}
# These are fair labels, so they mark a gap only among numbers and dates.
GAPS_AMONG_NUMBERS = GAPS | {"-", "--", "–", "—", ".", "..", "none", "missing", "n.a.", "nat"}


def _grammar(decimal: str, thousands: str) -> str:
    whole = rf"(?:\d+|[1-9]\d{{0,2}}(?:[{thousands} '’]\d{{3}})+)"
    return rf"[+-]?(?:{whole}(?:[{decimal}]\d*)?|[{decimal}]\d+)(?:[eE][+-]?\d+)?"


GRAMMARS = {".": _grammar(".", ","), ",": _grammar(",", ".")}
TWO_MEANINGS = r"^[+-]?[1-9]\d{0,2}[.,]\d{3}$"
_READERS = {mark: re.compile(grammar, re.ASCII) for mark, grammar in GRAMMARS.items()}
_WITH_UNIT = re.compile(r"([+-]?)([$€£¥]?) ?([+-]?[\d.,](?:[\d.,'’ ]*\d)?)( ?[%$€£¥]| [^\d\s]{1,8})?")


def is_gap(text: str) -> bool:
    """Whether the cell would be a gap in a column of numbers."""
    return text.casefold() in GAPS_AMONG_NUMBERS


def readings(text: str) -> tuple[dict[str, float], str]:
    """The cell's value under each decimal mark that makes sense of it, and its unit or currency."""
    text, unit = unicodedata.normalize("NFKC", text).replace("−", "-"), ""
    if text[:1] + text[-1:] == "()":  # as accountants write a negative
        text = f"-{text[1:-1]}"
    elif text.endswith("-"):
        text = f"-{text[:-1]}"
    if parts := _WITH_UNIT.fullmatch(text):
        text, unit = parts[1] + parts[3], (parts[2] + (parts[4] or "")).strip()
    return {
        mark: float(re.sub(rf"[^\deE+\-{mark}]", "", text).replace(",", "."))
        for mark, reader in _READERS.items()
        if reader.fullmatch(text)
    }, unit


def leading_number(text: str) -> float | None:
    """The cell's value under any reading, for telling names from values."""
    return next(iter(readings(text)[0].values()), None)


def marks_in_use(columns: list[pa.Array]) -> set[str]:
    """The decimal marks that the table's first cells show beyond doubt."""
    rows = max(20, 200_000 // max(len(columns), 1))
    cells = pc.unique(pa.concat_arrays([pa.array([], pa.string()), *(column[:rows] for column in columns)]))
    point, comma = (pc.match_substring_regex(cells, f"^{grammar}$") for grammar in GRAMMARS.values())
    only = {".": pc.and_not(point, comma), ",": pc.and_not(comma, point)}
    return {mark for mark, found in only.items() if pc.any(found).as_py()}


def parse_numbers(texts: list[str], meanings: dict[str, str]) -> tuple[np.ndarray, str | None, str]:
    """Read a column's distinct cells.

    A cell with two meanings follows the column's other cells, or else `meanings`, which maps the mark that it holds
    to the table's decimal mark. Returns the values (NaN for what is no number), the first cell that neither settles,
    and the column's unit. A cell with another unit than most is no number.
    """
    cells = [readings(text) for text in texts]
    units = Counter(unit for values, unit in cells if values)
    unit = max(units, key=units.__getitem__, default="")
    own = {next(iter(values)) for values, _ in cells if len(values) == 1}
    numbers, unsettled = np.full(len(texts), np.nan), None
    for position, (values, written_unit) in enumerate(cells):
        if not values or written_unit not in (unit, ""):
            continue
        numbers[position] = next(iter(values.values()))
        if len(set(values.values())) == 2:
            mark = next(iter(own)) if len(own) == 1 else meanings.get("," if "," in texts[position] else ".")
            if mark is None:
                unsettled = unsettled or texts[position]
            else:
                numbers[position] = values[mark]
    return numbers, unsettled, unit
