"""One notebook through papermill, in a new kernel of this very interpreter."""

import ast
import copy
import json
import logging
import math
import threading
import time
from functools import partial
from pathlib import Path
from typing import Any

import nbformat
import papermill
from jupyter_core.utils import ensure_event_loop
from nbclient.exceptions import CellTimeoutError, DeadKernelError
from nbformat import NotebookNode

from fshelpers.core.messages import nearest_names
from fshelpers.report.outputs import write_output
from fshelpers.report.ownership import is_executed_notebook
from fshelpers.report.scratch import scratch_folder
from fshelpers.running.kernel import Kernel
from fshelpers.running.waiting import interruptibly

CELL_SECONDS = 1800
STARTS = 3


class NotebookError(RuntimeError):
    """A cell failed. `ename`, `evalue` and `traceback` describe its exception, and `path` is the partial notebook.

    `bad_input` says that the exception is one of the package's own messages to the user, and no bug.
    """

    def __init__(
        self, place: str, ename: str, evalue: str, path: Path, traceback: str = "", bad_input: bool = False
    ) -> None:
        super().__init__(place, ename, evalue, path, traceback, bad_input)
        self.place = place
        self.ename = ename
        self.evalue = evalue
        self.path = path
        self.traceback = traceback
        self.bad_input = bad_input

    def __str__(self) -> str:
        return f"{self.place} failed with {self.ename}: {self.evalue}\nThe notebook up to there is {self.path}."


def execute(
    notebook: Path | NotebookNode,
    out: Path,
    parameters: dict[str, Any] | None = None,
    *,
    cwd: Path | str | None = None,
    name: str | None = None,
    cell_seconds: int = CELL_SECONDS,
    seconds: float = math.inf,
    threads: int | None = None,
    local_modules: bool = False,
    hurry: bool = False,
    show_progress: bool = False,
) -> NotebookNode:
    """Run the notebook, write it to `out` and return it. Several may run at once, in threads.

    `parameters` are plain data, as in JSON. `name` is what messages call the notebook. `threads` limits linear
    algebra in the kernel, for when it shares the cores. `local_modules` lets it import from `cwd` what is not
    installed. `hurry` and `show_progress` are as for `Kernel`. If a cell fails, takes longer than `cell_seconds` or
    kills the kernel, or the whole takes longer than `seconds`, the notebook is still written, and `NotebookError` is
    raised.
    """
    source = notebook if isinstance(notebook, NotebookNode) else read_notebook(notebook)
    name = name or out.stem
    parameters = json.loads(json.dumps(parameters or {}))
    _check_parameters(source, parameters, name)
    out.parent.mkdir(parents=True, exist_ok=True)
    deadline = time.monotonic() + seconds
    for _ in range(STARTS):  # where kernels use ports, two that start together can pick the same one
        with scratch_folder() as folder:
            kernel = Kernel(folder, threads, local_modules, hurry, show_progress)
            attempt = partial(_attempt, kernel, source, folder / "run.ipynb", parameters, cwd, cell_seconds)
            result, failure = interruptibly(attempt, kernel.stop, deadline, kernel.show_progress)
        if failure is not None and time.monotonic() >= deadline:
            failure = {"ename": "TimeoutError", "evalue": f"the notebook was stopped after {seconds:g} seconds."}
            break
        if failure is None or _failed_cell(result) is not None:
            break
    for path in ("input_path", "output_path"):
        result.metadata.papermill.pop(path, None)
    result.metadata.pop("widgets", None)  # without their kernel, sliders would look alive and do nothing
    written = write_output(out, nbformat.writes(result) + "\n", is_executed_notebook)
    if failure is not None:
        raise NotebookError(f"{name}, {_failed_cell(result) or 'the kernel,'}", path=written, **failure)
    return result


def read_notebook(path: Path) -> NotebookNode:
    """A notebook from a file that the user named."""
    try:
        return nbformat.read(path, 4)
    except (ValueError, AttributeError, nbformat.ValidationError) as error:
        raise ValueError(f"{path} is not a notebook ({error}). Name another file, or move this one away.") from None


def _attempt(
    kernel: Kernel, source: NotebookNode, saved: Path, parameters: dict[str, Any], cwd: Path | str | None, seconds: int
) -> tuple[NotebookNode, dict[str, Any] | None]:
    """The executed notebook and its failure, if any. It runs in a thread of its own."""
    thread, failure = threading.get_ident(), None

    def is_news(record: logging.LogRecord) -> bool:
        """papermill would log the death of a kernel that was stopped on purpose."""
        return not (kernel.stopped and record.thread == thread)

    logging.getLogger("papermill").addFilter(is_news)
    try:
        papermill.execute_notebook(
            copy.deepcopy(source),
            str(saved),
            parameters,
            kernel_name="python3",
            language="python",
            progress_bar=False,
            execution_timeout=seconds,
            start_timeout=180,
            kernel_manager_class=kernel.manager(),
            resources={"metadata": {"path": str(cwd or Path.cwd())}},  # papermill's own `cwd` would move every thread
        )
    except papermill.PapermillExecutionError as error:
        failure = kernel.failure() or {"ename": error.ename, "evalue": error.evalue}
    except (CellTimeoutError, RuntimeError) as error:
        failure = {"ename": type(error).__name__, "evalue": str(error)} | _in_plain_words(error, seconds)
    finally:
        kernel.stop()
        logging.getLogger("papermill").removeFilter(is_news)
        ensure_event_loop().close()  # Jupyter gave this thread one, whose sockets would stay open
    return nbformat.read(saved, 4), failure


def _check_parameters(notebook: NotebookNode, parameters: dict[str, Any], name: str) -> None:
    """papermill only warns of a parameter that the notebook lacks, and then runs without it."""
    code = "\n".join(cell.source for cell in notebook.cells if "parameters" in cell.metadata.get("tags", []))
    known = [node.id for node in ast.walk(ast.parse(code)) if isinstance(node, ast.Name)] if parameters else []
    if unknown := [parameter for parameter in parameters if parameter not in known]:
        hint = nearest_names(unknown[0], known) if known else "It has no cell tagged 'parameters'."
        raise ValueError(f"{name} has no parameter {unknown[0]!r}. {hint}")


def _failed_cell(notebook: NotebookNode) -> str | None:
    """The number and first line of the cell that was running, or None if the kernel never got that far."""
    code = [cell for cell in notebook.cells if cell.cell_type == "code" and cell.source.strip()]
    states = [cell.metadata.get("papermill", {}) for cell in code]
    started = [number for number, state in enumerate(states) if state.get("start_time")]
    return f"cell {started[-1] + 1} ({code[started[-1]].source.strip().splitlines()[0][:60]})," if started else None


def _in_plain_words(error: Exception, seconds: int) -> dict[str, str]:
    if isinstance(error, CellTimeoutError):
        advice = "Try --quick, or a smaller table."
        return {"ename": "TimeoutError", "evalue": f"it was stopped after {seconds} seconds. {advice}"}
    if isinstance(error, DeadKernelError):
        return {"evalue": "Python itself ended, most often for lack of memory."}
    return {}
