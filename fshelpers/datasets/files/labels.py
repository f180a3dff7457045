"""Labels as people type them."""

import re
import unicodedata
from collections import defaultdict
from collections.abc import Iterable
from functools import cached_property

import numpy as np

from fshelpers.datasets.files.reading import Label
from fshelpers.datasets.files.sheet import tidy

# Short forms count only in a column that holds nothing else, since "f" and "n" can mean many things.
_TRUTH = {"true": "true", "false": "false", "1": "true", "0": "false"}
_FAMILIES = [
    _TRUTH,
    {"yes": "yes", "no": "no", "y": "yes", "n": "no"},
    {"male": "male", "female": "female", "m": "male", "f": "female"},
]
# One letter, or letters in pairs: in A, Aa, A/a and AaBb the case is the meaning.
_ALLELES = re.compile(r"[a-z]|(?:([a-z])\d?[/|]?\1\d?[ ;]?)+", re.IGNORECASE)
# Codes such as AB and Ab, or WT/wt, whose case is their meaning if nothing else varies.
_SHORT_CODE = re.compile(r"\w{1,2}|\w{1,3}[/|]\w{1,3}|(?=.*[a-z][A-Z]|[A-Z]{2,}[a-z])\w{3,4}")
_DIGITS = re.compile(r"(-?)0*(\d+?)(?:([.,]\d*?)0*)?")


def merge_spellings(texts: list[str], counts: np.ndarray) -> tuple[list[str], list[str]]:
    """Each distinct cell as its commonest spelling, and notes that list every change.

    Spellings of one label differ in letter case, by a final full stop, or as Y does from Yes.
    """
    family = _family(texts)
    keys = [_key(text, family) for text in texts]
    if not family and len(set(keys) - {""}) == 1 and any(_SHORT_CODE.fullmatch(_without_stop(text)) for text in texts):
        keys = [_without_stop(text) for text in texts]
    if family is _TRUTH:  # a word says more than a digit, however rare it is
        counts = np.where([text.isdecimal() for text in texts], 0, counts)
    spelling: dict[str, str] = {}
    for position in np.argsort(-counts, kind="stable"):
        spelling.setdefault(keys[position], texts[position])
    labels = [spelling[key] for key in keys]
    notes = []
    if merged := {f"{text!r} as {label!r}": None for text, label in zip(texts, labels, strict=True) if text != label}:
        notes.append(f"read {', '.join(merged)}")
    if len(set(map(_folded, labels))) < len(set(labels)):
        notes.append("labels that differ only in letter case are kept apart, as genotypes must be")
    return labels, notes


class LabelFinder:
    """Finds the label that a cell stands for, among the `known` ones.

    Even an `exact` label is found as 20 for 020, since saving a file again is enough to cause that.
    """

    def __init__(self, labels: Iterable[Label], exact: bool) -> None:
        self.known = {str(label): label for label in labels}
        self.exact = exact

    def find(self, text: str) -> Label | None:
        """The label that is spelt most like the cell, or None if there is none or there could be several."""
        if text in self.known:
            return self.known[text]
        for alike, key in zip(self._by_key, self._keys(text), strict=False):
            if len(alike.get(key, ())) == 1:
                return alike[key][0]
        return None

    def _keys(self, text: str) -> list[str]:
        """What the cell has in common with ever looser spellings of itself."""
        if self.exact:
            return [text, plain_digits(text)]
        key = _key(text, self._family)
        return [text, _without_stop(text), key, plain_digits(key)]

    @cached_property
    def _family(self) -> dict[str, str]:
        return _family(self.known)

    @cached_property
    def _by_key(self) -> list[dict[str, list[Label]]]:
        indexes: dict[int, dict[str, list[Label]]] = defaultdict(lambda: defaultdict(list))
        for text, label in self.known.items():
            for looseness, key in enumerate(self._keys(tidy(text))):
                indexes[looseness][key].append(label)
        return list(indexes.values())


def plain_digits(text: str) -> str:
    """A number without the zeros that programs add and strip at either end. Other text is unchanged."""
    if not (parts := _DIGITS.fullmatch(text)):
        return text
    sign, whole, fraction = parts.groups("")
    return sign + whole + fraction.replace(",", ".").rstrip(".")


def _without_stop(text: str) -> str:
    return text.rstrip(".") or text


def _folded(text: str) -> str:
    return unicodedata.normalize("NFKC", text).casefold().rstrip(".") or text


def _family(texts: Iterable[str]) -> dict[str, str]:
    folded = {_folded(text) for text in texts} - {""}
    return next((family for family in _FAMILIES if folded and folded <= set(family)), {})


def _key(text: str, family: dict[str, str]) -> str:
    """What the spellings of one label have in common."""
    if _folded(text) in family:
        return family[_folded(text)]
    return _without_stop(text) if _ALLELES.fullmatch(_without_stop(text)) else _folded(text)
