"""Labels as people type them."""

import unicodedata

import numpy as np

# Short forms count only in a column that holds nothing else, since "f" and "n" can mean many things.
_FAMILIES = [
    {"true": "true", "false": "false", "1": "true", "0": "false"},
    {"yes": "yes", "no": "no", "y": "yes", "n": "no"},
    {"male": "male", "female": "female", "m": "male", "f": "female"},
]


def merge_spellings(texts: list[str], counts: np.ndarray) -> tuple[list[str], str]:
    """Each distinct cell as its commonest spelling, and a note on any change.

    Spellings of one label differ in letter case, by a final full stop, or as Y does from Yes.
    """
    keys = [unicodedata.normalize("NFKC", text).casefold().rstrip(".") or text for text in texts]
    family = next((family for family in _FAMILIES if set(keys) <= {*family, ""}), {})
    keys = [family.get(key, key) for key in keys]
    if family is _FAMILIES[0]:  # each program has its own way to write these
        return keys, ""
    spelling: dict[str, str] = {}
    for position in np.argsort(-counts, kind="stable"):
        spelling.setdefault(keys[position], texts[position])
    labels = [spelling[key] for key in keys]
    merged = [f"{text!r} as {label!r}" for text, label in zip(texts, labels, strict=True) if text != label]
    return labels, f"Read {', '.join(merged[:3])}{' and so on' if merged[3:] else ''}." if merged else ""
