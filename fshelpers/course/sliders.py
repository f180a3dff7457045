"""A figure that sliders redraw."""

from collections.abc import Callable, Sequence
from functools import cache
from html import escape
from typing import Any

import ipywidgets
import matplotlib.pyplot as plt
from IPython.display import display
from matplotlib.figure import Figure

from fshelpers.course.alt_text import as_png, describe, picture_output

OUT_OF_SIGHT = "position: absolute; width: 1px; height: 1px; overflow: hidden; clip-path: inset(50%)"


class _Panel(ipywidgets.VBox):
    """Sliders above a picture. Both are widgets, so a page that is reloaded gets their state back from the kernel."""

    def __init__(self, controls: list[ipywidgets.SelectionSlider]) -> None:
        super().__init__()
        self.controls = controls
        self.picture = ipywidgets.Image(layout={"align_self": "flex-start"})
        self.alt_text = ""
        self.spoken = ipywidgets.HTML()
        self.still_class = f"still-{self.model_id}"
        hide_still = ipywidgets.HTML(f"<style>.{self.still_class} {{display: none !important}}</style>")
        hide_still.layout.display = "none"
        self.children = [ipywidgets.HBox(controls), self.picture, self.spoken, hide_still]

    def __repr__(self) -> str:
        """What is shown in the sliders' place where there is no kernel."""
        names = " and ".join(control.description for control in self.controls)
        return f"In JupyterLab, run this cell to redraw the figure with a slider for {names}."

    def set_picture(self, png: bytes, description: str) -> None:
        """An image widget has no alternative text, so a screen reader gets it from a line that is out of sight."""
        self.picture.value, self.alt_text = png, description
        self.spoken.value = f'<span style="{OUT_OF_SIGHT}">{escape(description)}</span>'

    def show(self) -> None:
        """Display the widgets, and an ordinary copy of the picture that they hide for as long as they work."""
        data, metadata = picture_output(self.picture.value, self.alt_text, self.still_class)
        display(self)
        display(data, metadata=metadata, raw=True)


def slider(draw: Callable[..., Figure], start: dict[str, Any] | None = None, **choices: Sequence[Any]) -> None:
    """Show ``draw(**values)`` under one slider for each keyword, which runs over that keyword's `choices`.

    A slider begins at its value in `start`, or in the middle. Where no kernel answers, as under papermill and on the
    web, the figure is still there at that first setting.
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
    def drawn(*values: Any) -> tuple[bytes, str]:
        figure = draw(**dict(zip(controls, values, strict=True)))
        plt.close(figure)  # or a notebook would show one from pyplot a second time
        return as_png(figure), describe(figure)

    def redraw(change: Any = None) -> None:
        panel.set_picture(*drawn(*(control.value for control in controls.values())))

    panel = _Panel(list(controls.values()))
    redraw()
    for control in controls.values():
        control.observe(redraw, names="value")
    panel.show()
