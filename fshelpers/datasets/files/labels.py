"""Labels as people type them."""

import re
import unicodedata
from collections import Counter, defaultdict
from collections.abc import Collection, Iterable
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
# Two alleles with a name, as in WT/wt.
_NAMED_ALLELES = re.compile(r"([a-z]\w{1,2})[/|]\1", re.IGNORECASE)
# Short codes of mixed case, such as Ab, ABc, AbCd and WT/ko. Either their case is their meaning, or it is a slip.
_ROWS_OF_A_CODE, _SHARE_OF_A_CODE = 3, 0.05
_MIXED_CODE = re.compile(
    r"[A-Z][a-z]|[A-Z]{2}[a-z]|(?=.*[a-z][A-Z])\w{2,4}|[A-Z]{2,3}[/|][a-z]{2,3}|[a-z]{2,3}[/|][A-Z]{2,3}"
)
_KEYS_WITH_CASE = 2  # the first of `LabelFinder._keys`, which leave the letter case as it is
_SHORT_WORDS = {"no", "ok", "on", "in", "up", "yes"}
_DIGITS = re.compile(r"(?:\+|(-))?0*(\d+?)(?:([.,]\d*?)0*)?")


def merge_spellings(texts: list[str], counts: np.ndarray) -> tuple[list[str], list[str]]:
    """Each distinct cell as its commonest spelling, and notes that list every change.

    Spellings of one label differ in letter case, by a final full stop, or as Y does from Yes.
    """
    family = _family(texts)
    keys = [_key(text, family) for text in texts]
    groups: dict[str, Counter[str]] = defaultdict(Counter)
    for key, text, count in zip(keys, texts, counts.tolist(), strict=True):
        groups[key][_without_stop(text)] += count
    codes = {key for key, rows in groups.items() if not family and len(rows) > 1 and _are_codes(key, rows)}
    keys = [_without_stop(text) if key in codes else key for key, text in zip(keys, texts, strict=True)]
    if family is _TRUTH:  # a word says more than a digit, however rare it is
        counts = np.where([text.isdecimal() for text in texts], 0, counts)
    spelling: dict[str, str] = {}
    for position in np.argsort(-counts, kind="stable"):
        spelling.setdefault(keys[position], texts[position])
    labels = [spelling[key] for key in keys]
    notes = []
    if merged := {f"{text!r} as {label!r}": None for text, label in zip(texts, labels, strict=True) if text != label}:
        notes.append(f"read {', '.join(merged)}")
    if len(set(map(folded, labels))) < len(set(labels)):
        notes.append("labels that differ only in letter case are kept apart, as genotypes must be")
    return labels, notes


def _are_codes(key: str, rows: Counter[str]) -> bool:
    """Whether spellings that differ in case, each with its number of `rows`, are codes and not one word.

    A rare spelling is a slip, unless the spellings are alleles or are all four of AB, Ab, aB and ab.
    """
    if _NAMED_ALLELES.fullmatch(key):
        return True
    if key in _SHORT_WORDS or not any(map(_MIXED_CODE.fullmatch, rows)):
        return False
    least = max(_ROWS_OF_A_CODE, _SHARE_OF_A_CODE * rows.total())
    return sum(count >= least for count in rows.values()) > 1 or (len(key) == 2 and len(rows) == 4)


def case_sensitive(labels: Collection[str]) -> tuple[str, ...]:
    """The labels that a cell in another letter case must not be taken for."""
    spellings = Counter(map(folded, labels))
    return tuple(label for label in labels if spellings[folded(label)] > 1 or _NAMED_ALLELES.fullmatch(label))


class LabelFinder:
    """Finds the label that a cell stands for, among the `known` ones.

    Even an `exact` label is found as 20 for 020, since saving a file again is enough to cause that.
    """

    def __init__(self, labels: Iterable[Label], exact: bool, case_sensitive: Iterable[str] = ()) -> None:
        self.known = {str(label): label for label in labels}
        self.exact = exact
        self.case_sensitive = set(case_sensitive)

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
            keys = self._keys(tidy(text))
            for looseness, key in enumerate(keys[:_KEYS_WITH_CASE] if text in self.case_sensitive else keys):
                indexes[looseness][key].append(label)
        return list(indexes.values())


def short_forms(labels: Collection[str]) -> dict[str, str]:
    """From each spelling that such labels may have, as Y for Yes, to its label."""
    family = _family(labels)
    meant = {family[folded(label)]: label for label in labels if folded(label) in family}
    return {spelling: meant[word] for spelling, word in family.items() if word in meant}


def is_numeral(text: str) -> bool:
    """Whether the text is a number and nothing else."""
    return bool(_DIGITS.fullmatch(text))


def plain_digits(text: str) -> str:
    """A number without the plus sign and the zeros that programs add and strip. Other text is unchanged."""
    if not (parts := _DIGITS.fullmatch(text)):
        return text
    sign, whole, fraction = parts.groups("")
    return sign + whole + fraction.replace(",", ".").rstrip(".")


def folded(text: str) -> str:
    """Without letter case or a final full stop."""
    return unicodedata.normalize("NFKC", text).casefold().rstrip(".") or text


def _without_stop(text: str) -> str:
    return text.rstrip(".") or text


def _family(texts: Iterable[str]) -> dict[str, str]:
    words = {folded(text) for text in texts} - {""}
    return next((family for family in _FAMILIES if words and words <= set(family)), {})


def _key(text: str, family: dict[str, str]) -> str:
    """What the spellings of one label have in common."""
    if (word := plain_digits(folded(text))) in family:
        return family[word]
    return _without_stop(text) if _ALLELES.fullmatch(_without_stop(text)) else folded(text)
