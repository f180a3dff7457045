"""A formula as one page with a form, which fetches nothing. The model is data in it, and its script never changes."""

from collections import defaultdict
from typing import Any

from jinja2 import Environment, PackageLoader, StrictUndefined

from fshelpers.report.export.handover import Handover, Input, sealed
from fshelpers.report.formula.expressions import Language
from fshelpers.report.formula.terms import LabelTerm, Term

OPERATIONS = (
    "number",
    "label",
    "name",
    "+",
    "-",
    "*",
    "/",
    "exp",
    "ln",
    "at_least",
    "at_most",
    "if_reaches",
    "of_largest",
)
AS_LISTS: Language = {name: lambda *operands, name=name: [name, *operands] for name in OPERATIONS}


def as_calculator(handover: Handover) -> bytes:
    """The page."""
    formula, model = handover.formula, handover.model
    terms = {term.feature: term for term in formula.sums[0].terms}
    sources: dict[str, list[tuple[Input, Term]]] = defaultdict(list)
    for feature, source in handover.inputs.items():
        sources[source.column].append((source, terms[feature]))
    columns = list(sources)
    shown = dict(formula.columns)
    if formula.sums[0].name == "points":
        shown = {"points": "points"} | shown
    data = {
        "inputs": [_input(source, columns.index(source.column)) for source in handover.inputs.values()],
        "sums": [
            {"name": one.name, "intercept": one.intercept, "terms": [*map(_term, one.terms)]} for one in formula.sums
        ],
        "steps": [[name, step.in_language(AS_LISTS)] for name, step in formula.steps.items()],
        "results": [{"name": name, "style": _style(column, model.predictor.task)} for column, name in shown.items()],
    }
    fields = [_field(column, *uses[0], model.ranges.get(column)) for column, uses in sources.items()]
    headings = [_heading(column, handover) for column in shown]
    environment = Environment(loader=PackageLoader(__package__), autoescape=True, undefined=StrictUndefined)
    page = environment.get_template("calculator.html").render(
        title=handover.title, notes=handover.notes, fields=fields, results=zip(shown, headings, strict=True), data=data
    )
    return sealed(f"{page}\n".encode(), "<!-- ", " -->")


def _input(source: Input, field: int) -> dict[str, Any]:
    return {
        "field": field,
        "kind": source.kind,
        "sentinels": source.sentinels,
        "places": list(source.spellings.items()),
    }


def _term(term: Term) -> dict[str, Any]:
    if isinstance(term, LabelTerm):
        return {"values": [*term.values.tolist(), term.other], "missing": term.missing}
    return {
        "knots": term.knots.tolist(),
        "values": term.values.tolist(),
        "missing": term.missing,
        "stepped": term.stepped,
    }


def _field(column: str, source: Input, term: Term, usual: list[float] | None) -> dict[str, Any]:
    """A choice among labels gives the label's position."""
    labels = term.in_order if source.kind == "label" and isinstance(term, LabelTerm) else None
    return {"name": column, "is_number": source.kind == "number", "labels": labels, "unit": source.unit, "usual": usual}


def _style(column: str, task: str) -> str:
    if column.startswith(("probability_", "risk_")):
        return "percent"
    return "label" if column == "prediction" and task == "classify" else "number"


def _heading(column: str, handover: Handover) -> str:
    kind, _, rest = column.partition("_")
    model = handover.model
    return {
        "points": "Points",
        "prediction": "Log hazard ratio" if model.predictor.task == "survival" else f"Predicted {model.reading.target}",
        "probability": f"Probability of {rest}",
        "risk": f"Risk of the event by {model.reading.target} = {rest}",
        "low": "90% interval, from",
        "high": "90% interval, to",
    }[kind]
