"""The relative links of a Markdown text, for a copy that lies somewhere else."""

import posixpath
import re
from collections.abc import Callable

_LINK = re.compile(r"\[(?P<text>[^\[\]]*)\]\((?P<path>(?![a-z]+:)[^)#\s]+\.\w+)(?P<anchor>#[^)\s]*)?\)")

Place = Callable[[str], str | None]


def relink(text: str, page: str, place: Place) -> str:
    """The `text` of `page`, with links that hold once every file has moved to its `place`.

    Paths are from the repository's root. A link to a file that has no place, and so is left out, becomes plain text.
    """
    new_folder = posixpath.dirname(place(page) or page)

    def moved(link: re.Match[str]) -> str:
        target = place(posixpath.normpath(posixpath.join(posixpath.dirname(page), link["path"])))
        if target is None:
            return link["text"]
        return f"[{link['text']}]({posixpath.relpath(target, new_folder or '.')}{link['anchor'] or ''})"

    return _LINK.sub(moved, text)
