"""A progress bar for terminals and notebooks that vanishes when the work is done."""

import os
import sys
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from typing import Any, TextIO

from tqdm import tqdm

SECONDS_BEFORE_SHOWING = 1.5

_relay: TextIO | None = None


class _NotebookBar(tqdm):
    """Draws into one output and empties it at the end. A widget would leave its first frame in the saved file."""

    _handle: Any = None

    def display(self, msg: str | None = None, pos: int | None = None) -> bool:
        from IPython.display import display

        bundle = {} if msg == "" else {"text/plain": str(self)}
        if self._handle is not None:
            self._handle.update(bundle, raw=True)
        elif bundle:
            self._handle = display(bundle, raw=True, display_id=True)
        return False


def progress(steps: Iterable[Any] | None = None, *, label: str, total: int | None = None) -> tqdm:
    """Wrap `steps`, or use as a context manager and call ``update``.

    Only the outermost bar shows, only once the work has taken a moment, and never in a log file or with
    ``FSHELPERS_PROGRESS=0``.
    """
    bar = _NotebookBar if _in_notebook() else tqdm
    delay = SECONDS_BEFORE_SHOWING
    return bar(steps, desc=label, total=total, leave=False, delay=delay, disable=_hidden(), file=_relay)


@contextmanager
def status(first: str) -> Iterator[Callable[[str], None]]:
    """Say at once which step is under way, and yield a function that names the next. Bars may show beneath it."""
    if _hidden():
        yield lambda step: None
    elif _in_notebook():
        from IPython.display import display

        handle = display({"text/plain": f"{first}…"}, raw=True, display_id=True)
        try:
            yield lambda step: handle.update({"text/plain": f"{step}…"}, raw=True)
        finally:
            handle.update({}, raw=True)
    else:
        print(f"{first}...", file=_relay or sys.stderr)
        yield lambda step: print(f"{step}...", file=_relay or sys.stderr)


def relay_to(file: TextIO) -> None:
    """Write all of this process's progress to `file` as to a terminal, for another process to show."""
    global _relay
    _relay = file


def is_watched() -> bool:
    """Whether progress has somewhere to show."""
    on_screen = _in_notebook() or (sys.stderr is not None and sys.stderr.isatty())
    return _relay is not None or (on_screen and os.environ.get("FSHELPERS_PROGRESS") != "0")


def _in_notebook() -> bool:
    shell = getattr(sys.modules.get("IPython"), "get_ipython", lambda: None)()
    return _relay is None and hasattr(shell, "kernel")


def _hidden() -> bool:
    return not is_watched() or bool(tqdm._instances)
