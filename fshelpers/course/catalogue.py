"""Which lessons there are."""

from collections.abc import Sequence
from pathlib import Path

from fshelpers.core.shipped import shipped

# All that a notebook of the course says about itself. Anything more would change from run to run.
METADATA = {
    "kernelspec": {"name": "python3", "display_name": "Python 3", "language": "python"},
    "language_info": {"name": "python"},
}


def find_lessons(wanted: Sequence[str] = ()) -> list[Path]:
    """The notebooks that are named, or all. A name is a number, a part of a lesson's name, or a notebook's path."""
    lessons = sorted(shipped("notebooks").glob("[0-9]*.ipynb"))
    return list(dict.fromkeys(_find(name, lessons) for name in wanted)) or lessons


def _find(name: str, lessons: list[Path]) -> Path:
    if name.endswith(".ipynb") and Path(name).is_file():
        return Path(name)
    key = f"{int(name):02}_" if name.isdecimal() else name.lower()
    found = [path for path in lessons if key in path.name]
    if len(found) != 1:
        problem = f"{name!r} fits several lessons:" if found else f"There is no lesson {name!r}. The lessons are"
        raise ValueError(f"{problem} {', '.join(path.stem for path in found or lessons)}.")
    return found[0]
