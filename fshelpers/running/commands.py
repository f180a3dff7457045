"""What each command does and prints. Each returns the exit code."""

import sys
from argparse import Namespace
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import TypeVar

from tqdm import tqdm

from fshelpers.core.messages import plural
from fshelpers.core.progress import is_watched
from fshelpers.course.catalogue import find_lessons
from fshelpers.running.options import REREADING, report_arguments

Step = TypeVar("Step")


def run(request: Namespace) -> int:
    """Execute lessons."""
    from fshelpers.running.lessons import lesson_parameters, run_lessons

    total = len(find_lessons(request.lessons))
    parameters = lesson_parameters(request.data, request.target, request.seed, request.quick)
    runs = run_lessons(request.lessons, request.out, parameters, jobs=request.jobs, cell_seconds=request.cell_seconds)
    print(f"Running {total} {'lesson' if total == 1 else 'lessons'} into {request.out}")
    failed = 0
    for count, done in _counted(runs, total):
        tqdm.write(f"{count} {done.path.stem}: {'FAILED after' if done.error else 'done in'} {done.seconds:.0f} s")
        if done.error:
            tqdm.write(str(done.error), file=sys.stderr)
            failed += 1
    print(f"{failed} of {total} failed." if failed else f"The executed notebooks are in {request.out}.")
    return 1 if failed else 0


def report(request: Namespace) -> int:
    """Write the report on one table."""
    from fshelpers.report.folder import PAGE, study_record
    from fshelpers.report.notes import private_lines
    from fshelpers.report.outputs import latest

    print(f"Studying {request.source}")
    from fshelpers.running.report import write_report

    common = {"target": request.target, "seed": request.seed, "quick": request.quick}
    arguments = common | report_arguments(vars(request))
    summary, private = write_report(request.source, request.out, show_progress=is_watched(), **arguments)
    print("\n".join([*summary["in_brief"], *private_lines(private)]))
    print(f"The report is {latest(request.out / PAGE, study_record(request.out).is_ours)}")
    return 0


def predict(request: Namespace) -> int:
    """Write predictions for a new file."""
    from fshelpers.report import sentences
    from fshelpers.report.api import load_study
    from fshelpers.running.predict import write_predictions

    reading = {name: getattr(request, name) for name in REREADING}
    study = load_study(request.folder)
    path, rows, notes = write_predictions(study, request.source, request.out, request.as_is, request.reasons, **reading)
    for note in notes:
        print(f"Warning: {note}")
    if rule := sentences.decision(study.findings):
        print(rule)
    print(f"Predictions for {plural(rows, 'row')} are in {path}")
    return 0


def export(request: Namespace) -> int:
    """Write a model for use outside Python."""
    from fshelpers.report.api import load_study

    path = load_study(request.folder).export(request.file, table=request.table, dialect=request.dialect)
    print(f"The model is in {path}")
    return 0


def batch(request: Namespace) -> int:
    """Run what is missing of a batch."""
    from fshelpers.running.batch import Batch

    work = Batch(request.file, request.out)
    total = len(work.pending)
    print(f"Jobs: {len(work.jobs)}, of which {len(work.jobs) - total} are up to date.")
    failed = 0
    for count, (job, error) in _counted(work.run(request.jobs, request.scheduler), total):
        tqdm.write(f"{count} {job.name}: {'FAILED' if error else 'done'}")
        if error:
            tqdm.write(error, file=sys.stderr)
            failed += 1
    print(f"{f'{failed} of {total} failed. ' if failed else ''}The index is {work.index}")
    return 1 if failed else 0


def init(request: Namespace) -> int:
    """Copy the course."""
    from fshelpers.course.copying import copy_course

    written, kept = copy_course(request.folder, request.student)
    _report_kept(kept)
    lessons = [path for path in written if path.suffix == ".ipynb"]
    print(f"Lessons written: {len(lessons)}, {'without' if request.student else 'with'} solutions.")
    print(f'Open them with: jupyter lab "{request.folder}"')
    return 0


def slides(request: Namespace) -> int:
    """Write the lessons' slides."""
    from fshelpers.course.slides.deck import write_decks

    written, kept = write_decks(find_lessons(request.lessons), request.folder)
    _report_kept(kept)
    print(f"The slides of {plural(len(written), 'lesson')} are in {request.folder}. Open them in a browser.")
    return 0


def grade(request: Namespace) -> int:
    """Mark a folder of students' notebooks. A student's broken notebook is a result, and no failure of the command."""
    from fshelpers.running.grading.table import Grading

    work = Grading(request.folder, request.out, request.seconds, request.trust, request.variant)
    total = len(work.notebooks)
    print(f"Running the code in {plural(total, 'notebook')}, {'with your rights' if request.trust else 'in a sandbox'}")
    marked = []
    for count, one in _counted(work.run(request.jobs), total):
        result = f"{sum(one.verdicts.values())} of {len(one.verdicts)}." if one.lesson else "not marked."
        tqdm.write(f"{count} {one.notebook}: {result} {one.problem}".rstrip())
        marked.append(one)
    print(f"The marks are in {work.write(marked)}")
    return 0


def variant(request: Namespace) -> int:
    """Write a teacher's own exercises and exam, and their keys."""
    from fshelpers.course.variant.papers import HANDOUT, KEY, write_papers

    write_papers(request.folder, request.seed)
    print(f"Hand out {request.folder / HANDOUT}, and keep {request.folder / KEY} and the seed to yourself.")
    print("To mark the answers, give the same seed to: fshelpers grade FOLDER --variant SEED")
    return 0


def _report_kept(paths: list[Path]) -> None:
    for path in paths:
        print(f"{path} exists and is left as it is.")


def _counted(steps: Iterable[Step], total: int) -> Iterator[tuple[str, Step]]:
    """Each step with its number. A terminal also gets a bar."""
    for number, step in enumerate(tqdm(steps, total=total, leave=False, disable=None, unit="job"), start=1):
        yield f"[{number}/{total}]", step
