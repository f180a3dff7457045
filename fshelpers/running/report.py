"""`fshelpers report`: the template notebook, executed on a user's table."""

import json
from pathlib import Path
from typing import Any

from nbformat import NotebookNode

from fshelpers.report.folder import (
    FAILED,
    NOTEBOOK,
    STUDY,
    check_folder,
    is_report_notebook,
    study_record,
    write_study,
)
from fshelpers.report.outputs import check_writable, write_output
from fshelpers.report.results import read_summary
from fshelpers.report.scratch import scratch_folder
from fshelpers.running.execute import NotebookError, execute, read_notebook
from fshelpers.running.withholding import PRIVATE, notebook_to_hand_over

TEMPLATE = Path(__file__).with_name("report_template.ipynb")


def write_report(
    source: str | Path,
    out: str | Path,
    *,
    cwd: str | Path | None = None,
    n_jobs: int | None = -1,
    reading: dict[str, Any] | None = None,
    show_progress: bool = False,
    **parameters: Any,
) -> tuple[dict[str, Any], list[str]]:
    """Write the notebook, the page and the study's other files into `out`. Return the summary and the private notes.

    `parameters` are those of the template, and `reading` holds further arguments of `load_table`. A relative `source`
    is read from `cwd`. Nothing in `out` is replaced until all the files are ready. Bad input raises ValueError;
    any other failure raises `NotebookError` and leaves its partial notebook as failed.ipynb.
    """
    out = Path(out).resolve()
    joined = (reading or {}).get("join")
    read = [
        source,
        parameters.get("test"),
        parameters.get("costs"),
        *(joined if isinstance(joined, list | tuple) else [joined]),
    ]
    inputs = [Path(cwd or ".") / Path(path).expanduser() for path in read if isinstance(path, str | Path)]
    check_folder(study_record(out), inputs)
    check_writable(out)
    with scratch_folder() as draft:  # outside `out`, since the notebook holds paths and private notes until it ends
        parameters |= {"dataset": str(source), "reading": reading or {}, "n_jobs": n_jobs, "out": str(draft / "study")}
        try:
            notebook = execute(
                TEMPLATE,
                draft / NOTEBOOK,
                parameters,
                cwd=cwd,
                name="The report",
                threads=1 if n_jobs == 1 else None,
                hurry=True,
                show_progress=show_progress,
            )
        except NotebookError as error:
            if error.bad_input:
                raise ValueError(error.evalue) from None
            partial = notebook_to_hand_over(read_notebook(error.path))
            error.path = write_output(out / FAILED, partial, is_report_notebook)
            raise
        private = _private_notes(notebook)
        saved = draft / "study"
        files = {name: (saved / name).read_bytes() for name in [STUDY, *study_record(saved).hashes]}
        write_study(out, files | {NOTEBOOK: notebook_to_hand_over(notebook)}, inputs)
        return read_summary(saved / "summary.json"), private


def _private_notes(notebook: NotebookNode) -> list[str]:
    """What the template's private cell printed."""
    (cell,) = (cell for cell in notebook.cells if PRIVATE in cell.metadata.get("tags", []))
    return json.loads("".join(output.text for output in cell.outputs if output.get("name") == "stdout"))
