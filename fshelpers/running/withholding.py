"""A run's notebook and messages as they may be handed over: without the analyst's paths, or cells of the table."""

import re
from collections.abc import Iterable
from pathlib import PurePosixPath, PureWindowsPath
from typing import Any

import nbformat
from nbformat import NotebookNode
from papermill.translators import PythonTranslator

from fshelpers.report.notes import without_cells

PRIVATE = "private"
FILES = ("dataset", "test", "costs")  # the parameters that may be paths
# The folders of an absolute path, up to its last name. It may follow a terminal's colour code.
_FOLDERS = re.compile(
    r"""(?:(?<![^\s'"(=])|(?<=\dm))(?:~?/|[A-Za-z]:\\+)(?:[^\s/\\'":]+(?: [^\s/\\'":]+){0,3}[/\\]+)+"""
)


def without_folders(value: Any) -> Any:
    """A path, or a list of them, with each absolute one cut down to its last name."""
    if isinstance(value, list):
        return [without_folders(path) for path in value]
    if not isinstance(value, str):
        return value
    is_absolute = value.startswith("~") or PurePosixPath(value).is_absolute() or PureWindowsPath(value).is_absolute()
    return PureWindowsPath(value).name if is_absolute else value


def without_paths(text: str) -> str:
    """A message or a traceback, with each absolute path cut down to its last name."""
    return _FOLDERS.sub("", text)


def error_to_hand_over(message: str, names: Iterable[str] = ()) -> str:
    """An error without paths or cells. It still quotes the `names`, and whatever it calls a column."""
    columns = re.findall(r"[Cc]olumn '([^']*)'", message)
    return without_cells(without_paths(message), {*names, *columns})


def traceback_to_hand_over(traceback: str) -> str:
    """The same for a traceback, whose indented lines are code and keep their quotes."""
    lines = traceback.split("\n")
    return "\n".join(without_paths(line) if line.startswith(" ") else error_to_hand_over(line) for line in lines)


def notebook_to_hand_over(notebook: NotebookNode) -> bytes:
    """The report's notebook without its private cell, its absolute paths, and what libraries printed on the way."""
    parameters = {name: value for name, value in notebook.metadata.papermill.parameters.items() if name != "out"}
    parameters |= {name: without_folders(parameters[name]) for name in FILES if name in parameters}
    if "join" in parameters.get("reading", {}):
        parameters["reading"] = parameters["reading"] | {"join": without_folders(parameters["reading"]["join"])}
    notebook.metadata.papermill.parameters = parameters
    notebook.cells = [cell for cell in notebook.cells if PRIVATE not in cell.metadata.get("tags", [])]
    for cell in notebook.cells:
        if "injected-parameters" in cell.metadata.get("tags", []):
            cell.source = PythonTranslator.codify(parameters)
        if cell.cell_type == "code":
            cell.outputs = [output for output in cell.outputs if output.output_type != "stream"]
        for output in cell.get("outputs", []):
            if output.output_type == "error":
                message, output.evalue = output.evalue, error_to_hand_over(output.evalue)
                output.traceback = [without_paths(line.replace(message, output.evalue)) for line in output.traceback]
    return f"{nbformat.writes(notebook)}\n".encode()
