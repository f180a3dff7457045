"""Every branch of the search, with a scripted scorer. Column j has the index j + 1 unless a test says otherwise."""

import numpy as np
import pytest

from fshelpers.selection.bfsw.search import Search, SetScore


def search(losses, probes, size=8, margin=0.0, indices=None, **settings):
    """`losses` maps a set's size to its loss; a size that it lacks must not be tried."""
    calls = []

    def scorer(columns):
        calls.append(columns)
        values = (indices or {}).get(len(columns), [column + 1.0 for column in columns])
        return SetScore(dict(zip(columns, values, strict=True)), losses[len(columns)], margin)

    found = Search(scorer, **settings)
    found.reason = found.run(tuple(range(size)), np.array(probes, dtype=float))
    assert len(calls) == len(set(calls))
    return found


def path(found):
    return [(len(h.columns), h.move, h.accepted) for h in found.met[1:]]


def winner(found):
    return found.met[found.best()].columns


def test_cuts_repeat_through_the_upper_probes_down_to_one_column():
    found = search({8: 0.4, 4: 0.3, 2: 0.2, 1: 0.1}, range(1, 9))
    assert [h.threshold for h in found.met[1:]] == [4.5, 6.5, 7.5]
    assert [h.parent for h in found.met] == [None, 0, 1, 2]
    assert winner(found) == (7,)
    assert found.reason == "nothing was left to cut"


def test_a_column_exactly_at_the_threshold_is_discarded():
    assert search({8: 0.4, 4: 0.3}, [4]).met[1].columns == (4, 5, 6, 7)


def test_a_threshold_that_cuts_nothing_moves_up_without_training():
    found = search({8: 0.4, 6: 0.3}, [0, 0, 0, 2.5])
    assert path(found) == [(6, "cut", True)]
    assert found.met[1].threshold == 2.5


def test_probes_below_every_column_keep_them_all():
    found = search({8: 0.4}, [0.1, 0.2, 0.3])
    assert (len(found.met), found.reason) == (1, "the probes were used up")


def test_a_worse_cut_brings_back_the_upper_discarded_columns_and_their_probes():
    found = search({8: 0.3, 4: 0.5, 6: 0.2, 3: 0.1, 1: 0.05}, range(1, 9))
    assert path(found) == [(4, "cut", False), (6, "backtrack", True), (3, "cut", True), (1, "cut", True)]
    assert [h.threshold for h in found.met[1:]] == [4.5, 2.5, 5.5, 7.0]
    assert [h.parent for h in found.met[1:]] == [0, 0, 2, 3]


def test_backtracking_stops_when_one_column_is_left_discarded():
    found = search({8: 0.1, 4: 0.5, 6: 0.4, 7: 0.3}, range(1, 9))
    assert path(found) == [(4, "cut", False), (6, "backtrack", False), (7, "backtrack", False)]
    assert len(winner(found)) == 8
    assert "no smaller set" in found.reason


def test_backtracking_stops_when_one_probe_is_left_below():
    assert path(search({8: 0.1, 4: 0.5}, [2, 7])) == [(4, "cut", False)]


def test_an_empty_cut_is_recorded_untrained_and_backtracked():
    found = search({8: 0.3, 4: 0.4, 5: 0.5}, [3, 5, 50, 50])
    assert path(found) == [(0, "cut", False), (4, "backtrack", False)]
    assert found.met[1].score is None


def test_probes_above_every_column_keep_them_all():
    found = search({8: 0.3}, [20, 30, 40, 50])
    assert path(found) == [(0, "cut", False)]
    assert len(winner(found)) == 8


def test_a_backtrack_that_restores_everything_is_not_trained_again():
    found = search({8: 0.1, 4: 0.5, 6: 0.05}, [0, 0.5, 12.5], indices={6: [20.0] * 6, 8: [1, 1, 2, 2, 13, 13, 13, 13]})
    assert path(found)[:2] == [(4, "cut", False), (8, "backtrack", True)]


def test_each_cut_uses_the_indices_of_the_newest_network():
    found = search({8: 0.4, 4: 0.3, 1: 0.2}, range(1, 9), indices={4: [9, 1, 1, 1]})
    assert winner(found) == (4,)


def test_a_tie_goes_to_the_smaller_set():
    assert len(winner(search({8: 0.3, 4: 0.3}, [4.5]))) == 4


def test_the_margin_is_measured_from_the_least_loss_so_it_cannot_creep():
    found = search({8: 0.30, 4: 0.34, 2: 0.38, 3: 0.37}, range(1, 9), margin=0.05)
    assert path(found) == [(4, "cut", True), (2, "cut", False), (3, "backtrack", False)]
    assert len(winner(found)) == 4


def test_refill_cuts_by_the_indices_once_the_probes_are_used_up():
    found = search({8: 0.4, 4: 0.3, 2: 0.2, 1: 0.5}, np.zeros(8), refill=True)
    assert path(found) == [(4, "cut", True), (2, "cut", True), (1, "cut", False)]
    assert {h.source for h in found.met[1:]} == {"indices"}


def test_refill_backtracks_by_the_discarded_indices():
    found = search({8: 0.1, 4: 0.5, 6: 0.4, 7: 0.3}, [4.5], refill=True)
    assert [h.source for h in found.met[1:]] == ["probes", "indices", "indices"]


def test_equal_indices_end_the_search():
    found = search({3: 0.1}, [0.0], size=3, indices={3: [0.1] * 3}, refill=True)
    assert winner(found) == (0, 1, 2)


def test_forced_columns_stay_and_may_stand_alone():
    found = search({8: 0.4, 5: 0.3, 3: 0.2, 2: 0.1, 1: 0.1}, range(1, 9), forced=[0], refill=True)
    assert all(0 in h.columns for h in found.met)
    assert winner(found) == (0,)


@pytest.mark.parametrize("refill", [False, True])
def test_any_search_ends_with_a_best_that_no_hypothesis_beats(refill):
    rng = np.random.default_rng(0)

    def scorer(columns):
        return SetScore({column: rng.integers(4) / 10 for column in columns}, rng.integers(3))

    for _ in range(300):
        found = Search(scorer, refill=refill)
        found.run(tuple(range(rng.integers(1, 20))), rng.integers(5, size=rng.integers(1, 20)) / 10)
        scored = [(h.score.loss, len(h.columns)) for h in found.met if h.score]
        assert (found.met[found.best()].score.loss, len(winner(found))) == min(scored)
