"""The held-out predictions of a nested validation, with what is known of their rows."""

import numpy as np
import pandas as pd

from fshelpers.core.design import Design
from fshelpers.evaluation.result import Evaluation
from fshelpers.evaluation.use import Use
from fshelpers.models.gain import BLOCKS_A_FOLD, blocks_of_time
from fshelpers.models.metrics import Metric, read_metric
from fshelpers.report.findings import SELECTION
from fshelpers.report.presenters import PRESENTERS
from fshelpers.report.scoring import Scorer, scorer_of


def held_out_rows(design: Design, evaluation: Evaluation, use: Use, selector: str = SELECTION) -> pd.DataFrame:
    """As a `Presenter` takes them."""
    rows = evaluation.predictions.loc[lambda rows: rows["selector"] == selector].reset_index(drop=True)
    rows = rows.assign(weight=1.0 if design.weights is None else design.weights[rows["row"]])
    rows["unit"] = rows["row"] if design.group_codes is None else design.group_codes[rows["row"]]
    if design.times is not None:
        rows["unit"] = blocks_of_time(design.times[rows["row"]], BLOCKS_A_FOLD * rows["fold"].nunique())
    return PRESENTERS[design.target.task].as_used(rows, design.target, use)


def discrimination(design: Design, rows: pd.DataFrame) -> Metric:
    """The measure of how well these rows are told apart, which needs no threshold if it can do without."""
    return read_metric(PRESENTERS[design.target.task].discrimination(rows, design.target), design.target)


def scorer_for(rows: pd.DataFrame, design: Design, metric: Metric) -> Scorer:
    """The score of some of these held-out rows, taken together."""
    truth = design.target.labels[rows["row"].to_numpy()]
    return scorer_of(rows, truth, rows["weight"].to_numpy(dtype=np.float64), design.target, metric)
