import numpy as np
import pandas as pd
import pytest
from scipy.stats import spearmanr

from fshelpers.core.table import as_table
from fshelpers.evaluation.stability import stability, stand_ins


@pytest.mark.parametrize("seed", range(3))
def test_stability_is_nogueiras_formula(seed):
    rng = np.random.default_rng(seed)
    chosen = rng.random((12, 9)) < rng.random(9)
    p, k = chosen.mean(axis=0), chosen.sum(axis=1).mean()
    assert stability(chosen) == pytest.approx(1 - 12 / 11 * np.mean(p * (1 - p)) / (k / 9 * (1 - k / 9)))


def test_stability_is_one_for_agreement_and_undefined_for_all_or_none():
    assert stability([[1, 0, 1]] * 4) == 1
    assert np.isnan([stability(np.ones((4, 3))), stability(np.zeros((4, 3))), stability([[1, 0]])]).all()


def test_stand_ins_are_found_among_numbers_and_categories():
    rng = np.random.default_rng(0)
    x = rng.normal(size=300)
    twin, band = np.exp(-x + 0.1 * rng.normal(size=300)), pd.cut(x, [-9, -1, 0, 1, 9], labels=list("dacb"))
    frame = pd.DataFrame({"x": x, "twin": twin, "band": band, "noise": rng.normal(size=300), "same": 1})
    chosen = np.array([[1, 0, 0, 1, 0]] * 3 + [[0, 1, 0, 1, 0]], dtype=bool)
    found = stand_ins(as_table(frame), chosen).set_index(["feature", "stand_in"])
    assert set(found.index) == {("x", "twin"), ("x", "band"), ("twin", "x"), ("twin", "band")}
    assert found.loc["x", "twin"].tolist() == pytest.approx([-spearmanr(x, twin).statistic, 0.25])
