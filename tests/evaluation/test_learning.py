import numpy as np
import pytest

from fshelpers.core.design import Design
from fshelpers.evaluation.halves import draw_halves
from fshelpers.evaluation.learning import SHARES, USUAL_POWER, forecast, some_rows
from fshelpers.models.metrics import read_metric


def design(**rows):
    return Design.read(np.arange(200.0)[:, None], np.arange(200) % 2, **rows)


def test_a_power_law_is_carried_on():
    scores = 0.9 - np.outer([0.09, 0.1, 0.11], np.array(SHARES) ** -USUAL_POWER)
    gain, low, high = forecast(scores, 4, 0.25)
    assert gain == pytest.approx(0.1 * (1 - 4**-USUAL_POWER)) and low < gain < high
    assert forecast(-scores, 4, 0.25) == (0, 0, 0)


def test_fewer_rows_are_whole_subjects_or_the_latest():
    assert set(np.bincount(some_rows(design(groups=np.arange(200) // 5), 0.25).groups)) == {0, 5}
    assert some_rows(design(time=True), 0.25).times.tolist() == list(range(150, 200))
    assert np.bincount(some_rows(design(), 0.5).target.values).tolist() == [50, 50]


@pytest.mark.parametrize(("rows", "block"), [({}, 1), ({"groups": np.arange(200) // 5}, 5), ({"time": True}, 10)])
def test_halves_differ_and_keep_subjects_and_blocks_whole(rows, block):
    halves = draw_halves(own := design(**rows), read_metric(None, own.target), 9, 0).folds
    assert len({tuple(train) for train, _ in halves}) == 10
    assert all(len(train) == 100 and set(train // block).isdisjoint(test // block) for train, test in halves)
