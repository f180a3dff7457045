"""What a model is used for beyond its plain predictions: a decision, a range, or a risk by some time.

Each is learnt from training rows, so each is learnt again in every outer fold and judged on its test rows.
"""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from fshelpers.core.target import Classes, Numbers, Survival
from fshelpers.core.types import Estimator
from fshelpers.models.blend import Blend
from fshelpers.models.decision import Decision, Rule
from fshelpers.models.errors import ErrorModel
from fshelpers.models.fold import EncodedFold
from fshelpers.models.scorers import probabilities_of
from fshelpers.models.tasks.classification import probability_column
from fshelpers.selection.auto.result import SearchResult
from fshelpers.stats.at_horizon import Outcomes

ROWS_OF_A_TIE = 4  # on average, from which a model counts as having few probabilities


@dataclass(frozen=True)
class Use:
    """The `rule` is for two classes, and the `horizon` for a time to an event."""

    rule: Rule = Rule()
    horizon: float | None = None


def choose_decision(rule: Rule, found: SearchResult, model: Estimator, X_train: np.ndarray) -> Decision:
    """The threshold that follows the rule, for a model of two classes that was fitted on the search's rows.

    It comes from the inner folds' held-out rows, unless the model has few distinct probabilities. Those of other
    models would then fall on either side of its ties.
    """
    design, target = found.design, found.design.target
    assert isinstance(target, Classes) and target.positive is not None
    is_positive = target.values == target.positive
    weights = np.ones(design.n_rows) if design.weights is None else design.weights
    rate = float(np.average(is_positive, weights=weights))
    own = model.threshold_of(target.positive) if isinstance(model, Blend) else 0.5
    risks = probabilities_of(model, X_train, target.class_labels)[:, target.positive]
    if len(np.unique(risks.round(12))) * ROWS_OF_A_TIE > len(risks):
        held_out = found.held_out()
        risks, weights = held_out.outputs[:, target.positive], held_out.weights
        is_positive = held_out.truth == target.positive
    return Decision.choose(rule, own, rate, risks, is_positive, weights)


def with_use(answers: pd.DataFrame, use: Use, found: SearchResult, fold: EncodedFold, model: Estimator) -> pd.DataFrame:
    """A fold's predictions, with `low` and `high`, or with the `risk`, and any `threshold` and `decision`."""
    target, features = fold.train.target, np.sort(found.features)
    X_train, X_test = fold.encoded(features)
    if isinstance(target, Numbers):
        held_out, coding = found.held_out(), fold.coding(features)
        assert coding is not None
        errors = ErrorModel.fit(held_out, fold.encoded_again(held_out, features), coding, target)
        low, high = errors.interval(X_test, answers["prediction"].to_numpy(dtype=float)).T
        return answers.assign(low=low, high=high)
    if isinstance(target, Survival) and use.horizon is not None:
        if isinstance(model, Blend):
            return answers.assign(risk=model.predict_risk(X_test, use.horizon))
        weights = np.ones(fold.train.n_rows) if fold.train.weights is None else fold.train.weights
        return answers.assign(risk=Outcomes.at(use.horizon, target.without_early_events(), weights).incidence)
    if not use.rule.is_set:
        return answers
    assert isinstance(target, Classes) and target.positive is not None
    decision = choose_decision(use.rule, found, model, X_train)
    risk = decision.probabilities(answers[probability_column(target.classes[target.positive])].to_numpy())
    decided = target.class_labels[decision.codes_for(risk, target.positive)]
    return answers.assign(risk=risk, threshold=decision.threshold, decision=decided)
