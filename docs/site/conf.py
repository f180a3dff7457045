"""The site: the README, the lessons with their saved outputs, the manual and the API, read where they lie.

With ``--tag student`` it is the student's edition, a whole site of its own, so that even its search finds no solution.
"""

import re
import shutil
from pathlib import Path

import nbformat
from sphinx.application import Sphinx
from sphinx.search.en import SearchEnglish

import fshelpers
from fshelpers.course.catalogue import find_lessons
from fshelpers.course.copying import lesson_copy
from fshelpers.course.links import relink
from fshelpers.course.slides.deck import deck
from fshelpers.course.student import TEACHERS_PAGE, student_edition

project = html_title = "fshelpers"
release = fshelpers.__version__
extensions = ["myst_nb", *(f"sphinx.ext.{name}" for name in ("autodoc", "autosummary", "mathjax", "napoleon"))]
extensions += ["sphinx-mathjax-offline"]
templates_path = [str(Path(__file__).with_name("templates"))]  # autosummary would look for it among the sources

root_doc = "README"
include_patterns = ["*.md", "data", "data/README.md", "docs", "docs/**", "notebooks", "notebooks/[0-9]*.ipynb"]
IS_STUDENTS = "student" in tags  # noqa: F821  (Sphinx supplies `tags`)
exclude_patterns = ["docs/site/templates", *[TEACHERS_PAGE] * IS_STUDENTS]

myst_enable_extensions = ["dollarmath", "amsmath"]
myst_dmath_double_inline = True
myst_heading_anchors = 4
smartquotes = False  # it would turn --flags into dashes
nb_execution_mode = "off"
nb_render_markdown_format = "myst"
nb_merge_streams = True
nb_mime_priority_overrides = [("html", "application/vnd.jupyter.widget-view+json", None)]

default_role = "literal"
autodoc_typehints = "none"
napoleon_use_ivar = True
strip_signature_backslash = True  # without it, order_ is shown as order
toc_object_entries_show_parents = "hide"

html_theme = "furo"
html_static_path = ["static"]
html_css_files = ["site.css"]
html_show_copyright = html_copy_source = False
html_show_search_summary = False  # a page that is opened as a file may not fetch the others

NAVIGATION = """
```{toctree}
:hidden:
:glob:
:caption: Lessons
notebooks/*
```
```{toctree}
:hidden:
:glob:
:caption: Manual
docs/install
docs/evidence
docs/reviewers
docs/choosing-a-selector
docs/files
docs/report
docs/data-checks
docs/folder
docs/command-line
docs/evaluation
docs/time-series
docs/survival
docs/using
docs/worked/*
docs/*
```
```{toctree}
:hidden:
:glob:
:caption: Reference
docs/methods/*
docs/site/api
data/README
CHANGELOG
```
"""


def add_navigation(app: Sphinx, page: str, source: list[str]) -> None:
    """The README stays plain Markdown in the repository."""
    if page == root_doc:
        source[0] += NAVIGATION


def remove_solutions(app: Sphinx, page: str, source: list[str]) -> None:
    """The same edition as ``fshelpers init --student`` writes."""
    if IS_STUDENTS and page.startswith("notebooks/"):
        source[0] = nbformat.writes(student_edition(nbformat.reads(source[0], 4)))
    elif IS_STUDENTS:
        source[0] = relink(source[0], page, lambda path: None if path == TEACHERS_PAGE else path)


def name_the_edition(app: Sphinx, page: str, template: str, context: dict, doctree: object) -> None:
    """A line above each lesson, with its notebook and its slides. Neither edition links to the other."""
    if page.startswith("notebooks/"):
        stem = page.removeprefix("notebooks/")
        context["theme_announcement"] = (
            f'<a href="{stem}.ipynb" download>Notebook {"without" if IS_STUDENTS else "with"} solutions</a> · '
            f'<a href="../slides/{stem}.html">Slides</a>'
        )


def add_notebooks_and_slides(app: Sphinx, error: Exception | None) -> None:
    """What the line above each lesson links to."""
    if error is not None:
        return
    site = Path(app.outdir)
    (site / "slides").mkdir(exist_ok=True)
    for path in find_lessons():
        alone = lesson_copy(path, lambda other: None, IS_STUDENTS)  # a download has no other file to link to
        (site / "notebooks" / path.name).write_bytes(alone)
        (site / "slides" / f"{path.stem}.html").write_text(deck(path), encoding="utf-8")


class SearchWithHyphens(SearchEnglish):
    """A flag such as --target and a term such as p-value are single words. Split, they would match nearly any page."""

    WHOLE = r"--[a-z][a-z-]*|\b[a-z]-[a-z]+"
    js_splitter_code = (
        f"var splitQuery = (query) => query.toLowerCase().replace(/{WHOLE}/g, (word) => word.replaceAll('-', '_'))"
        r".split(/[^\p{Letter}\p{Number}_]+/u).filter(Boolean);"
    )

    def split(self, input: str) -> list[str]:
        return [*super().split(input), *(word.replace("-", "_") for word in re.findall(self.WHOLE, input.lower()))]


def escape_shapes(app: Sphinx, kind: str, name: str, thing: object, options: object, lines: list[str]) -> None:
    """To reStructuredText, the n_features_in_ of a shape would be a link."""
    lines[:] = [re.sub(r"(?<=\(n_features_in)_", r"\\_", line) for line in lines]


def add_index(app: Sphinx, error: Exception | None) -> None:
    """A web server looks for index.html."""
    if error is None:
        shutil.copyfile(Path(app.outdir) / "README.html", Path(app.outdir) / "index.html")


def add_example(app: Sphinx, error: Exception | None) -> None:
    """The example report is a finished page, which keeps its place beside the manual."""
    if error is None:
        shutil.copytree(
            Path(app.srcdir) / "docs" / "example", Path(app.outdir) / "docs" / "example", dirs_exist_ok=True
        )


def setup(app: Sphinx) -> None:
    app.add_search_language(SearchWithHyphens)
    app.connect("source-read", add_navigation)
    app.connect("source-read", remove_solutions)
    app.connect("html-page-context", name_the_edition)
    app.connect("autodoc-process-docstring", escape_shapes)
    app.connect("build-finished", add_notebooks_and_slides)
    app.connect("build-finished", add_index)
    app.connect("build-finished", add_example)
