"""A job's folder: its files, and the receipt that vouches for them."""

import re
from contextlib import suppress
from pathlib import Path

from fshelpers.report.folder import MODEL, RECORDABLE, STUDY, check_folder, study_record
from fshelpers.report.outputs import IsOurs, latest, refuse_to_replace, replace_files, restore
from fshelpers.report.ownership import Record, content_hash, head_of, is_executed_notebook

RECEIPT = "done.txt"
ERROR = "error.txt"
TRACEBACK = "traceback.txt"


class JobFolder:
    """The results of a report, or of the named `lesson`, at `path`.

    The receipt's first line is the job's fingerprint: a hash of all that the result depends on. Each other line has a
    file's name and, after a tab, its hash. So a job is run again exactly when it was cut short, has changed, or has
    lost a file.
    """

    def __init__(self, path: Path, lesson: str | None) -> None:
        self._path = path
        self._lesson = lesson

    def is_done(self, fingerprint: str) -> bool:
        """Whether the folder holds every file of the job with this fingerprint."""
        found, hashes = self._receipt()
        is_ours = self._record().is_ours
        return found == fingerprint and all(latest(self._path / name, is_ours).is_file() for name in hashes)

    def latest(self, name: str) -> Path:
        """The file of that name, or the substitute that stands in for it."""
        return latest(self._path / name, self._record().is_ours)

    def restore(self) -> None:
        """Try again to put each substitute in its place."""
        record = self._record()
        for name in record.hashes:
            restore(self._path / name, record.is_ours)

    def check(self) -> None:
        """Raise if the job might have to replace a file that is not its own."""
        record = self._record()
        names = [] if self._lesson is None else [f"{self._lesson}.ipynb", f"{self._lesson}.html"]
        refuse_to_replace([self._path / name for name in [RECEIPT, *names]], record.is_ours)
        if self._lesson is None:
            check_folder(record)

    def store(self, fingerprint: str, files: dict[str, bytes]) -> None:
        """Replace the earlier result, and remove what an earlier failure left."""
        files = _with_safe_names(files)
        receipt = "\n".join([fingerprint, *(f"{name}\t{content_hash(content)}" for name, content in files.items())])
        record = self._record()
        essential = (RECEIPT, STUDY, MODEL)
        replace_files(self._path, {RECEIPT: receipt.encode(), **files}, record.hashes, record.is_ours, essential)
        if (self._path / "failed").is_dir():
            self.store_failure({})

    def store_failure(self, files: dict[str, bytes]) -> None:
        """A failure's files go into a subfolder, so that an earlier result stays whole."""
        folder = self._path / "failed"
        notebook = f"{self._lesson or 'failed'}.ipynb"
        record = Record(folder, {}, {f"{ERROR}|{TRACEBACK}": Path.is_file, re.escape(notebook): is_executed_notebook})
        replace_files(folder, _with_safe_names(files), [ERROR, TRACEBACK, notebook], record.is_ours)
        with suppress(OSError):
            folder.rmdir()  # only if it is empty

    def _receipt(self) -> tuple[str, dict[str, str | None]]:
        """The fingerprint and the files' hashes. Receipts of earlier releases have names only."""
        path = self._path / RECEIPT
        lines = path.read_text(encoding="utf-8").splitlines() if path.is_file() and _is_receipt(path) else []
        files = (line.partition("\t") for line in lines[1:])
        return "".join(lines[:1]), {name: recorded or None for name, _, recorded in files if RECORDABLE.fullmatch(name)}

    def _record(self) -> Record:
        study = study_record(self._path)
        forms: dict[str, IsOurs] = {RECEIPT: _is_receipt, **study.forms}
        if self._lesson is not None:
            forms[f"{self._lesson}.ipynb"] = is_executed_notebook
            forms[f"{self._lesson}.html"] = lambda path: b"jp-" in head_of(path)  # the classes of JupyterLab's export
        return Record(self._path, {**self._receipt()[1], **study.hashes}, forms)


def _is_receipt(path: Path) -> bool:
    """An earlier release emptied the receipt while it wrote a job's files."""
    return bool(re.match(rb"\Z|\S+( [0-9a-f]{64})+(\r?\n|\Z)", head_of(path)))


def _with_safe_names(files: dict[str, bytes]) -> dict[str, bytes]:
    """The names come from a worker, and must not lead out of the folder."""
    return {name if RECORDABLE.fullmatch(name) else Path(name).name: content for name, content in files.items()}
