"""``fshelpers init``: a folder with the lessons, and with the manual that they link to."""

from collections.abc import Iterable, Iterator
from pathlib import Path

import nbformat

from fshelpers.core.shipped import shipped
from fshelpers.course.catalogue import find_lessons
from fshelpers.course.links import Place, relink
from fshelpers.course.student import TEACHERS_PAGE, student_edition

MANUAL = "manual"


def copy_course(folder: Path, student: bool = False) -> tuple[list[Path], list[Path]]:
    """Write the course into `folder`, with `write_new`."""
    return write_new(folder, _files(student))


def write_new(folder: Path, files: Iterable[tuple[str, bytes]]) -> tuple[list[Path], list[Path]]:
    """Write files by their names in `folder`. Returns those written, and those left alone because they exist."""
    written, kept = [], []
    for name, content in files:
        path = folder / name
        path.parent.mkdir(parents=True, exist_ok=True)
        try:
            with path.open("xb") as file:
                file.write(content)
            written.append(path)
        except FileExistsError:
            kept.append(path)
    return written, kept


def lesson_copy(lesson: Path, place: Place, student: bool) -> bytes:
    """The notebook, with its links as `relink` makes them."""
    notebook = nbformat.read(lesson, 4)
    for cell in notebook.cells:
        if cell.cell_type == "markdown":
            cell.source = relink(cell.source, f"notebooks/{lesson.name}", place)
    return nbformat.writes(student_edition(notebook) if student else notebook).encode()


def _files(student: bool) -> Iterator[tuple[str, bytes]]:
    lessons = {f"notebooks/{path.name}": path for path in find_lessons()}
    pages = {name: path for name, path in _manual().items() if not (student and name == TEACHERS_PAGE)}
    places = {name: path.name for name, path in lessons.items()}
    places |= {name: f"{MANUAL}/{name.removeprefix('docs/')}" for name in pages}
    for name, path in lessons.items():
        yield places[name], lesson_copy(path, places.get, student)
    for name, path in pages.items():
        content = path.read_bytes()
        yield places[name], relink(content.decode(), name, places.get).encode() if path.suffix == ".md" else content


def _manual() -> dict[str, Path]:
    """Its pages and pictures, by their paths in the repository."""
    docs = shipped("docs")
    paths = sorted(path for path in docs.rglob("*") if path.suffix in (".md", ".png", ".html"))
    pages = {f"docs/{path.relative_to(docs).as_posix()}": path for path in paths}
    return pages | {"data/README.md": shipped("data") / "README.md"}
