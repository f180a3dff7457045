"""A kernel of this very interpreter, which owes nothing to the user's set-up of Jupyter and IPython."""

import json
import os
import signal
import subprocess
import sys
from contextlib import suppress
from pathlib import Path
from typing import Any

import psutil
from jupyter_client import AsyncKernelManager
from jupyter_client.kernelspec import KernelSpec

from fshelpers.running import kernel_main

LONGEST_SOCKET_PATH = 90  # bytes; the system allows about 100, and Jupyter adds a few


class Kernel:
    """How to start one kernel, and how to stop it from another thread.

    `folder` is for its own files. `threads` limits its linear algebra. With `local_modules` it finds modules in its
    working folder, but only after the installed ones. `hurry` is for a notebook that needs pandas and leaves no file
    open: the kernel imports while Jupyter connects, and is killed after the last cell. With `show_progress` the
    package's progress in the kernel is kept for the method of that name.
    """

    def __init__(
        self, folder: Path, threads: int | None, local_modules: bool, hurry: bool, show_progress: bool
    ) -> None:
        self._folder = folder
        self._threads = threads
        self._local_modules = local_modules
        self._hurry = hurry
        self._progress = folder / kernel_main.PROGRESS
        self._shown = 0
        if show_progress:
            self._progress.touch()
        self._process: psutil.Process | None = None
        self.stopped = False

    def manager(self) -> type[AsyncKernelManager]:
        """Ignores the installed kernels, since "python3" may be any Python, and uses socket files where they exist."""
        kernel, spec = self, self._spec()
        sockets = str(self._folder / "kernel")
        by_file = os.name == "posix" and len(sockets.encode()) < LONGEST_SOCKET_PATH
        connection = {"connection_file": str(self._folder / "kernel.json")}
        if by_file:
            connection |= {"transport": "ipc", "ip": sockets}

        class Manager(AsyncKernelManager):
            kernel_spec = property(lambda self: spec)

            def __init__(self, **options: Any) -> None:
                super().__init__(**options, **connection)

            async def start_kernel(self, **options: Any) -> None:  # type: ignore[override]
                # What a cell prints is in the notebook. The rest is the kernel's own chatter.
                await super().start_kernel(**options, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL)
                with suppress(psutil.Error):
                    kernel._process = psutil.Process(getattr(self.provisioner, "pid", -1))

            async def shutdown_kernel(self, now: bool = False, restart: bool = False) -> None:  # type: ignore[override]
                if kernel._hurry:
                    kernel.stop()  # Jupyter's own `now` would also kill the process that tidies up after the workers
                else:
                    await super().shutdown_kernel(now, restart)

        return Manager

    def show_progress(self) -> None:
        """Copy to stderr what the kernel has written of its progress since the last call."""
        with suppress(FileNotFoundError), self._progress.open("rb") as file:
            file.seek(self._shown)
            print(file.read().decode("ascii"), end="", file=sys.stderr, flush=True)
            self._shown = file.tell()

    def stop(self) -> None:
        """End the kernel, if it has started, and its workers, even if the kernel itself was killed before."""
        self.stopped = True
        if self._process is None:
            return
        if self._process.is_running():
            kernel_main.end_descendants(self._process.pid)
            with suppress(psutil.Error):
                self._process.kill()
        if sys.platform != "win32":
            with suppress(OSError):
                os.killpg(self._process.pid, signal.SIGTERM)  # Jupyter starts each kernel in a group of its own

    def failure(self) -> dict[str, Any] | None:
        """What the kernel recorded of the last cell that raised an error."""
        file = self._folder / kernel_main.FAILURE
        return json.loads(file.read_text(encoding="utf-8")) if file.is_file() else None

    def _spec(self) -> KernelSpec:
        environment = {
            "MPLBACKEND": "module://matplotlib_inline.backend_inline",
            "FSHELPERS_PROGRESS": "0",
            "IPYTHONDIR": str(self._folder / "ipython"),  # no profile: no start-up files, settings or history
            "PYTHONSAFEPATH": "1",  # neither the kernel nor its workers import from the working folder
        }
        if self._threads is not None:
            environment |= dict.fromkeys(["OPENBLAS_NUM_THREADS", "MKL_NUM_THREADS"], str(self._threads))
        if self._threads is not None or self._hurry:
            environment["OMP_WAIT_POLICY"] = "PASSIVE"  # a thread that spins takes the core of another process
        program = [sys.executable, "-Xfrozen_modules=off", kernel_main.__file__]
        arguments = [str(os.getpid()), str(self._folder), str(self._local_modules), str(self._hurry)]
        arguments += ["-f", "{connection_file}"]
        return KernelSpec(argv=program + arguments, env=environment, language="python", display_name="Python 3")
