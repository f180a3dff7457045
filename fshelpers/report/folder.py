"""Which files of a folder belong to a study, and how one study takes the place of another."""

import json
import re
from collections.abc import Iterable, Mapping
from pathlib import Path

from fshelpers.report.outputs import IsOurs, refuse_to_replace, replace_files
from fshelpers.report.ownership import (
    Record,
    content_hash,
    csv_header,
    file_hash,
    head_of,
    json_object,
    papermill_record,
)

STUDY = "study.json"
MODEL = "model.npz"
PAGE = "report.html"
NOTEBOOK = "report.ipynb"
FAILED = "failed.ipynb"
FILES = (NOTEBOOK, PAGE, "features.csv", "summary.json", STUDY)
SUBFOLDERS = ("figures", "tables")
TABLES = (
    *("participants", "sample_size", "calibration_fit", "subgroups", "covariates"),
    *("cohort_participants", "cohort_calibration_fit"),
    *("scores", "columns", "contributions", "panels", "budgets", "alternatives", "substitutes", "profiles", "effects"),
    *("confusion", "curves", "calibration", "residuals", "errors", "risk_groups", "at_risk"),
    *("decision", "coverage", "at_horizon", "risk_summary", "risk_calibration", "proportional_hazards"),
    *("formula", "points"),
)
FIGURES = (
    "learning_curve",
    *("contributions", "panels", "costs", "stability", r"feature_\d\d", "roc", "precision_recall", "calibration"),
    *("confusion", "agreement", "residuals", "errors", "risk_groups", "risk_calibration"),
    *("gains", "lift", "net_benefit", r"curve_\d\d"),
)
# The figures and tables that a study may write, whatever its target and its verdict.
OPTIONAL = re.compile(rf"figures/({'|'.join(FIGURES)})\.svg|tables/({'|'.join(TABLES)})\.csv")
# A record is believed for no other names, so a study.json cannot point outside its folder.
RECORDABLE = re.compile(r"\w+\.\w+|figures/\w+\.svg|tables/\w+\.csv")


def write_study(folder: Path, files: Mapping[str, bytes], inputs: Iterable[str | Path]) -> None:
    """Replace the study in `folder`, if any, by these files. Their hashes are recorded in study.json, one of them."""
    others = {name: content for name, content in files.items() if name != STUDY}
    hashes = {name: content_hash(others[name]) for name in sorted(others)}
    stored = json.dumps(json.loads(files[STUDY]) | {"files": hashes}).encode()
    record = study_record(folder)
    earlier = [*record.hashes, NOTEBOOK, FAILED]
    refuse_inputs(folder, [*files, *earlier], inputs)
    replace_files(folder, {STUDY: stored, **others}, earlier, record.is_ours, essential=(STUDY, MODEL))


def check_folder(record: Record, inputs: Iterable[str | Path] = ()) -> None:
    """Raise, before a study is made, if it might have to replace a file that is not its own."""
    folder = record.folder
    present = [f"{part}/{path.name}" for part in SUBFOLDERS for path in sorted((folder / part).glob("*"))]
    names = [*FILES, MODEL, *filter(OPTIONAL.fullmatch, present)]
    refuse_inputs(folder, [*names, *record.hashes], inputs)
    in_the_way = [name for name in SUBFOLDERS if not (folder / name).is_dir()]
    refuse_to_replace([folder / name for name in [*names, *in_the_way]], record.is_ours)


def refuse_inputs(folder: Path, names: Iterable[str], inputs: Iterable[str | Path]) -> None:
    """Raise if one of these files in `folder` is among the `inputs`."""
    read = {Path(path).resolve() for path in inputs}
    if clash := [name for name in names if (folder / name).resolve() in read]:
        raise ValueError(f"The report would overwrite its own input, {clash[0]}. Choose another folder (--out).")


def study_record(folder: Path) -> Record:
    """What the study in `folder` wrote. Format 1 lists names without hashes, and the first release lists nothing."""
    stored = json_object(folder / STUDY)
    listed = stored.get("files") if "findings" in stored else None
    hashes = listed if isinstance(listed, dict) else dict.fromkeys(listed or ())
    hashes = {name: recorded for name, recorded in hashes.items() if RECORDABLE.fullmatch(name)}
    forms: dict[str, IsOurs] = {
        STUDY: lambda path: {"format", "findings", "model"} <= set(json_object(path)),
        "summary.json": _is_summary,
        "features.csv": _is_features,
        PAGE: _is_page,
        f"{NOTEBOOK}|{FAILED}": is_report_notebook,
    }
    if MODEL in hashes:
        forms[MODEL] = lambda path: file_hash(path) == (stored.get("model") or {}).get("sha256")
    forms |= {name: _is_figure for name in hashes if name.startswith("figures/")}
    forms |= {name: lambda path: bool(csv_header(path)) for name in hashes if name.startswith("tables/")}
    return Record(folder, hashes, forms)


def is_report_notebook(path: Path) -> bool:
    """Whether ``fshelpers report`` executed this notebook."""
    return {"dataset", "reading", "n_jobs"} <= set(papermill_record(path).get("parameters", ()))


def _is_summary(path: Path) -> bool:
    return {"verdict", "selected", "target", "metric", "score", "interval", "warnings"} <= set(json_object(path))


def _is_features(path: Path) -> bool:
    return csv_header(path) == ["feature", "rank", "kept", "frequency", "information", "reason"]


def _is_page(path: Path) -> bool:
    return bool(re.search(rb"'unsafe-inline'\">\s*<title>Which (features|columns) predict ", head_of(path)))


def _is_figure(path: Path) -> bool:
    """matplotlib names itself and the date in a figure unless it is told not to, as a study does."""
    head = head_of(path)
    return b'<g id="figure_1">' in head and b"<dc:date>" not in head
