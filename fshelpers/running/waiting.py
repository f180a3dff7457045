"""Waiting for kernels, several at once, in a way that Ctrl-C ends promptly and quietly."""

import math
import threading
import time
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import FIRST_COMPLETED, ThreadPoolExecutor, wait
from typing import Any, TypeVar

SECONDS_BETWEEN_LOOKS = 0.1  # on Windows, Ctrl-C does not break into a wait without a time limit

Result = TypeVar("Result")

_this_thread = threading.local()


def side_by_side(work: Callable[[Any], Result], items: Iterable[Any], at_once: int) -> Iterator[Result]:
    """Results as they come. Threads suffice, because each only waits for its kernel.

    When the caller stops asking, as on Ctrl-C, the work that is under way is interrupted and the rest is dropped.
    """
    if at_once == 1:
        yield from map(work, items)
        return
    abandoned = threading.Event()
    pool = ThreadPoolExecutor(at_once, initializer=setattr, initargs=(_this_thread, "abandoned", abandoned))
    try:
        waiting = {pool.submit(work, item) for item in items}
        while waiting:
            ended, waiting = wait(waiting, SECONDS_BETWEEN_LOOKS, FIRST_COMPLETED)
            yield from (future.result() for future in ended)
    finally:
        abandoned.set()
        pool.shutdown(cancel_futures=True)


def interruptibly(
    work: Callable[[], Result],
    stop: Callable[[], None],
    deadline: float = math.inf,
    meanwhile: Callable[[], None] = lambda: None,
) -> Result:
    """Do `work` in another thread. On Ctrl-C, call `stop` until the work has ended, and raise KeyboardInterrupt.

    At the `deadline`, by `time.monotonic`, the work is stopped too, and its result is returned.
    `meanwhile` is called now and then, and once more at the end.
    On the main thread, Jupyter would take Ctrl-C for itself, and answer it with pages of tracebacks.
    """
    abandoned = getattr(_this_thread, "abandoned", threading.Event())
    with ThreadPoolExecutor(1) as pool:
        future = pool.submit(work)
        try:
            while not wait([future], SECONDS_BETWEEN_LOOKS).done and time.monotonic() < deadline:
                if abandoned.is_set():
                    raise KeyboardInterrupt
                meanwhile()
        finally:
            while not future.done():
                stop()
                wait([future], SECONDS_BETWEEN_LOOKS)
    meanwhile()
    return future.result()
