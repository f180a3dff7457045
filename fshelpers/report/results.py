"""Opening a summary.json, with no more than the standard library."""

import json
from pathlib import Path
from typing import Any

FORMAT = 1


def read_summary(path: str | Path) -> dict[str, Any]:
    """A summary.json of this or any earlier release."""
    summary = json.loads(Path(path).read_text(encoding="utf-8"))
    if (found := summary.get("format")) != FORMAT:
        raise ValueError(f"{path} has the format {found!r}, and this release reads {FORMAT}. Upgrade fshelpers.")
    return summary
