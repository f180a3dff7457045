"""The additive model, the points score, and when "auto" prefers a model that can be written down."""

import numpy as np
import pandas as pd
import pytest
from scipy.special import expit
from sklearn.metrics import roc_auc_score

import fshelpers as fs
from fshelpers.core.design import Design
from fshelpers.core.encoder import fit_encoder
from fshelpers.core.table import as_table
from fshelpers.models.learners import as_learner
from fshelpers.models.learners.plain import plainest
from fshelpers.models.metrics import read_metric
from fshelpers.models.predictor import Predictor
from fshelpers.models.reasons import contributions
from fshelpers.selection.scorer import SubsetScorer


def table(rows, seed=0):
    rng = np.random.default_rng(seed)
    X = pd.DataFrame(rng.normal(size=(rows, 5)), columns=list("abcde"))
    return X.assign(age=rng.integers(20, 90, rows)), rng


def member_of(selector):
    return selector.estimator_.model_.committee_.members[0]


def test_the_additive_model_bends_where_the_truth_does_and_not_elsewhere():
    X, rng = table(1500)
    truth = X.a**2 + X.b
    selector = fs.AutoSelector("additive").fit(X, truth + 0.5 * rng.normal(size=1500))
    assert sorted(selector.get_feature_names_out()) == ["a", "b"]
    assert np.abs(selector.predict(X) - truth).mean() < 0.08
    bent, straight = member_of(selector).curves
    assert len(straight.straightened(0.06).knots) == 2 < len(bent.straightened(0.06).knots)


@pytest.mark.parametrize("model", ["additive", "score"])
def test_features_are_selected_for_what_the_model_can_use(model):
    X, rng = table(800)
    y = rng.random(800) < expit(3 * X.a * X.b + 1.5 * (X.c**2 - 1))
    assert "c" in fs.AutoSelector(model, max_features=1).fit(X, y).get_feature_names_out()


def test_a_score_has_round_cut_offs_and_loses_little(tmp_path):
    (X, rng), (X_new, _) = table(1500), table(4000, 1)
    y, y_new = (rng.random(len(rows)) < expit((rows.age - 55) / 15 + rows.a) for rows in (X, X_new))
    selector = fs.AutoSelector("score").fit(X, y)
    of_a, of_age = member_of(selector).bands
    assert (of_age.cuts % 1 == 0).all() and (of_a.cuts == of_a.cuts.round(1)).all() and of_age.points.dtype.kind == "i"
    risks = selector.predict_proba(X_new)[:, 1]
    assert roc_auc_score(y_new, risks) > roc_auc_score(y_new, (X_new.age - 55) / 15 + X_new.a) - 0.015
    selector.estimator_.save(tmp_path / "model.npz")
    assert (Predictor.load(tmp_path / "model.npz").predict_proba(X_new)[:, 1] == risks).all()


def test_a_value_at_a_cut_off_is_in_the_band_above_it():
    X, rng = table(600)
    selector = fs.AutoSelector("score", max_features=1).fit(X, rng.random(600) < expit((X.age - 55) / 10))
    cut = member_of(selector).bands[0].cuts[0]
    below, at, above = selector.estimator_.unchecked().predict_proba(pd.DataFrame({"age": cut + [-1e-6, 0, 1e-6]}))[
        :, 1
    ]
    assert below < at == above


def test_a_score_of_a_number_is_refused():
    X, _ = table(60)
    with pytest.raises(ValueError, match='"additive"'):
        fs.AutoSelector("score").fit(X, X.a + X.b)


@pytest.mark.parametrize("kind", [np.float64, np.float32])
def test_the_coding_leads_back_to_the_values_as_they_were_written(kind):
    values = np.c_[[0.0, 0.1, 7.3, 12.0], [1990, 2001, 2020, 2021], [1e-6, 2e-6, 0, 5e-6]]
    encoder = fit_encoder(as_table(values))
    encoded = encoder.transform(values).astype(kind)
    assert (np.column_stack([encoder.coding.decode(one, encoded[:, one]) for one in range(3)]) == values).all()


@pytest.mark.parametrize(
    "truth, families",
    [("a + b", {"linear"}), ("a ** 2 + b", {"additive"}), ("a * b", {"svm", "trees"})],
)
def test_auto_is_the_plainest_model_that_does_as_well(truth, families):
    X, rng = table(600)
    recipe = fs.AutoSelector().fit(X, X.eval(truth) + 0.7 * rng.normal(size=600)).estimator_.model_.recipe
    assert set(recipe.families) <= families


def test_auto_fits_a_curve_to_a_time_to_an_event():
    X, rng = table(700)
    y = pd.DataFrame({"event": rng.random(700) < 0.8, "time": rng.exponential(np.exp(-np.abs(X.a) * 1.5))})
    selector = fs.AutoSelector().fit(X, y)
    assert selector.get_feature_names_out().tolist() == ["a"] and "additive" in selector.estimator_.description


@pytest.mark.parametrize("model", ["linear", "svm"])
def test_the_contributions_of_two_features_are_their_shapley_values(model):
    X, rng = table(300)
    X = X[["a", "b"]]
    predictor = fs.AutoSelector(model, keep=["a", "b"]).fit(X, X.a + X.b + X.a * X.b + rng.normal(size=300)).estimator_
    predictor, mean = predictor.unchecked(), X.mean()
    both, only_a, only_b, none = (predictor.predict(X.assign(**mean[list(gone)])) for gone in ("", "b", "a", "ab"))
    expected = np.c_[only_a - none + both - only_b, only_b - none + both - only_a] / 2
    assert contributions(predictor, X) == pytest.approx(expected, abs=1e-5)


def test_a_model_that_fails_wildly_on_one_row_is_not_level_with_another():
    X, _ = table(300)
    design = Design.read(X, X.a)
    inner = SubsetScorer.of(
        as_learner("auto"), design, read_metric("r2", design.target), np.random.RandomState(0)
    ).inner
    good = [fold.test.target.matrix() + 0.3 for fold in inner.folds]
    wild = [outputs - 0.03 for outputs in good]
    wild[0][0] += 5
    assert plainest(inner, [wild, good], [0 * outputs for outputs in good]) == 1
