"""Numbers as people write them. A spelling with two meanings, such as 1,234, is never guessed at."""

import re
import unicodedata
from collections import Counter

import pyarrow as pa
import pyarrow.compute as pc

GAPS = {"", "?", "na", "n/a", "nan", "null", "<na>", "\\n", "#n/a", "#div/0!", "#value!", "#ref!", "#num!", "#name?"}
# These are fair labels, so they mark a gap only among numbers and dates.
GAP_WORDS = {"none", "missing", "unknown"}
GAPS_AMONG_NUMBERS = GAPS | GAP_WORDS | {"-", "--", "–", "—", ".", "..", "n.a.", "nat"}


def _grammar(decimal: str, thousands: str) -> str:
    lakhs = rf"[1-9]\d?(?:[{thousands}]\d\d)+,\d{{3}}"
    whole = rf"(?:\d+|[1-9]\d{{0,2}}(?:[{thousands} '’]\d{{3}})+{f'|{lakhs}' if thousands == ',' else ''})"
    return rf"[+-]?(?:{whole}(?:[{decimal}]\d*)?|[{decimal}]\d+)(?:[eE][+-]?\d+)?"


GRAMMARS = {".": _grammar(".", ","), ",": _grammar(",", ".")}
TWO_MEANINGS = r"^[+-]?[1-9]\d{0,2}[.,]\d{3}$"
_READERS = {mark: re.compile(grammar, re.ASCII) for mark, grammar in GRAMMARS.items()}
_CURRENCY = r"[A-Z]{0,2}[$£¥₠-₿]|USD|EUR|GBP|CHF|JPY|CNY|INR|CAD|AUD"
_WITH_UNIT = re.compile(
    rf"([+-]?)({_CURRENCY}|) ?([+-]?[\d.,](?:[\d.,'’ ]*\d)?)( ?(?:[%‰°$£¥₠-₿]|(?![eE][+-]?\d)[^\W\d_])\S{{0,15}})?"
)
_CLOCK = re.compile(r"-?\d{1,6}:[0-5]\d(?::[0-5]\d)?(?:\.\d+)?")
_DAYS_AND_CLOCK = re.compile(r"(-?)(\d+) (\d\d?:.*)")
_NEARLY_A_NUMBER = re.compile(r"[<>≤≥~]=? ?-?[\d.,]+|-?[\d.,]+ ?[^\W\d_]{2,}")


def is_gap(text: str) -> bool:
    """Whether the cell would be a gap in a column of numbers."""
    return text.casefold() in GAPS_AMONG_NUMBERS


def is_nearly_a_number(text: str) -> bool:
    """Whether the cell is a limit such as <0.5, or a number with a unit."""
    return bool(_NEARLY_A_NUMBER.fullmatch(text))


def are_clocks(texts: list[str]) -> bool:
    """Whether all cells are times of day or durations, such as 1:30, with the same number of parts."""
    return all(map(_CLOCK.fullmatch, texts)) and len({text.count(":") for text in texts}) == 1


def parse_clock(text: str) -> float | None:
    """A time of day or a duration in the unit of its first part; None if the cell is not one.

    SPSS writes days before the hours: 1 06:00 is 30.
    """
    if (parts := _DAYS_AND_CLOCK.fullmatch(text)) and (hours := parse_clock(parts[3])) is not None:
        return (-1 if parts[1] else 1) * (24 * int(parts[2]) + hours)
    if not _CLOCK.fullmatch(text):
        return None
    size = sum(abs(float(part)) / 60**place for place, part in enumerate(text.split(":")))
    return -size if text.startswith("-") else size


def number_and_unit(text: str) -> tuple[dict[str, float], str]:
    """The cell's value under each decimal mark that makes sense of it, and its unit or currency."""
    text, unit = unicodedata.normalize("NFKC", text).replace("−", "-").replace("–", "-"), ""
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


def is_in_unit(by_mark: dict[str, float], written: str, unit: str, optional: bool) -> bool:
    """Whether a number, with the unit `written` beside it, is in the column's `unit`.

    One without a unit is not, since 0.45 among 45% may mean two things, unless it is zero or the unit is `optional`.
    """
    return written == unit or (not written and (optional or 0 in by_mark.values()))


def leading_number(text: str) -> float | None:
    """The cell's value under either decimal mark, for telling names from values."""
    return next(iter(number_and_unit(text)[0].values()), None)


def marks_shown(columns: list[pa.Array]) -> Counter[str]:
    """For each decimal mark, how many different cells in the first rows show it beyond doubt."""
    rows = max(20, 200_000 // max(len(columns), 1))
    cells = pc.unique(pa.concat_arrays([pa.array([], pa.string()), *(column[:rows] for column in columns)]))
    point, comma = (pc.match_substring_regex(cells, f"^{grammar}$") for grammar in GRAMMARS.values())
    only = {".": pc.and_not(point, comma), ",": pc.and_not(comma, point)}
    return +Counter({mark: found.true_count for mark, found in only.items()})


def decimal_marks_for(shown: Counter[str], delimiter: str | None, decimal: str | None) -> dict[str, str]:
    """The decimal mark by which to read 1.234 (under ".") and 1,234 (under ","), where the table settles it."""
    marks = {decimal} if decimal else set(shown)
    if len(marks) == 1 and (decimal or marks == {"."} or delimiter != ","):
        return dict.fromkeys(".,", marks.pop())
    # Semicolons are what a spreadsheet writes where the comma is the decimal mark.
    return {} if delimiter == ";" else {".": "."}
