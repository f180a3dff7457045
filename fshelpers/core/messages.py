"""Checks of arguments, worded the same way everywhere."""

from collections.abc import Collection, Iterable, Sequence
from difflib import get_close_matches
from numbers import Integral, Real
from typing import Any


class NoSignalWarning(UserWarning):
    """A selector found no feature that says anything about the target."""


def plural(count: int, noun: str) -> str:
    """A count with its noun: "1 feature", "1,200 features"."""
    ending = "es" if noun.endswith("s") else "s"
    return f"1 {noun}" if count == 1 else f"{count:,} {noun}{ending}"


def joined(names: Sequence[str]) -> str:
    """Such as ``a, b and c``."""
    return " and ".join(filter(None, [", ".join(names[:-1]), *names[-1:]]))


def some_of(texts: Iterable[str], most: int = 5) -> str:
    """The first few of the texts, and a count of the rest: ``a, b and 12 more``."""
    every = list(texts)
    return ", ".join(every[:most]) + (f" and {len(every) - most:,} more" if len(every) > most else "")


def listed(names: Iterable[object], most: int = 5) -> str:
    """Names in quotes, as part of a sentence. A long list is cut short."""
    quoted = [repr(str(name)) for name in names]
    return joined(quoted) if len(quoted) <= most + 1 else some_of(quoted, most)


def nearest_names(name: object, names: Iterable[object]) -> str:
    """A sentence that offers the names most like a misspelt one."""
    by_lower_case = {str(known).casefold(): known for known in names}
    close = get_close_matches(str(name).casefold(), by_lower_case, n=3, cutoff=0.4)
    listed = ", ".join(repr(by_lower_case[known]) for known in close or list(by_lower_case)[:8])
    return f"The nearest names are {listed}." if close else f"The names begin with {listed}."


def check_choice(name: str, value: Any, choices: Collection[Any]) -> None:
    """Refuse a value that is not among the choices."""
    if not any(isinstance(value, type(choice)) and value == choice for choice in choices):
        raise ValueError(f"{name} must be one of {', '.join(map(repr, choices))}; got {value!r}.")


def check_count(name: str, value: Any, least: int = 1) -> None:
    """Refuse anything but a whole number of at least `least`."""
    if isinstance(value, bool) or not isinstance(value, Integral) or int(value) < least:
        raise ValueError(f"{name} must be a whole number of at least {least}; got {value!r}.")


def check_number(name: str, value: Any, low: float = 0.0, high: float = float("inf"), *, closed: bool = False) -> None:
    """Refuse anything but a number between `low` and `high`; `closed` allows `low` itself."""
    is_number = isinstance(value, Real) and not isinstance(value, bool)
    if not (is_number and (low <= value if closed else low < value) and value < high):
        ceiling = f" and below {high:g}" if high < float("inf") else ""
        raise ValueError(f"{name} must be a number {'from' if closed else 'above'} {low:g}{ceiling}; got {value!r}.")
