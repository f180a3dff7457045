from itertools import combinations

import numpy as np
import pandas as pd
import pytest
from scipy import sparse
from scipy.stats import multivariate_normal
from sklearn.base import clone

import fshelpers as fs
from fshelpers.core.design import Design
from fshelpers.models.rows import TrainingRows
from fshelpers.selection.auto.sets.criterion import EFFECT_VARIANCES, Criterion, dense_evidence
from fshelpers.selection.auto.sets.moves import Moves
from fshelpers.selection.auto.sets.response import WorkingResponse
from fshelpers.selection.auto.sets.terms import flexible_terms
from fshelpers.selection.auto.units import affordable_head
from fshelpers.stats.association import product_statistics


def normal(rows, columns, seed=0):
    rng = np.random.default_rng(seed)
    return pd.DataFrame(rng.normal(size=(rows, columns))).add_prefix("x"), rng


def kept(selector):
    return set(selector.get_feature_names_out())


def small_problem(seed, outputs=1):
    """Seven units, of which the last is fixed."""
    rng = np.random.default_rng(seed)
    X = rng.normal(size=(60, 7))
    Y = (X[:, 0] * X[:, 1] + X[:, 2] + X[:, 6])[:, None] + rng.normal(size=(60, outputs))
    Y -= Y.mean(axis=0)
    response = WorkingResponse(Y, np.ones(60), (Y**2).sum(), 60, outputs, unit_noise=False)
    return flexible_terms(np.hsplit(X, 7), np.zeros(7), response), response


def plain_evidence(values, response):
    """Of Y ~ N(0, σ²(I + ΦΦᵀ)) for each output, at the best σ², up to a constant."""
    covariance = np.eye(len(values)) + values @ values.T
    squares = np.trace(response.Y.T @ np.linalg.solve(covariance, response.Y))
    return -response.outputs * (len(values) * np.log(squares) + np.linalg.slogdet(covariance)[1]) / 2


def terms_of(terms, units):
    return np.isin(terms.first, units) & np.isin(terms.second, units)


@pytest.mark.parametrize(("seed", "outputs"), [(0, 1), (1, 1), (2, 3)])
def test_the_evidence_is_that_of_the_formula(seed, outputs):
    terms, response = small_problem(seed, outputs)
    criterion = Criterion(terms, 6, response)
    plain = {
        units: plain_evidence(terms.values[:, terms_of(terms, [*units, 6])], response)
        for size in range(4)
        for units in combinations(range(6), size)
    }
    for units in (one for one in plain if len(one) < 3):
        expected = [plain[tuple(sorted({*units, other}))] - plain[()] for other in range(6)]
        assert criterion.with_each(frozenset(units)) == pytest.approx(expected, abs=1e-8)


def test_the_evidence_in_turn_is_that_of_the_formula():
    terms, response = small_problem(0)
    scales, held, expected = terms_of(terms, [6]).astype(float), [6], 0.0
    for unit in (2, 0, 1, 4):
        new = terms_of(terms, [*held, unit]) & ~terms_of(terms, held)
        choices = [np.where(new, np.sqrt(variance), scales) for variance in EFFECT_VARIANCES]
        gains = np.array([plain_evidence(terms.values * choice, response) for choice in choices])
        expected += np.log(np.exp(gains - plain_evidence(terms.values * scales, response)).mean())
        scales, held = choices[gains.argmax()], [*held, unit]
    assert Criterion(terms, 6, response).evidence_in_turn([2, 0, 1, 4]) == pytest.approx(expected)


def test_the_dense_evidence_is_that_of_a_normal_distribution():
    rng = np.random.default_rng(0)
    X = rng.normal(size=(30, 80))
    X -= X.mean(axis=0)
    y = X.sum(axis=1) / 5
    response = WorkingResponse(y[:, None], np.ones(30), y @ y, 30, 1, unit_noise=True)
    kernel = X @ X.T * 30 / (X**2).sum()
    likelihoods = [multivariate_normal(cov=np.eye(30) + one * kernel).logpdf(y) for one in np.logspace(-2, 1.5, 12)]
    expected = max(likelihoods) - multivariate_normal(cov=np.eye(30)).logpdf(y)
    assert dense_evidence(X, np.zeros(80, dtype=bool), response) == pytest.approx(expected)


@pytest.mark.parametrize("budget", [np.inf, 6])
@pytest.mark.parametrize("seed", range(3))
def test_the_moves_find_the_best_of_all_sets(seed, budget):
    terms, response = small_problem(seed)
    criterion, costs = Criterion(terms, 6, response), np.array([1.0, 2, 4, 1, 3, 1])
    pairs = [pair for pair in terms.pairs if 6 not in pair]
    best = Moves(criterion, np.zeros(6), np.zeros((6, 6)), pairs, costs, budget).best_sets(4)
    for size in range(1, 5):
        affordable = [frozenset(one) for one in combinations(range(6), size) if costs[list(one)].sum() <= budget]
        assert best[size] == max(affordable, key=criterion.evidence)


def test_the_head_of_a_ranking_leaves_enough_of_the_budget_for_its_last_places():
    costs = np.array([9.0, 5, np.inf, 1, 2])
    assert [affordable_head(costs, size, 9).tolist() for size in (1, 2, 3)] == [[0], [1, 3], [1, 3, 4]]


def test_rows_of_one_subject_count_for_less():
    X, rng = normal(200, 2)
    subjects = np.arange(200) // 10
    y = rng.normal(size=20)[subjects] + 0.1 * rng.normal(size=200)
    designs = Design.read(X, y), Design.read(X, y, groups=subjects)
    alone, grouped = (WorkingResponse.of(TrainingRows.of(X.to_numpy(), one), one, "r2").rows for one in designs)
    assert alone == 200 and grouped == pytest.approx(20, rel=0.1)


def suppressed(columns, seed):
    X, rng = normal(300, columns, seed)
    signal = rng.normal(size=300)
    X = X.assign(x0=signal + 20 * X["x1"], x4=X["x2"] + 0.1 * rng.normal(size=300))
    return X, signal + 0.6 * X["x2"] + 0.6 * X["x3"], rng


@pytest.mark.parametrize("kind", ["number", "class", "event"])
@pytest.mark.parametrize(("model", "columns"), [("linear", 30), ("auto", 30), ("linear", 200)])
def test_a_suppressed_pair_comes_in_and_a_near_copy_stays_out(model, columns, kind):
    X, signal, rng = suppressed(columns, 0)
    y = signal + 0.5 * rng.normal(size=300)
    event = pd.DataFrame({"died": rng.random(300) < 0.8, "time": rng.exponential(np.exp(-1.5 * signal))})
    selector = fs.AutoSelector(model, max_features=4).fit(X, {"number": y, "class": y > 0, "event": event}[kind])
    assert kept(selector) in ({"x0", "x1", "x2", "x3"}, {"x0", "x1", "x4", "x3"})


def test_a_panel_need_not_hold_the_smaller_one():
    X, rng = normal(400, 8)
    X["x2"] = X["x0"] + X["x1"] + rng.normal(size=400) / 1.5
    panels = fs.AutoSelector("linear").fit(X, X["x0"] + X["x1"] + 0.3 * rng.normal(size=400)).panels_
    assert [set(names) for names in panels["features"][:2]] == [{"x2"}, {"x0", "x1"}]


def test_no_small_panel_of_wdbc_holds_two_measures_of_size():
    data = fs.load_dataset("wdbc")
    panels = fs.AutoSelector().fit(data.X, data.y).panels_
    sizes = {f"{kind} {measure}" for kind in ("mean", "worst") for measure in ("radius", "perimeter", "area")}
    assert panels["size"].tolist() == [*range(1, 11), 15, 20]
    assert [len(sizes & set(names)) for names in panels["features"][:8]] == [1] * 8


@pytest.mark.parametrize("role", ["weights", "groups", "covariate"])
def test_the_search_heeds(role):
    X, rng = normal(400, 10)
    y, settings, rows = X["x0"] + 0.5 * rng.normal(size=400), {}, {}
    if role == "weights":
        y[200:] = 3 * X["x1"][200:]
        rows = {"sample_weight": np.repeat([1.0, 1e-4], 200)}
    elif role == "groups":  # any trait of a subject tells the subjects apart
        subjects = np.arange(400) // 25
        X.iloc[:, 1:] = rng.normal(size=(16, 9))[subjects]
        y, rows = y + rng.normal(size=16)[subjects], {"groups": subjects}
    else:
        X["x2"] = X["x1"] + 0.3 * rng.normal(size=400)
        y, settings = y + 3 * X["x1"], {"adjust": ["x1"]}
    assert fs.AutoSelector(**settings).fit(X, y, **rows).order_.tolist() == [0]


@pytest.mark.parametrize("seed", range(3))
def test_on_few_rows_many_small_effects_use_the_budget_and_a_few_large_ones_do_not(seed):
    X, _ = normal(80, 600, seed)
    y = np.arange(80) % 2
    diffuse, few = (X + shift * np.outer(y, np.arange(600) < count) for shift, count in ((0.5, 150), (2.0, 2)))
    assert len(fs.AutoSelector("linear", max_features=8).fit(diffuse, y).order_) == 8
    assert len(fs.AutoSelector("linear").fit(diffuse, y).order_) == 150
    assert kept(fs.AutoSelector("linear", max_features=8).fit(few, y)) == {"x0", "x1"}


def test_a_perfect_marker_is_enough():
    X, rng = normal(60, 20)
    y = np.arange(60) % 2
    X = X.assign(x0=np.where(y, 1, -1) * (0.05 + rng.exponential(size=60)), x1=X["x1"] + 3 * y, x2=X["x2"] + 3 * y)
    selector = fs.AutoSelector().fit(X, y)
    assert kept(selector) == {"x0"} and all("x0" in names for names in selector.panels_["features"])


def test_more_tolerance_buys_fewer_features_from_a_named_model():
    X, rng = normal(400, 8)
    y = X.to_numpy() @ (0.6 ** np.arange(8)) + 0.3 * rng.normal(size=400)
    sizes = [len(fs.AutoSelector("linear", tolerance=one).fit(X, y).order_) for one in (0, 8)]
    assert sizes[0] > sizes[1] > 0


@pytest.fixture(scope="module")
def clinic():
    """The scan is best. Two cheap tests together come close, and `twin` is an expensive copy of age."""
    X, rng = normal(400, 8)
    X = X.rename(columns={"x0": "scan", "x1": "blood", "x2": "urine", "x3": "age", "x4": "twin"})
    X = X.assign(**{name: X["scan"] + 0.6 * X[name] for name in ("blood", "urine")}, twin=X["age"] + 0.02 * X["twin"])
    costs = {"scan": 400, "blood": 30, "urine": 20, "age": 0, "twin": 90}
    return X, 2 * X["scan"] + X["twin"] + rng.normal(size=400), costs


@pytest.mark.parametrize(
    ("max_cost", "best"),
    [(None, {"scan", "age"}), (50, {"blood", "urine", "age"}), (25, {"urine", "age"}), (0, {"age"})],
)
@pytest.mark.parametrize("methods", [None, ["elastic net"]])
def test_the_best_set_within_the_budget(clinic, max_cost, best, methods):
    X, y, costs = clinic
    selector = fs.AutoSelector("linear", costs=costs, max_cost=max_cost, methods=methods).fit(X, y)
    totals = [sum(costs.get(name, 1) for name in names) for names in selector.panels_["features"]]
    assert selector.panels_["cost"].tolist() == totals and max(totals) <= (np.inf if max_cost is None else max_cost)
    assert selector.panels_["features"].map(len).tolist() == selector.panels_["size"].tolist()
    assert selector.verdict_ == "selected"
    if methods is None:
        assert kept(selector) == best == kept(clone(selector.selector_).fit(X, y))


def test_the_budget_holds_in_every_fold(clinic):
    X, y, costs = clinic
    chosen = fs.evaluate(X, y, fs.AutoSelector("linear", costs=costs, max_cost=45), cv=3, n_repeats=1).chosen
    assert (chosen["AutoSelector"] @ [costs.get(name, 1) for name in X] <= 45).all()


@pytest.mark.parametrize("costs", [{"tests": 30}, {"blood": 30, "urine": 20}])
def test_a_group_is_paid_for_once_and_a_covariate_not_at_all(clinic, costs):
    X, y, _ = clinic
    groups, costs = {"tests": ["blood", "urine"]}, {"scan": 400, "age": 99} | costs
    selector = fs.AutoSelector("linear", costs=costs, max_cost=30, feature_groups=groups, adjust="age").fit(X, y)
    assert kept(selector) == {"blood", "urine", "age"}
    assert selector.panels_.query("recommended")["cost"].item() == 30


def test_a_sum_of_costs_is_not_refused_for_its_rounding(clinic):
    X, y, _ = clinic
    selector = fs.AutoSelector("linear", costs={"scan": 0.1, "age": 0.2}, max_cost=0.3).fit(X, y)
    assert kept(selector) == {"scan", "age"}


@pytest.mark.parametrize(
    ("settings", "message"),
    [
        ({"costs": {"scna": 1}}, "'scna'.*'scan'"),
        ({"costs": {"scan": -1}}, "cost of 'scan'"),
        ({"costs": {"scan": np.nan}}, "cost of 'scan'"),
        ({"costs": [1, 2]}, "must be a dict"),
        ({"max_cost": -1}, "max_cost"),
        ({"max_cost": 0.5}, "cheapest feature costs 1"),
        ({"costs": {"scan": 9}, "max_cost": 5, "keep": ["scan"]}, "keep cost 9"),
    ],
)
def test_bad_costs_are_refused(clinic, settings, message):
    with pytest.raises(ValueError, match=message):
        fs.AutoSelector("linear", **settings).fit(*clinic[:2])


def test_a_covariate_adds_nothing_to_the_cost_of_its_group(clinic):
    settings = {"costs": {"age": 50}, "max_cost": 1, "feature_groups": {"visit": ["scan", "age"]}, "adjust": "age"}
    assert kept(fs.AutoSelector("linear", **settings).fit(*clinic[:2])) == {"scan", "age"}


def test_the_screen_of_a_sparse_table_passes_over_what_is_too_expensive():
    rng = np.random.default_rng(0)
    X = sparse.random_array((600, 6000), density=0.02, rng=rng).tolil()
    X[:, 0] = rng.normal(size=(600, 1))
    y = X[:, [0]].toarray()[:, 0] + X[:, 2:1500].sum(axis=1) / 2
    selector = fs.AutoSelector("linear", costs=dict.fromkeys(range(2, 6000), 10), max_cost=2).fit(X.tocsr(), y)
    assert selector.order_.tolist() == [0]
    assert "for all features" not in selector.reason_


def test_a_constant_as_the_only_affordable_feature_is_no_signal(clinic):
    X, y, _ = clinic
    with pytest.warns(UserWarning, match="No signal"):
        fs.AutoSelector("linear", costs=dict.fromkeys(X, 9), max_cost=1).fit(X.assign(flat=0), y)


def test_the_statistic_of_a_product_is_that_of_the_formula():
    X, rng = normal(40, 3)
    residuals = rng.normal(size=(40, 2))
    scores = (X["x0"] * X["x2"]).to_numpy()[:, None] * residuals
    expected = (scores.sum(axis=0) ** 2).sum() / (scores**2).sum()
    assert product_statistics(X.to_numpy(), residuals)[0, 2] == pytest.approx(expected)


def measures_of_one_cause(seed):
    """The first five of twenty features are noisy measures of it. Each adds little to the other four."""
    X, rng = normal(250, 20, seed)
    cause = rng.normal(size=250)
    X.iloc[:, :5] += cause[:, None]
    return X, cause + rng.normal(size=250)


def test_a_weak_feature_that_is_plainly_relevant_is_not_taken_for_luck():
    orders = [fs.AutoSelector("linear").fit(*measures_of_one_cause(seed)).order_ for seed in range(20)]
    assert np.mean([(order < 5).sum() for order in orders]) > 3.75
    assert np.mean([(order >= 5).any() for order in orders]) <= 0.25


def test_the_sizes_below_a_set_that_overrules_the_proposal_are_tried():
    found = fs.AutoSelector("linear").search_design(Design.read(*measures_of_one_cause(13)))
    assert [proposal.size for proposal in found.exploration.proposals] == [5]
    assert {1, 2, 3, 7, 10} <= set(found.history["size"])
    assert 5 < found.size < 10


def fitted_to_proxies(seed):
    """Only the first of forty features matters, and all the others correlate with it."""
    X, rng = normal(200, 40, seed)
    X.iloc[:, 1:] = 0.7 * (X.iloc[:, 1:].to_numpy() + X[["x0"]].to_numpy())
    return fs.AutoSelector("linear").fit(X, X["x0"] + rng.normal(size=200))


def test_the_best_of_many_proxies_is_taken_for_luck():
    assert sum(kept(fitted_to_proxies(seed)) == {"x0"} for seed in range(20)) >= 18
