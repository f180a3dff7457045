"""One thread for linear algebra. A network's matrices are small, and idle threads spin against other workers."""

from contextlib import AbstractContextManager
from functools import cache
from typing import Any

import scipy.linalg  # noqa: F401  JAX factorises with SciPy's LAPACK, which must be loaded to be found
from threadpoolctl import ThreadpoolController


def one_thread() -> AbstractContextManager[Any]:
    """A context in which BLAS and LAPACK use one thread, so that results do not depend on the number of cores."""
    return _controller().limit(limits=1, user_api="blas")


@cache
def _controller() -> ThreadpoolController:
    return ThreadpoolController()
