import numpy as np
import pandas as pd
import pytest
from scipy import sparse
from sklearn.base import clone
from sklearn.feature_extraction.text import TfidfTransformer
from sklearn.feature_selection import SelectKBest, VarianceThreshold, chi2
from sklearn.linear_model import RidgeClassifier
from sklearn.naive_bayes import GaussianNB, MultinomialNB
from sklearn.pipeline import make_pipeline

import fshelpers as fs
from fshelpers.core.sparse import MOST_DENSE_FEATURES

pytestmark = pytest.mark.filterwarnings("ignore:.*within chance", "ignore:No signal")

TRUE = [400, 700, 999]


def words(rows=600, seed=0):
    """Counts of 1,000 words. The class is whether any of three of them occurs."""
    rng = np.random.default_rng(seed)
    rates = np.full(1000, 0.02)
    rates[TRUE] = 0.25
    counts = rng.poisson(rates, (rows, 1000))
    return sparse.csr_array(counts), counts[:, TRUE].any(axis=1)


@pytest.fixture
def never_wide_and_dense(monkeypatch):
    for kind in (sparse.csr_array, sparse.csc_array):

        def toarray(matrix, *args, plain=kind.toarray, **settings):
            assert matrix.shape[1] <= MOST_DENSE_FEATURES
            return plain(matrix, *args, **settings)

        monkeypatch.setattr(kind, "toarray", toarray)


def test_auto_selects_and_predicts_by_the_matrix_s_own_positions(never_wide_and_dense):
    X, y = words()
    selector = fs.AutoSelector("linear", keep=[-2], feature_groups={"pair": [5, 700]}).fit(X, y)
    assert selector.order_[0] == 998 and sorted(selector.order_) == [5, 400, 700, 998, 999]
    assert selector.panels_.query("recommended")["features"].item() == selector.order_.tolist()
    assert selector.selector_.order_.tolist() == selector.order_.tolist()
    assert sorted(clone(selector.selector_).fit(X, y).order_) == sorted(selector.order_)
    X_new, y_new = words(200, seed=1)
    kept = selector.transform(X_new)
    assert sparse.issparse(kept) and kept.shape == (200, 5)
    assert selector.score(X_new, y_new) > 0.95
    np.testing.assert_array_equal(selector.predict_proba(kept), selector.predict_proba(X_new.tocoo()))
    with pytest.raises(ValueError, match="expecting 1000 features"):
        selector.predict(X_new[:, :900])


def test_the_screen_does_not_turn_noise_into_signal():
    """Screened on all rows, the best 250 of these would predict the class well in every inner fold."""
    X = sparse.random_array((400, 20_000), density=0.02, rng=np.random.default_rng(0)).ceil()
    selector = fs.AutoSelector(RidgeClassifier(), cv=3).fit(X, np.arange(400) % 2)
    assert selector.verdict_ == "no_signal" and selector.history_["score"].max() < 0.62
    assert selector.predict(X).shape == (400,)


def test_keeping_all_that_passed_the_screen_is_a_selection(monkeypatch):
    monkeypatch.setattr("fshelpers.models.sparse.MOST_DENSE_FEATURES", 3)
    selector = fs.AutoSelector(RidgeClassifier(), cv=3).fit(*words())
    assert selector.verdict_ == "selected" and sorted(selector.order_) == sorted(selector.selector_.order_) == TRUE


def test_folds_that_list_rows_are_refused():
    with pytest.raises(ValueError, match="cv cannot list rows"):
        fs.AutoSelector(cv=[(np.arange(300), np.arange(300, 600))]).fit(*words())


def test_evaluate_gives_the_scores_of_the_dense_table():
    X, y = words(300)
    selectors = [fs.MRMRSelector(3), SelectKBest(chi2, k=3), VarianceThreshold()]
    models = {"ridge": RidgeClassifier(tol=1e-10), "text": make_pipeline(TfidfTransformer(), MultinomialNB())}
    found, dense = (fs.evaluate(table, y, selectors, models, cv=2, n_repeats=1) for table in (X, X.toarray()))
    pd.testing.assert_frame_equal(found.scores.drop(columns="seconds"), dense.scores.drop(columns="seconds"))
    assert found.frequency.equals(dense.frequency) and not found.notes


def test_a_model_that_needs_a_dense_table_gets_the_best_features_and_a_note(never_wide_and_dense):
    X, y = words()
    selector = fs.AutoSelector("linear", max_features=3)
    result = fs.evaluate(X, y, selector, ["linear", GaussianNB()], cv=2, n_repeats=1, importances=True)
    assert result.frequency["AutoSelector"].nlargest(3).index.sort_values().tolist() == TRUE
    assert result.scores.query("selector == 'AutoSelector'")["score"].min() > 0.9
    assert set(result.scores.query("selector == 'all columns'")["size"]) == {MOST_DENSE_FEATURES}
    assert "cannot take a sparse matrix" in str(result) and result.stand_ins.empty
