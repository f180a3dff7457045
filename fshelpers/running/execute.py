"""One notebook through papermill, in a new kernel of this very interpreter."""

import ast
import copy
import json
import os
import subprocess
import sys
import threading
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import nbformat
import papermill
from jupyter_client import AsyncKernelManager
from jupyter_client.kernelspec import KernelSpec
from jupyter_core.utils import ensure_event_loop
from nbclient.exceptions import CellTimeoutError, DeadKernelError
from nbformat import NotebookNode

from fshelpers.core.messages import nearest_names

CELL_SECONDS = 1800
STARTS = 3


class NotebookError(RuntimeError):
    """A cell failed. `ename` and `evalue` are its exception's name and text, and `path` is the partial notebook."""

    def __init__(self, place: str, ename: str, evalue: str, path: Path) -> None:
        super().__init__(place, ename, evalue, path)
        self.place, self.ename, self.evalue, self.path = place, ename, evalue, path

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
    threads: int | None = None,
) -> NotebookNode:
    """Run the notebook, write it to `out` and return it. Several may run at once, in threads.

    `parameters` are plain data, as in JSON. `name` is what messages call the notebook. `threads` limits linear
    algebra in the kernel, for when it shares the cores. If a cell fails, takes longer than `cell_seconds` or kills
    the kernel, the notebook is still written, and `NotebookError` is raised.
    """
    source = notebook if isinstance(notebook, NotebookNode) else nbformat.read(notebook, 4)
    name, parameters = name or out.stem, json.loads(json.dumps(parameters or {}))
    _check_parameters(source, parameters, name)
    out.parent.mkdir(parents=True, exist_ok=True)
    for _ in range(STARTS):  # where kernels use ports, two that start together can pick the same one
        result, error = _attempt(source, parameters, Path(cwd or Path.cwd()), cell_seconds, threads)
        if error is None or _failed_cell(result) is not None:
            break
    for path in ("input_path", "output_path"):
        result.metadata.papermill.pop(path, None)
    result.metadata.pop("widgets", None)  # without their kernel, sliders would look alive and do nothing
    nbformat.write(result, out)
    if error is not None:
        raise NotebookError(f"{name}, {_failed_cell(result) or 'the kernel,'}", *_cause(error, cell_seconds), out)
    return result


def _attempt(
    source: NotebookNode, parameters: dict[str, Any], cwd: Path, cell_seconds: int, threads: int | None
) -> tuple[NotebookNode, Exception | None]:
    with TemporaryDirectory(ignore_cleanup_errors=True) as folder:
        saved, error = Path(folder) / "run.ipynb", None
        try:
            papermill.execute_notebook(
                copy.deepcopy(source),
                str(saved),
                parameters,
                kernel_name="python3",
                language="python",
                progress_bar=False,
                execution_timeout=cell_seconds,
                start_timeout=180,
                kernel_manager_class=_kernel_manager(Path(folder), threads),
                resources={"metadata": {"path": str(cwd)}},  # papermill's own `cwd` would move every thread
            )
        except (papermill.PapermillExecutionError, CellTimeoutError, RuntimeError) as failure:
            error = failure
        finally:
            _close_event_loop()
        return nbformat.read(saved, 4), error


def _close_event_loop() -> None:
    """Jupyter gives each thread an event loop, whose sockets would stay open when the thread ends."""
    if threading.current_thread() is not threading.main_thread() and not (loop := ensure_event_loop()).is_running():
        loop.close()


def _kernel_manager(folder: Path, threads: int | None) -> type[AsyncKernelManager]:
    """Ignores the installed kernels, since "python3" may be any Python, and uses socket files where they exist."""
    environment = {"MPLBACKEND": "module://matplotlib_inline.backend_inline", "FSHELPERS_PROGRESS": "0"}
    if threads is not None:
        environment |= dict.fromkeys(["OPENBLAS_NUM_THREADS", "MKL_NUM_THREADS"], str(threads))
        environment["OMP_WAIT_POLICY"] = "PASSIVE"
    command = [sys.executable, "-Xfrozen_modules=off", "-m", "ipykernel_launcher", "-f", "{connection_file}"]
    spec = KernelSpec(argv=command, env=environment, language="python", display_name="Python 3")
    sockets = str(folder / "kernel")
    by_file = os.name == "posix" and len(sockets.encode()) < 90  # a socket's path has about 100 bytes at most

    class Manager(AsyncKernelManager):
        kernel_spec = property(lambda self: spec)

        def __init__(self, **options: Any) -> None:
            super().__init__(**options, **({"transport": "ipc", "ip": sockets} if by_file else {}))

        async def start_kernel(self, **options: Any) -> None:  # type: ignore[override]
            # What a cell prints is in the notebook. The rest is the kernel's own chatter.
            await super().start_kernel(**options, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL)

    return Manager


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


def _cause(error: Exception, cell_seconds: int) -> tuple[str, str]:
    if isinstance(error, papermill.PapermillExecutionError):
        return error.ename, error.evalue
    if isinstance(error, CellTimeoutError):
        return "TimeoutError", f"it was stopped after {cell_seconds} seconds. Try --quick, or a smaller table."
    if isinstance(error, DeadKernelError):
        return "DeadKernelError", "Python itself ended, most often for lack of memory."
    return type(error).__name__, str(error)
