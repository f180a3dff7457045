"""The program that a notebook's kernel runs: ipykernel, which reports its failures and does not outlive its parent.

It is started by its path, since the package may be importable only by way of this file's place.
"""

import gc
import json
import os
import shutil
import sys
import threading
import time
from contextlib import suppress
from functools import partial
from importlib import import_module
from pathlib import Path
from typing import Any

import psutil

FAILURE = "failure.json"
PROGRESS = "progress.txt"
SECONDS_BETWEEN_LOOKS = 0.2
ALLOCATIONS_A_COLLECTION = 50_000  # at Python's 700, the collector walks the libraries again and again as they load


def main(parent: int, folder: Path, local_modules: bool, hurry: bool, arguments: list[str]) -> None:
    """Serve until told to stop. `folder` is the kernel's own, and `arguments` are those of ipykernel."""
    root = str(Path(__file__).parents[2])
    if root not in sys.path:
        sys.path.insert(0, root)
    os.environ.pop("JPY_PARENT_PID", None)  # ipykernel's own watch would end this process and leave its workers
    threading.Thread(target=_end_with, args=(parent, folder), daemon=True).start()
    if hurry:
        gc.set_threshold(ALLOCATIONS_A_COLLECTION)
        sys.modules["debugpy"] = None  # type: ignore[assignment]  # ipykernel then loads no debugger
    from ipykernel.kernelapp import IPKernelApp

    app: Any = IPKernelApp.instance()
    app.initialize([*arguments, "--IPKernelApp.ignore_cwd=True", "--IPKernelApp.exec_PYTHONSTARTUP=False"])
    app.shell.events.register("post_run_cell", partial(_record_failure, folder))
    if local_modules:
        sys.path.append(os.getcwd())
    if (folder / PROGRESS).exists():
        from fshelpers.core.progress import relay_to

        relay_to((folder / PROGRESS).open("a", buffering=1, encoding="ascii", errors="replace", newline=""))
    if hurry:
        importing = threading.Thread(target=import_module, args=["pandas"], daemon=True)
        importing.start()
        app.shell.events.register("pre_run_cell", lambda _: importing.join())
    app.start()


def _end_with(parent: int, folder: Path) -> None:
    from fshelpers.report.scratch import is_alive

    while is_alive(parent):
        time.sleep(SECONDS_BETWEEN_LOOKS)
    end_descendants(os.getpid())
    shutil.rmtree(folder, ignore_errors=True)
    os._exit(1)


def end_descendants(pid: int) -> None:
    """End a process's workers. joblib's resource tracker ignores the signal, and ends once it has tidied up."""
    with suppress(psutil.Error):
        for worker in psutil.Process(pid).children(recursive=True):
            with suppress(psutil.Error):
                worker.terminate()


def _record_failure(folder: Path, result: Any) -> None:
    """The notebook has no entry for some errors, such as an unknown magic, and never says where one was raised."""
    from fshelpers.running.errors import is_bad_input, traceback_of

    if result is not None and (error := result.error_before_exec or result.error_in_exec) is not None:
        failure = {
            "ename": type(error).__name__,
            "evalue": str(error),
            "traceback": traceback_of(error),
            "bad_input": is_bad_input(error),
        }
        (folder / FAILURE).write_text(json.dumps(failure), encoding="utf-8")


if __name__ == "__main__":
    main(int(sys.argv[1]), Path(sys.argv[2]), sys.argv[3] == "True", sys.argv[4] == "True", sys.argv[5:])
