"""The options that apply to a file as a whole."""

import codecs
from collections.abc import Iterable
from dataclasses import dataclass
from typing import Any

from fshelpers.core.messages import check_choice, check_count


@dataclass(frozen=True)
class FileOptions:
    """Where the table stands in a file and how it is spelt. `load_table` describes each; None means "find out"."""

    sheet: str | int | None = None
    header: bool | None = None
    skip_rows: int = 0
    delimiter: str | None = None
    decimal: str | None = None
    day_first: bool | None = None
    encoding: str = "utf-8"
    transpose: bool = False

    def __post_init__(self) -> None:
        check_choice("header", self.header, (None, True, False))
        check_choice("day_first", self.day_first, (None, True, False))
        check_choice("transpose", self.transpose, (True, False))
        if self.delimiter in ("", '"', "\n"):
            raise ValueError(f"delimiter cannot be {self.delimiter!r}. Give what stands between the values, or 'tab'.")
        check_choice("decimal", self.decimal, (None, ".", ","))
        check_count("skip_rows", self.skip_rows, 0)
        try:
            codecs.lookup(self.encoding)
        except LookupError:
            raise ValueError(f"There is no encoding {self.encoding!r}. Try 'utf-8', 'cp1252' or 'utf-16'.") from None

    @property
    def codec(self) -> str:
        """The encoding, with UTF-8 in the form that passes over a byte-order mark."""
        name = codecs.lookup(self.encoding).name
        return "utf-8-sig" if name == "utf-8" else name

    @property
    def separator(self) -> str | None:
        """The delimiter as a character, since a tab is hard to type."""
        return "\t" if self.delimiter in ("tab", r"\t") else self.delimiter


def as_list(value: Any) -> list[Any]:
    """An argument that takes one value or several, as a list."""
    single = isinstance(value, str) or hasattr(value, "columns") or not isinstance(value, Iterable)
    items = [value] if single else value
    return [item for item in items if item is not None]
