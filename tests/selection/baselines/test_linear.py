import warnings

import numpy as np
import pandas as pd
import pytest
from scipy import stats

import fshelpers as fs
from fshelpers.core.inputs import read_problem
from fshelpers.core.messages import NoSignalWarning
from fshelpers.selection.baselines import GramSchmidtSelector, StepwiseLDASelector
from fshelpers.selection.baselines.wilks import LinearProblem


def rest(values, known):
    design = np.column_stack([np.ones(len(values)), known])
    return values - design @ np.linalg.lstsq(design, values)[0]


def test_gram_schmidt_follows_its_formula():
    data = fs.load_dataset("diabetes")
    X, y, chosen, risks = data.X.to_numpy(), data.y.to_numpy(), [], [0.0]
    while risks[-1] < 0.1:
        left, target = rest(X, X[:, chosen]), rest(y, X[:, chosen])
        cos2 = {j: np.corrcoef(left[:, j], target)[0, 1] ** 2 for j in range(10) if j not in chosen}
        chosen.append(max(cos2, key=cos2.get))
        tail = stats.beta(0.5, (len(y) - len(chosen) - 1) / 2).sf(cos2[chosen[-1]])
        risks.append(risks[-1] + tail * (1 - risks[-1]))
    selector = GramSchmidtSelector().fit(data.X, data.y)
    assert selector.order_.tolist() == chosen[:-1]
    np.testing.assert_allclose(selector.history_["risk"], risks[1:], rtol=1e-6)


def test_simulated_probes_match_each_steps_tail_and_stay_within_the_risk():
    rng = np.random.default_rng(0)
    X = rng.normal(size=(15, 4))
    y, probes = X[:, 0] + rng.normal(size=15), rng.normal(size=(15, 40_000))
    selector, won = GramSchmidtSelector(risk=0.99).fit(X, y), np.zeros(40_000, dtype=bool)
    for step in range(3):
        left, target = (rest(values, X[:, selector.order_[:step]]) for values in (probes, y))
        wins = (target @ left) ** 2 / (left**2).sum(axis=0) / (target @ target) > selector.history_["cos2"][step]
        won |= wins
        assert wins.mean() == pytest.approx(selector.history_["p_value"][step], abs=0.007)
        assert 0.7 * selector.history_["risk"][step] - 0.007 < won.mean() < selector.history_["risk"][step] + 0.007


def test_wilks_lambda_is_a_ratio_of_determinants_with_its_f_test():
    data = fs.load_dataset("thyroid")
    X, classes = data.X.to_numpy(), pd.get_dummies(data.y).to_numpy(float)

    def wilks(columns):
        within, total = rest(X[:, columns], classes), X[:, columns] - X[:, columns].mean(axis=0)
        return np.linalg.det(within.T @ within) / np.linalg.det(total.T @ total)

    for gain in LinearProblem(*read_problem(data.X, data.y)).gains([0, 3, 4], [1, 2]):
        partial, freedom = wilks([1, 2, gain.column]) / wilks([1, 2]), len(X) - 3 - 2
        assert gain.wilks == pytest.approx(partial)
        assert gain.p_value == pytest.approx(stats.f(2, freedom).sf((1 / partial - 1) * freedom / 2), rel=1e-6, abs=0)


def test_a_category_is_tested_whole_as_in_an_analysis_of_variance():
    rng = np.random.default_rng(0)
    levels, y = rng.choice(list("abcde"), 60), rng.normal(size=60)
    (gain,) = LinearProblem(*read_problem(pd.DataFrame({"level": levels}), y)).gains([0], [])
    assert gain.p_value == pytest.approx(stats.f_oneway(*(y[levels == level] for level in "abcde")).pvalue)


def test_useless_categories_have_uniform_p_values_against_many_classes():
    rng = np.random.default_rng(0)
    X = pd.DataFrame(rng.choice(list("abcd"), (120, 300)))
    gains = LinearProblem(*read_problem(X, rng.integers(5, size=120))).gains(range(300), [])
    assert stats.kstest([gain.p_value for gain in gains], "uniform").pvalue > 0.01


def test_stepwise_removes_a_column_that_later_ones_replace_unless_it_is_forced():
    a, b, error, noise = np.random.default_rng(0).normal(size=(4, 500))
    X, y = pd.DataFrame({"proxy": a + b + 0.7 * error, "a": a, "b": b}), a + b + 0.5 * noise > 0
    selector = StepwiseLDASelector().fit(X, y)
    assert selector.history_[["action", "feature"]].iloc[[0, -1]].to_numpy().tolist() == [
        ["add", "proxy"],
        ["remove", "proxy"],
    ]
    assert set(selector.order_) == {1, 2}
    assert set(StepwiseLDASelector(keep="proxy").fit(X, y).order_) == {0, 1, 2}


@pytest.mark.parametrize("kind", [GramSchmidtSelector, StepwiseLDASelector])
class TestBoth:
    def test_nothing_is_added_to_an_exact_fit_or_beside_a_copy(self, kind):
        X = np.random.default_rng(0).normal(size=(50, 6))
        X[:, 5] = X[:, 0]
        assert sorted(kind().fit(X, X[:, 0] + X[:, 1]).order_ % 5) == [0, 1]
        assert kind(keep=[5]).fit(X, X[:, 0] + X[:, 1]).order_.tolist() == [5, 1]

    def test_more_columns_than_rows(self, kind):
        X = np.random.default_rng(0).normal(size=(12, 60))
        with warnings.catch_warnings():
            warnings.simplefilter("error")
            assert len(kind().fit(X[:, 1:], X[:, 0]).order_) <= 10

    def test_a_square_is_invisible(self, kind):
        x = np.linspace(-1, 1, 41)
        with pytest.warns(NoSignalWarning, match="No linear signal"):
            kind().fit(x[:, None], x**2)

    def test_a_long_search_ends_and_says_so(self, kind, monkeypatch):
        monkeypatch.setattr(f"{kind.__module__}.MOST_STEPS", 3)
        X = np.random.default_rng(0).normal(size=(100, 5))
        selector = kind().fit(X, X.sum(axis=1))
        assert len(selector.order_) == 3 and "more columns may matter" in selector.reason_

    def test_a_wide_table_is_refused(self, kind):
        with pytest.raises(ValueError, match="2,000 inputs"):
            kind().fit(np.eye(4, 2001), [0, 1, 0, 1])


@pytest.mark.parametrize("selector", [GramSchmidtSelector(risk=1), StepwiseLDASelector(0.1, 0.05)])
def test_bad_levels_are_refused(selector):
    with pytest.raises(ValueError, match="risk|remove"):
        selector.fit(np.eye(4), [0, 1, 0, 1])
