"""A lesson's slides as one page, which needs no network and no other file."""

import re
from importlib.resources import files
from pathlib import Path

import jinja2
import nbformat
from latex2mathml.converter import convert
from nbconvert.filters.markdown_mistune import IPythonRenderer, MarkdownWithMath

from fshelpers.course.copying import write_new
from fshelpers.course.links import relink
from fshelpers.course.slides.outline import outline


class _Renderer(IPythonRenderer):
    """Formulas become MathML, which browsers draw without a script."""

    def inline_math(self, body: str) -> str:
        return convert(_spaced(body))

    def block_math(self, body: str) -> str:
        return convert(_spaced(body), display="block")


def _spaced(formula: str) -> str:
    """The converter leaves no space around the name of a logarithm, which would give "nlnn"."""
    return re.sub(r"\\(?:ln|log)(?:_2)?(?=[ (])", r"\\,\g<0>\\,", formula)


def deck(lesson: Path) -> str:
    """The HTML of the slides."""
    render = MarkdownWithMath(renderer=_Renderer(escape=False, exclude_anchor_links=True)).render
    environment = jinja2.Environment(autoescape=True, trim_blocks=True, lstrip_blocks=True)
    environment.filters["markdown"] = lambda text: render(relink(text, lesson.name, lambda path: None))
    template = environment.from_string((files(__package__) / "deck.html").read_text(encoding="utf-8"))
    notebook = nbformat.read(lesson, 4)
    if not notebook.cells or not notebook.cells[0].source.startswith("# "):
        raise ValueError(f"{lesson} is not laid out as a lesson. Begin it with a cell whose first line is `# Title`.")
    return template.render(slides=outline(notebook))


def write_decks(lessons: list[Path], folder: Path) -> tuple[list[Path], list[Path]]:
    """Write each lesson's slides into `folder`, with `write_new`."""
    return write_new(folder, ((f"{lesson.stem}.html", deck(lesson).encode()) for lesson in lessons))
