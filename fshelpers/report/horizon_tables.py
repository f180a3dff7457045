"""How right the held-out risks by the horizon are, as tables in which no single row appears."""

import numpy as np
import pandas as pd

from fshelpers.core.disclosure import LEAST_ROWS
from fshelpers.core.round_numbers import equal_shares, range_of, round_cuts
from fshelpers.core.target import Survival
from fshelpers.report.risk_groups import curve_of, incidence_by
from fshelpers.stats.at_horizon import Outcomes
from fshelpers.stats.intervals import interval

MOST_BINS = 6
ROWS_A_BIN = 30


def accuracy_table(rows: pd.DataFrame, target: Survival, horizon: float) -> pd.DataFrame:
    """For the Brier score and the AUC: the mean `value` of the folds, `low` to `high`, and that of one risk for all."""
    weights = np.zeros(len(target.time))
    weights[rows["row"]] = rows["weight"]
    whole = Outcomes.at(horizon, target, weights)
    scores = []
    for _, part in rows.groupby("fold"):
        own, risk = Outcomes(*(column[part["row"]] for column in whole)), part["risk"].to_numpy()
        scores.append((own.brier(risk), own.auc(risk)))
    tested = len(rows) / len(scores)
    overlap = tested / max(len(target.time) - tested, 1)
    brier, auc = (np.clip(interval(one, overlap), 0, 1) for one in np.array(scores).T)
    records = [("Brier score", *brier, whole.incidence * (1 - whole.incidence)), ("AUC", *auc, 0.5)]
    return pd.DataFrame(records, columns=["measure", "value", "low", "high", "baseline"])


def cohort_risks(target: Survival, risk: np.ndarray, weights: np.ndarray | None, horizon: float) -> dict[str, float]:
    """The mean `predicted_risk`, the `observed_risk` and the `brier_score`, if rows were followed so long."""
    if np.count_nonzero(target.time >= horizon) < LEAST_ROWS:
        return {}
    weights = np.ones(len(risk)) if weights is None else weights
    outcomes = Outcomes.at(horizon, target.without_early_events(), weights)
    predicted = float(np.average(risk, weights=weights))
    return {"predicted_risk": predicted, "observed_risk": outcomes.incidence, "brier_score": outcomes.brier(risk)}


def calibration_table(rows: pd.DataFrame, horizon: float) -> pd.DataFrame:
    """Equally full bins of the `predicted` risk, with the `observed` one. `rows` are as `risk_tables` takes them."""
    count = int(np.clip(len(rows) // ROWS_A_BIN, 2, MOST_BINS))
    bins = []
    for _, part in rows.groupby(range_of(rows["risk"], round_cuts(rows["risk"], equal_shares(count), LEAST_ROWS))):
        predicted = np.average(part["risk"], weights=part["weight"])
        bins.append(("event", predicted, *incidence_by(curve_of(part), horizon), len(part)))
    return pd.DataFrame(bins, columns=["class", "predicted", "observed", "low", "high", "rows"])
