"""Lessons, run side by side."""

import time
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from joblib import cpu_count

from fshelpers.core.messages import check_count, nearest_names
from fshelpers.course.catalogue import find_lessons
from fshelpers.datasets.bundled import bundled_names
from fshelpers.datasets.files import load_table
from fshelpers.report.ownership import is_executed_notebook
from fshelpers.running.execute import CELL_SECONDS, NotebookError, execute
from fshelpers.running.waiting import side_by_side

# A kernel with JAX in it takes up to 1.5 GB, so more than two at once is for the user to ask for.
AT_ONCE = 2
LONGEST_FIRST = ["07", "08", "06", "09", "10", "04", "02", "05", "03"]


@dataclass(frozen=True)
class LessonRun:
    """Where the executed notebook is, how long it took, and what went wrong, if anything."""

    path: Path
    seconds: float
    error: NotebookError | None


def lesson_parameters(
    data: str | None, target: str | None, seed: int, quick: bool, cwd: Path = Path()
) -> dict[str, Any]:
    """What to inject into a lesson. The table is read here once, so that a fault in it is told once, and at once."""
    check_count("seed", seed, 0)
    if data is not None and data.lower() not in bundled_names():
        if not Path(data).suffix and not (cwd / data).is_file():
            raise ValueError(f"There is no bundled table or file {data!r}. {nearest_names(data, bundled_names())}")
        load_table(cwd / Path(data).expanduser(), target)
    elif target is not None:
        raise ValueError(
            "A target goes with a file of your own (--data FILE); in a lesson, a bundled table has its own."
        )
    given = {"dataset": data, "target": target, "seed": seed, "quick": quick}
    return {name: value for name, value in given.items() if value is not None}


def run_lessons(
    lessons: Sequence[str],
    out: Path,
    parameters: dict[str, Any],
    *,
    jobs: int | None = None,
    cell_seconds: int = CELL_SECONDS,
) -> Iterator[LessonRun]:
    """Execute the named lessons, or all, into `out`, and yield each as it ends. A failure stops no other lesson."""
    paths = sorted(find_lessons(lessons), key=lambda path: [*LONGEST_FIRST, path.name[:2]].index(path.name[:2]))
    check_count("cell_seconds", cell_seconds)
    for path in paths:
        _refuse_to_overwrite(out / path.name)
    at_once = how_many_at_once(jobs, len(paths))
    threads = None if at_once == 1 else max(1, cpu_count() // at_once)

    def run(path: Path) -> LessonRun:
        start, error = time.perf_counter(), None
        try:
            execute(path, out / path.name, parameters, cell_seconds=cell_seconds, threads=threads, local_modules=True)
        except NotebookError as failure:
            error = failure
        return LessonRun(out / path.name, time.perf_counter() - start, error)

    return side_by_side(run, paths, at_once)


def how_many_at_once(jobs: int | None, waiting: int) -> int:
    """The number of kernels to run together."""
    if jobs is not None:
        check_count("jobs", jobs)
    return max(1, min(jobs or min(AT_ONCE, cpu_count()), waiting))


def _refuse_to_overwrite(path: Path) -> None:
    """An earlier run's notebook may be replaced. Any other is a lesson's source or somebody's work."""
    if path.exists() and not is_executed_notebook(path):
        raise ValueError(f"{path} is not the result of an earlier run, so it is not replaced. Choose another --out.")
