"""`evaluate` validates the selector that `fit` would run, and leaves the user's own object alone."""

from dataclasses import replace

import numpy as np
from sklearn.model_selection import KFold

import fshelpers as fs
from fshelpers.datasets.generators import make_planted

DATA = make_planted(150, 8)


def evaluate(selector):
    return fs.evaluate(DATA.X, DATA.y, selector, cv=2, n_repeats=1)


def test_the_generators_of_a_selector_are_not_advanced():
    shuffling, own = np.random.RandomState(0), np.random.RandomState(1)
    before = [rng.get_state()[2] for rng in (shuffling, own)]
    for cv in (2, KFold(2, shuffle=True, random_state=shuffling)):
        evaluate(fs.AutoSelector("linear", cv=cv, random_state=own))
    assert [rng.get_state()[2] for rng in (shuffling, own)] == before


def test_a_subclass_with_its_own_search_is_the_one_that_is_validated():
    class Last(fs.AutoSelector):
        def _search(self, design, **more):
            return replace(super()._search(design, **more), order=[7])

    assert evaluate(Last("linear", cv=2)).frequency["Last"].tolist() == [0] * 7 + [1]


def test_a_subclass_with_its_own_fit_keeps_its_panels():
    class Wrapped(fs.AutoSelector):
        def fit(self, X, y):
            return super().fit(X, y)

    assert evaluate(Wrapped("linear", cv=2)).panels["size"].tolist() == list(range(1, 9))
