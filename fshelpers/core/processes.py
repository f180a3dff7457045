"""Work that this process shares with worker processes, so that n cores need n - 1 workers.

The workers are loky's, and are never forked. Like joblib's own, they wait five minutes for more work.
"""

import gc
import math
import os
import pickle
import threading
import time
from collections import deque
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import FIRST_COMPLETED, Future, ThreadPoolExecutor, wait
from contextlib import contextmanager, suppress
from importlib import import_module
from typing import Any, TypeVar

from joblib import Parallel, cpu_count, delayed, effective_n_jobs, parallel_config
from joblib.externals.loky import BrokenProcessPool, ProcessPoolExecutor
from joblib.externals.loky.backend.reduction import dumps
from joblib.parallel import LokyBackend, get_active_backend
from threadpoolctl import threadpool_info, threadpool_limits

from fshelpers.core.progress import progress

Result = TypeVar("Result")

IDLE_SECONDS = 300
SECONDS_BETWEEN_LOOKS = 0.1  # on Windows, Ctrl-C does not break into a wait without a time limit

_pools: dict[tuple[int, int], ProcessPoolExecutor] = {}  # at most one, by its owner's process ID and its size
_spare_until = 0.0  # by `time.monotonic`: how long the workers of `workers_importing` are surely still there


def in_processes(work: Callable[[Any], Result], items: Sequence[Any], n_jobs: int | None, label: str) -> list[Result]:
    """As ``list(map(work, items))`` on `n_jobs` cores, with a progress bar. An error or Ctrl-C ends the workers.

    If the user has activated a joblib back end, that does all the work.
    """
    workers = _worker_count(n_jobs)
    if not workers or len(items) < 2:
        finished = Parallel(1 if workers else n_jobs, return_as="generator")(map(delayed(work), items))
        return list(progress(finished, label=label, total=len(items)))
    results = dict(progress(_shared(work, items, workers), label=label, total=len(items)))
    return [results[number] for number in range(len(items))]


def in_this_process(
    work: Callable[[Any], Result], items: Sequence[Any], n_jobs: int | None, label: str
) -> list[Result]:
    """As `in_processes`, but in threads, for work on data of which a copy for each worker would be too much."""
    global _spare_until
    if not (workers := _worker_count(n_jobs)):
        return in_processes(work, items, n_jobs, label)
    end_workers()
    _spare_until = 0.0
    with _as_one_of(workers + 1):
        finished = Parallel(workers + 1, backend="threading", return_as="generator")(map(delayed(work), items))
        return list(progress(finished, label=label, total=len(items)))


def with_spare_workers(work: Callable[[Any], Result], items: Sequence[Any], label: str) -> list[Result]:
    """The same for work that is too short to start a worker for. Those of the last `workers_importing` may help.

    The first item stays in this process, so it need not be one that can be pickled.
    """
    workers = next((size for owner, size in _pools if owner == os.getpid()), 0)
    is_spare = time.monotonic() < _spare_until and _worker_count(workers + 1) > 0
    return in_processes(work, items, workers + 1 if is_spare else 1, label)


@contextmanager
def workers_importing(modules: Sequence[str], n_jobs: int | None) -> Iterator[None]:
    """Start the workers that `in_processes` will use, and let them import while this process does other things."""
    global _spare_until
    workers = _worker_count(n_jobs)
    _spare_until = math.inf if workers else 0.0
    if not workers:
        yield
        return
    with _ending_workers_on_error():
        pool = _pool(workers)
        for _ in range(workers):
            pool.submit(_import, modules)
        try:
            yield
        finally:
            _spare_until = time.monotonic() + IDLE_SECONDS / 2


def end_workers() -> None:
    """End the workers now. They start again when they are needed."""
    while _pools:
        (owner, _), pool = _pools.popitem()
        if owner == os.getpid():
            pool.shutdown(kill_workers=True)


def _worker_count(n_jobs: int | None) -> int:
    """Zero where joblib is to decide: under a back end of the user's, inside a worker, or off the main thread."""
    backend = get_active_backend()[0]
    is_default = type(backend) is LokyBackend and backend.inner_max_num_threads is None
    is_main = threading.current_thread() is threading.main_thread()
    return effective_n_jobs(n_jobs) - 1 if is_default and is_main else 0


def _shared(work: Callable[[Any], Result], items: Sequence[Any], workers: int) -> Iterator[tuple[int, Result]]:
    """Numbered results as they come. Whichever process is free takes the next item; a thread feeds each worker."""
    pickled = bytes(dumps(work))  # once, and before this process's own share can change it
    waiting = deque(enumerate(items))
    finished: deque[tuple[int, Result]] = deque()

    def feed(first: tuple[int, Any]) -> None:
        for number, item in _taken(waiting, first):
            finished.append((number, pool.submit(_in_worker, pickled, item).result()))

    with ThreadPoolExecutor(workers) as threads, _ending_workers_on_error(waiting):
        pool = _pool(workers)
        own, *firsts = (waiting.popleft() for _ in range(min(workers + 1, len(items))))
        feeders = [threads.submit(feed, first) for first in firsts]
        with _as_one_of(workers + 1):
            for number, item in _taken(waiting, own):
                finished.append((number, work(item)))
                feeders = _unfinished(feeders)
                yield from _taken(finished)
        while feeders:
            wait(feeders, SECONDS_BETWEEN_LOOKS, FIRST_COMPLETED)
            feeders = _unfinished(feeders)
            yield from _taken(finished)


def _taken(queue: deque[Any], *first: Any) -> Iterator[Any]:
    """Empty a queue from which other threads take too."""
    yield from first
    with suppress(IndexError):
        while True:
            yield queue.popleft()


def _unfinished(futures: list[Future[None]]) -> list[Future[None]]:
    """Those that still run. The error of any other is raised."""
    done, running = wait(futures, 0)
    for future in done:
        future.result()
    return list(running)


def _pool(workers: int) -> ProcessPoolExecutor:
    key = os.getpid(), workers
    if key in _pools:
        with suppress(BrokenProcessPool):  # a worker may have been killed since the last work
            _pools[key].submit(int)
            return _pools[key]
    end_workers()
    threads = str(_share_of_cores(workers + 1))
    environment = {name: os.environ.get(name, threads) for name in LokyBackend.MAX_NUM_THREADS_VARS}
    _pools[key] = ProcessPoolExecutor(workers, timeout=IDLE_SECONDS, env=environment | {"FSHELPERS_PROGRESS": "0"})
    return _pools[key]


@contextmanager
def _ending_workers_on_error(waiting: deque[Any] | None = None) -> Iterator[None]:
    try:
        yield
    except BaseException:
        if waiting:
            waiting.clear()
        end_workers()
        raise


@contextmanager
def _as_one_of(processes: int) -> Iterator[None]:
    """Hold this process to its share of the cores, as a worker is held."""
    limits = {one["prefix"]: min(one["num_threads"], _share_of_cores(processes)) for one in threadpool_info()}
    with threadpool_limits(limits), _nested():
        yield


def _nested() -> parallel_config:
    """As in joblib's own workers, work that is parallel in its turn gets threads, and no further processes."""
    return parallel_config("threading", nesting_level=1)


def _share_of_cores(processes: int) -> int:
    return max(1, cpu_count() // processes)


def _in_worker(pickled: bytes, item: Any) -> Any:
    with _nested():
        return pickle.loads(pickled)(item)


def _import(modules: Sequence[str]) -> None:
    gc.disable()  # the collector would walk the libraries again and again, and find nothing
    try:
        for module in modules:
            import_module(module)
    finally:
        gc.enable()
