"""Studies of format 1, which stored single rows. They open with all that they hold, and are saved without the rows."""

import ast
import re
from dataclasses import dataclass, fields, replace
from pathlib import PureWindowsPath
from typing import Any

import numpy as np
import pandas as pd

from fshelpers.core.disclosure import LEAST_ROWS
from fshelpers.report.aggregates import QUARTILES, outward
from fshelpers.report.effects import without_single_rows
from fshelpers.report.findings import Findings
from fshelpers.report.residuals import residual_tables
from fshelpers.report.risk_groups import risk_tables
from fshelpers.report.row_groups import range_name

_ABSOLUTE_PATH = re.compile(r"""(['"])(?:/|~|[A-Za-z]:[\\/]|\\\\).*?(?<!\\)\1""")


@dataclass(frozen=True, repr=False, eq=False)
class Format1Findings(Findings):
    """Findings that may still describe single rows."""


def opened(found: Findings) -> Format1Findings:
    """The findings, with their samples of rows summed up as the figures need them."""
    tables = dict(found.tables)
    if "residuals" in tables:
        tables |= residual_tables(tables.pop("residuals").assign(weight=1.0))
    if "risks" in tables:
        tables |= risk_tables(tables.pop("risks"))
    return Format1Findings(**_values(replace(found, tables=tables)))


def to_hand_over(found: Findings) -> Findings:
    """Findings of either format, as format 2 may store them."""
    if not isinstance(found, Format1Findings):
        return found
    traps = [replace(trap, message=_without_outliers(trap.message)) for trap in found.traps]
    found = Findings(**_values(found))
    found = replace(found, tables=_tables(found), in_units=_in_units(found.in_units), traps=traps)
    if found.test is not None:
        notes = [re.sub(r"(?<=training range) of \S+ to \S+", "", note) for note in found.test.notes]
        found = replace(found, test=replace(found.test, notes=notes))
    return replace(found, recipe=found.recipe and re.sub(r"(?m)^data = .*", _without_folders, found.recipe))


def _values(found: Findings) -> dict[str, Any]:
    return {field.name: getattr(found, field.name) for field in fields(found)}


def _without_outliers(message: str) -> str:
    return re.sub(r"(?s)(beyond all its other values, in .*?): .*?(\. Check them)", r"\1\2", message)


def _without_folders(line: re.Match[str]) -> str:
    return _ABSOLUTE_PATH.sub(lambda path: repr(PureWindowsPath(ast.literal_eval(path[0])).name), line[0])


def _in_units(facts: dict[str, float]) -> dict[str, float]:
    facts = dict(facts)
    if "largest" in facts:
        facts["largest"] = outward(facts["median"], facts["largest"])[1]
    return facts | {name: float(f"{facts[name]:.2g}") for name in ("median", "relative_error") if name in facts}


def _tables(found: Findings) -> dict[str, pd.DataFrame]:
    tables, counts = dict(found.tables), found.setting.class_counts
    if "profiles" not in tables:
        return tables
    rare = [label for label, count in counts.items() if count < LEAST_ROWS]
    for name in {"confusion", "curves", "calibration"} & set(tables):
        labels = tables[name].filter(["class", "truth", "prediction"])
        tables[name] = tables[name][~labels.isin(rare).any(axis=1)]
    if "curves" in tables and len(tables["curves"]):
        curves = tables["curves"].groupby("class", sort=False)
        tables["curves"] = pd.concat([_thinned(curve, counts[str(label)], counts) for label, curve in curves])
        tables["calibration"] = tables["calibration"].query(f"rows >= {LEAST_ROWS}")
    profiles = tables["profiles"].query(f"rows >= {LEAST_ROWS}")
    if len(counts) > 2:
        profiles = profiles[~profiles["class"].isin(rare)]
    tables["profiles"] = _rounded(profiles, found.setting.task)
    # Only the profiles say how many rows a level has, so a level that they lack counts as rare.
    effects = tables["effects"]
    common = set(zip(profiles["feature"], profiles["group"], strict=True))
    is_rare = [pd.notna(row.level) and (row.feature, str(row.level)) not in common for row in effects.itertuples()]
    tables["effects"] = without_single_rows(effects, pd.Series(is_rare, dtype=bool), counts)
    of_classes = ("confusion", "curves", "calibration")
    return {name: table for name, table in tables.items() if len(table) or name not in of_classes}


def _thinned(curve: pd.DataFrame, cases: int, counts: dict[str, int]) -> pd.DataFrame:
    """The points that are at least five rows apart, with rounded thresholds."""
    total = sum(counts.values())
    flagged = (curve["sensitivity"] * cases + curve["false_positive_rate"] * (total - cases)).to_numpy()
    kept = [0]
    for position, rows in enumerate(flagged):
        if flagged[kept[-1]] + LEAST_ROWS <= rows <= total - LEAST_ROWS:
            kept.append(position)
    return curve.iloc[[*kept, -1]].round({"threshold": 2})


def _rounded(profiles: pd.DataFrame, task: str) -> pd.DataFrame:
    """The profiles with round numbers for their ranges, medians and quartiles."""
    records = profiles.to_dict("records")
    for record in records:
        if task == "regress":
            record.update(zip(QUARTILES, outward(*(record[name] for name in QUARTILES)), strict=True))
        ends = record["group"].split(" to ")
        if len(ends) == 2 and not np.isnan(record["middle"]):
            low, high = outward(*(float(end.replace("−", "-").replace(",", "")) for end in ends))
            record["group"] = range_name(low, high)
            record["middle"] = sum(outward(*(record["middle"] + side * (high - low) / 4 for side in (-1, 1)))) / 2
        elif len(ends) == 2 and all(re.match(r"\d{4}-\d\d-\d\d", end) for end in ends):
            record["group"] = " to ".join(end[:7] for end in ends)
    return pd.DataFrame(records, columns=profiles.columns)
