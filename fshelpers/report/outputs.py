"""Writing results, so that none is half written and no file of the user's is replaced or removed.

Each function takes `is_ours`, which says of an existing file whether fshelpers wrote it. `ownership` has such tests.
"""

import logging
import os
import re
from collections.abc import Callable, Collection, Iterable, Mapping
from contextlib import ExitStack, suppress
from functools import cache
from pathlib import Path

from fshelpers.core.messages import listed
from fshelpers.report.scratch import scratch_folder

IsOurs = Callable[[Path], bool]
MOST_SUBSTITUTES = 9


def refuse_to_replace(paths: Iterable[Path], is_ours: IsOurs) -> None:
    """Raise if there is something at one of these paths that fshelpers did not write."""
    foreign = [path for path in paths if not _is_available(path, is_ours)]
    if foreign:
        others = f" The same holds for {listed(path.name for path in foreign[1:])}." if foreign[1:] else ""
        raise ValueError(
            f"{foreign[0]} was not written by this fshelpers command, or has been changed since, so fshelpers will "
            f"not overwrite it.{others} Move it away, or choose another place for the results (--out)."
        )


def check_writable(folder: Path) -> None:
    """Make the folder, and fail now if nothing can be written there."""
    folder.mkdir(parents=True, exist_ok=True)
    with scratch_folder(folder):
        pass


def write_output(path: Path, content: bytes | str, is_ours: IsOurs) -> Path:
    """Write the whole file or nothing, and return where it went, as `move_output` does. Text is UTF-8."""
    path.parent.mkdir(parents=True, exist_ok=True)
    with scratch_folder(path.parent) as folder:
        draft = folder / path.name
        draft.write_bytes(content.encode() if isinstance(content, str) else content)
        return move_output(draft, path, is_ours)


def move_output(draft: Path, path: Path, is_ours: IsOurs) -> Path:
    """Move a finished file to `path`, and return where it went.

    Where `path` cannot be replaced, as when Excel has it open or it is the user's, ``name.csv`` goes beside it as
    ``name (new 1).csv``, with a warning. Such a substitute is removed when a later result arrives.
    """
    place = _move_to_first(draft, [place for place in _places(path) if _is_available(place, is_ours)], path)
    for outdated in set(_substitutes(path, is_ours)) - {place}:
        with suppress(OSError):
            outdated.unlink()
    if place != path:
        _warn_once(path.resolve(), place.name)
    return place


def replace_files(
    folder: Path, files: Mapping[str, bytes], earlier: Iterable[str], is_ours: IsOurs, essential: Collection[str] = ()
) -> None:
    """Put `files` in the place of the `earlier` ones: all of them or, after any error, none.

    Every old file leaves before a new one arrives, so even a killed process leaves no mixture of the two. The first
    of `files` leaves last and arrives first, and so can vouch for the others. A file that another program holds open
    gets a substitute, as in `move_output`, unless it is `essential`.
    """
    refuse_to_replace([folder / name for name in files], is_ours)
    names = dict.fromkeys([*files, *earlier])
    old = [place for name in names for place in _places(folder / name) if _is_own_file(place, is_ours)]
    folder.mkdir(parents=True, exist_ok=True)
    places = {}
    with scratch_folder(folder) as scratch, ExitStack() as undo:
        drafts = {name: scratch / f"new-{number}" for number, name in enumerate(files)}
        for name, draft in drafts.items():
            draft.write_bytes(files[name])
        for number, path in enumerate(reversed(old)):
            backup = scratch / f"old-{number}"
            undo.callback(_move_back, backup, path)
            try:
                os.replace(path, backup)
            except PermissionError:
                if path.relative_to(folder).as_posix() in essential:
                    raise
        for name, draft in drafts.items():
            path = folder / name
            if not path.parent.is_dir():
                path.parent.mkdir()
                undo.callback(path.parent.rmdir)
            vacant = [place for place in _places(path) if not os.path.lexists(place)][:1]
            for place in vacant:
                undo.callback(place.unlink, missing_ok=True)
            places[path] = _move_to_first(draft, vacant, path)
        undo.pop_all()
    for path, place in places.items():
        if place != path:
            _warn_once(path.resolve(), place.name)


def latest(path: Path, is_ours: IsOurs) -> Path:
    """The file that holds the last result for `path`: itself, or the substitute that had to stand in for it."""
    return max(_substitutes(path, is_ours), key=lambda file: file.stat().st_mtime_ns, default=path)


def restore(path: Path, is_ours: IsOurs) -> None:
    """If a substitute stands in for `path`, try again to put it in its place."""
    if (substitute := latest(path, is_ours)) != path:
        move_output(substitute, path, is_ours)


def original_of(path: Path) -> Path:
    """The path for which this one would be a substitute, or else itself."""
    return path.with_stem(re.sub(r"(?<=.) \(new \d\)$", "", path.stem))


def spare_places(path: Path) -> list[Path]:
    """The paths that a substitute for this one may have."""
    return [path.with_stem(f"{path.stem} (new {number})") for number in range(1, MOST_SUBSTITUTES + 1)]


def _places(path: Path) -> list[Path]:
    return [path, *spare_places(path)]


def _substitutes(path: Path, is_ours: IsOurs) -> list[Path]:
    return [place for place in spare_places(path) if _is_own_file(place, is_ours)]


def _is_own_file(path: Path, is_ours: IsOurs) -> bool:
    """fshelpers makes no links, so a link is the user's, whatever it leads to."""
    return path.is_file() and not path.is_symlink() and is_ours(path)


def _is_available(path: Path, is_ours: IsOurs) -> bool:
    return not os.path.lexists(path) or _is_own_file(path, is_ours)


def _move_to_first(draft: Path, places: list[Path], wanted: Path) -> Path:
    for place in places:
        with suppress(PermissionError):
            os.replace(draft, place)
            return place
    raise PermissionError(f"{wanted} cannot be written. Close any program that has it open, or choose another --out.")


def _move_back(backup: Path, path: Path) -> None:
    if backup.exists():
        backup.rename(path)


@cache
def _warn_once(path: Path, substitute: str) -> None:
    logging.getLogger("fshelpers").warning(
        f"Warning: {path} could not be replaced; is it your own, or open in another program? "
        f"The result is in {substitute!r}."
    )
