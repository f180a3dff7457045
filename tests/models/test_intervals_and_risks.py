"""Prediction intervals, and risks by a horizon."""

import numpy as np
import pandas as pd
import pytest
from sklearn.linear_model import LinearRegression
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler
from statsmodels.duration.hazard_regression import PHReg
from statsmodels.duration.survfunc import CumIncidenceRight, SurvfuncRight

import fshelpers as fs
from fshelpers.core.target import as_target
from fshelpers.models.predictor import Predictor
from fshelpers.stats.at_horizon import Outcomes
from fshelpers.stats.concordance import concordance
from fshelpers.stats.cox import ridge_cox
from fshelpers.stats.kaplan_meier import kaplan_meier
from fshelpers.stats.partial_likelihood import PartialLikelihood
from fshelpers.stats.proportional_hazards import drift_p_values
from tests.models.cohorts import with_competing_events, with_late_entry


def uneven(rows, seed):
    rng = np.random.default_rng(seed)
    X = pd.DataFrame(rng.normal(size=(rows, 3)), columns=list("abc"))
    return X, 3 * X.a + X.b + np.exp(0.6 * X.b) * rng.normal(size=rows)


@pytest.mark.parametrize("model", ["linear", LinearRegression(), make_pipeline(StandardScaler(), LinearRegression())])
def test_intervals_cover_and_are_wider_where_the_noise_is(model):
    (X, y), (X_new, y_new) = uneven(3000, 0), uneven(6000, 1)
    selector = fs.AutoSelector(model).fit(X, y)
    for level in (0.5, 0.9):
        low, high = selector.predict_interval(X_new, level).T
        inside = y_new.between(low, high)
        assert inside.mean() == pytest.approx(level, abs=0.04)
    assert inside.groupby(pd.qcut(X_new.b, 3), observed=True).mean().min() > 0.85
    assert (high - low)[X_new.b > 1].mean() > 3 * (high - low)[X_new.b < -1].mean()


def test_the_interval_of_a_count_is_never_negative_and_is_saved(tmp_path):
    X, y = uneven(300, 0)
    selector = fs.AutoSelector("linear", task="regress").fit(X, np.maximum(y.round(), 0))
    ends = selector.predict_interval(X)
    assert ends.min() == 0 and (ends[:, 0] <= selector.predict(X)).all() and (selector.predict(X) <= ends[:, 1]).all()
    selector.estimator_.save(tmp_path / "model.npz")
    assert (Predictor.load(tmp_path / "model.npz").predict_interval(X) == ends).all()
    with pytest.raises(ValueError, match="level"):
        selector.predict_interval(X, 90)
    with pytest.raises(ValueError, match="time to an event"):
        selector.predict_risk(X, 1)
    with pytest.raises(ValueError, match="no held-out errors"):
        selector.estimator_.fit(X, y).predict_interval(X)


def test_the_risk_is_breslows_for_the_same_model():
    X, y, horizon, _ = with_late_entry(300, 0)
    selector = fs.AutoSelector("linear").fit(X, y)
    ratios = np.exp(selector.predict(X))
    events = y.time[y.event & (y.time <= horizon)]
    hazard = sum(1 / ratios[(y.entry < time) & (time <= y.time)].sum() for time in events)
    assert selector.predict_risk(X, horizon) == pytest.approx(1 - np.exp(-hazard * ratios), abs=1e-10)
    with pytest.raises(ValueError, match="past the follow-up"):
        selector.predict_risk(X, y.time.max() + 1)


@pytest.mark.parametrize("make", [with_late_entry, with_competing_events])
def test_risks_are_right_where_ignoring_the_design_makes_them_wrong(make):
    X, y, horizon, truth = make(2500, 0)
    told, untold = (fs.AutoSelector("linear").fit(X, one).predict_risk(X, horizon) for one in (y, y[["event", "time"]]))
    assert np.abs(told - truth).mean() < 0.025 and abs((untold - truth).mean()) > 0.06


def test_a_saved_model_has_nearly_the_same_risks_without_any_rows_own_time(tmp_path):
    X, y, horizon, _ = with_competing_events(600, 0)
    selector = fs.AutoSelector("linear").fit(X, y)
    selector.estimator_.save(tmp_path / "model.npz")
    risks = Predictor.load(tmp_path / "model.npz").predict_risk(X, 0.93 * horizon)
    assert risks == pytest.approx(selector.predict_risk(X, 0.93 * horizon), abs=0.02)
    with np.load(tmp_path / "model.npz") as arrays:
        assert not any(np.isin(array, y.time).any() for array in arrays.values())


@pytest.mark.parametrize("ties", ["breslow", "efron"])
def test_late_entry_agrees_with_statsmodels(ties):
    X, y, *_ = with_late_entry(300, 1)
    y = y.assign(entry=np.floor(y.entry) + 0.5 * (y.entry > 0), time=np.ceil(y.time))
    found = ridge_cox(X.to_numpy(), PartialLikelihood(as_target(y), ties=ties), 1e-9, tolerance=1e-12)
    assert found == pytest.approx(PHReg(y.time, X, y.event, y.entry, ties=ties).fit().params, abs=1e-6)
    curve = kaplan_meier(y.time.to_numpy(), y.event.to_numpy(), entry=y.entry.to_numpy())
    reference = SurvfuncRight(y.time, y.event, y.entry)
    assert curve["survival"][reference.surv_times].to_numpy() == pytest.approx(reference.surv_prob)


def test_concordance_compares_only_rows_that_were_at_risk_together():
    X, y, *_ = with_late_entry(120, 2)
    y = y.assign(entry=np.floor(y.entry), time=np.ceil(y.time))
    risk, weights, rows = X.x0.round(1).to_numpy(), np.linspace(1, 2, 120), list(y.itertuples(index=False))
    pairs = [
        (weights[i] * weights[j], (np.sign(risk[i] - risk[j]) + 1) / 2)
        for i, one in enumerate(rows)
        for j, other in enumerate(rows)
        if one.event and other.entry < one.time and (other.time, not other.event) > (one.time, False)
    ]
    expected = np.average([agrees for _, agrees in pairs], weights=[weight for weight, _ in pairs])
    assert concordance(as_target(y).labels, risk, weights) == pytest.approx(expected)


def test_the_cumulative_incidence_and_its_error_agree_with_statsmodels():
    _, y, *_ = with_competing_events(400, 0)
    reference = CumIncidenceRight(y.time.to_numpy(), (y.event + 2 * y.competing).to_numpy())
    curve = kaplan_meier(y.time.to_numpy(), y.event.to_numpy(), competing=y.competing.to_numpy()).loc[reference.times]
    assert 1 - curve["survival"].to_numpy() == pytest.approx(reference.cinc[0])
    survival, low, _ = curve.iloc[200]
    error = np.log(np.log(low) / np.log(survival)) / 1.959964 * survival * -np.log(survival)
    assert error == pytest.approx(reference.cinc_se[0][200], rel=0.01)


def test_the_brier_score_weighs_by_the_inverse_probability_of_censoring():
    _, y, horizon, risk = with_competing_events(300, 0)
    ended = y.event | y.competing
    censoring = SurvfuncRight(y.time, ~ended)
    uncensored = np.append(1, censoring.surv_prob)[np.searchsorted(censoring.surv_times, np.minimum(y.time, horizon))]
    had, known = y.event & (y.time <= horizon), ended | (y.time > horizon)
    expected = (known / uncensored * (had - risk) ** 2).mean()
    assert Outcomes.at(horizon, as_target(y), np.ones(300)).brier(risk) == pytest.approx(expected)


def test_proportional_hazards_are_rejected_for_an_effect_that_ends_and_seldom_otherwise():
    p_values = []
    for seed in range(60):
        rng = np.random.default_rng(seed)
        X = rng.normal(size=(300, 2))
        early, late = rng.exponential(np.exp(-X.sum(axis=1))), rng.exponential(np.exp(-X[:, 1]))
        y = pd.DataFrame({"event": rng.random(300) < 2, "time": np.where(early < 0.5, early, 0.5 + late)})
        p_values.append(drift_p_values(X, as_target(y), np.ones(300)))
    ending, _ = (np.array(p_values) < 0.05).mean(axis=0)
    constant = [
        drift_p_values(X.to_numpy(), as_target(y), np.ones(200))
        for X, y, *_ in map(with_late_entry, [200] * 60, range(60))
    ]
    assert ending > 0.9 and 0.02 < (np.array(constant) < 0.05).mean() < 0.09


@pytest.mark.parametrize(
    "change, message",
    [({"entry": 3.0}, "later than the follow-up time"), ({"other": True}, "both the event and a competing")],
)
def test_an_impossible_outcome_is_refused(change, message):
    y = pd.DataFrame({"event": [True, False, True], "time": [1.0, 5.0, 9.0]})
    with pytest.raises(ValueError, match=message):
        as_target(y.assign(**change))


def test_times_in_whole_years_give_the_right_risks():
    rng = np.random.default_rng(0)
    X = rng.normal(size=(4000, 2))
    hazard = 0.5 * np.exp(0.8 * X[:, 0])
    years = np.ceil(rng.exponential(1 / hazard))
    selector = fs.AutoSelector("linear").fit(X, pd.DataFrame({"event": years <= 5, "time": np.minimum(years, 5)}))
    assert np.abs(selector.predict_risk(X, 2) + np.expm1(-2 * hazard)).mean() < 0.025


def test_one_event_before_the_others_have_entered_does_not_decide_the_risks():
    X, y, horizon, truth = with_late_entry(800, 0)
    y[["entry", "time"]] += 10
    y.iloc[0] = True, 1.0, 2.0
    assert np.abs(fs.AutoSelector("linear").fit(X, y).predict_risk(X, 10 + horizon) - truth).mean() < 0.04
