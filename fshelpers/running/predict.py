"""`fshelpers predict`: a saved study's predictions for a new file, written as they are made."""

import re
from functools import partial
from pathlib import Path
from typing import Any

from fshelpers.datasets.files.options import as_list
from fshelpers.report.outputs import move_output, refuse_to_replace
from fshelpers.report.ownership import csv_header, file_hash
from fshelpers.report.result import Study
from fshelpers.report.scratch import scratch_folder
from fshelpers.report.tables import csv_bytes

AFTER_THE_PREDICTION = re.compile(r"probability_.*|low|high|risk_[\d.e+-]+|(reason|contribution)_\d", re.DOTALL)


def write_predictions(
    study: Study, source: str, out: Path, as_is: bool = False, reasons: bool = False, **reading: Any
) -> tuple[Path, int, list[str]]:
    """Write the whole CSV file or nothing. Return where it went, its number of rows, and what was new in them."""
    if out.is_dir() or out.suffix.lower() in (".xlsx", ".xls", ".parquet"):
        raise ValueError(f"Predictions are written as CSV, which {out} cannot be. Give --out a name such as new.csv.")
    if any(out.resolve() == Path(path).expanduser().resolve() for path in [source, *as_list(reading.get("join"))]):
        raise ValueError(f"The predictions would overwrite their own input, {out}. Choose another file with --out.")
    model = study.require_model()
    is_ours = partial(
        _holds_predictions, identifiers=model.reading.identifiers, training_hash=study.findings.setting.digest
    )
    refuse_to_replace([out], is_ours)
    out.parent.mkdir(parents=True, exist_ok=True)
    rows = 0
    notes: list[str] = []
    with scratch_folder(out.parent) as draft:
        with (draft / out.name).open("wb") as file:
            for predictions, notes_so_far in model.predict_in_parts(source, as_is, reasons, **reading):
                file.write(csv_bytes(predictions, continued=rows > 0))
                rows += len(predictions)
                notes = notes_so_far
        return move_output(draft / out.name, out, is_ours), rows, notes


def _holds_predictions(path: Path, identifiers: tuple[str, ...], training_hash: str) -> bool:
    """An empty file, such as ``mktemp`` makes, has nothing to lose. The training file may itself be predictions."""
    if not path.stat().st_size:
        return True
    columns = csv_header(path)
    while columns and AFTER_THE_PREDICTION.fullmatch(columns[-1]):
        columns.pop()
    leading = {name.removesuffix(" (input)").removeprefix("'") for name in columns[:-1]}
    return columns[-1:] == ["prediction"] and leading <= set(identifiers) and file_hash(path) != training_hash
