"""``make lessons``: execute a checkout's lessons in place, one at a time, so that they can be committed."""

import sys
from pathlib import Path
from tempfile import TemporaryDirectory

import nbformat
from nbformat import NotebookNode

from fshelpers.course.catalogue import METADATA, find_lessons
from fshelpers.running.execute import execute


def refresh(lesson: Path) -> None:
    """Replace the lesson's outputs, unless it fails, and keep no metadata that changes from run to run."""
    with TemporaryDirectory() as folder:
        notebook = execute(lesson, Path("out") / lesson.name, cwd=folder)
    notebook.metadata = nbformat.from_dict(METADATA)
    for cell in notebook.cells:
        cell.metadata = NotebookNode({"tags": tags} if (tags := cell.metadata.get("tags")) else {})
    nbformat.write(notebook, lesson)


if __name__ == "__main__":
    for path in find_lessons(sys.argv[1:]):
        print(path.name, flush=True)
        refresh(path)
