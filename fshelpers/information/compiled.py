"""How the kernels are compiled."""

from collections.abc import Callable
from contextlib import suppress
from typing import Any

from numba import njit
from numba.core.caching import FunctionCache
from numba.core.runtime import rtsys


class _QuickCache(FunctionCache):
    """Numba sets up its whole compiler before it reads its cache, which takes longer than most selections.

    Code that is already compiled needs only the allocator. A miss goes Numba's own way, as does any change in it.
    """

    def load_overload(self, sig: Any, target_context: Any) -> Any:
        with suppress(AttributeError, TypeError, OSError):
            rtsys.initialize(target_context)
            if (found := self._load_overload(sig, target_context)) is not None:
                return found
        return super().load_overload(sig, target_context)


def kernel(function: Callable[..., Any]) -> Any:
    """Compile on first use, without the GIL, and keep the code on disk.

    Numba writes beside the source or, in a read-only install, in the user's cache folder. If neither can be written,
    each process compiles for itself. Numba notices a change to a kernel's own file only: after editing a helper that
    kernels in other files call, delete ``__pycache__``.
    """
    compiled: Any = njit(function, nogil=True, error_model="numpy", fastmath={"contract"})
    with suppress(RuntimeError):
        compiled._cache = _QuickCache(function)
    return compiled
