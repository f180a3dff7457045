import numpy as np
import pytest
from scipy.stats import skew
from sklearn.model_selection import cross_val_score
from sklearn.neighbors import KNeighborsClassifier

from fshelpers.datasets import generators as g

TABLES = [g.make_planted, g.make_xor, g.make_noise, g.make_madelon, g.make_friedman]


@pytest.mark.parametrize("make", TABLES)
def test_the_seed_decides_the_table(make):
    first, again, other = (make(80, 25, seed=seed) for seed in (1, 1, 2))
    assert first.X.shape == (80, 25) and set(first.truth) <= set(first.X.columns)
    assert first.X.equals(again.X) and first.y.equals(again.y) and not first.X.equals(other.X)


@pytest.mark.parametrize("noise", g.NOISE_KINDS)
def test_the_planted_class_follows_its_formula(noise):
    data = g.make_planted(3000, noise=noise)
    x = data.X
    score = 1.5 * x.x0 * x.x1 + 0.8 * x.x2 + 0.8 * x.x3 + 0.7 * (x.x4**2 - 1)
    assert ((score > 0) == data.y)[score.abs() > 1.3].all()
    assert (skew(x.x9) > 2, x.x9.nunique() == 2, x.x8.corr(x.x9) > 0.7) == (
        noise in ("skewed", "binary"),
        noise == "binary",
        noise == "correlated",
    )


def test_xor_shows_only_in_the_pair():
    data = g.make_xor(4000)
    assert data.X.corrwith(data.y).abs().max() < 0.06
    assert ((data.X.x0 > 0) ^ (data.X.x1 > 0)).astype(int).equals(data.y.rename(None))


def test_dependent_rows_have_the_stated_correlation():
    series = g.make_noise(5000, 2, structure="time_ordered", task="regress")
    assert [series.X.x0.autocorr(), series.y.autocorr()] == pytest.approx([0.9, 0.9], abs=0.02)
    grouped = g.make_noise(5000, 2, structure="grouped", task="regress")
    within = grouped.y.groupby(grouped.set_aside["group"])
    assert within.var().mean() == pytest.approx(0.1, abs=0.02) and within.size().nunique() > 5


def test_madelons_useful_columns_span_five_dimensions():
    data = g.make_madelon(300, 30)
    assert np.linalg.matrix_rank(data.X[list(data.truth)]) == 5


def test_madelons_class_needs_the_axes_together():
    data = g.make_madelon(2000, 20)
    axes = data.X.iloc[:, :5]
    assert axes.corrwith(data.y).abs().max() < 0.5
    assert cross_val_score(KNeighborsClassifier(), axes, data.y).mean() > 0.85


def test_mackey_glass_obeys_its_equation():
    x = g.make_mackey_glass(500)
    slope, past = (x.shift(-1) - x.shift(1)) / 2, x.shift(17)
    assert (slope - (0.2 * past / (1 + past**10) - 0.1 * x)).abs().max() < 0.003
    assert len(x) == 500 and x.std() > 0.2


def test_too_few_columns_are_refused():
    with pytest.raises(ValueError, match="columns must be .* at least 5"):
        g.make_planted(columns=4)
