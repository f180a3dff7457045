import numpy as np
import pytest

from fshelpers.core.risk_table import RiskTable


@pytest.mark.parametrize("times", [None, np.array([2.0, 3.0, 6.0])])
@pytest.mark.parametrize("shape", [(40,), (40, 3)])
def test_its_sums_are_those_of_the_matrix_of_who_is_at_risk(times, shape):
    rng = np.random.default_rng(0)
    time, values = rng.integers(0, 9, 40).astype(float), rng.normal(size=shape)
    table = RiskTable(time, times)
    at_risk = time >= (np.unique(time) if times is None else times)[:, None]
    increments = values[: len(at_risk)]
    assert table.at_risk(values) == pytest.approx(at_risk @ values)
    assert table.accumulated(increments) == pytest.approx(at_risk.T @ increments)


def test_a_row_that_is_censored_at_an_event_time_is_still_at_risk():
    table = RiskTable(np.array([1.0, 2.0, 2.0, 3.0]))
    hazard = table.hazard(np.array([True, True, False, False]), np.array([1.0, 2.0, 3.0, 4.0]))
    assert hazard == pytest.approx([1 / 10, 2 / 9, 0])
