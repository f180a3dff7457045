"""Folders for unfinished work, of which a killed run leaves nothing behind for long."""

import os
import platform
import re
import secrets
import shutil
import tempfile
import time
import zlib
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

import psutil

SECONDS_TO_ABANDON = 24 * 3600
_HOST = f"{zlib.crc32(platform.node().encode()) % 2**16:04x}"
_OWNER = re.compile(r".*-(?P<host>[0-9a-f]{4})-(?P<pid>\d+)-[0-9a-f]{6}")
# The first release did not name the owner, so its folders are known by what they hold.
_FIRST_RELEASE = re.compile(r"\.unfinished-[a-z0-9_]{8}")
_FIRST_RELEASE_FILES = {"report.ipynb", "report.html", "features.csv", "summary.json"}


@contextmanager
def scratch_folder(inside: Path | None = None) -> Iterator[Path]:
    """A folder for unfinished work, which is removed afterwards. Those of runs that were killed are removed first.

    `inside` a folder of results it has that folder's usual permissions, which the files moved out of it then keep.
    Otherwise it is a private one among the system's temporary files.
    """
    parent = inside or Path(tempfile.gettempdir())
    prefix = ".unfinished" if inside else "fshelpers"
    for other in parent.glob(f"{prefix}-*"):
        with suppress(OSError):  # another run may be removing it
            if _is_abandoned(other):
                shutil.rmtree(other, ignore_errors=True)
    folder = parent / f"{prefix}-{_HOST}-{os.getpid()}-{secrets.token_hex(3)}"
    folder.mkdir(mode=0o777 if inside else 0o700)
    try:
        yield folder
    finally:
        shutil.rmtree(folder, ignore_errors=True)


def _is_abandoned(folder: Path) -> bool:
    """Whether its process has ended. A process on another machine cannot be asked, and is given a day."""
    owner = _OWNER.fullmatch(folder.name)
    if owner is None:
        inside = {path.name for path in folder.iterdir()}
        return bool(_FIRST_RELEASE.fullmatch(folder.name)) and inside <= _FIRST_RELEASE_FILES
    if owner["host"] != _HOST:
        return time.time() - folder.stat().st_mtime > SECONDS_TO_ABANDON
    return not is_alive(int(owner["pid"]))


def is_alive(pid: int) -> bool:
    """Whether that process is running. One that has ended, but is still listed, is not."""
    try:
        return psutil.Process(pid).status() != psutil.STATUS_ZOMBIE
    except psutil.NoSuchProcess:
        return False
    except psutil.AccessDenied:
        return True
