"""Arithmetic as a tree, which each language then spells in its own way."""

from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass
from functools import reduce
from operator import add, mul, sub, truediv
from typing import Any, TypeAlias

import numpy as np

Operand: TypeAlias = "Expression | float"
# By the name of an operation, a function of its operands.
Language: TypeAlias = Mapping[str, Callable[..., Any]]


@dataclass(frozen=True)
class Expression:
    """An operation and its operands.

    | Operation | Operands | Value |
    |---|---|---|
    | `number`, `label`, `name` | a float, a class, the name of an earlier result | that |
    | `+`, `-`, `*`, `/`, `exp`, `ln` | numbers | as usual |
    | `at_least`, `at_most` | a number and its limit | the number, held to the limit |
    | `if_reaches` | a, b, then, otherwise | `then` if a is b or more |
    | `of_largest` | k numbers and then k labels | the label of the first largest number |
    """

    operation: str
    operands: tuple[Any, ...]

    def __add__(self, other: Operand) -> "Expression":
        return call("+", self, other)

    def __sub__(self, other: Operand) -> "Expression":
        return call("-", self, other)

    def __mul__(self, other: Operand) -> "Expression":
        return call("*", self, other)

    def __truediv__(self, other: Operand) -> "Expression":
        return call("/", self, other)

    def in_language(self, language: Language) -> Any:
        """The expression as that language spells it, or its value."""
        operands = (one.in_language(language) if isinstance(one, Expression) else one for one in self.operands)
        return language[self.operation](*operands)

    @property
    def names(self) -> set[str]:
        """The earlier results that it needs."""
        if self.operation == "name":
            return set(self.operands)
        return set().union(*(one.names for one in self.operands if isinstance(one, Expression)))


def number(value: float) -> Expression:
    """A constant."""
    return Expression("number", (float(value),))


def label(value: Any) -> Expression:
    """A class."""
    return Expression("label", (value,))


def named(name: str) -> Expression:
    """An earlier result."""
    return Expression("name", (name,))


def call(operation: str, *operands: Operand) -> Expression:
    """An operation on expressions or plain numbers."""
    return Expression(operation, tuple(one if isinstance(one, Expression) else number(one) for one in operands))


def total(parts: Iterable[Expression]) -> Expression:
    """The sum; 0 if there is no part."""
    return reduce(add, list(parts) or [number(0)])


def within(value: Expression, low: float | None, high: float | None) -> Expression:
    """The value, held to those of the limits that are finite."""
    for operation, limit in (("at_least", low), ("at_most", high)):
        if limit is not None and np.isfinite(limit):
            value = call(operation, value, limit)
    return value


def in_numpy(known: Mapping[str, np.ndarray]) -> Language:
    """The language whose spelling of an expression is its value for each row."""

    def of_largest(*operands: Any) -> np.ndarray:
        count = len(operands) // 2
        return np.array(operands[count:], dtype=object)[np.argmax(operands[:count], axis=0)]

    return {
        **{"number": float, "label": lambda value: value, "name": known.__getitem__},
        **{"+": add, "-": sub, "*": mul, "/": truediv, "exp": np.exp, "ln": np.log},
        **{"at_least": np.maximum, "at_most": np.minimum, "of_largest": of_largest},
        "if_reaches": lambda a, b, then, otherwise: np.where(a >= b, then, otherwise),
    }
