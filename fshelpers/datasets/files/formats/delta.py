"""Which Parquet files of a Delta Lake folder hold its current rows. Files with deleted rows stay in the folder."""

import json
from pathlib import Path
from urllib.parse import unquote


def delta_log(folder: Path) -> list[Path]:
    """The table's commits in order; none if the folder is no Delta table."""
    return sorted(file for file in (folder / "_delta_log").glob("*.json") if file.stem.isdecimal())


def current_files(folder: Path, files: list[Path]) -> list[Path]:
    """Those of the folder's `files` that its log has added and not removed; all of them if it has no log."""
    if not (folder / "_delta_log").is_dir():
        return files
    commits = delta_log(folder)
    if not commits or [int(commit.stem) for commit in commits] != list(range(len(commits))):
        raise _refusal(folder, "its log lacks some commits, so it is not known which rows were deleted")
    current: dict[Path, dict] = {}
    for commit in commits:
        actions = _actions(folder, commit)
        for removed in (action["remove"] for action in actions if action.get("remove")):
            current.pop(folder / unquote(removed["path"]), None)
        current |= {folder / unquote(action["add"]["path"]): action["add"] for action in actions if action.get("add")}
        for about in (action["metaData"] for action in actions if action.get("metaData")):
            if (about.get("configuration") or {}).get("delta.columnMapping.mode", "none") != "none":
                raise _refusal(folder, "it stores its columns under other names (column mapping)")
    if any(added.get("deletionVector") for added in current.values()):
        raise _refusal(folder, "it marks deleted rows inside its files (deletion vectors)")
    if absent := sorted(set(current) - set(files)):
        raise _refusal(folder, f"it lacks its file {absent[0].name}")
    if not current:
        raise ValueError(f"{folder.name} is a Delta Lake table without rows. Check the export.")
    return [file for file in files if file in current]


def _actions(folder: Path, commit: Path) -> list[dict]:
    try:
        return [json.loads(line) for line in commit.read_bytes().splitlines() if line.strip()]
    except ValueError:
        raise _refusal(folder, f"its commit {commit.name} is damaged") from None


def _refusal(folder: Path, cause: str) -> ValueError:
    return ValueError(
        f"{folder.name} is a Delta Lake table that cannot be read: {cause}. Export its current rows as Parquet or "
        "CSV, or pass deltalake.DeltaTable(path).to_pandas()."
    )
