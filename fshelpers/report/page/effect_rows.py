"""The table of effects as rows that a template only has to lay out."""

from collections.abc import Hashable
from math import floor, isnan, log10
from typing import Any

import pandas as pd

from fshelpers.core.messages import some_of
from fshelpers.evaluation.effects.contrasts import OTHER
from fshelpers.report.effects import TOO_FEW
from fshelpers.report.findings import Findings
from fshelpers.report.numbers import amount, plain_number, with_unit

MOST_ROWS_A_FEATURE = 5
MOST_OPEN = 40
MOST_MEMBERS = 3


def effect_rows(found: Findings) -> tuple[list[dict[str, Any]], list[dict[str, Any]]]:
    """The effects to show, and those to fold away, so that one feature's many levels do not crowd out the others."""
    table = found.tables["effects"]
    table = table[(table["note"] != TOO_FEW) | ~table["feature"].duplicated()]
    shown = table.groupby("feature").cumcount() < MOST_ROWS_A_FEATURE
    shown &= shown.cumsum() <= MOST_OPEN
    return _as_text(table[shown], found), _as_text(table[~shown], found)


def covariate_rows(found: Findings) -> list[dict[str, Any]]:
    """Those of the covariates, which have no q-values."""
    return _as_text(found.tables["covariates"], found) if "covariates" in found.tables else []


def _as_text(table: pd.DataFrame, found: Findings) -> list[dict[str, Any]]:
    """A feature's name and q-values stand in the first of its rows only."""
    rows = []
    for row, is_first in zip(table.fillna({"note": ""}).itertuples(), ~table["feature"].duplicated(), strict=True):
        level = _levels(row) if _is_given(row.level) else _step(row, found)
        estimate, low, high = _effect_texts(row)
        shown = {
            "feature": row.feature if is_first else "",
            "contrast": f"{level}; {row.outcome}"
            if found.setting.positive is None and _is_given(row.outcome)
            else level,
            "estimate": estimate,
            "interval": f"{low} to {high}",
            "note": row.note,
            "reversed": getattr(row, "reversed", False) is True,
        }
        if is_first and "q_adds" in table:
            shown |= {"related": _q_text(row.q_related), "adds": _q_text(row.q_adds)}
            if row.q_cluster < row.q_adds:
                shown |= {
                    "cluster": _q_text(row.q_cluster),
                    "members": some_of(getattr(row, "cluster", []), MOST_MEMBERS),
                }
        rows.append(shown)
    return rows


def _levels(row: Any) -> str:
    """Elsewhere on the page, "(other)" is whatever a figure or a table has no room for."""
    return " against ".join("the rarest levels" if one == OTHER else str(one) for one in (row.level, row.reference))


def _step(row: Any, found: Findings) -> str:
    """A stored study may have no steps, and then its effects are for one unit."""
    step = getattr(row, "step", 1.0)
    if isnan(step):
        return ""
    return f"for {with_unit(plain_number(step), found.setting.units.get(row.feature, ''))} more"


def _is_given(label: Hashable) -> bool:
    return not pd.isna(label) and label != ""


def _effect_texts(row: Any) -> list[str]:
    """The estimate and its ends. A ratio near 1 gets the digits that show how it differs from 1."""
    if isnan(row.estimate):
        return ["none", "", ""]
    distance = max(abs(row.low - 1), abs(row.high - 1))
    digits = 2 - floor(log10(distance)) if row.measure != "slope" and 1e-9 < distance < 0.1 else 3
    return [amount(value, digits=digits) for value in (row.estimate, row.low, row.high)]


def _q_text(q: float) -> str:
    return "untested" if isnan(q) else "<0.001" if q < 0.001 else amount(q, digits=2)
