"""Whether a cluster only stands for a factor that many features share.

If many correlated features each add a little, a sparse model credits their sum to its best proxy, which may add
nothing. So each cluster competes with its factor: a weighted sum of the other features that correlate with it.
"""

from functools import partial

import numpy as np
from scipy.linalg import orth
from scipy.special import expit

from fshelpers.core.design import Design
from fshelpers.core.table import as_table
from fshelpers.models.unpenalised import fit_regression
from fshelpers.selection.conditional.clusters import Cluster
from fshelpers.selection.conditional.posterior import Posterior, Sampling
from fshelpers.selection.conditional.response import Response
from fshelpers.selection.conditional.terms import Dictionary, Terms, standardised
from fshelpers.stats.regression import independent_columns

BEYOND_CHANCE = 4.0  # standard errors of a correlation
LEAST_CORRELATION = 0.1
LEAST_SHARING = 5  # features. The sampler itself weighs a cluster against fewer


def own_probabilities(
    clusters: list[Cluster], posterior: Posterior, sampling: Sampling, covariates: np.ndarray
) -> np.ndarray:
    """For each cluster, the probability that it is needed, and not its factor alone, beside the other clusters.

    The prior odds come from the other clusters, by Laplace's rule: where they are needed, effects are evidently sparse.
    """
    dictionary, rows = sampling.dictionary, sampling.response.degrees / posterior.design_effect
    evidence = partial(_log_evidence, sampling.response, rows)
    if sampling.design.target.n_classes == 2:  # least squares would reward whichever term is bent most like an S
        evidence = partial(_logistic_log_evidence, sampling.design, rows, covariates)
    owned = [posterior.terms_of(cluster.members) for cluster in clusters]
    alone, beside = np.full((2, len(clusters)), np.inf)  # log Bayes factors over the factor alone
    for number, (cluster, own) in enumerate(zip(clusters, owned, strict=True)):
        terms = posterior.terms.take(own)
        if rivals := _of_factors(terms, cluster.members, dictionary):
            given = partial(evidence, posterior.terms.values[np.setdiff1d(np.concatenate(owned), own)])
            instead, rival = max(((given(one), one) for one in rivals), key=lambda pair: pair[0])
            alone[number], beside[number] = (
                given(terms.values) - instead,
                given(terms.values, rival) - instead,
            )
    at_even_odds = expit(np.logaddexp(alone, beside))
    needed = at_even_odds.sum() - at_even_odds
    return expit(np.logaddexp(alone + np.log((1 + needed) / (len(clusters) - needed)), beside))


def _of_factors(terms: Terms, members: np.ndarray, dictionary: Dictionary) -> list[np.ndarray]:
    """Sets of terms that could stand for these: the members' factors, the same curves and products of them, or both."""
    sources, places = np.unique(terms.recipes[:, 1:], return_inverse=True)
    owners, values = dictionary.plain.owners[:, 0], dictionary.bounded[sources]
    correlations = values @ dictionary.bounded.T / values.shape[1]
    least = max(BEYOND_CHANCE / np.sqrt(values.shape[1]), LEAST_CORRELATION)
    correlations[(np.abs(correlations) < least) | np.isin(owners, members)] = 0
    sharing = np.array([len(np.unique(owners[one != 0])) for one in correlations])
    is_shared = (sharing >= LEAST_SHARING) & np.isin(owners[sources], members)
    if not is_shared.any():
        return []
    values[is_shared] = correlations[is_shared] @ dictionary.bounded
    factors = Dictionary(as_table(values.T))
    rivals = []
    for shape, (first, second) in zip(terms.recipes[:, 0], places.reshape(-1, 2), strict=True):
        if shape:
            rivals.append(factors.curves(np.array([first]), shape).values[-1])
        else:
            rivals.append(factors.plain.values[first] if first == second else factors.bounded[[first, second]].prod(0))
    shaped, plain = standardised(np.array(rivals)), factors.plain.values[is_shared]
    return [plain, shaped, np.vstack([plain, shaped])]


def _log_evidence(response: Response, rows: float, *parts: np.ndarray) -> float:
    """Of a model with these terms, under the sampler's own prior on their coefficients."""
    terms, outputs = np.vstack(parts), response.values.shape[1]
    explained = orth(response.align(terms).T).T @ response.values
    g = rows / outputs
    left = np.eye(outputs) - explained.T @ explained * g / (1 + g)
    return float(-len(terms) * outputs / 2 * np.log1p(g) - rows / 2 * np.linalg.slogdet(left)[1])


def _logistic_log_evidence(design: Design, rows: float, *parts: np.ndarray) -> float:
    """The same for a logistic model, by the Bayesian information criterion."""
    X = np.vstack(parts).T
    deviance = fit_regression(X[:, independent_columns(X)], design).deviance
    return float(-X.shape[1] / 2 * np.log1p(rows) - deviance / 2 * rows / design.n_rows)
