"""Summaries that hide single rows must still be right."""

import numpy as np
import pandas as pd
import pytest
from scipy.stats import CensoredData, ecdf

from fshelpers.core.disclosure import middle_mean
from fshelpers.core.round_numbers import equal_shares, range_of, round_cuts, with_ends
from fshelpers.report.aggregates import outward
from fshelpers.report.class_tables import class_tables
from fshelpers.report.residuals import residual_tables
from fshelpers.report.risk_groups import risk_tables

DRAWS = {
    "normal": lambda rng, size: rng.normal(size=size),
    "skewed": lambda rng, size: rng.lognormal(10, 3, size),
    "tiny steps": lambda rng, size: 1e9 + 1e-3 * rng.random(size),
    "mostly zero": lambda rng, size: rng.random(size) * (rng.random(size) < 0.2),
    "ties": lambda rng, size: rng.poisson(2, size),
    "constant": lambda rng, size: np.full(size, -3.0),
}


@pytest.mark.parametrize("kind", DRAWS)
def test_every_range_has_five_rows_and_the_ends_enclose_them(kind):
    rng = np.random.default_rng(0)
    for size in [*range(5, 40), 500]:
        values = DRAWS[kind](rng, size)
        for ranges in (1, 3, 150):
            cuts = round_cuts(values, equal_shares(ranges))
            assert np.bincount(range_of(values, cuts), minlength=len(cuts) + 1).min() >= 5
            edges = with_ends(values, cuts)
            assert edges[0] <= values.min() and values.max() < edges[-1] and (np.diff(edges) > 0).all()
            assert kind not in ("normal", "skewed") or not set(edges) & set(values)


def test_a_cut_beside_a_value_of_two_rows_does_not_spell_it_out():
    values = [*np.linspace(10, 20, 29), 20.83088, 20.83088, 20.83092, *np.linspace(21.2, 30, 28)]
    assert round_cuts(values, [0.5]).tolist() == [22]
    assert round_cuts([*range(1, 10), *[21.37] * 4, 21.38, *range(23, 34)], equal_shares(5)).tolist() == [6, 22, 28]


def test_rare_values_of_a_rating_do_not_cost_the_common_one_its_range():
    counts = np.array([4, 4, 1, 4, 55])
    assert round_cuts(np.repeat([1, 2, 3, 4, 5], counts), counts.cumsum()[:-1] / counts.sum()).tolist() == [3, 5]
    rating = np.repeat([1, 2, 3, 4, 5], [2, 4, 2, 4, 49])
    assert round_cuts(rating, [0.05, 0.2, 0.4, 0.6, 0.8, 0.95]).tolist() == [3, 5]


def test_ranges_are_rounded_outward_and_a_median_is_of_several_rows():
    assert outward(31_234.56, 87_654.32) == (30_000, 90_000)
    assert outward(-0.312, 0.1) == (-0.4, 0.1)
    assert outward(51_234.56, 51_234.56) == (50_000, 52_000)
    assert middle_mean([1, 2, 3, 4, 10, 11, 900]) == 6


def test_each_point_of_a_roc_curve_is_true_and_five_rows_from_the_next():
    rng = np.random.default_rng(0)
    truth = np.tile(rng.random(200) < 0.3, 3)
    probability = np.tile(rng.random(200) * 0.7, 3) + 0.29 * truth + 1e-4 * rng.random(600)
    rows = pd.DataFrame({"row": np.tile(range(200), 3), "truth": truth, "prediction": probability > 0.5, "weight": 1.0})
    curve = class_tables(rows.assign(probability_True=probability), True)["curves"]
    flagged = probability >= curve[["threshold"]].to_numpy()
    assert len(curve) > 25 and np.diff(flagged.sum(axis=1)).min() >= 15
    assert curve["sensitivity"].to_numpy() == pytest.approx(flagged[:, truth].mean(axis=1))
    assert curve["false_positive_rate"].to_numpy() == pytest.approx(flagged[:, ~truth].mean(axis=1))
    assert not set(curve["threshold"]) & set(probability)


def test_residuals_show_a_bend_and_a_funnel():
    rng = np.random.default_rng(0)
    prediction = rng.uniform(1, 3, 20_000)
    truth = prediction + (prediction - 2) ** 2 + prediction * rng.normal(size=20_000)
    tables = residual_tables(pd.DataFrame({"truth": truth, "prediction": prediction, "weight": 1.0}))
    ranges = tables["residuals"]
    means = (ranges["truth"] - ranges["prediction"]).to_numpy()
    assert means == pytest.approx((ranges["prediction"] - 2) ** 2, abs=0.3)
    assert ((ranges["upper_quartile"] - ranges["lower_quartile"]) / ranges["prediction"]).to_numpy() == pytest.approx(
        1.35, rel=0.15
    )
    bars = tables["errors"]
    assert bars["rows"].tolist() == np.histogram(truth - prediction, [*bars["from"], bars["to"].max()])[0].tolist()


@pytest.mark.parametrize("size", [6, 12, 40, 3000])
def test_survival_curves_agree_with_scipy_and_each_step_has_five_rows(size):
    rng = np.random.default_rng(0)
    time, event, risk = rng.exponential(100, size), rng.random(size) < 0.7, np.arange(size)
    tables = risk_tables(pd.DataFrame({"time": time, "event": event, "risk": risk, "weight": 1.0}))
    start = 0
    for _, curve in tables["risk_groups"].groupby("group", sort=False):
        own = slice(start, start := start + curve["rows"].sum())
        exact = ecdf(CensoredData.right_censored(time[own], ~event[own])).sf.evaluate(curve["time"])
        assert curve["survival"].to_numpy() == pytest.approx(exact, abs=6e-4)
        assert np.histogram(time[own], curve["time"])[0].min() >= 5
    assert start == size and not tables["at_risk"]["rows"].between(1, 4).any()


def test_tied_times_from_zero_to_a_common_end_give_true_survival_curves():
    time = np.repeat([0.0, 1, 2, 5], [6, 7, 2, 15])
    curve = risk_tables(pd.DataFrame({"time": time, "event": time < 5, "risk": 0.0, "weight": 1.0}))["risk_groups"]
    expected = [1, *((time > end) | (time == 5) for end in curve["time"][1:])]
    assert curve["survival"].tolist() == pytest.approx([np.mean(free) for free in expected], abs=6e-4)
    assert curve["rows"][1:].min() >= 5 and curve["rows"].sum() == 30
