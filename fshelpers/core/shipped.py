"""Where the tables, the manual and the lessons lie."""

from pathlib import Path
from typing import Literal

_PACKAGE = Path(__file__).resolve().parents[1]


def shipped(folder: Literal["data", "docs", "notebooks"]) -> Path:
    """A wheel carries the folder inside the package; a checkout has it at the top level."""
    inside = _PACKAGE / "shipped" / folder
    return inside if inside.is_dir() else _PACKAGE.parent / folder
