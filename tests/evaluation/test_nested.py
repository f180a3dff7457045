import numpy as np
import pandas as pd
import pytest
from sklearn.base import BaseEstimator, ClassifierMixin
from sklearn.feature_selection import SelectKBest
from sklearn.impute import SimpleImputer
from sklearn.linear_model import LogisticRegression, Ridge
from sklearn.model_selection import GridSearchCV, PredefinedSplit, StratifiedKFold, cross_val_score
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler
from sklearn.svm import SVC

import fshelpers as fs
from fshelpers.datasets.generators import make_friedman, make_noise, make_planted
from fshelpers.selection.base import BaseSelector, Selection

WDBC = fs.load_dataset("wdbc")


def row(result, selector):
    return result.summary.set_index("selector").loc[selector]


def test_scores_equal_those_of_a_plain_pipeline_in_each_fold():
    X = WDBC.X.mask(np.random.default_rng(0).random(WDBC.X.shape) < 0.1)
    folds, selector = StratifiedKFold(4, shuffle=True, random_state=1), fs.MRMRSelector(5)
    result = fs.evaluate(X, WDBC.y, {"mRMR": selector}, SVC(), cv=folds.split(X, WDBC.y))
    rest = SimpleImputer(strategy="median"), StandardScaler(), SVC()
    chosen, every = (cross_val_score(make_pipeline(*first, *rest), X, WDBC.y, cv=folds) for first in ([selector], []))
    np.testing.assert_allclose(result.scores.query("selector == 'mRMR'")["score"], chosen)
    assert row(result, "mRMR")["vs_all"] == pytest.approx(np.mean(chosen - every))
    assert row(result, "guessing")["score"] == pytest.approx(357 / 569, abs=0.001)
    assert result.frequency["mRMR"].sum() == pytest.approx(5)
    assert "mRMR" in repr(result)


def test_noise_is_not_learnt():
    data = make_noise(80, 2000)
    summary = row(fs.evaluate(data.X, data.y, {"F": SelectKBest(k=20)}, n_repeats=2), "F")
    assert summary["low"] < 0.5 < summary["high"]
    assert summary["vs_guessing_low"] < 0


def test_groups_stop_a_model_from_recognising_its_subjects():
    data = make_noise(300, 10, structure="grouped", correlation=0.98)
    arguments = data.X, data.y, {"mRMR": fs.MRMRSelector(8)}
    assert row(fs.evaluate(*arguments, n_repeats=1), "mRMR")["vs_guessing_low"] > 0.2
    assert row(fs.evaluate(*arguments, n_repeats=1, groups=data.set_aside["group"]), "mRMR")["vs_guessing_low"] < 0


class Spy(ClassifierMixin, BaseEstimator):
    """Notes the first column of the rows that it is fitted on, and of those that it is then asked about."""

    seen: list = []

    def __init__(self, setting=0):
        self.setting = setting

    def fit(self, X, y):
        self.classes_, self.train_ = np.unique(y), X[:, 0]
        return self

    def predict(self, X):
        self.seen.append((self.train_, X[:, 0]))
        return self.classes_[np.zeros(len(X), dtype=int)]


@pytest.mark.parametrize("kind", ["groups", "time"])
def test_inner_folds_of_selectors_and_models_follow_the_outer_kind(kind, monkeypatch):
    monkeypatch.setattr(Spy, "seen", [])
    rng = np.random.default_rng(0)
    X = pd.DataFrame({"key": rng.integers(0, 40, 200), "a": rng.normal(size=200), "b": rng.normal(size=200)})
    selector, model = fs.AutoSelector(Spy(), keep="key"), GridSearchCV(Spy(), {"setting": [0, 1]}, cv=3)
    fs.evaluate(X, rng.integers(0, 2, 200), selector, model, cv=2, n_repeats=1, **{kind: X["key"]})
    assert len(Spy.seen) > 30
    for train, test in Spy.seen:
        assert train.max() < test.min() if kind == "time" else not set(train) & set(test)


def test_a_rare_class_gets_a_note():
    y = WDBC.y.copy()
    y.iloc[0] = "odd"
    result = fs.evaluate(WDBC.X, y, fs.MRMRSelector(3), n_repeats=1)
    assert "'odd' (1)" in result.notes[0]
    assert row(result, "MRMRSelector")["score"] > 0.9


def test_a_quantity_with_several_models_and_the_same_result_side_by_side():
    data = make_friedman(150, 8)
    arguments = data.X, data.y, [fs.MRMRSelector(4), fs.MRMRSelector(2)], {"weak": Ridge(1e6), "ridge": Ridge()}
    alone, together = (fs.evaluate(*arguments, n_repeats=1, n_jobs=n_jobs) for n_jobs in (None, 2))
    pd.testing.assert_frame_equal(alone.summary.drop(columns="seconds"), together.summary.drop(columns="seconds"))
    scores = alone.summary.set_index(["selector", "model"])["score"]
    assert alone.metric == "r2"
    assert scores["MRMRSelector 1", "ridge"] > 0.4 > scores["MRMRSelector 1", "weak"]


class Nothing(BaseSelector):
    keep, task = None, "auto"

    def _select(self, table, target, keep):
        return Selection([], pd.DataFrame(), "Nothing.")


def test_an_empty_selection_scores_as_guessing():
    summary = row(fs.evaluate(WDBC.X, WDBC.y, Nothing(), n_repeats=1), "Nothing")
    assert (summary["vs_guessing"], summary["size"]) == (0, 0)


def test_among_few_subjects_the_interval_of_r2_reaches_further_down_than_up():
    data = make_noise(200, 5, structure="grouped", task="regress")
    found = row(fs.evaluate(data.X, data.y, fs.MRMRSelector(2), Ridge(), groups=data.set_aside["group"]), "guessing")
    unexplained, margin = 1 - found["score"], found["high"] - found["score"]
    assert 1 - found["low"] == pytest.approx(unexplained * np.exp(margin / unexplained))


def test_perfect_folds_leave_some_doubt():
    X = np.repeat([[0.0, 1], [5, 1]], 15, axis=0)
    summary = row(fs.evaluate(X, X[:, 0], fs.MRMRSelector(1)), "MRMRSelector")
    assert (summary["score"], round(summary["low"], 2)) == (1, 0.89)


@pytest.mark.parametrize("metric", ["f1", "roc_auc", "average_precision", "recall", "neg_log_loss"])
def test_metrics_of_one_class_or_of_probabilities_work_with_text_labels(metric):
    result = fs.evaluate(WDBC.X, WDBC.y, fs.MRMRSelector(3), scoring=metric, cv=3, n_repeats=1)
    assert row(result, "MRMRSelector")["vs_guessing"] > 0.3


@pytest.mark.parametrize(
    ("arguments", "words"),
    [
        ({"scoring": "acuracy"}, "nearest names are 'accuracy'"),
        ({"scoring": "r2", "task": "classify"}, "does not suit"),
        ({"groups": "subject"}, "Pass the column itself"),
        ({"groups": pd.Series(range(569), index=range(1, 570))}, "different indexes"),
        ({"selectors": LogisticRegression()}, "no selector"),
        ({"selectors": []}, "at least one selector"),
    ],
)
def test_bad_arguments_are_named(arguments, words):
    with pytest.raises(ValueError, match=words):
        fs.evaluate(WDBC.X, WDBC.y, **{"selectors": fs.MRMRSelector(2)} | arguments)


def test_intervals_cover_the_expected_score():
    selector, model = SelectKBest(k=3), LogisticRegression()
    tables, fresh = [make_planted(100, 12, seed=seed) for seed in range(30)], make_planted(4000, 12, seed=99)
    pipeline = make_pipeline(StandardScaler(), selector, model)
    expected = np.mean([pipeline.fit(data.X[:80], data.y[:80]).score(fresh.X, fresh.y) for data in tables])
    rows = [row(fs.evaluate(data.X, data.y, selector, model, n_repeats=1), "SelectKBest") for data in tables]
    assert sum(found["low"] <= expected <= found["high"] for found in rows) >= 27
    assert np.mean([found["high"] - found["low"] for found in rows]) < 0.45


@pytest.mark.parametrize(("metric", "rows", "weight"), [("accuracy", 90, 1), ("balanced_accuracy", 30, 0.5)])
def test_folds_that_agree_do_not_make_a_difference_certain(metric, rows, weight):
    """In each fold, the kept column gets exactly one row of the smaller class wrong, and both columns get none."""
    y = np.tile([1] * 10 + [0] * 20, 3)
    X = np.column_stack([np.where(np.arange(90) % 30 == 0, 0, y), y]).astype(float)
    folds = PredefinedSplit(np.arange(90) // 30)
    row = fs.evaluate(X, y, fs.MRMRSelector(1, keep=[0]), scoring=metric, cv=folds).summary.iloc[0]
    share = 3 / rows
    assert row["vs_all_high"] - row["vs_all"] == pytest.approx(1.96 * weight * np.sqrt(share * (1 - share) / rows))
    assert row["vs_all_low"] < row["vs_all"] < 0 < row["vs_all_high"]
