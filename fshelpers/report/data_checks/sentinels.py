"""Sentinels: numbers that stand for a missing value."""

import re
from collections import defaultdict

import numpy as np

from fshelpers.core.levels import FEW_LEVELS
from fshelpers.core.messages import listed
from fshelpers.core.table import Table
from fshelpers.core.target import Survival, Target
from fshelpers.report.data_checks.trap import Remedy, Trap, flag, trap_on

NINES = re.compile(r"-?9{2,}(\.9+)?")
REPEATED = re.compile(r"-?([1-9])\1\1+")
ROUND = re.compile(r"-[19]|-?([1-9])(00+|\1\1+)")
OFTEN_REAL = ("0", "-1", "-9")
COLUMNS_FOR_A_COINCIDENCE = 1000
LEAST_REPEATS = 3
FAR = {-1: 3.0, 1: 10.0}  # ranges of the other values, below them and above them
FAMILY = 3  # 997 and 998 go with 999


def gap_codes(table: Table, target: Target, target_name: object) -> list[Trap]:
    """A trap for each code, with the columns in which it is the lowest or highest value and stands apart.

    Those in which it can hardly be a measurement have a trap of their own, with a remedy.
    """
    columns = {name: table.values[:, spot] for spot, name in enumerate(table.names) if not table.categorical[spot]}
    ends = [extreme.reduce(table.values, axis=0)[~table.categorical] for extreme in (np.fmin, np.fmax)]
    ends_of = list(zip(*ends, strict=True))
    if (outcome := _as_numbers(target)) is not None:
        columns = {target_name: outcome} | columns  # first, so that a shortened list still names it
        ends_of.insert(0, (outcome.min(), outcome.max()))
    holders, apart = defaultdict(list), defaultdict(list)
    for (name, values), extremes in zip(columns.items(), ends_of, strict=False):
        for code, value in {f"{end + 0.0:.12g}": end for end in extremes}.items():
            if code == "0" or NINES.fullmatch(code) or ROUND.fullmatch(code):
                holders[code].append(name)
                if _stands_apart(values, value, code):
                    apart[code].append(name)
    far = _far_codes(columns, ends_of)
    traps = []
    for code in far | apart:
        may_be_chance = len(apart[code]) <= len(table.names) // COLUMNS_FOR_A_COINCIDENCE
        may_be_chance &= target_name not in apart[code]
        evident = {
            *far.get(code, ()),
            *(name for name in apart[code] if not may_be_chance and _is_evident(columns[name], code)),
        }
        if len(evident) > 1 and float(code) <= -99:  # then it is the file's mark, in columns of any range
            evident |= set(holders[code])
        marked = {name: values for name, values in columns.items() if name in evident}
        traps += _trap(code, [name for name in apart[code] if name not in evident], may_be_chance)
        traps += _trap(code, list(marked), False, _as_missing(code, marked))
    return traps


def _far_codes(columns: dict[object, np.ndarray], ends: list[tuple[float, float]]) -> dict[str, list[object]]:
    """Codes of any spelling, also several in one column: each repeats, many times the others' range away from them."""
    names_of = defaultdict(list)
    for (name, values), extremes in zip(columns.items(), ends, strict=False):
        for side, end in zip((-1, 1), extremes, strict=True):
            if end and (values == end).sum() >= LEAST_REPEATS:
                for value in _far_repeats(side * values, FAR[side]):
                    names_of[f"{side * value:.12g}"].append(name)
    return names_of


def _far_repeats(values: np.ndarray, far: float) -> np.ndarray:
    """The highest few distinct values, if each repeats and all lie far above many others."""
    distinct, counts = np.unique(values[~np.isnan(values)], return_counts=True)
    for number in range(FAMILY, 0, -1):
        top, rest = distinct[-number:], distinct[:-number]
        repeat = counts[-number:].min() >= LEAST_REPEATS and counts[-number:].sum() < counts.sum() / 2 and top.all()
        if repeat and len(rest) > 2 * FEW_LEVELS and top[0] - rest[-1] > far * np.ptp(rest):
            return top
    return distinct[:0]


def _as_numbers(target: Target) -> np.ndarray | None:
    if isinstance(target, Survival):
        return target.time
    if target.classes is None:
        return target.values
    return target.classes[target.values].astype(float) if target.classes.dtype.kind in "iuf" else None


def _is_marked(values: np.ndarray, code: str) -> np.ndarray:
    """The rows with the code or, if it is a row of nines, with one of its family."""
    if NINES.fullmatch(code) and "." not in code:
        return np.isin(values, float(code) - np.sign(float(code)) * np.arange(FAMILY))
    return values == values.dtype.type(code)


def _others(values: np.ndarray, code: str) -> np.ndarray:
    return values[~_is_marked(values, code) & ~np.isnan(values)]


def _stands_apart(values: np.ndarray, value: float, code: str) -> bool:
    """Whether `value`, an extreme, lies too far from the column's other values to be one of them."""
    count, rest = int(_is_marked(values, code).sum()), _others(values, code)
    distances = np.unique(np.abs(rest - value))
    if len(distances) < 2 or (count < 3 and not NINES.fullmatch(code)):
        return False
    gap, span = distances[0], distances[-1] - distances[0]
    if code != "0":
        only_negative = value < 0 <= rest.min() and (len(distances) > FEW_LEVELS or value < -1)
        return bool(only_negative or (value != -1 and gap > span))
    if len(distances) <= 2 * FEW_LEVELS or count > len(rest):  # where most rows have zero, it means "has none"
        return False
    # Zero is often real. It is suspect where the values stop well short of it, by their own spacing and spread.
    spacing = (distances[FEW_LEVELS] - gap) / FEW_LEVELS
    spreads = 0.1 if count > len(rest) / 10 else 0.75
    return bool(gap > 4 * spacing and gap > spreads * np.ptp(np.quantile(rest, [0.25, 0.75])))


def _is_evident(values: np.ndarray, code: str) -> bool:
    """Whether a value that stands apart cannot well be real. A zero, a high dose and a price of 999 can."""
    value, rest = float(code), np.unique(_others(values, code))
    gap, span = np.abs(rest - value).min(), np.ptp(rest)
    if value < 0:
        return bool(gap > 3 * np.median(np.diff(rest)) and (gap > span or rest[0] >= 0))
    if not (NINES.fullmatch(code) or REPEATED.fullmatch(code)) or np.mean(rest % 10 >= 9) > 0.5:
        return False
    return bool(gap > span * (1 if _is_marked(values, code).sum() >= 3 else 4))


def _as_missing(code: str, columns: dict[object, np.ndarray]) -> Remedy | None:
    if not columns:
        return None
    marked = {name: values[_is_marked(values, code)] for name, values in columns.items()}
    marks = [f"{name}={mark}" for name, found in marked.items() for mark in _spelt(found, code)]
    message = f"{_seen(code).format(listed(columns))} It was read as missing there."
    return Remedy(message, {"missing": marks})


def _spelt(found: np.ndarray, code: str) -> list[str]:
    return [f"{value:.0f}" for value in np.unique(found)] if code.lstrip("-").isdecimal() else [code]


def _seen(code: str) -> str:
    return f"The value {code} stands apart from the other values in {{}}, as a sentinel for a missing value would."


def _trap(code: str, names: list[object], may_be_chance: bool, remedy: Remedy | None = None) -> list[Trap]:
    if not names:
        return []
    if code in OFTEN_REAL:  # so the advice goes column by column
        advice = flag("missing", f"{names[0]}={code}") + (", and likewise for the others" if names[1:] else "")
    else:
        advice = f"--missing={code} (in Python, missing={code})"
    message = f"{_seen(code)} It is being used as a measurement. If it means 'unknown', use {advice}."
    return trap_on("gap_code", names, message, remedy is None and (may_be_chance or code in OFTEN_REAL), remedy)
