"""Alternative text for a figure, read from the figure itself, so that it stays true on any table."""

from base64 import b64encode
from html import escape
from io import BytesIO
from typing import Any

import matplotlib.pyplot as plt
from IPython import get_ipython
from matplotlib.axes import Axes
from matplotlib.container import BarContainer
from matplotlib.figure import Figure
from PIL import Image

from fshelpers.plots import style

MOST_NAMES = 12


def use_style() -> None:
    """Give every later figure the look of the lessons, and in a notebook its alternative text."""
    style.use_style()
    if shell := get_ipython():
        plt.close(plt.figure())  # the first figure installs Jupyter's own formatter, which would draw each one again
        shell.display_formatter.formatters["image/png"].pop(Figure, None)
        shell.display_formatter.mimebundle_formatter.for_type(Figure, _described_picture)


def _described_picture(figure: Figure, **ignored: Any) -> tuple[dict[str, str], dict[str, Any]]:
    return picture_output(as_png(figure), describe(figure))


def as_png(figure: Figure) -> bytes:
    """In 256 colours, which is a third of the size, since an output holds its picture twice."""
    full, reduced = BytesIO(), BytesIO()
    figure.savefig(full, format="png")
    Image.open(full).convert("RGB").quantize(method=Image.Quantize.MAXCOVERAGE).save(reduced, "png")
    return reduced.getvalue()


def picture_output(png: bytes, text: str, css_class: str = "lesson-figure") -> tuple[dict[str, str], dict[str, Any]]:
    """An output's data and metadata. JupyterLab reads `alt` only from HTML, and an export to PDF needs the PNG."""
    encoded = b64encode(png).decode()
    html = f'<img class="{css_class}" alt="{escape(text)}" src="data:image/png;base64,{encoded}">'
    return {"text/html": html, "image/png": encoded, "text/plain": text}, {"image/png": {"alt": text}}


def describe(figure: Figure) -> str:
    """The titles, the kind of each plot, its axes and its series. A lesson's text says what the figure shows."""
    panels = [axes for axes in figure.axes if axes.get_label() != "<colorbar>"]
    sentences = [figure.get_suptitle()]
    plots = [_plot(axes) for axes in panels]
    for axes, plot, before in zip(panels, plots, ["", *plots], strict=False):
        sentences += [title_of(axes), "The same axes" if plot and plot == before else plot]
    legends = [*figure.legends, *filter(None, (axes.get_legend() for axes in panels))]
    if series := _listed([text.get_text() for legend in legends for text in legend.get_texts()]):
        sentences.append(f"Series: {series}")
    return ". ".join(" ".join(sentence.split()) for sentence in sentences if sentence) + "."


def title_of(axes: Axes) -> str:
    """Its title, wherever that stands."""
    return axes.get_title() or axes.get_title("left") or axes.get_title("right")


def _plot(axes: Axes) -> str:
    if not axes.axison:
        return f"A diagram with the labels {_listed([text.get_text() for text in axes.texts], 2 * MOST_NAMES)}"
    has_bars = any(isinstance(container, BarContainer) for container in axes.containers)
    kind = "A bar chart" if has_bars else "A heat map" if axes.images else "A plot"
    vertical, horizontal = (
        axis.get_label_text() or _listed([tick.get_text() for tick in axis.get_ticklabels() if _is_a_name(tick)])
        for axis in (axes.yaxis, axes.xaxis)
    )
    parts = [f"{side} axis: {words}" for side, words in [("horizontal", horizontal), ("vertical", vertical)] if words]
    return "; ".join([kind, *parts]) if parts else ""


def _is_a_name(tick: Any) -> bool:
    return tick.get_text()[:1].isalpha()


def _listed(names: list[str], most: int = MOST_NAMES) -> str:
    distinct = list(dict.fromkeys(filter(None, names)))
    separator = " / " if any("," in name for name in distinct) else ", "
    return separator.join(distinct[:most]) + (f" and {len(distinct) - most} more" if len(distinct) > most else "")
