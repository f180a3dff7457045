"""A warning if the model only tells periods apart, and so cannot rank the rows of any one."""

import re
from collections.abc import Iterator

import numpy as np
import pandas as pd

from fshelpers.core.design import Design
from fshelpers.evaluation.use import Use
from fshelpers.models.tasks import task_of
from fshelpers.models.wording import metric_label
from fshelpers.report.data_checks import Trap
from fshelpers.report.data_checks.order import BIRTH
from fshelpers.report.data_checks.trap import MOST_ROWS, some_rows, variance_between
from fshelpers.report.held_out import discrimination, held_out_rows, scorer_for
from fshelpers.report.model import Model
from fshelpers.report.numbers import percent, score_text
from fshelpers.report.question import Question
from fshelpers.report.validation import Validation

NAMED_AS_PERIOD = re.compile(
    r"(?!.*(per[\W_]|/))(.*[\W_])?(day|week|month|quarter|year|period|wave|season)([\W_]?(no|nr|id))?", re.I
)
ROWS_A_PERIOD, LEAST_PERIODS = 20, 3
MOST_WITHIN = 0.1  # of the variance of the predictions
LEAST_TARGET_WITHIN = 0.25  # below this, the rows of a period hardly differ, and nobody would rank them


def check_periods(question: Question, validation: Validation, model: Model) -> list[Trap]:
    """The first kind of period within which the target varies, but the predictions hardly do."""
    design, sample = validation.design, some_rows(validation.design.n_rows)
    outputs = None
    for name, words, codes in _periods(question):
        if not LEAST_PERIODS <= len(np.unique(codes)) <= min(len(codes), MOST_ROWS) / ROWS_A_PERIOD:
            continue
        outputs = _outputs(model, question.data.X.iloc[sample], design) if outputs is None else outputs
        within = 1 - variance_between(outputs, codes[sample])[0]
        target_within = 1 - variance_between(design.target.take(sample).ranked().matrix(), codes[sample])[0]
        if within < MOST_WITHIN and target_within > LEAST_TARGET_WITHIN:
            message = (
                f"The kept features are nearly constant within {words}: {percent(1 - within)} of the variance of the "
                f"predictions lies between those periods. {_scores(validation, codes)}So the model tells periods "
                "apart, but cannot rank the rows of one. For that it needs features that differ between such rows."
            )
            return [Trap("periods", [name], message)]
    return []


def _periods(question: Question) -> Iterator[tuple[str, str, np.ndarray]]:
    """A column, its periods in words, and each row's period. Of a date, the longest come first."""
    for part in (question.data.set_aside, question.data.X):
        for name in part.columns[[dtype.kind == "M" for dtype in part.dtypes]]:
            if not BIRTH.search(name.replace("_", " ")):
                days = part[name].dt.tz_localize(None)
                for unit, code in (("month", "M"), ("week", "W"), ("day", "D")):
                    yield name, f"a {unit} of {name!r}", pd.factorize(days.dt.to_period(code))[0]
        for name in part.columns[[dtype.kind != "M" for dtype in part.dtypes]]:
            if name == question.time or (NAMED_AS_PERIOD.fullmatch(name) and not BIRTH.search(name)):
                yield name, f"each {name!r}", pd.factorize(part[name])[0]


def _outputs(model: Model, X: pd.DataFrame, design: Design) -> np.ndarray:
    predicted = model.predict_rows(X[model.features])
    return task_of(design.target).outputs_in({name: part.to_numpy() for name, part in predicted.items()}, design.target)


def _scores(validation: Validation, codes: np.ndarray) -> str:
    """A sentence with the mean held-out score within a period. Folds are kept apart, since their models differ."""
    design = validation.design
    rows = held_out_rows(design, validation.evaluation, Use())
    metric = discrimination(design, rows)
    score = scorer_for(rows, design, metric)
    cells = list(rows.groupby([rows["fold"], codes[rows["row"]]]).indices.values())
    scores, sizes = np.array([score(cell) for cell in cells]), np.array([len(cell) for cell in cells])
    usable = np.isfinite(scores) & (sizes >= ROWS_A_PERIOD / 4)
    if not usable.any():
        return ""
    within = score_text(np.average(scores[usable], weights=sizes[usable]), metric.name)
    return f"Within a period, the held-out {metric_label(metric.name)} is {within} on average. "
