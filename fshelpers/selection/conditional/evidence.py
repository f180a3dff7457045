"""From a design to the evidence that each feature, and each cluster of substitutes, adds something."""

from dataclasses import dataclass, field, replace

import numpy as np
from scipy.stats import kurtosis

from fshelpers.core.design import Design
from fshelpers.core.target import Numbers
from fshelpers.networks.blas import one_thread
from fshelpers.selection.conditional.clusters import Cluster, find_clusters, q_values
from fshelpers.selection.conditional.confirmation import confirm
from fshelpers.selection.conditional.factors import own_probabilities
from fshelpers.selection.conditional.posterior import Posterior, Sampling
from fshelpers.selection.conditional.response import Response
from fshelpers.selection.conditional.terms import Dictionary

MOST_STEPS = 15_000
LEAST_ROWS = 5
HEAVY_TAILS = 2.0


@dataclass(frozen=True)
class InclusionEvidence:
    """Probabilities and q-values. A feature that was not tested has NaN.

    Attributes
    ----------
    probabilities, q_values : ndarray
        For each feature by itself.
    clusters : list of Cluster
        All that were considered, the most probable first.
    cluster_q_values : ndarray
    rows : float
        The effective number of rows.
    doubts : list of str
        Reasons why the stated level may not hold.
    """

    probabilities: np.ndarray
    q_values: np.ndarray
    clusters: list[Cluster] = field(default_factory=list)
    cluster_q_values: np.ndarray = field(default_factory=lambda: np.zeros(0))
    rows: float = 0.0
    doubts: list[str] = field(default_factory=list)


def weigh_evidence(
    design: Design, dictionary: Dictionary, fdr: float, rng: np.random.Generator, most_steps: int = MOST_STEPS
) -> InclusionEvidence:
    """Test each feature that varies and is neither kept nor adjusted for. Any weights must be positive.

    `fdr` decides how far a cluster grows.
    """
    known = [*design.adjust, *design.keep]
    tested = design.table.varies & ~np.isin(np.arange(len(design.table.names)), known)
    nothing = InclusionEvidence(np.where(tested, 0.0, np.nan), np.where(tested, 1.0, np.nan))
    if not tested.any() or not design.target.varies:
        return nothing
    with one_thread():
        covariates = dictionary.of_covariates(known).values
        response = Response.of(design, covariates)
        if not response.values.size or response.degrees < LEAST_ROWS:
            return nothing
        search = _on_better_scale(Sampling(design, dictionary, response, tested), covariates, rng)
        posterior = search.run(rng, most_steps)
        draws = posterior.included.reshape(-1, len(tested))
        clusters = find_clusters(draws, dictionary, 1 - fdr / 2)
        likely = [cluster for cluster in clusters if cluster.probability >= min(0.5, 1 - 2 * fdr)]
        second_q, own = np.zeros(len(clusters)), np.ones(len(clusters))
        if likely:
            second_q[: len(likely)] = _second_opinion(search.design, covariates, posterior, likely, tested.sum(), fdr)
            own[: len(likely)] = own_probabilities(likely, posterior, search, covariates)
    probabilities = np.where(tested, draws.mean(axis=0), np.nan)
    for cluster, share in zip(clusters, own, strict=True):
        probabilities[cluster.members] *= share
    chances = own * [cluster.probability for cluster in clusters]
    order = np.argsort(-chances, kind="stable")
    clusters, second_q = [Cluster(clusters[one].members, float(chances[one])) for one in order], second_q[order]
    feature_q = probabilities.copy()
    feature_q[tested] = q_values(probabilities[tested], len(draws))
    for cluster, floor in zip(clusters, second_q, strict=True):
        feature_q[cluster.members] = np.maximum(feature_q[cluster.members], floor)
    cluster_q = np.maximum(q_values(chances[order], len(draws)), second_q)
    rows = design.n_rows / posterior.design_effect
    return InclusionEvidence(probabilities, feature_q, clusters, cluster_q, rows, _doubts(posterior))


def _on_better_scale(search: Sampling, covariates: np.ndarray, rng: np.random.Generator) -> Sampling:
    """Take the normal scores of a heavy-tailed number, if the features do not explain its tails."""
    design = search.design
    if not isinstance(design.target, Numbers) or kurtosis(design.target.values) < HEAVY_TAILS:
        return search
    design = replace(design, target=design.target.ranked())
    response = Response.of(design, covariates)
    if not response.values.size:
        return search
    ranked = Sampling(design, search.dictionary, response, search.tested)
    return min(search, ranked, key=lambda one: kurtosis(one.pilot(rng)[:, 0] / one.response.roots))


def _second_opinion(
    design: Design, covariates: np.ndarray, posterior: Posterior, clusters: list[Cluster], tests: int, fdr: float
) -> np.ndarray:
    """Benjamini-Hochberg q-values of some clusters, as if every feature had been tested and the rest failed."""
    p_values = confirm(design, covariates, posterior, clusters, fdr / tests)
    order = np.argsort(-p_values, kind="stable")
    scaled = p_values[order] * tests / np.arange(len(clusters), 0, -1)
    second_q = np.empty(len(clusters))
    second_q[order] = np.minimum(np.minimum.accumulate(scaled), 1)
    return second_q


def _doubts(posterior: Posterior) -> list[str]:
    doubts = []
    if posterior.crowded:
        doubts.append("more features seem to matter than these rows can tell apart")
    if np.ptp(posterior.included.mean(axis=1), axis=0).max() > 0.7:
        doubts.append("independent runs of the test settled on different models")
    return doubts
