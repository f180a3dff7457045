"""The first step of every lesson, and sentences that are computed from results."""

import re
import warnings
from dataclasses import replace
from numbers import Number
from pathlib import Path
from typing import Any

from IPython.display import Markdown, display

from fshelpers.core.shipped import shipped
from fshelpers.core.target import as_target
from fshelpers.course.alt_text import use_style
from fshelpers.datasets.bundled import available, bundled_names, load_dataset
from fshelpers.datasets.dataset import Dataset
from fshelpers.selection.mrmr.remark import ChanceFeatureWarning


def start(dataset: str, target: str | int | None = None) -> Dataset:
    """Set the look of the figures, and load the lesson's table: a bundled name, or a file with its `target`."""
    use_style()
    # The lessons run the textbook rule on purpose, and discuss its weak choices in their text.
    warnings.filterwarnings("ignore", category=ChanceFeatureWarning)
    name = str(dataset).lower()
    if name in bundled_names():
        return load_dataset((available([name]) or ["wdbc"])[0])
    from fshelpers.datasets.files import load_table

    return load_table(dataset, target=target)


def data_file(name: str) -> Path:
    """The path of a file that comes with the course, for a lesson that reads it with pandas."""
    return shipped("data") / name


def as_classes(data: Dataset) -> Dataset:
    """The table for a lesson on classifiers: a quantity as its target is cut in two at the median, which is said."""
    if as_target(data.y).is_class:
        return data
    middle = data.y.median()
    high = data.y > middle if middle < data.y.max() else data.y >= middle
    say("This lesson is about classes, so {name} is cut in two at its median.", name=data.y.name)
    return replace(data, y=high.map({False: "low", True: "high"}))


def say(template: str, **values: Any) -> None:
    """Show Markdown with `values` filled in as by ``str.format``. Text among them stays text; lists get commas."""
    display(Markdown(template.format(**{name: _as_text(value) for name, value in values.items()})))


def _as_text(value: Any) -> Any:
    if isinstance(value, Number):
        return value
    text = ", ".join(map(str, value)) if isinstance(value, list | tuple) else str(value)
    # A dollar in its own element cannot pair up with another to open a formula.
    escaped = re.sub(
        r"[\\`*_\[\]<>&|~#@]|:(?=//)|(?<=www)\.", lambda match: f"&#{ord(match[0])};", " ".join(text.split())
    )
    return escaped.replace("$", "<span>&#36;</span>")
