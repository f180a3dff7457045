"""Whether the rows are enough: a learning curve, the published criteria, and what would settle an open verdict."""

from math import ceil, isfinite

import numpy as np
import pandas as pd

from fshelpers.core.design import Design
from fshelpers.evaluation.learning import SHARES, forecast
from fshelpers.evaluation.use import Use
from fshelpers.models.gain import HeldOut
from fshelpers.models.metrics import within_range
from fshelpers.models.tasks import task_of
from fshelpers.report.evidence import POWER_AND_LEVEL, effective_rows, held_out_folds, rows_to_detect
from fshelpers.report.findings import SELECTION, score_in
from fshelpers.report.presenters import PRESENTERS
from fshelpers.report.validation import Validation
from fshelpers.stats.intervals import interval

COLUMNS = ["kind", "about", "parameters", "rows", "score", "low", "high"]
TIMES = (2, 4)
WEAK_CORRELATION = 0.2
MOST_TIMES = 100  # beyond this, a gain is too near zero to say how many rows would show it


def sample_size_table(validation: Validation, use: Use) -> pd.DataFrame:
    """As `Study.sample_size` describes it."""
    records = [*_curve(validation), *_criteria(validation, use), *_to_settle(validation)]
    return pd.DataFrame(records).reindex(columns=COLUMNS)


def _curve(validation: Validation) -> list[dict[str, object]]:
    """The folds give the changes from one point to the next, and the nested score gives the last point itself."""
    evaluation = validation.evaluation
    scores = evaluation.scores_by_share().reindex(columns=list(SHARES)).dropna().to_numpy(dtype=float)
    if len(scores) < 2 or not validation.verdict.has_model:
        return []
    nested, rows = score_in(validation.scores, SELECTION), evaluation.training_rows

    def point(kind: str, times: float, change: float, below: float, above: float) -> dict[str, object]:
        """The doubt about the change is added to that about the nested score."""
        score = within_range(nested.score + change, nested.score + change, evaluation.metric)[1]
        margins = np.hypot([nested.score - nested.low, nested.high - nested.score], [below, above])
        low, high = within_range(score - margins[0], score + margins[1], evaluation.metric)
        return {"kind": kind, "about": "", "rows": round(times * rows), "score": score, "low": low, "high": high}

    points = []
    for share, own in zip(SHARES, scores.T, strict=True):
        change, low, high = interval(own - scores[:, -1], evaluation.overlap)
        points.append(point("curve", share, change, change - low, high - change))
    for times in TIMES:
        gain, low, high = forecast(scores, times, evaluation.overlap)
        points.append(point("forecast", times, gain, gain - low, high - gain))
    return points


def _criteria(validation: Validation, use: Use) -> list[dict[str, object]]:
    design = validation.design
    presenter = PRESENTERS[design.target.task]
    losses = _mean_losses(design, held_out_folds(design, validation.evaluation.predictions, SELECTION))
    parameters = _parameters(design)
    sets = {"all candidates": parameters.sum()}
    if validation.verdict.kind == "selected":
        sets["kept features"] = parameters[validation.found.features].sum()
    records: list[dict[str, object]] = []
    for kind, count in sets.items():
        needed = presenter.rows_needed(design.target, int(count), losses if validation.verdict.confirmed else None, use)
        records += [{"kind": kind, "about": name, "parameters": count, "rows": rows} for name, rows in needed.items()]
    return records


def _parameters(design: Design) -> np.ndarray:
    """By feature: one for a number, and for a category one less than its codes, of which missing is one."""
    table = design.table
    counts = table.varies.astype(np.intp)
    for position in table.schema.levels:
        counts[position] = len(np.unique(table.values[:, position])) - 1
    return counts


def _mean_losses(design: Design, folds: list[HeldOut]) -> tuple[float, float]:
    """Of the whole model, covariates included, and of one without features."""
    mean = np.average(design.target.matrix(), axis=0, weights=design.weights)
    losses = [
        task_of(design.target).row_losses(
            fold.test.target, fold.weights, fold.own, np.broadcast_to(mean, fold.own.shape)
        )
        for fold in folds
    ]
    own, plain = np.average(np.hstack(losses), axis=1, weights=np.concatenate([fold.weights for fold in folds]))
    return float(own), float(plain)


def _to_settle(validation: Validation) -> list[dict[str, object]]:
    """The rows with which four samples of five would confirm the gain that was seen, or else find a weak feature."""
    design, verdict, facts = validation.design, validation.verdict, validation.facts
    if verdict.confirmed or verdict.may_be_leakage or verdict.diffuse:
        return []
    error = (facts["gain"] - facts["gain_low"]) / 1.96
    times = (POWER_AND_LEVEL * error / facts["gain"]) ** 2 if facts["gain"] > 0 else np.inf
    if verdict.has_model and isfinite(times) and 1 < times < MOST_TIMES:
        about, rows = "confirm a gain as large as the one that was seen", times * design.n_rows
    else:
        candidates = len(design.table.names) - len(design.adjust)
        about = f"find a feature whose correlation with the target is {WEAK_CORRELATION}"
        rows = rows_to_detect(WEAK_CORRELATION, candidates) * design.n_rows / max(effective_rows(design), 1)
    return [{"kind": "verdict", "about": about, "rows": ceil(float(f"{rows:.2g}"))}] if rows > design.n_rows else []
