"""The reader's notes quote cells. The page gets them without the cells, and the person at the keyboard in full.

The command prints them too, and does not wait for NumPy or pandas, so what needs those is imported where it is used.
"""

import re
from collections.abc import Collection
from dataclasses import replace
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from fshelpers.report.findings import Findings

MOST_PRINTED = 20
WITHHELD = "(withheld)"
# Text as `repr` quotes it, which is in double quotes only if it holds a single one.
_QUOTED = r"""(?<!\w)(?:'(?:[^'\\]|\\.)*'|"(?:[^"'\\]|\\.)*'(?:[^"\\]|\\.)*")(?!\w)"""
_SEVERAL = rf"{_QUOTED}(?:, {_QUOTED})*(?: and [\d,]+ more)?"
_RESPELT = rf"{_QUOTED} as {_QUOTED}"
# Wordings for the usual notes. In any other, each quoted cell becomes WITHHELD.
_REWORDINGS = {
    rf"([Rr]ead) {_RESPELT}(?:, {_RESPELT})*(?: and [\d,]+ more)?": r"\1 different spellings of a label as one",
    rf" \(such as {_SEVERAL}\)": "",
    rf"(?<=\d) \({_QUOTED}\)(?=.* a total or a footnote)": "",
    rf"never had {_SEVERAL}": "never had some of its labels",
    rf"{_SEVERAL} cannot be read": "some text cannot be read",
    rf"not numbers, because of {_QUOTED}": "not numbers, because some cells are text",
}
_NAMES_A_COLUMN = re.compile(rf"(?:^Several columns are called |^Joined [^']* on )({_QUOTED})")
# These quote what a file says about its columns, and no cell.
_ON_COLUMNS = re.compile("Labelled values: |only some values have a label: |The table is transposed|as annotations: ")


def with_private_notes(found: "Findings") -> "Findings":
    """The findings with no cell in any note. A note that had to change is added, as it was, to `private`."""
    from fshelpers.core.disclosure import LEAST_ROWS

    setting, columns, features = found.setting, found.tables["columns"], found.tables["features"]
    common = [label for label, count in setting.class_counts.items() if count >= LEAST_ROWS]
    names = {*map(str, columns["column"]), *common}
    private: dict[str, str] = {}  # a column's note may repeat one on the table, but for a capital

    def reworded(note: str, start: str = "") -> str:
        public = without_cells(note, names)
        if public != note:
            private.setdefault(f"{start}{note}".casefold(), f"{start}{note}")
        return public

    setting = replace(setting, notes=[reworded(note) for note in setting.notes])
    notes = [reworded(row.note, f"Column {row.column!r}: ") for row in columns.itertuples()]
    reasons = [without_cells(reason, names) for reason in features["reason"]]
    tables = found.tables | {"columns": columns.assign(note=notes), "features": features.assign(reason=reasons)}
    test = found.test and replace(found.test, notes=[reworded(note, "Second cohort: ") for note in found.test.notes])
    return replace(found, setting=setting, tables=tables, test=test, private=[*found.private, *private.values()])


def without_cells(note: str, names: Collection[str]) -> str:
    """The note without what it quotes, apart from these `names` and the usual words for a missing value."""
    from fshelpers.datasets.files.numbers import GAP_WORDS

    if "'" not in note or _ON_COLUMNS.search(note):
        return note

    names = {*names, *(_unquoted(name) for name in _NAMES_A_COLUMN.findall(note))}

    def kept(quoted: re.Match[str]) -> str:
        text = _unquoted(quoted[0])
        return quoted[0] if text in names or text.casefold() in {"na", *GAP_WORDS} else WITHHELD

    for pattern, wording in _REWORDINGS.items():
        note = re.sub(pattern, wording, note)
    return re.sub(_QUOTED, kept, note)


def private_lines(private: list[str]) -> list[str]:
    """The private notes as they are printed."""
    if not private:
        return []
    lines = ["Shown only here, and not saved, since single rows may be quoted:"]
    lines += [f"  {note}" for note in private[:MOST_PRINTED]]
    if len(private) > MOST_PRINTED:
        lines.append(f"  And {len(private) - MOST_PRINTED:,} more, which Python has in study.findings.private.")
    return lines


def _unquoted(quoted: str) -> str:
    return quoted[1:-1].encode("latin-1", "backslashreplace").decode("unicode_escape", "replace")
