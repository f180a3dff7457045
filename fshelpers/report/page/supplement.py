"""The tables on participants, calibration and subgroups, as text that a template only has to lay out."""

from collections.abc import Callable, Iterable
from functools import partial
from math import isfinite
from typing import Any

import pandas as pd

from fshelpers.report.findings import Findings
from fshelpers.report.numbers import amount, in_metric, percent, plain_number


def participant_rows(found: Findings) -> list[tuple[str, list[tuple[str, int]]]]:
    """For each column and each cohort, its summary and its number of missing values."""
    cohorts = [found.tables[name] for name in ("participants", "cohort_participants") if name in found.tables]
    return [
        (name, [_summary(cohort[cohort["column"] == name]) for cohort in cohorts])
        for name in cohorts[0]["column"].unique()
    ]


def _summary(rows: pd.DataFrame) -> tuple[str, int]:
    if rows.empty:
        return "", 0
    first = rows.iloc[0]
    if isfinite(first["median"]):
        median, low, high = map(plain_number, first[["median", "lower_quartile", "upper_quartile"]])
        return f"{median} ({low} to {high})", first["missing"]
    levels = [f"{row.level}: {row.rows:,} ({percent(row.share)})" for row in rows.dropna(subset="share").itertuples()]
    return "; ".join(levels) or "too few values to show", first["missing"]


def calibration_rows(found: Findings) -> list[tuple[str, list[tuple[str, str]]]]:
    """For each measure and each cohort, its value and its interval."""
    names = [name for name in ("calibration_fit", "cohort_calibration_fit") if name in found.tables]
    cohorts = [found.tables[name].set_index("measure") for name in names]
    measures = dict.fromkeys(measure for cohort in cohorts for measure in cohort.index)
    return [
        (measure, [_with_ends(cohort.reindex([measure]).iloc[0], _format_of(found, measure)) for cohort in cohorts])
        for measure in measures
    ]


def _format_of(found: Findings, measure: str) -> Callable[[float], str]:
    if measure == "intercept" and found.setting.task == "regress":
        return lambda value: amount(value, found.setting.unit, digits=2)
    return _two_places


def _two_places(value: float) -> str:
    return f"{value:z.2f}".replace("-", "−")


def _with_ends(numbers: Iterable[float], shown: Callable[[float], str]) -> tuple[str, str]:
    value, low, high = numbers
    return (shown(value), f"{shown(low)} to {shown(high)}") if isfinite(value + low + high) else ("unknown", "")


def subgroup_rows(found: Findings) -> list[tuple[str, list[dict[str, Any]]]]:
    """For each column, the cells of each of its groups."""
    setting, columns = found.setting, []
    level = (lambda value: amount(value, setting.unit)) if setting.task == "regress" else percent
    for name, groups in found.tables["subgroups"].groupby("column", sort=False):
        rows = []
        for row in groups.dropna(axis=1, how="all").to_dict("records"):
            cells = {"group": row["group"], "rows": row["rows"]}
            for key, ends in (("score", ("low", "high")), ("left_out", ("left_out_low", "left_out_high"))):
                if key in row or key == "score":
                    numbers = [row.get(part, float("nan")) for part in (key, *ends)]
                    cells[key] = _with_ends(numbers, partial(in_metric, metric=row["metric"]))
            if "slope" in row:
                cells["slope"] = _with_ends([row["slope"], row["slope_low"], row["slope_high"]], _two_places)
            if "predicted" in row:
                observed = row.get("observed", float("nan"))
                cells["observed"] = level(observed) if isfinite(observed) else "unknown"
                cells["predicted"] = level(row["predicted"])
            rows.append(cells)
        columns.append((name, rows))
    return columns
