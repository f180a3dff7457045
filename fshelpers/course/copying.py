"""``fshelpers init``: a folder with the lessons, and with the manual that they link to."""

from collections.abc import Iterator
from pathlib import Path

import nbformat

from fshelpers.core.shipped import shipped
from fshelpers.course.catalogue import find_lessons
from fshelpers.course.links import relink
from fshelpers.course.student import TEACHERS_PAGE, student_edition

MANUAL = "manual"


def copy_course(folder: Path, student: bool = False) -> tuple[list[Path], list[Path]]:
    """Write the course into `folder`. Returns the files written, and those left alone because they exist."""
    written, kept = [], []
    for name, content in _files(student):
        path = folder / name
        path.parent.mkdir(parents=True, exist_ok=True)
        try:
            with path.open("xb") as file:
                file.write(content)
            written.append(path)
        except FileExistsError:
            kept.append(path)
    return written, kept


def _files(student: bool) -> Iterator[tuple[str, bytes]]:
    lessons = {f"notebooks/{path.name}": path for path in find_lessons()}
    pages = {name: path for name, path in _manual().items() if not (student and name == TEACHERS_PAGE)}
    places = {name: path.name for name, path in lessons.items()}
    places |= {name: f"{MANUAL}/{name.removeprefix('docs/')}" for name in pages}
    for name, path in lessons.items():
        notebook = nbformat.read(path, 4)
        for cell in notebook.cells:
            if cell.cell_type == "markdown":
                cell.source = relink(cell.source, name, places.get)
        yield places[name], nbformat.writes(student_edition(notebook) if student else notebook).encode()
    for name, path in pages.items():
        content = path.read_bytes()
        yield places[name], relink(content.decode(), name, places.get).encode() if path.suffix == ".md" else content


def _manual() -> dict[str, Path]:
    """Its pages and pictures, by their paths in the repository."""
    docs = shipped("docs")
    paths = sorted(path for path in docs.rglob("*") if path.suffix in (".md", ".png", ".html"))
    pages = {f"docs/{path.relative_to(docs).as_posix()}": path for path in paths}
    return pages | {"data/README.md": shipped("data") / "README.md"}
