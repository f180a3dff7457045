"""An earlier commit of the project, unpacked so that a benchmark can run it beside this one."""

import shutil
import subprocess
from contextlib import contextmanager
from pathlib import Path
from tempfile import TemporaryDirectory

ROOT = Path(__file__).parents[2]
RELEASE = "a7b87c7"  # version 0.1.0


@contextmanager
def checkout(commit=RELEASE):
    """The folder that holds it."""
    with TemporaryDirectory() as folder:
        archive = Path(folder) / "commit.zip"
        subprocess.run(["git", "archive", "--output", archive, commit], cwd=ROOT, check=True)
        shutil.unpack_archive(archive, folder)
        yield Path(folder)
