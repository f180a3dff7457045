"""CSV files that will be opened in a spreadsheet."""

import re

import pandas as pd

FORMULA = re.compile(r"[=+\-@\t\r]")
# A sign before a number or words, or signs alone, can call no function and start no program: -2.5, -ve, +/-.
HARMLESS = re.compile(r"[+-][\w. ]*|[+-][\d.]+[eE][+-]\d+|[+-][+/-]*")


def csv_bytes(frame: pd.DataFrame, continued: bool = False) -> bytes:
    """The columns, without the index. Text stays text: in its own script, and never run as a formula.

    A part that is `continued` from an earlier one has no header.
    """
    safe = frame.rename(columns=_as_text)
    for position, dtype in enumerate(frame.dtypes):
        if dtype.kind == "O":
            cells = [_as_text(value) for value in frame.iloc[:, position]]
            safe.isetitem(position, pd.Series(cells, index=frame.index, dtype=object))
    text = safe.to_csv(index=False, header=not continued, lineterminator="\n")
    return text.encode("utf-8" if continued else "utf-8-sig")


def _as_text(value: object) -> object:
    if isinstance(value, list):
        value = "; ".join(map(str, value))
    could_run = isinstance(value, str) and FORMULA.match(value) and not HARMLESS.fullmatch(value)
    return f"'{value}" if could_run else value
