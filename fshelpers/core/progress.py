"""A progress bar for terminals and notebooks that vanishes when the work is done."""

import os
import sys
from collections.abc import Iterable
from typing import Any

from tqdm import tqdm

SECONDS_BEFORE_SHOWING = 1.5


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
    shell = getattr(sys.modules.get("IPython"), "get_ipython", lambda: None)()
    in_notebook = hasattr(shell, "kernel")
    watched = in_notebook or (sys.stderr is not None and sys.stderr.isatty())
    hidden = not watched or bool(tqdm._instances) or os.environ.get("FSHELPERS_PROGRESS") == "0"
    bar = _NotebookBar if in_notebook else tqdm
    return bar(steps, desc=label, total=total, leave=False, delay=SECONDS_BEFORE_SHOWING, disable=hidden)
