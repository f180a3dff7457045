"""Telling a feature that changes the hazard from one that only changes how long a row is watched.

A true effect shows more in the rows that are watched longer. To a network on martingale residuals, that looks like an
interaction with whatever sets the follow-up. Cox's likelihood compares only the rows at risk, and is not misled.
"""

import numpy as np
from scipy.linalg import orth
from scipy.special import chdtrc

from fshelpers.core.design import Design
from fshelpers.core.encoder import ANY_MISSING, fit_encoder
from fshelpers.core.ranks import normal_scores
from fshelpers.core.table import Table
from fshelpers.core.target import Survival
from fshelpers.stats.cox import ridge_cox
from fshelpers.stats.partial_likelihood import PartialLikelihood

CENSORING_LEVEL = 0.001
HAZARD_LEVEL = 0.005  # of each of two tests
MOST_KNOWN = 10
PENALTY = 0.1  # only so that the fit exists


def only_predict_follow_up(design: Design, found: np.ndarray) -> list[int]:
    """Those of the features found, given best first, that clearly predict censoring and fail to predict the event.

    A feature gets two chances at the latter: beside the covariates alone, and beside the best other features too.
    """
    target = design.target
    if not isinstance(target, Survival) or target.event.all():
        return []
    weights = None if design.weights is None else design.weights * design.weights.sum() / (design.weights**2).sum()
    censoring = PartialLikelihood(Survival.of(target.time, ~target.event, target.entry), weights)
    hazard = PartialLikelihood(target, weights)
    terms = {feature: _terms(design.table.take(columns=[feature])) for feature in [*found, *design.adjust]}
    covariates = [terms[feature] for feature in design.adjust]
    idle = []
    for feature in found.tolist():
        if _p_value(censoring, terms[feature], []) < CENSORING_LEVEL:
            others = [terms[other] for other in found[:MOST_KNOWN] if other != feature]
            if all(
                _p_value(hazard, terms[feature], known) > HAZARD_LEVEL for known in (covariates, covariates + others)
            ):
                idle.append(feature)
    return idle


def _terms(feature: Table) -> np.ndarray:
    """A number's normal score and the size of that, or a category's indicators."""
    scored = feature if feature.categorical[0] else Table(normal_scores(feature.values), feature.schema)
    inputs = fit_encoder(scored, ANY_MISSING).transform(scored)
    return inputs if feature.categorical[0] else np.column_stack([inputs, np.abs(inputs[:, 0])])


def _p_value(likelihood: PartialLikelihood, terms: np.ndarray, known: list[np.ndarray]) -> float:
    """The likelihood-ratio test of the terms beside the known ones."""
    losses, ranks = [], []
    for parts in ([np.zeros((len(terms), 1)), *known], [terms, *known]):
        X = np.hstack(parts)
        X = orth(X - X.mean(axis=0), rcond=1e-8) * np.sqrt(len(X))
        risk = X @ ridge_cox(X, likelihood, PENALTY) if X.shape[1] else np.zeros(len(X))
        losses.append(likelihood.evaluate(risk)[0])
        ranks.append(X.shape[1])
    return float(chdtrc(ranks[1] - ranks[0], max(2 * (losses[0] - losses[1]), 0))) if ranks[1] > ranks[0] else 1.0
