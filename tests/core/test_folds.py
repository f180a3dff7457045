import numpy as np
import pandas as pd
import pytest
from scipy import stats

import fshelpers as fs
from fshelpers.core.folds import make_folds
from fshelpers.core.target import as_target
from fshelpers.stats.intervals import interval, overlap, wilson

TARGET = as_target([0] * 80 + [1] * 20)


def test_shuffled_folds_test_each_row_once_a_repeat_and_share_out_the_classes():
    folds = make_folds(TARGET, 5, n_repeats=2)
    assert np.bincount(np.concatenate([test for _, test in folds])).tolist() == [2] * 100
    assert {TARGET.values[test].sum() for _, test in folds} == {4}
    assert overlap(folds) == 0.25


def test_a_group_is_never_split():
    groups = np.random.default_rng(0).integers(0, 17, 100)
    folds = make_folds(TARGET, 5, n_repeats=2, groups=groups)
    assert len(folds) == 10
    assert not any(set(groups[train]) & set(groups[test]) for train, test in folds)


def test_time_folds_test_strictly_later_rows():
    time = np.random.default_rng(0).integers(0, 30, 100)
    folds = make_folds(TARGET, 4, time=time)
    assert len(folds) == 4
    for train, test in folds:
        assert time[train].max() < time[test].min()
        assert (np.diff(time[train]) >= 0).all()


@pytest.mark.parametrize(
    ("arguments", "words"),
    [
        ({"groups": [1] * 100}, "all belong to one group"),
        ({"time": [1] * 100}, "all have the same time"),
        ({"groups": [1, 2]}, "one value for each"),
        ({"time": ["May", "June"] * 50}, "numbers or dates"),
        ({"groups": range(100), "time": True}, "not both"),
        ({"cv": iter([])}, "generator is used up"),
        ({"cv": 1}, "at least 2"),
    ],
)
def test_folds_that_cannot_be_drawn_are_refused(arguments, words):
    with pytest.raises(ValueError, match=words):
        make_folds(TARGET, **arguments)


def test_the_interval_is_nadeau_and_bengios():
    scores = np.random.default_rng(0).normal(0.8, 0.05, 15)
    expected = stats.t.interval(0.95, 14, scores.mean(), np.sqrt((1 / 15 + 20 / 80) * scores.var(ddof=1)))
    np.testing.assert_allclose(interval(np.append(scores, np.nan), 0.25)[1:], expected)


def test_wilsons_interval_agrees_with_scipy():
    np.testing.assert_allclose(wilson(0.9, 50), stats.binomtest(45, 50).proportion_ci(method="wilson"))


def test_two_groups_are_too_few_for_a_study_and_three_are_enough():
    frame = pd.DataFrame(np.random.default_rng(0).normal(size=(90, 3)), columns=["a", "b", "y"])
    options = {"groups": "site", "model": "linear", "quick": True, "n_jobs": 1}
    with pytest.raises(ValueError, match="groups needs three values or more"):
        fs.study(frame.assign(site=np.arange(90) % 2), "y", **options)
    assert (
        len(fs.study(frame.assign(site=np.arange(90) % 3, y=frame["a"] + frame["y"]), "y", **options).predict(frame))
        == 90
    )
