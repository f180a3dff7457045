"""A study as the two files that programs read: summary.json and features.csv."""

import json
from math import isfinite, nan
from typing import Any

from fshelpers.models.fold import ALL_COLUMNS, GUESSING
from fshelpers.report.findings import SELECTION, Cohort, Findings
from fshelpers.report.results import FORMAT
from fshelpers.report.sentences import in_brief
from fshelpers.report.sureness import rows_needed
from fshelpers.report.tables import csv_bytes
from fshelpers.report.verdict import Score


def summarise(found: Findings) -> dict[str, Any]:
    """The contents of summary.json, as `docs/report.md` describes them. Nothing in it depends on the clock."""
    setting, test, without = found.setting, found.test, found.without
    panels = found.tables["panels"].to_dict("records") if "panels" in found.tables else []
    return {
        "format": FORMAT,
        "verdict": found.verdict.kind,
        "confirmed": found.verdict.confirmed,
        "too_little_evidence": found.verdict.too_little_evidence,
        "in_brief": in_brief(found),
        "selected": list(found.selected),
        "target": setting.target,
        "task": setting.task,
        "metric": setting.metric,
        **_scored(found.score()),
        "score_all_columns": _number(found.score(ALL_COLUMNS).score),
        "score_guessing": _number(found.score(GUESSING).score),
        "gain": _scored(found.gain),
        "stability": _number(found.scores.loc[SELECTION, "stability"]),
        "panels": [_panel(row) for row in panels],
        "test": test and {"name": test.name, "rows": test.rows, **_scored(test.score), **_beyond_covariates(test)},
        "without": without and {"columns": without.suspects, "selected": without.selected, **_scored(without.score)},
        "model": found.model or None,
        "plain_model": _plain_model(found),
        "threshold": found.threshold,
        "rule": _rule(found),
        "prevalence": setting.prevalence,
        "coverage": _number(found.in_units.get("coverage", nan)),
        "calibration": _measures(found, "calibration_fit") or None,
        "rows_needed": rows_needed(found),
        "horizon": setting.horizon,
        "at_horizon": _measures(found, "at_horizon") or None,
        "warnings": [trap.to_dict() for trap in found.traps],
        "shortcuts": setting.shortcuts,
        "groups": setting.groups,
        "time": setting.time,
        "event": setting.event,
        "entry": setting.entry,
        "weights": setting.weights,
        "positive": setting.positive,
        "adjust": setting.adjust,
        "max_features": setting.max_features,
        "max_cost": setting.max_cost,
        "cost": next((row.get("cost") for row in panels if row["recommended"]), None),
        "recipe": found.recipe,
        "seed": setting.seed,
        "versions": setting.versions,
        "input": {"name": setting.name, "sha256": setting.digest, "rows": setting.rows},
    }


def result_files(found: Findings) -> dict[str, bytes]:
    """features.csv and summary.json."""
    summary = json.dumps(summarise(found), indent=2, allow_nan=False) + "\n"
    return {"features.csv": csv_bytes(found.tables["features"]), "summary.json": summary.encode()}


def _beyond_covariates(test: Cohort) -> dict[str, Any]:
    scores = {"covariates": test.covariates, "gain": test.gain}
    return {name: _scored(score) for name, score in scores.items() if score is not None}


def _plain_model(found: Findings) -> dict[str, Any] | None:
    if found.plain_score is None:
        return None
    return {"model": found.plain_family} | _scored(found.plain_score)


def _rule(found: Findings) -> dict[str, Any] | None:
    if found.threshold is None:
        return None
    rule = {"kind": found.setting.rule, "value": found.setting.rule_value, "threshold": found.threshold}
    return rule | _measures(found, "decision")


def _measures(found: Findings, table: str) -> dict[str, Any]:
    rows = found.tables[table].itertuples() if table in found.tables else []
    return {row.measure.lower().replace(" ", "_"): _scored(Score(row.value, row.low, row.high)) for row in rows}


def _panel(row: dict[str, Any]) -> dict[str, Any]:
    named = {key: row[key] for key in ("size", "features", "cost") if key in row}
    return named | _scored(Score(row["score"], row["low"], row["high"]))


def _scored(score: Score) -> dict[str, Any]:
    return {"score": _number(score.score), "interval": [_number(score.low), _number(score.high)]}


def _number(value: float) -> float | None:
    return round(float(value), 6) if isfinite(value) else None
