"""The rows are those that pmsampsize 1.1.3 prints for the examples in its manual, which come from Riley et al."""

import numpy as np
import pytest
from scipy.stats import t as student

from fshelpers.stats.sample_size import for_events, for_numbers, for_two_classes


def test_two_classes():
    assert list(for_two_classes(24, 0.288, prevalence=0.174).values()) == [623, 662, 221]


def test_events():
    *against_overfitting, for_the_risk = for_events(30, 0.051, rate=0.065, follow_up=2.07, horizon=2).values()
    assert against_overfitting == [5143, 1039]
    rates = np.random.default_rng(0).poisson(0.065 * 2.07 * for_the_risk, 100_000) / (2.07 * for_the_risk)
    assert 1.96 * np.exp(-2 * rates).std() == pytest.approx(0.05, rel=0.03)


def test_numbers():
    *published, for_the_mean = for_numbers(25, 0.2, variation=0.6 / 1.9).values()
    assert published == [918, 401, 259]
    margins = [student.ppf(0.975, rows - 26) * 0.6 * np.sqrt(0.8 / rows) for rows in (for_the_mean - 1, for_the_mean)]
    assert margins[0] > 0.19 >= margins[1]
