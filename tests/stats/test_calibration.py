import numpy as np
import pytest
import statsmodels.api as sm
from scipy.special import expit

from fshelpers.core.target import as_target
from fshelpers.stats.calibration import calibration_slope, log_odds_intercept, mean_error
from fshelpers.stats.regression.likelihoods import Multinomial

ROWS = 600


def overconfident():
    rng = np.random.default_rng(0)
    log_odds, units = rng.normal(0, 2, ROWS), np.arange(ROWS) // 3
    return rng.random(ROWS) < expit(0.4 + 0.6 * log_odds), log_odds, units


def with_error(found):
    return found[0], (found[2] - found[1]) / 2 / 1.972


def test_the_slope_and_the_intercept_equal_statsmodels():
    actual, log_odds, units = overconfident()
    robust = {"cov_type": "cluster", "cov_kwds": {"groups": units}}
    free = sm.GLM(actual, sm.add_constant(log_odds), sm.families.Binomial()).fit(**robust)
    slope = calibration_slope(Multinomial(as_target(actual), np.ones(ROWS)), log_odds, units)
    assert with_error(slope) == pytest.approx((free.params[1], free.bse[1]), rel=1e-3)
    shifted = sm.GLM(actual, np.ones(ROWS), sm.families.Binomial(), offset=log_odds).fit(**robust)
    intercept = log_odds_intercept(actual, log_odds, np.ones(ROWS), units)
    assert with_error(intercept) == pytest.approx((shifted.params[0], shifted.bse[0]), rel=1e-3)


def test_predicting_a_row_again_makes_nothing_surer():
    _, errors, units = overconfident()
    again = mean_error(np.tile(errors, 3), np.ones(3 * ROWS), np.tile(units, 3))
    assert again == pytest.approx(mean_error(errors, np.ones(ROWS), units))


@pytest.mark.parametrize("predictor", [np.ones(ROWS), np.arange(ROWS) - 300.0], ids=["constant", "perfect"])
def test_a_slope_that_cannot_be_estimated_is_unknown(predictor):
    likelihood = Multinomial(as_target(np.arange(ROWS) >= 300), np.ones(ROWS))
    assert np.isnan(calibration_slope(likelihood, predictor, np.arange(ROWS))).all()
