"""A column's cells, with the parsing that `infer` and `apply` both need, so that it is done once."""

from collections.abc import Hashable
from functools import cached_property

import numpy as np
import pandas as pd

from fshelpers.datasets.files.dates import DatesByOrder, parse_dates
from fshelpers.datasets.files.numbers import number_and_unit
from fshelpers.datasets.files.plain import plain_numbers
from fshelpers.datasets.files.sheet import Cells, as_text, tidy


class WrittenColumn:
    """The `cells` in some `rows` of a file. `decimal_marks` are that file's, as `decimal_marks_for` gives them."""

    def __init__(self, cells: Cells, rows: pd.Index, decimal_marks: dict[str, str]) -> None:
        self.cells = cells
        self.rows = rows
        self.decimal_marks = decimal_marks
        self.dtype_kind = cells.dtype.kind if isinstance(cells, pd.Series) else None
        self._numbers: dict[str, tuple[dict[str, float], str]] = {}
        self._dates: dict[tuple[str, ...], DatesByOrder] = {}

    def number(self, text: str) -> tuple[dict[str, float], str]:
        """A cell's value under each decimal mark that makes sense of it, and its unit."""
        if text not in self._numbers:
            self._numbers[text] = number_and_unit(text)
        return self._numbers[text]

    def dates(self, texts: list[str]) -> DatesByOrder:
        """These cells as dates, in each order of day and month."""
        if (key := tuple(texts)) not in self._dates:
            self._dates[key] = parse_dates(texts)
        return self._dates[key]

    @cached_property
    def plain(self) -> np.ndarray | None:
        """The numbers, if the cells are text that spells them as programs do."""
        return None if self.dtype_kind else plain_numbers(self.cells, self.decimal_marks)

    @cached_property
    def _encoded(self) -> tuple[list[str], np.ndarray]:
        if isinstance(self.cells, pd.Series):
            spots, values = pd.factorize(self.cells, use_na_sentinel=False)
            distinct = as_text(values.tolist())
        else:
            encoded = self.cells.dictionary_encode()
            spots, distinct = encoded.indices.to_numpy(), encoded.dictionary
        return [tidy(text) for text in distinct.to_pylist()], spots

    @property
    def texts(self) -> list[str]:
        """The distinct cells."""
        return self._encoded[0]

    @property
    def spots(self) -> np.ndarray:
        """For each row, the position of its cell in `texts`."""
        return self._encoded[1]

    def without(self, marks: tuple[str, ...]) -> list[str]:
        """`texts`, with "" for these marks of a missing value."""
        folded = {mark.casefold() for mark in marks}
        return ["" if text.casefold() in folded else text for text in self.texts] if folded else self.texts

    def row_of(self, text: str) -> Hashable:
        """The first row that holds this one of the `texts`."""
        return self.rows[np.argmax(self.spots == self.texts.index(text))]

    def locate(self, name: str, text: str) -> str:
        """The start of a message about that row's cell."""
        return f"Column {name!r} has {text!r} in row {self.row_of(text)}"
