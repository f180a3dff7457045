"""How the kernels are compiled."""

from collections.abc import Callable
from contextlib import suppress
from typing import Any

from numba import njit


def kernel(function: Callable[..., Any]) -> Any:
    """Compile on first use, without the GIL, and keep the code on disk.

    Numba writes beside the source or, in a read-only install, in the user's cache folder. If neither can be written,
    each process compiles for itself. Numba notices a change to a kernel's own file only: after editing a helper that
    kernels in other files call, delete ``__pycache__``.
    """
    compiled = njit(function, nogil=True, error_model="numpy", fastmath={"contract"})
    with suppress(RuntimeError):
        compiled.enable_caching()
    return compiled
