"""A warning if a kept feature's hazard ratio changes with time."""

import numpy as np
import pandas as pd

from fshelpers.core.design import Design
from fshelpers.core.sampling import weighted_sample
from fshelpers.core.target import Survival
from fshelpers.models.predictor import Predictor
from fshelpers.models.reasons import contributions
from fshelpers.report.data_checks.trap import Trap, trap_on
from fshelpers.stats.proportional_hazards import drift_p_values

LEVEL = 0.05  # shared among the features
MOST_FEATURES = 50
MOST_ROWS = 5000
LEAST_EVENTS = 20


def check_hazards(design: Design, X: pd.DataFrame, predictor: Predictor) -> tuple[dict[str, pd.DataFrame], list[Trap]]:
    """The `p_value` of each `feature`'s term, and the warning. X has the model's features for the design's rows."""
    target = design.target
    if not isinstance(target, Survival) or X.shape[1] > MOST_FEATURES or target.event.sum() < LEAST_EVENTS:
        return {}, []
    if target.is_coarse:  # the ties alone would look like a trend
        return {}, []
    rows, weights = weighted_sample(target, np.arange(design.n_rows), MOST_ROWS)
    weights = weights if design.weights is None else weights * design.weights[rows] / design.weights.mean()
    terms = contributions(predictor.unchecked(), X.iloc[rows])
    varies = terms.std(axis=0) > 1e-9
    if not varies.any():
        return {}, []
    standardised = (terms[:, varies] - terms[:, varies].mean(axis=0)) / terms[:, varies].std(axis=0)
    table = pd.DataFrame(
        {"feature": X.columns[varies], "p_value": drift_p_values(standardised, target.take(rows), weights)}
    )
    message = (
        "The hazard ratio of {} changes with time, and the model takes it as constant. So that ratio is an average "
        "over the follow-up, and a risk may be off. Check the calibration at the horizon that you need (--horizon)."
    )
    drifting = table.loc[table["p_value"] < LEVEL / len(table), "feature"]
    return {"proportional_hazards": table}, trap_on("proportional_hazards", drifting, message)
