"""A gain is judged on the held-out rows, and finding nothing in few rows is no proof of nothing."""

import numpy as np
import pandas as pd
import pytest
from scipy.stats import ttest_1samp

import fshelpers as fs
from fshelpers.core.design import Design
from fshelpers.models.gain import HeldOut, held_out_gain
from fshelpers.report.evidence import detectable_correlation, effective_rows
from fshelpers.stats.partial_likelihood import PartialLikelihood
from tests.report import faulty
from tests.report.conftest import quick_study


def held_out(y, own, baseline, **rows):
    design = Design.read(np.zeros((len(y), 1)), y, **rows)
    return HeldOut(design, np.arange(len(y)), np.ones(len(y)), own[:, None], baseline[:, None])


def test_the_gain_is_a_paired_t_test_of_the_subjects_sums_and_a_repeat_adds_nothing():
    x, noise = np.random.default_rng(0).normal(size=(2, 120))
    y, subjects = 0.5 * x + noise, np.arange(120) // 4
    saved = pd.Series(y**2 - noise**2)
    for rows, sums in (({}, saved), ({"groups": subjects}, saved.groupby(subjects).sum())):
        fold = held_out(y, 0.5 * x, 0 * x, **rows)
        gain = held_out_gain([fold])
        assert gain.share == pytest.approx(1 - (noise**2).sum() / (y**2).sum())
        assert gain.p_value == pytest.approx(ttest_1samp(sums, 0, alternative="greater").pvalue)
        assert held_out_gain([fold] * 3) == pytest.approx(gain)


def test_the_rows_losses_sum_to_coxs_partial_likelihood():
    rng = np.random.default_rng(0)
    y = pd.DataFrame({"event": rng.random(60) < 0.7, "time": rng.integers(1, 20, 60)})
    fold = held_out(y, *rng.normal(size=(2, 60)))
    expected = [PartialLikelihood(fold.test.target).evaluate(risk[:, 0])[0] for risk in (fold.own, fold.baseline)]
    assert [losses.sum() for losses in fold.losses()] == pytest.approx(expected)


@pytest.mark.parametrize("seed", range(3))
def test_a_strong_marker_beside_a_strong_covariate_is_found_on_three_inner_folds(seed):
    X, rng = faulty.normal(400, seed=seed)
    life, end = rng.exponential(np.exp(-3.5 * X["x0"] - 3 * X["x4"])), rng.exponential(5, 400)
    y = pd.DataFrame({"died": life < end, "time": np.minimum(life, end)})
    assert fs.AutoSelector("linear", cv=3, adjust=["x4"]).fit(X, y).order_[0] == 0


@pytest.mark.parametrize("seed", range(3))
def test_a_feature_that_adds_little_to_the_score_but_surely_is_confirmed(seed):
    X, rng = faulty.normal(1500, seed=seed)
    study = quick_study(X.assign(y=rng.logistic(size=1500) < 3 * X["x4"] + 0.7 * X["x0"]), "y", adjust="x4")
    assert study.summary["confirmed"] and study.selected == ["x0"]
    by_folds = study.scores.loc["the selection", "vs_guessing_low"] > 0
    assert ("A second measure is always checked" in repr(study)) != by_folds


def test_a_gain_in_nearly_every_week_is_confirmed_although_the_folds_differ_widely():
    X, rng = faulty.normal(336)
    week = np.arange(336) // 7
    X["x0"] *= np.where(week > 41, 6, 1)
    y = 0.8 * X["x0"] + rng.normal(size=336) + np.where(week > 28, 3, 0)
    study = quick_study(X.assign(week=week, y=y), "y", time="week", metric="neg_mean_squared_error")
    assert study.scores.loc["the selection", "vs_guessing_low"] < 0
    assert study.summary["confirmed"] and "x0" in study.selected


def test_a_series_own_past_is_more_than_drift():
    table = faulty.series(0.9)[["y", "date"]].join(faulty.normal(300, seed=1)[0])
    study = quick_study(table.assign(yesterday=table["y"].shift())[1:], "y")
    assert study.summary["confirmed"] and study.selected[0] == "yesterday"


@pytest.mark.parametrize(("rows", "start"), [(24, "Too little evidence"), (600, "No signal")])
def test_finding_nothing_in_few_rows_is_too_little_evidence(rows, start):
    study = quick_study(faulty.classes(rows).drop(columns="x0"), "y")
    assert repr(study).startswith(start) and "could have been missed" in repr(study)
    assert (study.verdict, study.summary["too_little_evidence"]) == ("no_signal", rows == 24)


def test_the_detectable_correlation_is_detected_four_times_in_five():
    rng, r = np.random.default_rng(0), detectable_correlation(100, 10)
    x, noise = rng.normal(size=(2, 100, 2000))
    found = pd.DataFrame(x).corrwith(pd.DataFrame(r * x + np.sqrt(1 - r**2) * noise))
    assert (np.arctanh(found) * np.sqrt(97) > 3.29).mean() == pytest.approx(0.8, abs=0.03)


def test_effective_rows():
    X = np.zeros((200, 1))
    assert effective_rows(Design.read(X, np.arange(200) < 20)) == pytest.approx(72)
    assert effective_rows(Design.read(X, np.arange(200) < 100, groups=np.arange(200) // 5)) == pytest.approx(40)
    assert effective_rows(Design.read(X, np.arange(200) * 1.5, time=True)) < 10
