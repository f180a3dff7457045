"""Slopes, odds ratios and hazard ratios with their intervals."""

from functools import partial
from typing import Any

import numpy as np
import pandas as pd
from scipy.stats import t as student

from fshelpers.core.design import Design
from fshelpers.core.disclosure import LEAST_ROWS
from fshelpers.core.target import Survival
from fshelpers.evaluation.effects.alone import direction_alone
from fshelpers.evaluation.effects.contrasts import Contrast, contrasts_of
from fshelpers.evaluation.effects.steps import round_step
from fshelpers.models.tasks import task_of
from fshelpers.models.unpenalised import fit_regression
from fshelpers.stats.regression import Dependence, Fit, independent_columns
from fshelpers.stats.regression.likelihoods import Multinomial

COLUMNS = [
    *("position", "level", "reference", "outcome", "measure"),
    *("step", "estimate", "low", "high", "direction", "reversed", "note"),
]
ROWS_A_COEFFICIENT = 2
MOST_COEFFICIENTS = 1000

CONSTANT = "It has one value only."
ALIASED = "It repeats what other terms of the model say, and their estimates include its effect."
SEPARATES = "Alone or with others it separates the outcomes perfectly, so the ratio has no finite estimate."
FEW_ROWS = f"It rests on fewer than {LEAST_ROWS} rows, which is too few for a ratio."
NO_ROOM = "There are too few rows or events for a model of it."
ALONE = "so each feature has a model of its own, with the covariates but without the other features."


def estimate(
    design: Design, features: list[int], confidence: float, step: float | None = None
) -> tuple[pd.DataFrame, list[str]]:
    """One row for each coefficient of the features, and notes on the model. Covariates are in it, with rows or not.

    A number's effect is for `step` more of it, or else for a round step of its own.
    """
    covariates = [contrast for position in design.adjust for contrast in contrasts_of(design.table, position)]
    each = [contrasts_of(design.table, position) for position in features if position not in design.adjust]
    shown_covariates = [contrast for contrast in covariates if contrast.position in features]
    together = [contrast for contrasts in each for contrast in contrasts]
    fit = partial(_fit, design, confidence=confidence, step=step)
    rows = fit(covariates + together, together + shown_covariates) if together or shown_covariates else []
    own = [row for row in rows if row["position"] not in design.adjust]
    notes = []
    if len(each) > 1 and all(np.isnan(row["estimate"]) for row in own):
        causes = {
            NO_ROOM: "These features are too many for one model of these rows",
            SEPARATES: "Together these features separate the outcomes perfectly",
        }
        notes = [f"{cause}, {ALONE}" for note, cause in causes.items() if any(row["note"] == note for row in own)]
    if notes:
        rows = [row for contrasts in each for row in fit(covariates + contrasts, contrasts)]
        rows += fit(covariates, shown_covariates) if shown_covariates else []
    table = pd.DataFrame(rows, columns=COLUMNS, dtype=object).assign(measure=task_of(design.target).effect)
    numbers = {"position": np.intp, "direction": int, "reversed": bool}
    return table.astype(numbers | dict.fromkeys(["step", "estimate", "low", "high"], float)), notes


def _fit(
    design: Design, contrasts: list[Contrast], shown: list[Contrast], confidence: float, step: float | None
) -> list[dict[str, Any]]:
    """The rows of those of the model's contrasts that are `shown`."""
    X = np.array([contrast.values for contrast in contrasts]).T
    if not _has_room(design, X.shape[1]):
        return [_row(contrast, None, NO_ROOM) for contrast in shown]
    varies = np.ptp(X, axis=0) > 0
    scales = np.where(varies, X.std(axis=0), np.inf)
    X = (X - X.mean(axis=0)) / scales
    held = independent_columns(X)
    fit = fit_regression(X[:, held], design)
    margins, diverged = _margins(fit, design, confidence), fit.diverged
    columns = {id(contrast): column for column, contrast in enumerate(contrasts)}
    rows = []
    for contrast in shown:
        column = columns[id(contrast)]
        if not held[column]:
            rows.append(_row(contrast, None, ALIASED if varies[column] else CONSTANT))
            continue
        if contrast.rests_on_few_rows and not fit.is_linear:
            rows.append(_row(contrast, None, FEW_ROWS))
            continue
        amount = np.nan if contrast.level is not None else step or round_step(contrast.values[contrast.compared])
        for output, classes in enumerate(_compared_classes(fit.likelihood)):
            spot = output, int(held[:column].sum())
            direction = np.sign(fit.coefficients[spot])
            row = _row(contrast, _outcome(design, classes), SEPARATES if diverged[spot] else "")
            row |= {"step": amount, "direction": direction}
            if not diverged[spot]:
                ends = (fit.coefficients[spot] + np.array([0, -1, 1]) * margins[spot]) / scales[column]
                ends *= np.nan_to_num(amount, nan=1)
                with np.errstate(over="ignore"):
                    row["estimate"], row["low"], row["high"] = ends if fit.is_linear else np.exp(ends)
                row["reversed"] = direction * direction_alone(design, contrast, classes) < 0
            rows.append(row)
    return rows


def _margins(fit: Fit, design: Design, confidence: float) -> np.ndarray:
    """Half the width of each coefficient's interval. Heavy rows pull the fit toward them, which HC3 allows for."""
    dependence = Dependence.of(design)
    is_weighted = design.weights is not None
    if design.independent and not is_weighted:
        covariance, degrees = fit.covariance, fit.degrees if fit.is_linear else np.inf
    else:
        covariance, degrees = fit.robust_covariance(dependence, leave_out=is_weighted), dependence.degrees
    errors = np.sqrt(np.abs(np.diag(covariance))).reshape(fit.coefficients.shape)
    return student.ppf(0.5 + confidence / 2, degrees) * errors


def _has_room(design: Design, columns: int) -> bool:
    target = design.target
    outputs = len(np.unique(target.values)) - 1 if target.is_class else 1
    rows = target.event.sum() if isinstance(target, Survival) else design.n_rows
    return target.varies and ROWS_A_COEFFICIENT * columns <= rows and columns * outputs <= MOST_COEFFICIENTS


def _compared_classes(likelihood: object) -> list[tuple[int, int] | None]:
    """For each output, the code of the class that its odds are of, and that of the reference."""
    if not isinstance(likelihood, Multinomial):
        return [None]
    return [(code, likelihood.reference) for code in likelihood.compared]


def _outcome(design: Design, classes: tuple[int, int] | None) -> str | None:
    names = design.target.classes
    return None if names is None or classes is None else f"{names[classes[0]]} against {names[classes[1]]}"


def _row(contrast: Contrast, outcome: str | None, note: str) -> dict[str, Any]:
    """A row without an estimate."""
    names = {"position": contrast.position, "level": contrast.level, "reference": contrast.reference}
    numbers = dict.fromkeys(["step", "estimate", "low", "high"], np.nan)
    return names | numbers | {"outcome": outcome, "direction": 0, "reversed": False, "note": note}
