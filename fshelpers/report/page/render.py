"""Filling in the templates. Jinja escapes every value, so users' text stays text."""

import base64
import re
from collections.abc import Hashable
from functools import cache

from jinja2 import Environment, PackageLoader, StrictUndefined
from markupsafe import Markup, escape

from fshelpers.core.messages import plural
from fshelpers.models.wording import is_loss, metric_label, the
from fshelpers.report import methods, numbers, sentences, sureness
from fshelpers.report.figures import Gallery
from fshelpers.report.findings import Findings
from fshelpers.report.page import checklist, effect_rows, parts, supplement
from fshelpers.report.page.terms import terms_in
from fshelpers.report.presenters import PRESENTERS

PARTS = {
    "": ("answer",),
    "The model and its use": ("model", "decision", "intervals", "horizon", "formula", "costs", "alternatives"),
    "The evidence": ("profiles", "effects", "performance", "subgroups", "sizes", "stability", "sample_size"),
    "Supplement": ("participants", "columns", "methods", "checklist"),
}
JOINTS = re.compile(r"(?<=[_./])(?=\w)|(?<=[a-z])(?=[A-Z])")
LONG_WORD = 12


def render_page(found: Findings, gallery: Gallery) -> str:
    """The whole document."""
    body = Markup(render_fragment(found, gallery))
    return _templates().get_template("document.html").render(body=body, outcome=sentences.outcome(found.setting))


def render_fragment(found: Findings, gallery: Gallery) -> str:
    """The sections with their style, to be shown inside a notebook or a page."""

    def image(name: str) -> str:
        return f"data:image/svg+xml;base64,{base64.b64encode(gallery.svg(name)).decode()}"

    values = {"found": found, "setting": found.setting, "verdict": found.verdict, "tables": found.tables}
    values["presenter"] = PRESENTERS[found.setting.task]
    drawn = {"figures": gallery.names, "image": image, "page_parts": PARTS}
    return re.sub(r">\n\s+<", ">\n<", _templates().get_template("study.html").render(values | drawn))


def breakable(name: Hashable) -> Markup:
    """A name whose long words may wrap at their joints, such as an underscore, before they wrap anywhere else."""
    words = [JOINTS.split(word) if len(word) > LONG_WORD else [word] for word in str(name).split(" ")]
    return Markup(" ").join(Markup("<wbr>").join(map(escape, pieces)) for pieces in words)


@cache
def _templates() -> Environment:
    environment = Environment(
        loader=PackageLoader("fshelpers.report.page"),
        autoescape=True,
        undefined=StrictUndefined,
        lstrip_blocks=True,
    )
    environment.filters["name"] = breakable
    environment.globals |= {"say": sentences, "numbers": numbers, "parts": parts, "methods": methods}
    environment.globals |= {"sure": sureness, "effect": effect_rows, "supplement": supplement, "tripod": checklist}
    environment.globals |= {
        "plural": plural,
        "is_loss": is_loss,
        "metric_label": metric_label,
        "the": the,
        "terms_in": terms_in,
    }
    return environment
