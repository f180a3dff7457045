"""Slopes, odds ratios and hazard ratios with their intervals."""

from typing import Any

import numpy as np
import pandas as pd
from scipy.stats import t as student

from fshelpers.core.design import Design
from fshelpers.core.target import Survival
from fshelpers.evaluation.effects.contrasts import Contrast, contrasts_of
from fshelpers.models.tasks import task_of
from fshelpers.models.unpenalised import fit_regression
from fshelpers.stats.regression import Dependence, independent_columns
from fshelpers.stats.regression.likelihoods import Multinomial

COLUMNS = ["position", "level", "reference", "outcome", "measure", "estimate", "low", "high", "direction", "note"]
ROWS_A_COEFFICIENT = 2
MOST_COEFFICIENTS = 1000

CONSTANT = "It has one value only."
ALIASED = "It is a combination of the covariates or of features above it, whose estimates include its effect."
SEPARATES = "It helps to separate the outcomes perfectly, so the ratio has no finite estimate."
NO_ROOM = "There are too few rows or events for a model of it."
ALONE = "so each feature has a model of its own, with the covariates but without the other features."


def estimate(design: Design, features: list[int], confidence: float) -> tuple[pd.DataFrame, list[str]]:
    """One row for each coefficient of the features, and notes on the model. The covariates are in it too."""
    covariates = [contrast for position in design.adjust for contrast in contrasts_of(design.table, position)]
    each = [contrasts_of(design.table, position) for position in features]
    together = [contrast for contrasts in each for contrast in contrasts]
    rows = _fit(design, covariates, together, confidence) if together else []
    notes = []
    if len(features) > 1 and all(np.isnan(row["estimate"]) for row in rows):
        causes = {
            NO_ROOM: "These features are too many for one model of these rows",
            SEPARATES: "Together these features separate the outcomes perfectly",
        }
        notes = [f"{cause}, {ALONE}" for note, cause in causes.items() if any(row["note"] == note for row in rows)]
    if notes:
        rows = [row for contrasts in each for row in _fit(design, covariates, contrasts, confidence)]
    table = pd.DataFrame(rows, columns=COLUMNS, dtype=object).assign(measure=task_of(design.target).effect)
    numbers = {"position": np.intp, "estimate": float, "low": float, "high": float, "direction": int}
    return table.astype(numbers), notes


def _fit(design: Design, covariates: list[Contrast], shown: list[Contrast], confidence: float) -> list[dict[str, Any]]:
    X = np.array([contrast.values for contrast in [*covariates, *shown]]).T
    if not _has_room(design, X.shape[1]):
        return [_row(contrast, None, NO_ROOM) for contrast in shown]
    varies = np.ptp(X, axis=0) > 0
    scales = np.where(varies, X.std(axis=0), np.inf)
    X = (X - X.mean(axis=0)) / scales
    held = independent_columns(X)
    fit = fit_regression(X[:, held], design)
    dependence = Dependence.of(design)
    is_plain = design.independent and design.weights is None
    covariance = fit.covariance if is_plain else fit.robust_covariance(dependence)
    degrees = fit.degrees if fit.is_linear else np.inf
    if not design.independent:
        degrees = dependence.degrees
    errors = np.sqrt(np.abs(np.diag(covariance))).reshape(fit.coefficients.shape)
    margins = student.ppf(0.5 + confidence / 2, degrees) * errors
    diverged = fit.diverged
    rows = []
    for column, contrast in enumerate(shown, start=len(covariates)):
        if not held[column]:
            rows.append(_row(contrast, None, ALIASED if varies[column] else CONSTANT))
            continue
        for output, outcome in enumerate(_outcomes(design, fit.likelihood)):
            spot = output, int(held[:column].sum())
            if diverged[spot]:
                rows.append(_row(contrast, outcome, SEPARATES) | {"direction": np.sign(fit.coefficients[spot])})
                continue
            ends = (fit.coefficients[spot] + np.array([0, -1, 1]) * margins[spot]) / scales[column]
            with np.errstate(over="ignore"):
                value, low, high = ends if fit.is_linear else np.exp(ends)
            found = {"estimate": value, "low": low, "high": high, "direction": np.sign(ends[0])}
            rows.append(_row(contrast, outcome, "") | found)
    return rows


def _has_room(design: Design, columns: int) -> bool:
    target = design.target
    outputs = len(np.unique(target.values)) - 1 if target.is_class else 1
    rows = target.event.sum() if isinstance(target, Survival) else design.n_rows
    return target.varies and ROWS_A_COEFFICIENT * columns <= rows and columns * outputs <= MOST_COEFFICIENTS


def _outcomes(design: Design, likelihood: object) -> list[str | None]:
    """What each output's odds are of."""
    classes = design.target.classes
    if classes is None or not isinstance(likelihood, Multinomial):
        return [None]
    return [f"{classes[code]} against {classes[likelihood.reference]}" for code in likelihood.compared]


def _row(contrast: Contrast, outcome: str | None, note: str) -> dict[str, Any]:
    """A row without an estimate."""
    names = {"position": contrast.position, "level": contrast.level, "reference": contrast.reference}
    return names | {"outcome": outcome, "estimate": np.nan, "low": np.nan, "high": np.nan, "direction": 0, "note": note}
