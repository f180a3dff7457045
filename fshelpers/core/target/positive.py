"""Which of two classes is the positive one: the class that recall, precision and a threshold are about."""

import re
from collections.abc import Hashable

import numpy as np

from fshelpers.core.levels import plain_spelling
from fshelpers.core.messages import listed

MEANS_YES = frozenset(
    {"yes", "true", "positive", "pos", "case", "cases", "present", "event", "abnormal", "malignant", "affected"}
    | {"disease", "diseased", "ill", "sick", "cancer", "tumor", "tumour", "dead", "died", "deceased", "fraud", "spam"}
)
MEANS_NO = frozenset(
    {"no", "false", "negative", "neg", "control", "controls", "ctrl", "absent", "none", "normal", "benign"}
    | {"unaffected", "healthy", "well", "alive", "0", "-1"}
)
# Alone, each of these could stand for many things. The first of a pair is the positive one.
PAIRS = (("y", "n"), ("t", "f"), ("+", "-"))
_NEGATED = re.compile(r"(?:no|non|not|never|without|free[\s_]of)[\s_-]+(.+)|(.+)[\s_-]free")
_ANSWER = re.compile(r"(yes|no|positive|negative)(?:[,:;]|\sfor\s).*")


def default_positive(classes: np.ndarray, frequencies: np.ndarray) -> int:
    """The position of the label that plainly means yes, or whose opposite plainly means no; or else of the rarer."""
    first, second = (plain_spelling(label).casefold() for label in classes.tolist())
    for pair in PAIRS:
        if {first, second} == set(pair):
            return int(second == pair[0])
    lead = _meaning(second, first) - _meaning(first, second)
    return int(lead > 0) if lead else int(np.argmin(frequencies))


def find_positive(label: Hashable, classes: np.ndarray) -> int:
    """The position of the class that a user names, also as text or in another letter case."""
    known = classes.tolist()
    if len(known) != 2:
        raise ValueError(f"positive is for a target of two classes, and this one has {len(known)}. Leave it out.")
    spellings = [plain_spelling(one) for one in known]
    for matches in (
        [one == label for one in known],
        [spelling == plain_spelling(label) for spelling in spellings],
        [_loosely(spelling) == _loosely(plain_spelling(label)) for spelling in spellings],
    ):
        if sum(matches) == 1:
            return matches.index(True)
    raise ValueError(f"positive is {label!r}, but the target's classes are {listed(known)}. Name one of those.")


def _loosely(spelling: str) -> str:
    return {"true": "1", "false": "0"}.get(spelling, spelling.casefold())


def _meaning(label: str, other: str) -> int:
    """1 for yes, -1 for no, and 0 if it is not plain. Mostly the last word decides, as in "tested positive"."""
    if label == f"non{other}":
        return -(_meaning(other, "") or 1)
    if label[:-1] == other[:-1] and {label[-1:], other[-1:]} == {"+", "-"}:
        return 1 if label.endswith("+") else -1
    if answer := _ANSWER.fullmatch(label):
        return _meaning(answer[1], "")
    if negated := _NEGATED.fullmatch(label):
        return -(_meaning(negated[1] or negated[2], "") or 1)
    last_word = re.split(r"[\s_]+|(?<=[a-z])-(?=[a-z])", label)[-1]
    return (last_word in MEANS_YES) - (last_word in MEANS_NO)
