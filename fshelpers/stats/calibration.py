"""Whether predictions are too extreme or too timid, and too high or too low. Each result has its 95% interval."""

import numpy as np
from scipy.optimize import brentq
from scipy.special import expit, stdtrit

from fshelpers.stats.regression import Dependence, maximise
from fshelpers.stats.regression.likelihoods import Likelihood

UNKNOWN = np.nan, np.nan, np.nan
LARGEST_SHIFT = 50.0  # of the log-odds


def calibration_slope(likelihood: Likelihood, predictor: np.ndarray, units: np.ndarray) -> tuple[float, float, float]:
    """The target's regression on a model's own linear predictor. It is unknown if that makes no mistake."""
    if np.ptp(predictor) <= 1e-9 * np.abs(predictor).max():
        return UNKNOWN
    fit = maximise(likelihood, ((predictor - predictor.mean()) / predictor.std())[:, None])
    if fit.diverged[0, 0]:
        return UNKNOWN
    dependence = Dependence.between(units)
    error = np.sqrt(fit.robust_covariance(dependence)[0, 0])
    return _with_interval(fit.coefficients[0, 0] / predictor.std(), error / predictor.std(), dependence)


def log_odds_intercept(
    actual: np.ndarray, log_odds: np.ndarray, weights: np.ndarray, units: np.ndarray
) -> tuple[float, float, float]:
    """What must be added to the log-odds for the mean probability to be the observed share."""
    shift = brentq(lambda shift: weights @ (actual - expit(log_odds + shift)), -LARGEST_SHIFT, LARGEST_SHIFT)
    shifted = expit(log_odds + shift)
    return _root(shift, weights * (actual - shifted), weights @ (shifted * (1 - shifted)), units)


def mean_error(errors: np.ndarray, weights: np.ndarray, units: np.ndarray) -> tuple[float, float, float]:
    """The same for a number."""
    mean = float(np.average(errors, weights=weights))
    return _root(mean, weights * (errors - mean), weights.sum(), units)


def _root(value: float, scores: np.ndarray, information: float, units: np.ndarray) -> tuple[float, float, float]:
    """The sandwich interval of the value at which the rows' `scores` add up to zero."""
    dependence = Dependence.between(units)
    error = np.sqrt((1 + 1 / dependence.degrees) * (dependence.pool(scores[:, None]) ** 2).sum()) / information
    return _with_interval(value, error, dependence)


def _with_interval(value: float, error: float, dependence: Dependence) -> tuple[float, float, float]:
    margin = stdtrit(dependence.degrees, 0.975) * error
    return float(value), float(value - margin), float(value + margin)
