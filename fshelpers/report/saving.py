"""A study's folder. What is opened again is JSON and plain arrays, so opening it runs no code from it."""

import hashlib
import json
import re
from collections.abc import Iterable
from dataclasses import asdict, fields, replace
from math import isfinite
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import numpy as np
import pandas as pd

from fshelpers.models.predictor import Predictor
from fshelpers.report.aggregates import DECILES, QUARTILES
from fshelpers.report.data_checks import Trap
from fshelpers.report.figures import Gallery
from fshelpers.report.findings import ALTERNATIVES, Cohort, Findings, Setting, WithoutSuspects
from fshelpers.report.folder import FILES, MODEL, PAGE, STUDY, write_study
from fshelpers.report.format_1 import Format1Findings, opened, to_hand_over
from fshelpers.report.model import Model
from fshelpers.report.ownership import json_object
from fshelpers.report.page import render_page
from fshelpers.report.summary import result_files
from fshelpers.report.tables import csv_bytes
from fshelpers.report.verdict import Score, Verdict

FORMAT = 2


def save_study(found: Findings, model: Model | None, gallery: Gallery, folder: Path, inputs: Iterable[str]) -> None:
    """Replace the study in `folder`, if any, whole or not at all. No file of the user's is touched."""
    if isinstance(found, Format1Findings):
        found = replace(to_hand_over(found), model_is_of_format_1=True)
        gallery = Gallery(found)
    files = result_files(found) | {PAGE: render_page(found, gallery).encode()}
    files |= {f"tables/{name}.csv": csv_bytes(table) for name, table in found.tables.items() if name != "features"}
    files |= {f"figures/{name}.svg": gallery.svg(name) for name in gallery.names}
    stored = {"format": FORMAT, "findings": _findings_as_values(found), "model": None}
    if model is not None and found.model_is_saved:
        with TemporaryDirectory() as scratch:
            model.predictor.save(Path(scratch) / MODEL)
            files[MODEL] = (Path(scratch) / MODEL).read_bytes()
        stored["model"] = _model_as_values(model, files[MODEL])
    files[STUDY] = json.dumps(_without_nan(stored), allow_nan=False).encode()
    write_study(folder, files, inputs)


def open_study(folder: Path) -> tuple[Findings, Model | None]:
    """The findings and the model of a saved study."""
    if not (folder / STUDY).is_file():
        raise ValueError(f"{folder} has no {STUDY}. {_why_no_study(folder)}.")
    try:
        stored = json.loads((folder / STUDY).read_bytes())
        version = stored["format"]
        found = _findings_from(stored["findings"]) if version in (1, FORMAT) else None
        if found is not None and version == 1:
            found = opened(found)
    except (ValueError, KeyError, TypeError, AttributeError) as error:
        raise ValueError(f"{folder / STUDY} is damaged ({error!r}). Copy it again, or run the report again.") from None
    if found is None:
        raise ValueError(f"{folder} has the format {version!r}; this release reads up to {FORMAT}. Upgrade fshelpers.")
    return found, stored["model"] and _model_from(stored["model"], folder / MODEL)


def _why_no_study(folder: Path) -> str:
    """Every release that saves a study also writes `in_brief` into its summary."""
    summary = json_object(folder / "summary.json")
    if "verdict" in summary and "in_brief" not in summary and not (folder / MODEL).exists():
        return "It is from a release that saved no model: run the report again"
    if any((folder / name).exists() for name in (*FILES, MODEL)):
        return "The report's folder is incomplete: copy the whole folder again, or run the report again"
    return "Name a report's folder"


def _findings_as_values(found: Findings) -> dict[str, Any]:
    values = {field.name: getattr(found, field.name) for field in fields(found) if field.name != "private"}
    values |= {name: values[name] and asdict(values[name]) for name in ("setting", "verdict", "test", "without")}
    values["cautions"] = [trap.to_dict() for trap in values.pop("traps")]
    values["tables"] = {name: table.to_dict("list") for name, table in found.tables.items()}
    return values


def _findings_from(values: dict[str, Any]) -> Findings:
    values = values | {
        "setting": Setting(**values["setting"]),
        "verdict": Verdict(**values["verdict"]),
        "in_units": _with_nan(values["in_units"]),
        "traps": [Trap(**trap) for trap in values["cautions"]],
        "tables": {name: _table_from(table) for name, table in values["tables"].items()},
    }
    del values["cautions"]  # the stored name of the traps
    if test := values["test"]:
        values["test"] = Cohort(**test | {"score": _score_from(test), "in_units": _with_nan(test["in_units"])})
    if other := values["without"]:
        values["without"] = WithoutSuspects(
            **other | {"score": _score_from(other), "verdict": Verdict(**other["verdict"])}
        )
    if not all(re.fullmatch(r"\w+", name) for name in values["tables"]):  # each becomes the name of a file
        raise ValueError("a table has a name that no study gives")
    values["tables"]["features"] = values["tables"]["features"].astype({"rank": "Int64"})
    if "substitutes" in (tables := values["tables"]) and "alternatives" not in tables:  # stored without their scores
        tables["alternatives"] = tables["substitutes"].reindex(columns=ALTERNATIVES).drop(columns="cost")
    values["tables"] = _with_spreads_renamed(tables, values["setting"].task)
    return Findings(**values)


def _with_spreads_renamed(tables: dict[str, pd.DataFrame], task: str) -> dict[str, pd.DataFrame]:
    """Some stored studies call quartiles, deciles and the edges of bars `low` and `high` too."""
    quartiles = dict(zip(("low", "high"), QUARTILES, strict=True))
    names = {
        "contributions": quartiles,
        "profiles": quartiles if task == "regress" else {},
        "residuals": quartiles | dict(zip(("lower", "higher"), DECILES, strict=True)),
        "errors": {"low": "from", "high": "to"},
    }
    return {name: table.rename(columns=names.get(name, {})) for name, table in tables.items()}


def _table_from(columns: dict[str, list]) -> pd.DataFrame:
    return pd.DataFrame({name: [np.nan if cell is None else cell for cell in cells] for name, cells in columns.items()})


def _score_from(values: dict[str, Any]) -> Score:
    return Score(*np.array(values["score"], dtype=float).tolist())


def _with_nan(values: dict[str, Any]) -> dict[str, float]:
    return {name: np.nan if value is None else value for name, value in values.items()}


def _model_as_values(model: Model, arrays: bytes) -> dict[str, Any]:
    return model.to_dict() | {"sha256": hashlib.sha256(arrays).hexdigest()}


def _model_from(values: dict[str, Any], file: Path) -> Model:
    if not file.is_file() or hashlib.sha256(file.read_bytes()).hexdigest() != values["sha256"]:
        raise ValueError(
            f"{file} is absent, damaged or from another study. Copy the whole folder, or run the report again."
        )
    return Model.from_dict(values, Predictor.load(file))


def _without_nan(value: Any) -> Any:
    """The same, as strict JSON has it: NumPy's scalars as Python's, and null for what is no number."""
    if isinstance(value, dict):
        return {key: _without_nan(part) for key, part in value.items()}
    if isinstance(value, list | tuple):
        return [_without_nan(part) for part in value]
    value = value.item() if isinstance(value, np.generic) else value
    return None if value is pd.NA or (isinstance(value, float) and not isfinite(value)) else value
