import numpy as np
import pytest

from fshelpers.stats.newton import descend, newton


def hyperbola(x):
    """Convex, with its least at 0. From beyond 1, a whole Newton step goes from x to -x³."""
    root = np.sqrt(1 + x @ x)
    return root, lambda: (x / root, np.eye(1) / root**3)


def test_halving_converges_where_whole_steps_would_diverge():
    point, hessian = newton(hyperbola, np.array([5.0]), 1e-12)
    assert (point[0], hessian[0, 0]) == pytest.approx((0, 1), abs=1e-9)


def test_a_step_that_leads_only_uphill_is_refused():
    start = np.array([5.0])
    assert descend(hyperbola, start, np.array([1.0]), hyperbola(start)[0]) is None
