"""A figure that sliders redraw."""

from collections.abc import Callable, Sequence
from functools import cache
from io import BytesIO
from typing import Any

import ipywidgets
from IPython.display import Image, display
from matplotlib.figure import Figure


class _Controls(ipywidgets.HBox):
    def __repr__(self) -> str:
        """What is shown in the sliders' place where there is no kernel."""
        names = " and ".join(control.description for control in self.children)
        return f"In JupyterLab, run this cell to redraw the figure with a slider for {names}."


def slider(draw: Callable[..., Figure], start: dict[str, Any] | None = None, **choices: Sequence[Any]) -> None:
    """Show ``draw(**values)`` under one slider for each keyword, which runs over that keyword's `choices`.

    A slider begins at its value in `start`, or in the middle. The figure is an ordinary output that the sliders
    replace, so it is still there under papermill and on the web, where no kernel answers.
    """
    controls = {
        name: ipywidgets.SelectionSlider(
            options=[(f"{value:.3g}" if isinstance(value, float) else str(value), value) for value in values],
            value=(start or {}).get(name, values[len(values) // 2]),
            description=name.replace("_", " "),
            continuous_update=False,
            style={"description_width": "initial"},
        )
        for name, values in choices.items()
    }

    @cache
    def picture(*values: Any) -> Image:
        png = BytesIO()
        draw(**dict(zip(controls, values, strict=True))).savefig(png, format="png")
        return Image(png.getvalue())

    def current() -> Image:
        return picture(*(control.value for control in controls.values()))

    display(_Controls(list(controls.values())))
    shown = display(current(), display_id=True)
    for control in controls.values():
        control.observe(lambda _: shown.update(current()), names="value")
