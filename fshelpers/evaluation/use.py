"""What a model is used for beyond its plain predictions: a decision, a range, or a risk by some time.

Each is learnt from training rows, so each is learnt again in every outer fold and judged on its test rows.
"""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from fshelpers.core.design import Design
from fshelpers.core.target import Classes, Numbers, Survival
from fshelpers.core.types import Estimator
from fshelpers.models.blend import Blend
from fshelpers.models.decision import Decision, Rule
from fshelpers.models.errors import ErrorModel
from fshelpers.models.fold import EncodedFold
from fshelpers.models.tasks.classification import probability_column
from fshelpers.selection.auto.result import SearchResult


@dataclass(frozen=True)
class Use:
    """The `rule` is for two classes, and the `horizon` for a time to an event."""

    rule: Rule = Rule()
    horizon: float | None = None


def choose_decision(rule: Rule, found: SearchResult, model: Estimator) -> Decision | None:
    """The threshold that follows the rule on the search's inner folds. None unless a named model tells two classes."""
    design = found.design
    if not isinstance(model, Blend) or not isinstance(design.target, Classes) or design.target.positive is None:
        return None
    positive, held_out = design.target.positive, found.held_out()
    own = model.threshold if positive else 1 - model.threshold
    rate = float(np.average(design.target.values == positive, weights=design.weights))
    return Decision.choose(rule, own, rate, held_out.outputs[:, positive], held_out.truth == positive, held_out.weights)


def with_use(answers: pd.DataFrame, use: Use, found: SearchResult, fold: EncodedFold, model: Estimator) -> pd.DataFrame:
    """A fold's predictions, with `low` and `high`, or with the `risk`, or with the classes that the rule gives."""
    target, features = fold.train.target, np.sort(found.features)
    X_test = fold.encoded(features)[1]
    if isinstance(target, Numbers):
        held_out, coding = found.held_out(), fold.coding(features)
        assert coding is not None
        errors = ErrorModel.fit(held_out, fold.encoded_again(held_out, features), coding, target)
        low, high = errors.interval(X_test, answers["prediction"].to_numpy(dtype=float)).T
        return answers.assign(low=low, high=high)
    if isinstance(target, Survival) and isinstance(model, Blend) and use.horizon is not None:
        return answers.assign(risk=model.predict_risk(X_test, use.horizon))
    if use.rule.is_set and (decision := choose_decision(use.rule, found, model)) is not None:
        return answers.assign(**_decided(answers, decision, fold.train))
    return answers


def _decided(answers: pd.DataFrame, decision: Decision, design: Design) -> dict[str, np.ndarray]:
    """The model's own columns stay, since the scores and the verdict rest on them."""
    target = design.target
    assert isinstance(target, Classes) and target.positive is not None
    risk = decision.probabilities(answers[probability_column(target.classes[target.positive])].to_numpy())
    codes = np.where(risk >= decision.threshold, target.positive, 1 - target.positive)
    return {"risk": risk, "decision": target.class_labels[codes]}
