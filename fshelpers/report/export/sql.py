"""A formula as one SELECT. Users' names and labels enter sqlglot's tree as names and literals, and never as code."""

from collections import defaultdict
from collections.abc import Callable, Iterable
from functools import reduce
from typing import Any

import sqlglot
from sqlglot import exp

from fshelpers.core.messages import check_choice
from fshelpers.report.export.handover import Handover, Input, sealed
from fshelpers.report.formula.expressions import Language
from fshelpers.report.formula.terms import LabelTerm, NumberTerm, Sum

DIALECTS = ("bigquery", "databricks", "duckdb", "mysql", "postgres", "redshift", "snowflake", "spark", "sqlite", "tsql")
# These would paste each stage into the next, and so compute a sum again wherever it is used.
NEED_MATERIALISING = (None, "postgres", "sqlite")
SPARE_SPACES = ("\t", "\u00a0", "    ", "  ", "  ")  # each becomes one space in turn
ROWS = "given"
DAYS = "DATE_DIFF('day', CAST('1970-01-01' AS DATE), CAST(:date AS DATE))"
CLOCK = "EXTRACT({} FROM CAST(:date AS TIMESTAMP))"
IN_A_DAY = {"HOUR": 24, "MINUTE": 1440, "SECOND": 86400}
OF_A_DATE = {
    "date": " + ".join([DAYS, *(f"{CLOCK.format(unit)} / {count}e0" for unit, count in IN_A_DAY.items())]),
    "weekday": f"(({DAYS} + 3) % 7 + 7) % 7",
    "month": CLOCK.format("MONTH"),
    "hour": CLOCK.format("HOUR"),
}
OF_A_DATE_IN_SQLITE = {
    "date": "JULIANDAY(:date) - 2440587.5",
    "weekday": "(STRFTIME('%w', :date) + 6) % 7",
    "month": "CAST(STRFTIME('%m', :date) AS INTEGER)",
    "hour": "CAST(STRFTIME('%H', :date) AS INTEGER)",
}
Node = Any  # of sqlglot's tree


def as_sql(handover: Handover, table: str, dialect: str | None) -> bytes:
    """A stage reads the inputs, the next adds up the terms, and later ones take the steps to the prediction."""
    if dialect is not None:
        check_choice("dialect (--dialect)", dialect, DIALECTS)
    formula = handover.formula
    inputs = {feature: f"input_{place}" for place, feature in enumerate(handover.inputs, start=1)}
    identifiers = {f"identifier_{place}": name for place, name in enumerate(handover.model.reading.identifiers, 1)}
    first = {alias: _given(name) for alias, name in identifiers.items()}
    first |= {inputs[feature]: _read(source, dialect) for feature, source in handover.inputs.items()}
    stages: dict[int, dict[str, Node]] = defaultdict(dict, {0: first})
    stages[1] = {one.name: _sum(one, inputs, handover) for one in formula.sums}
    stage_of = dict.fromkeys(stages[1], 1)
    for name, step in formula.steps.items():
        stage_of[name] = 1 + max((stage_of[needed] for needed in step.names), default=1)
        stages[stage_of[name]][name] = step.in_language(SQL)
    shown = {f"{name} (input)" if name in formula.columns else name: alias for alias, name in identifiers.items()}
    query = exp.select(*(_named(_result(name), column) for column, name in (shown | formula.columns).items()))
    source = _table(table)
    for number, results in stages.items():
        earlier = [exp.Column(this=exp.Star(), table=exp.to_identifier(ROWS))] if number else []
        stage = exp.select(*earlier, *(_named(node, name) for name, node in results.items()))
        stage = stage.from_(exp.alias_(source, ROWS, table=True))
        source = exp.table_(f"fshelpers_stage_{number + 1}")
        is_reused = number > 0 and dialect in NEED_MATERIALISING
        query = query.with_(source.name, as_=stage, materialized=is_reused or None, copy=False)
    text = query.from_(source).sql(dialect, pretty=True, max_text_width=110)
    comments = "".join(f"-- {_as_comment(line)}\n" for line in [handover.title, *handover.notes])
    return sealed(f"{comments}{text}\n".encode(), "-- ")


def _as_comment(text: str) -> str:
    """On one line, and without what a script's runner would take for the end of a statement or for a parameter."""
    return "".join(letter if letter.isalnum() or letter in " .,%()-+=<>_" else " " for letter in text)


def _table(name: str) -> Node:
    """A name with dots has a schema before it."""
    parts = name.split(".")
    if not all(parts) or len(parts) > 3:
        raise ValueError(f"table (--table) must be a name such as sales or shop.sales; got {name!r}.")
    names = [exp.to_identifier(part, quoted=True) for part in reversed(parts)]
    return exp.Table(**dict(zip(("this", "db", "catalog"), names, strict=False)))


def _given(column: str) -> Node:
    """With the table's name, since SQLite would take the quoted name of a column that is absent for a text."""
    return exp.Column(this=exp.to_identifier(column, quoted=True), table=exp.to_identifier(ROWS))


def _result(name: str) -> Node:
    return exp.column(name, quoted=True)


def _named(node: Node, name: str) -> Node:
    return exp.Alias(this=node, alias=exp.to_identifier(name, quoted=True))


def _number(value: float) -> Node:
    """With an exponent, which makes it a double and not a decimal."""
    text = repr(abs(float(value)))
    literal = exp.Literal(this=text if "e" in text else f"{text}e0", is_string=False)
    return exp.Neg(this=literal) if value < 0 else literal


def _text(node: Node) -> Node:
    return exp.Trim(this=exp.cast(node, "text"))


def _case(branches: Iterable[tuple[Node, Node]], otherwise: Node) -> Node:
    ifs = [exp.If(this=condition, true=value) for condition, value in branches]
    return exp.Case(ifs=ifs, default=otherwise) if ifs else otherwise


def _read(source: Input, dialect: str | None) -> Node:
    """A number or a trimmed text, or NULL. A column of text may hold numbers, as it does after a CSV import."""
    column = _given(source.column)
    value: Node
    missing: list[Node] = [exp.Lower(this=_text(column)).isin(*map(exp.Literal.string, source.blanks))]
    if source.kind == "label":
        value = exp.cast(column, "text")
        for spaces in SPARE_SPACES:
            value = exp.Anonymous(this="REPLACE", expressions=[value, *map(exp.Literal.string, (spaces, " "))])
        value = exp.Trim(this=value)
    elif source.kind == "number":
        value = exp.cast(column, "double")
        missing += [value.between(_number(low), _number(high)) for low, high in source.sentinels]
    else:
        value = _of_a_date(source, dialect)
    return _case([(condition, exp.Null()) for condition in missing], value)


def _of_a_date(source: Input, dialect: str | None) -> Node:
    if dialect is None:
        raise ValueError(
            f"The model uses the dates in {source.column!r}, and each database reads dates in its own way. "
            f"Name yours with dialect (--dialect): {', '.join(DIALECTS)}."
        )
    templates, spelt_in = (OF_A_DATE_IN_SQLITE, "sqlite") if dialect == "sqlite" else (OF_A_DATE, "duckdb")
    template = sqlglot.parse_one(templates[source.kind].replace(":date", "moment"), read=spelt_in)
    value = template.transform(lambda node: _given(source.column) if isinstance(node, exp.Column) else node)
    return value if source.kind == "date" else exp.cast(exp.cast(value, "int"), "text")


def _sum(one: Sum, inputs: dict[Any, str], handover: Handover) -> Node:
    terms = [_number(one.intercept)]
    for term in one.terms:
        value = _result(inputs[term.feature])
        if isinstance(term, LabelTerm):
            branches, otherwise = _of_labels(term, value, handover.inputs[term.feature]), _number(term.other)
        else:
            branches, otherwise = _of_a_number(term, value), _number(term.values[-1])
        terms.append(_case([(value.is_(exp.Null()), _number(term.missing)), *branches], otherwise))
    return _added(terms)


def _added(terms: list[Node]) -> Node:
    """In halves if they are many, since a database limits the depth of an expression."""
    if len(terms) <= 50:
        return reduce(lambda left, right: exp.Add(this=left, expression=right), terms)
    left, right = (exp.Paren(this=_added(half)) for half in (terms[: len(terms) // 2], terms[len(terms) // 2 :]))
    return exp.Add(this=left, expression=right)


def _of_labels(term: LabelTerm, value: Node, source: Input) -> list[tuple[Node, Node]]:
    """The database lowers the case of both sides, since some lower only English letters."""

    def folded(node: Node) -> Node:
        return node if source.exact else exp.Lower(this=node)

    branches = []
    for place, points in enumerate(term.values):
        if texts := [folded(exp.Literal.string(text)) for text, own in source.spellings.items() if own == place]:
            branches.append((folded(value.copy()).isin(*texts), _number(points)))
    return branches


def _of_a_number(term: NumberTerm, value: Node) -> list[tuple[Node, Node]]:
    if term.stepped:
        return [(value < _number(cut), _number(points)) for cut, points in zip(term.knots, term.values, strict=False)]
    branches = [(value < _number(term.knots[0]), _number(term.values[0]))]
    for start, end, height, slope in zip(term.knots, term.knots[1:], term.values, term.slopes, strict=False):
        branches.append((value < _number(end), _number(height) + (value - _number(start)) * _number(slope)))
    return branches


def _binary(kind: Any) -> Callable[[Node, Node], Node]:
    def bracketed(node: Node) -> Node:
        return exp.Paren(this=node) if isinstance(node, exp.Binary) else node

    return lambda left, right: kind(this=left if kind is exp.Add else bracketed(left), expression=bracketed(right))


def _of_largest(*operands: Node) -> Node:
    count = len(operands) // 2
    leads, labels = operands[:count], operands[count:]
    wins = [exp.and_(*(leads[place] >= later for later in leads[place + 1 :])) for place in range(count - 1)]
    return _case(zip(wins, labels, strict=False), labels[-1])


SQL: Language = {
    "number": _number,
    "label": lambda value: exp.convert(str(value) if isinstance(value, bool) else value),
    "name": _result,
    **{"+": _binary(exp.Add), "-": _binary(exp.Sub), "*": _binary(exp.Mul)},
    "/": _binary(lambda **operands: exp.Div(**operands, typed=True, safe=True)),
    "exp": lambda power: exp.Exp(this=power),
    "ln": lambda value: exp.Ln(this=value),
    "at_least": lambda value, limit: _case([(value < limit, limit)], value),
    "at_most": lambda value, limit: _case([(value > limit, limit)], value),
    "if_reaches": lambda a, b, then, otherwise: _case([(a >= b, then)], otherwise),
    "of_largest": _of_largest,
}
