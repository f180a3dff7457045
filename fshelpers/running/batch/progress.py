"""What of a batch is done, as its folder shows it, and the doing of the rest."""

from collections.abc import Iterator
from functools import cache
from pathlib import Path

from fshelpers.course.catalogue import find_lessons
from fshelpers.datasets.files import files_of
from fshelpers.datasets.files.options import as_list
from fshelpers.report.ownership import file_hash
from fshelpers.running.batch.cluster import on_cluster
from fshelpers.running.batch.index import check_index, latest_index, write_index
from fshelpers.running.batch.inputs import Input
from fshelpers.running.batch.job import Job, Outcome, perform
from fshelpers.running.batch.job_folder import ERROR, JobFolder
from fshelpers.running.batch.plan import read_plan
from fshelpers.running.lessons import how_many_at_once
from fshelpers.running.report import TEMPLATE
from fshelpers.running.waiting import side_by_side
from fshelpers.running.withholding import error_to_hand_over


class Batch:
    """The jobs of a batch file, with a folder under `out` for each."""

    def __init__(self, file: Path, out: Path) -> None:
        self.jobs, self._folder, self._out = read_plan(file), file.parent, out
        digest = cache(file_hash)
        self._fingerprints = {job.name: " ".join([job.version, *map(digest, self._inputs(job))]) for job in self.jobs}
        self._homes = {job.name: JobFolder(out / job.name, job.lesson) for job in self.jobs}
        self._states = {
            name: "done" if home.is_done(self._fingerprints[name]) else "waiting" for name, home in self._homes.items()
        }
        self._errors: dict[str, str] = {}

    @property
    def pending(self) -> list[Job]:
        """The jobs without an up-to-date result."""
        return [job for job in self.jobs if self._states[job.name] != "done"]

    @property
    def index(self) -> Path:
        """The page that lists the jobs."""
        return latest_index(self._out)

    def run(self, jobs: int | None = None, scheduler: str | None = None) -> Iterator[tuple[Job, str | None]]:
        """Run the pending jobs, and yield each with its error or None. The index is brought up to date after each."""
        pending = self.pending
        at_once = how_many_at_once(jobs, len(pending))
        check_index(self._out)
        for job in pending:
            self._homes[job.name].check()
        self._out.mkdir(parents=True, exist_ok=True)
        for home in self._homes.values():
            home.restore()
        write_index(self._out, self.jobs, self._states, self._errors)
        if scheduler is not None and pending:
            ended = on_cluster(pending, self._input, scheduler)
        else:
            ended = side_by_side(lambda job: (job, self._perform(job, at_once == 1)), pending, at_once)
        for job, outcome in ended:
            error = outcome.error
            try:
                self._store(job, outcome)
            except (OSError, ValueError) as refusal:
                error = error or f"Its results could not be written: {refusal}"
            self._states[job.name] = "done" if error is None else "failed"
            if error is not None:
                self._errors[job.name] = _to_hand_over(error, job)
            write_index(self._out, self.jobs, self._states, self._errors)
            yield job, error

    def _located(self, path: str) -> Path:
        return self._folder / Path(path).expanduser()

    def _input(self, path: str) -> Input:
        return Input.at(self._located(path))

    def _perform(self, job: Job, alone: bool) -> Outcome:
        return perform(job, [self._input(path) for path in job.paths], alone)

    def _inputs(self, job: Job) -> list[Path]:
        tables = [file for path in job.paths for file in files_of(self._located(path))]
        return [*([TEMPLATE] if job.lesson is None else find_lessons([job.lesson])), *tables]

    def _store(self, job: Job, outcome: Outcome) -> None:
        home = self._homes[job.name]
        if outcome.error is None:
            home.store(self._fingerprints[job.name], outcome.files)
        else:
            home.store_failure(outcome.files | {ERROR: _to_hand_over(outcome.error, job).encode()})


def _to_hand_over(error: str, job: Job) -> str:
    """The error may still quote what the batch file says. The terminal gets it whole."""
    given = [job.table, job.target, *(value for values in job.options.values() for value in as_list(values))]
    return error_to_hand_over(error, [str(value) for value in given])
