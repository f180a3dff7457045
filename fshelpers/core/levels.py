"""The labels of a categorical feature, and which of them are common enough for a code of their own."""

import re
from collections import defaultdict
from decimal import Decimal
from typing import Any, NamedTuple, Self

import numpy as np
import pandas as pd

FEW_LEVELS = 10
MOST_LEVELS = 63
LEAST_ROWS_A_LEVEL = 5
_NUMBER = re.compile(r"[+-]?\d{1,25}(\.\d*)?")


def plain_spelling(label: Any) -> str:
    """What a label has in common with itself after a trip through a file: 1, 1.0, "1" and "1.0" are all "1"."""
    text = str(label).strip()
    if _NUMBER.fullmatch(text):
        return f"{Decimal(text).normalize() + 0:f}"
    return text.lower() if text.lower() in ("true", "false") else text


def natural_order(label: str) -> str:
    """A key by which 2 comes before 10."""
    return re.sub(r"\d+", lambda digits: digits[0].zfill(20), label.lower())


class Labels(NamedTuple):
    """For each row, a position in `distinct`, or -1 for a missing value. `distinct` is sorted as text."""

    positions: np.ndarray
    distinct: pd.Index

    @classmethod
    def of(cls, column: pd.Series) -> Self:
        """Read a column of labels."""
        positions, distinct = pd.factorize(column.to_numpy(dtype=object))
        order = sorted(range(len(distinct)), key=lambda position: str(distinct[position]))
        moved = np.append(np.argsort(order), -1).astype(np.int32)
        return cls(moved[positions], pd.Index(distinct[order], dtype=object, tupleize_cols=False))

    def take(self, rows: Any) -> Self:
        """Some rows."""
        return self._replace(positions=self.positions[rows])

    def common_levels(self, weights: np.ndarray | None = None) -> pd.Index:
        """Levels by falling frequency. Among many, the rare ones are left out: a level of one row predicts that row."""
        counts = np.bincount(self.positions + 1, weights, minlength=len(self.distinct) + 1)[1:]
        many = np.count_nonzero(counts) > FEW_LEVELS or counts.max(initial=0) <= 1
        common = np.count_nonzero(counts >= LEAST_ROWS_A_LEVEL if many else counts)
        return self.distinct[np.argsort(-counts, kind="stable")[: min(common, MOST_LEVELS)]]

    def spelt_as(self, known: pd.Index) -> Self:
        """With each label that differs from a single `known` one only as "1" does from 1 replaced by that one."""
        unknown = np.flatnonzero(known.get_indexer(self.distinct) < 0)
        if not unknown.size:
            return self
        alike = defaultdict(list)
        for label in known:
            alike[plain_spelling(label)].append(label)
        distinct = self.distinct.to_numpy(dtype=object, copy=True)
        for position in unknown:
            if len(matches := alike.get(plain_spelling(distinct[position]), [])) == 1:
                distinct[position] = matches[0]
        return self._replace(distinct=pd.Index(distinct, dtype=object, tupleize_cols=False))

    def coded(self, levels: pd.Index) -> np.ndarray:
        """Each row's position in `levels`; ``len(levels)`` for any other label, and NaN for a missing value."""
        codes = levels.get_indexer(self.distinct).astype(float)
        codes[codes < 0] = len(levels)
        return np.append(codes, np.nan)[self.positions]
