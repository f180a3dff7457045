"""A second opinion on each cluster, from the target's usual model with robust errors.

The sampler takes every target for a number with even, normal noise. Where that is far off, as with a rare class or
noise that varies, it can be sure of a coincidence. This test does not share that assumption.
"""

import numpy as np
from scipy.special import fdtrc

from fshelpers.core.design import Design
from fshelpers.models.unpenalised import fit_regression
from fshelpers.selection.conditional.clusters import Cluster
from fshelpers.selection.conditional.posterior import Posterior
from fshelpers.stats.regression import Dependence, Fit, independent_columns

# A Wald test that passes by this factor saves the fit that a likelihood ratio needs.
CLEAR_PASS = 0.01


def confirm(
    design: Design, covariates: np.ndarray, posterior: Posterior, clusters: list[Cluster], level: float
) -> np.ndarray:
    """For each cluster, the p-value of its terms beside the covariates and the other clusters' terms.

    They are tested from the weakest up. One that fails at `level` is dropped, so that it hides none of the rest.
    """
    chosen = np.unique([term for cluster in clusters for term in posterior.terms_of(cluster.members)])
    chosen = chosen[np.argsort(-posterior.frequencies[chosen], kind="stable")]
    X = np.vstack([covariates, posterior.terms.values[chosen]]).T
    owners = np.vstack([np.full((len(covariates), 2), -1), posterior.terms.owners[chosen]])
    held = independent_columns(X)
    owned = [np.isin(owners, cluster.members).sum(axis=1) > 0 for cluster in clusters]
    tests = _Tests(fit_regression(X[:, held], design), design, posterior.design_effect)
    p_values = np.array([tests.wald(own[held]) for own in owned])
    for number in np.argsort(-p_values, kind="stable"):
        own = owned[number]
        p_values[number] = tests.wald(own[held])
        if p_values[number] > CLEAR_PASS * level and own[held].any():
            smaller = fit_regression(X[:, held & ~own], design)
            p_values[number] = tests.likelihood_ratio(own[held], smaller)
            if p_values[number] > level:
                held &= ~own
                tests = _Tests(smaller, design, posterior.design_effect)
    return p_values


class _Tests:
    """Tests of some columns of one fit. A statistic is divided by its design effect, as by Rao and Scott."""

    def __init__(self, fit: Fit, design: Design, design_effect: float) -> None:
        self.fit = fit
        self.design_effect = design_effect
        dependence = Dependence.of(design)
        self.degrees = min(dependence.degrees, fit.degrees)
        self.covariance = fit.covariance
        plain = design.independent and design.weights is None and not fit.is_linear
        self.robust = self.covariance if plain else fit.robust_covariance(dependence, leave_out=fit.is_linear)

    def wald(self, columns: np.ndarray) -> float:
        """Needs no other fit, but is far too cautious where the columns nearly separate the outcomes."""
        spots = self._spots(columns)
        if not spots.size:
            return 1.0
        coefficients = self.fit.coefficients.ravel()[spots]
        return self._p_value(coefficients @ self._precision(spots) @ coefficients, spots)

    def likelihood_ratio(self, columns: np.ndarray, without: Fit) -> float:
        noise = self.fit.deviance / self.fit.degrees if self.fit.is_linear else 1.0
        return self._p_value((without.deviance - self.fit.deviance) / max(noise, 1e-300), self._spots(columns))

    def _spots(self, columns: np.ndarray) -> np.ndarray:
        tested = np.zeros(self.fit.coefficients.shape, dtype=bool)
        tested[:, np.flatnonzero(columns)] = True
        return np.flatnonzero(tested)

    def _precision(self, spots: np.ndarray) -> np.ndarray:
        return np.linalg.pinv(self.covariance[np.ix_(spots, spots)], hermitian=True)

    def _p_value(self, statistic: float, spots: np.ndarray) -> float:
        own_effect = np.trace(self._precision(spots) @ self.robust[np.ix_(spots, spots)]) / len(spots)
        # With few events the chi-squared tail is too thin. One more degree of freedom gives Chernoff's bound.
        tested = len(spots) if self.fit.is_linear else len(spots) + 1
        mean_square = max(statistic, 0) / tested / max(own_effect, self.design_effect)
        return float(fdtrc(tested, self.degrees, mean_square))
