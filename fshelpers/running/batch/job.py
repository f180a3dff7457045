"""One job. Its tables go in with it and its files come out as bytes, so it can run on any machine."""

import hashlib
import json
import re
from dataclasses import asdict, dataclass, field, replace
from pathlib import Path
from typing import Any

from fshelpers import __version__
from fshelpers.course.catalogue import find_lessons
from fshelpers.datasets.bundled import bundled_names
from fshelpers.datasets.files.options import as_list
from fshelpers.report.scratch import scratch_folder
from fshelpers.running.batch.inputs import Input
from fshelpers.running.batch.job_folder import TRACEBACK
from fshelpers.running.errors import is_bad_input, traceback_of
from fshelpers.running.execute import NotebookError, execute
from fshelpers.running.lessons import lesson_parameters
from fshelpers.running.options import READING, STUDY, report_arguments
from fshelpers.running.page import render_lesson
from fshelpers.running.withholding import traceback_to_hand_over


@dataclass(frozen=True)
class Job:
    """A lesson or, with `lesson` None, a report. `table` is a bundled name or a path as the batch file gives it."""

    lesson: str | None
    table: str | None
    target: str | None
    seed: int
    quick: bool
    options: dict[str, Any]
    version: str = __version__

    @property
    def name(self) -> str:
        """The name of its folder: readable, safe on any system, and different for different jobs."""
        settings = json.dumps(asdict(self) | {"version": None}, sort_keys=True)
        parts = [self.lesson or "report", self.table and Path(self.table).stem, self.target, f"seed{self.seed}"]
        words = [re.sub(r"\W+", "_", part, flags=re.ASCII).strip("_")[:32] for part in parts if part]
        return "-".join([*filter(None, words), hashlib.sha256(settings.encode()).hexdigest()[:8]])

    @property
    def own_table(self) -> str | None:
        """The table, unless it is a bundled one."""
        return None if self.table in bundled_names() else self.table

    @property
    def paths(self) -> list[str]:
        """Each file or folder that the job reads, as the batch file gives it."""
        return list(dict.fromkeys([*as_list(self.own_table), *files_in(self.options)]))

    def moved(self, places: dict[str, str]) -> "Job":
        """The same job, with each of its `paths` replaced."""
        options = dict(self.options)
        for key, value in _naming_files(self.options).items():
            options[key] = [places[path] for path in value] if isinstance(value, list) else places[value]
        return replace(self, table=places[self.own_table] if self.own_table else self.table, options=options)


def files_in(options: dict[str, Any]) -> list[str]:
    """The paths among a job's options."""
    return [path for value in _naming_files(options).values() for path in as_list(value)]


def _naming_files(options: dict[str, Any]) -> dict[str, Any]:
    return {key: value for key, value in options.items() if (STUDY | READING)[key].names_files}


@dataclass(frozen=True)
class Outcome:
    """The files that a job wrote, by name, and its error if it failed."""

    files: dict[str, bytes] = field(default_factory=dict)
    error: str | None = None


def perform(job: Job, inputs: list[Input], alone: bool = False) -> Outcome:
    """Run the job in a folder of its own. `inputs` match its `paths`; `alone` lets it use every core."""
    if job.version != __version__:
        return Outcome(error=f"The worker has fshelpers {__version__}, but the batch needs {job.version}.")
    with scratch_folder() as temporary:
        folder = temporary / "in"
        out = temporary / "out"
        folder.mkdir()
        error, traceback = None, ""
        try:
            places = {path: one.place(folder) for path, one in zip(job.paths, inputs, strict=True)}
            _run(job.moved(places), folder, out, alone)
        except NotebookError as failure:
            error = str(failure).replace(str(failure.path), f"{job.name}/failed/{failure.path.name}")
            traceback = failure.traceback
        except Exception as failure:  # whatever it is, the other jobs go on
            if is_bad_input(failure):
                error = str(failure)
            else:
                error, traceback = f"{type(failure).__name__}: {failure}", traceback_of(failure)
        files = {path.relative_to(out).as_posix(): path.read_bytes() for path in out.rglob("*") if path.is_file()}
        if traceback:
            files[TRACEBACK] = traceback_to_hand_over(traceback).encode(errors="backslashreplace")
        return Outcome(files, error)


def _run(job: Job, folder: Path, out: Path, alone: bool) -> None:
    table: Any = job.table
    if job.lesson is None:
        from fshelpers.running.report import write_report

        common: dict[str, Any] = {"target": job.target, "seed": job.seed, "quick": job.quick}
        write_report(table, out, cwd=folder, n_jobs=-1 if alone else 1, **common, **report_arguments(job.options))
    else:
        (lesson,) = find_lessons([job.lesson])
        parameters = lesson_parameters(table, job.target, job.seed, job.quick, folder)
        notebook = execute(lesson, out / lesson.name, parameters, cwd=folder, threads=None if alone else 1)
        (out / f"{lesson.stem}.html").write_text(render_lesson(notebook, lesson.stem), encoding="utf-8")
