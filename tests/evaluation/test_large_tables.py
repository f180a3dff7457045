import numpy as np
import pytest

import fshelpers as fs


@pytest.mark.parametrize("task", ["classify", "regress"])
def test_threads_and_single_precision_give_the_scores_of_a_small_table(task, monkeypatch):
    rng = np.random.default_rng(0)
    X = rng.normal(size=(600, 6))
    y = X[:, 0] + X[:, 1] ** 2 + 0.3 * rng.normal(size=600)
    arguments = X, y > 1 if task == "classify" else y, fs.AutoSelector(max_features=2)
    plain = fs.evaluate(*arguments, cv=2, n_repeats=1)
    monkeypatch.setattr("fshelpers.evaluation.outer_folds.MOST_CELLS_TO_COPY", 0)
    monkeypatch.setattr("fshelpers.evaluation.outer_folds.in_processes", None)
    monkeypatch.setattr("fshelpers.models.fold.MOST_CELLS_IN_DOUBLE_PRECISION", 0)
    large = fs.evaluate(*arguments, cv=2, n_repeats=1, n_jobs=2)
    assert large.scores["score"].tolist() == pytest.approx(plain.scores["score"].tolist(), abs=0.005)
    assert large.chosen["AutoSelector"].equals(plain.chosen["AutoSelector"])


def test_single_precision_keeps_the_small_difference_of_two_correlated_features(monkeypatch):
    rng = np.random.default_rng(0)
    shared, difference = rng.normal(size=(2, 3000))
    X = 0.9 * shared[:, None] + 0.4 * rng.normal(size=(3000, 60))
    X[:, 0], X[:, 1] = shared, shared + 0.01 * difference
    monkeypatch.setattr("fshelpers.models.fold.MOST_CELLS_IN_DOUBLE_PRECISION", 0)
    result = fs.evaluate(X, difference + 0.5 * rng.normal(size=3000), fs.MRMRSelector(1), "linear", cv=2, n_repeats=1)
    assert result.summary.set_index("selector").loc["all columns", "score"] > 0.7
