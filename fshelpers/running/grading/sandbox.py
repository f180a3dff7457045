"""A Python process confined by bubblewrap: no network, no other process, and one folder that it may write to."""

import os
import shutil
import site
import sys
from collections.abc import Iterator, Sequence
from pathlib import Path

import fshelpers
from fshelpers.core.shipped import shipped

PACKAGE = Path(fshelpers.__file__).resolve().parent
SYSTEM = ["/usr", "/bin", "/lib", "/lib64", "/etc/alternatives", "/etc/fonts", "/etc/ld.so.cache", "/etc/localtime"]
# Without --cap-drop, a teacher who is root would hand the notebook the right to undo the mounts.
ISOLATION = ["--unshare-all", "--unshare-user", "--cap-drop", "ALL", "--die-with-parent", "--new-session"]
ABOUT_TRUST = "If you trust the class, add --trust: each notebook can then do whatever you can, and forge its marks."


class Sandbox:
    """A notebook sees the system's programs, this Python, the package and its datasets, all read-only.

    It does not see the solutions, nor the `private` folder, even if that lies within one of those.
    """

    def __init__(self, private: Path) -> None:
        program = shutil.which("bwrap")
        if program is None:
            raise ValueError(
                "Students' code runs only in a sandbox, and the program bwrap was not found. Install bubblewrap on "
                f"Linux or in Windows' WSL, as with `apt install bubblewrap`. {ABOUT_TRUST}"
            )
        self._program = program
        libraries = [sys.base_prefix, sys.prefix, *site.getsitepackages(), site.getusersitepackages()]
        self._visible = [*map(Path, SYSTEM + libraries), PACKAGE, shipped("data")]
        solutions = [PACKAGE / "course" / name for name in ("checks", "quizzes", "variant")] + [shipped("notebooks")]
        self._hidden = [place for folder in [*solutions, private] for place in self._places_of(folder)]

    def confine(self, command: Sequence[str], folder: Path) -> list[str]:
        """The command line that runs `command` in `folder`, confined to it."""
        line = [self._program, *ISOLATION, "--proc", "/proc", "--dev", "/dev", "--remount-ro", "/dev"]
        for path in self._visible:
            line += ["--ro-bind-try", str(path), str(path)]
        for link in self._links_to_python():
            line += ["--symlink", str(link.resolve()), str(link)]
        for path in self._hidden:
            line += ["--tmpfs", str(path), "--remount-ro", str(path)]
        line += ["--bind", str(folder), "/dev/shm", "--bind", str(folder), str(folder)]  # locks need the first
        return [*line, "--chdir", str(folder), "--remount-ro", "/", "--", *command]

    def _places_of(self, folder: Path) -> list[Path]:
        """Where the folder would appear inside. A link, such as /lib, can give it several places."""
        real = folder.resolve()
        roots = [root for root in self._visible if real.is_relative_to(root.resolve())]
        return [root / real.relative_to(root.resolve()) for root in roots]

    def _links_to_python(self) -> Iterator[Path]:
        """A virtual environment may reach its Python by way of links in other folders, such as ~/bin."""
        path = Path(sys.executable)
        while path.is_symlink():
            if not any(path.is_relative_to(root) for root in self._visible):
                yield path
            path = Path(os.path.normpath(path.parent / path.readlink()))
