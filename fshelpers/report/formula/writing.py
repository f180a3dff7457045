"""A formula as tables and lines of text, for the page and for a paper."""

from collections.abc import Iterator
from functools import partial
from itertools import pairwise
from typing import NamedTuple

import numpy as np
import pandas as pd

from fshelpers.report.formula.building import LARGEST_POWER, Formula
from fshelpers.report.formula.expressions import Language
from fshelpers.report.formula.terms import LabelTerm, NumberTerm, Term

COLUMNS = ["sum", "feature", "when", "adds", "knot", "value", "slope"]
INTERCEPT = "(intercept)"
MOST_TOTALS = 200
ROUNDING = 1e-12


class _Text(NamedTuple):
    """`is_sum` and `is_product` say where it needs brackets."""

    text: str
    is_sum: bool = False
    is_product: bool = False


def formula_tables(formula: Formula) -> dict[str, pd.DataFrame]:
    """The `formula`: what each feature `adds` to each `sum`, and `when`; and for a score, what each total means.

    `value` is what is added, in full precision. A row of a curve gives it at its `knot`, and a line adds `slope`
    times the feature instead.
    """
    rows = []
    for one in formula.sums:
        if not _is_score(formula):
            rows.append((one.name, INTERCEPT, "always", digits(one.intercept), np.nan, one.intercept, np.nan))
        rows += [(one.name, str(term.feature), *row) for term in one.terms for row in _rows(term)]
    tables = {"formula": pd.DataFrame(rows, columns=COLUMNS)}
    if _is_score(formula) and len(formula.sums) == 1:
        most = tables["formula"].groupby("feature")["value"].max().sum()
        totals = np.arange(min(round(most), MOST_TOTALS) + 1)
        tables["points"] = pd.DataFrame({"total": totals} | formula.results({"points": totals.astype(float)}))
    return tables


def formula_lines(formula: Formula) -> list[str]:
    """What each sum is, and then each step from there to the prediction."""
    parts = "the sum of the points, which gives" if _is_score(formula) else "the intercept plus the terms, which is"
    lines = [f"{one.name} = {parts} {one.meaning}" for one in formula.sums]
    steps = {name: step for name, step in formula.steps.items() if name != "otherwise"}
    return lines + [f"{name} = {step.in_language(WORDS).text}" for name, step in steps.items()]


def formula_text(formula: Formula) -> str:
    """The tables and the lines, whole."""
    tables = formula_tables(formula)
    blocks = []
    for name, rows in tables["formula"].groupby("sum", sort=False):
        features = rows["feature"].mask(rows["feature"].duplicated(), "")
        left, middle = (int(column.str.len().max()) for column in (features, rows["when"]))
        cells = zip(features, rows["when"], rows["adds"], strict=True)
        lines = [f"  {feature:{left}}  {when:{middle}}  {adds}" for feature, when, adds in cells]
        blocks.append("\n".join([f"The terms of {name}:", *lines]))
    if tables["formula"]["knot"].notna().any():
        blocks.append("Between two values of a curve, follow the straight line. Beyond its ends it is level.")
    blocks.append("\n".join(formula_lines(formula)))
    if "points" in tables:
        blocks.append(tables["points"].to_string(index=False, float_format="{:.3f}".format))
    return "\n\n".join(blocks)


def digits(value: float) -> str:
    """To six significant digits, which is enough to compute with."""
    if 0 < abs(value) < 1e-6:
        return f"{value:.6g}"
    return np.format_float_positional(value + 0.0, 6, unique=False, fractional=False, trim="-")


def _is_score(formula: Formula) -> bool:
    return formula.sums[0].terms[0].stepped


def _rows(term: Term) -> Iterator[tuple[str, str, float, float, float]]:
    def adding(when: str, value: float, knot: float = np.nan) -> tuple[str, str, float, float, float]:
        value = value if abs(value) > ROUNDING * np.abs(term.values).max(initial=0) else 0.0
        return when, digits(value), knot, value, np.nan

    if isinstance(term, LabelTerm):
        yield from (adding(text, term.values[place]) for place, text in term.in_order)
        if np.isclose(term.other, term.missing, atol=0):
            yield adding("(other or missing)", term.other)
        else:
            yield from (adding("(any other)", term.other), adding("(missing)", term.missing))
        return
    if term.stepped:
        yield from map(adding, _bands(term), term.values)
    elif term.is_line:
        low, high = map(digits, term.knots)
        yield f"held between {low} and {high}", f"{digits(term.slopes[0])} × the value", np.nan, np.nan, term.slopes[0]
    else:
        yield from (
            adding(f"at {digits(knot)}", value, knot) for knot, value in zip(term.knots, term.values, strict=True)
        )
    is_imputed = not term.stepped and np.isclose(term.at(term.imputed), term.missing)
    yield adding(f"(missing, taken as {digits(term.imputed)})" if is_imputed else "(missing)", term.missing)


def _bands(term: NumberTerm) -> list[str]:
    cuts = [f"{cut:.15g}" for cut in term.knots]
    if not cuts:
        return ["any value"]
    return [f"under {cuts[0]}", *(f"{low} to under {high}" for low, high in pairwise(cuts)), f"{cuts[-1]} or more"]


def _bracketed(part: _Text, also_products: bool = False) -> str:
    return f"({part.text})" if part.is_sum or (also_products and part.is_product) else part.text


def _plus(left: _Text, right: _Text) -> _Text:
    return _Text(f"{left.text} + {right.text}".replace("+ -", "- "), is_sum=True)


def _times(left: _Text, right: _Text) -> _Text:
    if right.text == "-1":
        return _Text(f"-{_bracketed(left)}", is_product=True)
    return _Text(f"{_bracketed(left)} × {_bracketed(right)}", is_product=True)


def _held(function: str, value: _Text, limit: _Text) -> _Text:
    """A limit that only keeps a computer from overflowing is not shown."""
    return (
        value if limit.text.lstrip("-") == digits(LARGEST_POWER) else _Text(f"{function}({value.text}, {limit.text})")
    )


def _of_largest(*operands: _Text) -> _Text:
    count = len(operands) // 2
    pairs = (f"{name.text} for {lead.text}" for lead, name in zip(operands[:count], operands[count:], strict=True))
    return _Text(f"the class of the largest: {', '.join(pairs)}")


WORDS: Language = {
    "number": lambda value: _Text(digits(value)),
    "label": lambda value: _Text(str(value)),
    "name": _Text,
    "+": _plus,
    "-": lambda left, right: _Text(f"{left.text} - {_bracketed(right)}", is_sum=True),
    "*": _times,
    "/": lambda left, right: _Text(f"{_bracketed(left)} / {_bracketed(right, True)}", is_product=True),
    "exp": lambda power: _Text(f"exp({power.text})"),
    "ln": lambda value: _Text(f"ln({value.text})"),
    "at_least": partial(_held, "max"),
    "at_most": partial(_held, "min"),
    "if_reaches": lambda a, b, then, otherwise: _Text(f"{then.text} if {a.text} ≥ {b.text}, else {otherwise.text}"),
    "of_largest": _of_largest,
}
