import tracemalloc

import numpy as np
import pandas as pd
import pytest

import fshelpers as fs
from fshelpers.core.inputs import read_problem
from fshelpers.core.messages import NoSignalWarning
from fshelpers.datasets.generators import make_friedman, make_noise
from fshelpers.information.settings import Settings
from fshelpers.selection.mrmr.search import GreedyRanking
from tests.information.twins import awkward_table, counted_bits, cut, neighbour_bits, parzen_bits, windows

ESTIMATORS = ["binned", "parzen", "knn"]
SCHEMES = ["difference", "quotient", "relevance", "jmi", "cmim"]
H = 0.3


def plain_bits(estimator, x, y, given=None):
    if estimator == "binned":
        return counted_bits(cut(x), cut(y), None if given is None else cut(given))
    if estimator == "knn":
        return neighbour_bits(x, y, given=given)
    if given is None:
        return parzen_bits(windows([x], H), y, H)
    return parzen_bits(windows([x, given], H), y, H) - parzen_bits(windows([given], H), y, H)


def plain_score(estimator, scheme, x, y, chosen):
    relevance = max(0, plain_bits(estimator, x, y))
    if scheme == "relevance" or not chosen:
        return relevance
    if scheme in ("jmi", "cmim"):
        added = [max(0, plain_bits(estimator, x, y, given)) for given in chosen]
        return np.mean(added) if scheme == "jmi" else min(added)
    redundancy = np.mean([max(0, plain_bits(estimator, x, other)) for other in chosen])
    return relevance - redundancy if scheme == "difference" else relevance / (redundancy + 0.0001)


@pytest.mark.parametrize("scheme", SCHEMES)
@pytest.mark.parametrize("estimator", ESTIMATORS)
def test_each_step_takes_the_best_score_by_the_definition(estimator, scheme):
    X, targets = awkward_table(5, rows=200)
    X, y = X[["normal", "gappy", "mostly zero", "binary", "far from zero", "text"]], targets["class"]
    history = fs.MRMRSelector(4, scheme, estimator, bandwidth=H).fit(X, y).history_
    chosen = []
    for step in history.itertuples():
        free = X.columns.difference([column.name for column in chosen])
        scores = {name: plain_score(estimator, scheme, X[name], y, chosen) for name in free}
        assert step.score == pytest.approx(scores[step.feature], abs=0.002, rel=0.002)
        assert step.score == pytest.approx(max(scores.values()), abs=0.002, rel=0.002)
        chosen.append(X[step.feature])
    assert len(chosen) == 4


@pytest.mark.parametrize("normalize", [False, True])
@pytest.mark.parametrize("scheme", SCHEMES[:3])
@pytest.mark.parametrize("estimator", ["parzen", "knn"])
def test_letting_weak_columns_sleep_changes_no_step(estimator, scheme, normalize):
    X, targets = awkward_table(3, rows=200)
    table, target = read_problem(X.join(make_noise(200, 10, seed=9).X), targets["class"])
    prepared = Settings.of(fs.MRMRSelector(estimator=estimator)).prepare(table)
    eager, lazy = (
        list(GreedyRanking(prepared, target, scheme, normalize, flag).steps([1, 10], np.arange(21) < 15))
        for flag in (False, True)
    )
    assert len(lazy) == 21 and lazy == eager


def peng_table(folder, name):
    table = pd.read_csv(folder / f"test_{name}_s3.csv")
    return table.iloc[:, 1:], table.iloc[:, 0]


def test_peng_s_quotient_on_colon(reference_data):
    history = fs.MRMRSelector(10, "quotient").fit(*peng_table(reference_data, "colon")).history_
    assert " ".join(history["feature"]) == "v765 v1123 v1772 v286 v467 v377 v513 v1325 v1972 v1412"
    published = [0.375, 24.913, 3.984, 2.280, 1.979, 1.768, 1.803, 1.634, 1.741, 1.689]
    assert history["score"].round(3).tolist() == published


@pytest.mark.parametrize(
    ("name", "published"),
    [
        ("colon", {512, 764, 1324, 1380, 1411, 1422, 1581, 1670, 1671, 1971}),
        ("lung", {18, 22, 29, 125, 132, 150, 166, 242, 243, 269}),
    ],
)
def test_the_published_difference_on_peng_s_tables(reference_data, name, published):
    assert set(fs.MRMRSelector(10).fit(*peng_table(reference_data, name)).order_) == published


def twins_and_noise(seed=0, rows=600):
    """The class needs `first` and `second`. `twin` repeats the first."""
    rng = np.random.default_rng(seed)
    X = pd.DataFrame(rng.normal(size=(rows, 22))).add_prefix("noise").rename(columns={"noise0": "first"})
    X = X.rename(columns={"noise1": "second"}).assign(twin=X["first"] + 0.05 * rng.normal(size=rows), constant=1)
    return X, 1.5 * X["first"] + X["second"] > 0


@pytest.mark.parametrize("scheme", SCHEMES)
@pytest.mark.parametrize("estimator", ESTIMATORS)
def test_only_max_relevance_takes_the_twin(estimator, scheme):
    kept = set(fs.MRMRSelector(2, scheme, estimator).fit(*twins_and_noise()).get_feature_names_out())
    assert kept == {"first", "twin"} if scheme == "relevance" else kept in ({"first", "second"}, {"twin", "second"})


@pytest.mark.parametrize("estimator", ESTIMATORS)
@pytest.mark.parametrize("settings", [{"scheme": "quotient"}, {"normalize_redundancy": True}], ids=str)
def test_noise_added_to_wdbc_stays_out(estimator, settings):
    data = fs.load_dataset("wdbc")
    X = np.c_[data.X, np.random.default_rng(0).normal(size=(569, 30))]
    assert (fs.MRMRSelector(10, estimator=estimator).fit(X, data.y).order_ >= 30).any()
    assert (fs.MRMRSelector(10, estimator=estimator, **settings).fit(X, data.y).order_ < 30).all()


@pytest.mark.parametrize("scheme", ["jmi", "cmim"])
@pytest.mark.parametrize("estimator", ESTIMATORS)
def test_the_conditional_schemes_find_the_partner_of_a_kept_column(estimator, scheme):
    X = np.random.default_rng(0).normal(size=(400, 12))
    selector = fs.MRMRSelector(2, scheme, estimator, keep=[3]).fit(X, X[:, 3] * X[:, 8] > 0)
    assert selector.order_.tolist() == [3, 8]


@pytest.mark.parametrize("estimator", ESTIMATORS)
def test_a_numeric_target(estimator):
    data = make_friedman(1000, 9)
    assert set(fs.MRMRSelector(5, "jmi", estimator).fit(data.X, data.y).get_feature_names_out()) == set(data.truth)


@pytest.mark.parametrize("scheme", SCHEMES)
def test_sizes_share_one_order_and_never_reach_a_constant_column(scheme):
    X, y = twins_and_noise()
    one, five, more = (fs.MRMRSelector(size, scheme).fit(X, y) for size in (1, 5, 10**30))
    assert one.order_.tolist() == more.order_[:1].tolist() and five.order_.tolist() == more.order_[:5].tolist()
    assert sorted(more.history_["feature"]) == sorted(X.columns.drop("constant"))
    assert "fewer than were asked" in more.reason_


def test_others_are_judged_against_the_kept_columns():
    history = fs.MRMRSelector(3, keep=["constant", "twin"]).fit(*twins_and_noise()).history_
    assert history["feature"].tolist() == ["constant", "twin", "second"]


@pytest.mark.parametrize("scheme", ["difference", "jmi", "cmim"])
@pytest.mark.parametrize("seed", range(3))
def test_auto_stops_after_the_columns_that_matter(scheme, seed):
    selector = fs.MRMRSelector("auto", scheme).fit(*twins_and_noise(seed))
    kept = set(selector.get_feature_names_out())
    assert {"second"} < kept <= {"first", "twin", "second"}
    assert selector.history_["joint_information"].iloc[-1] > 0.7


def test_auto_samples_a_long_table_with_a_numeric_target():
    data = make_friedman(6000, 8)
    assert set(fs.MRMRSelector("auto", "jmi").fit(data.X, data.y).get_feature_names_out()) == set(data.truth)


@pytest.mark.parametrize("task", ["classify", "regress"])
@pytest.mark.parametrize("seed", range(3))
def test_auto_keeps_nothing_from_noise_and_says_so(task, seed):
    data = make_noise(task=task, seed=seed)
    with pytest.warns(NoSignalWarning, match="no better than chance"):
        assert not fs.MRMRSelector("auto").fit(data.X, data.y).order_.size


@pytest.mark.parametrize("size", [3, "auto"])
def test_a_table_of_constants_gives_its_reason(size):
    with pytest.warns(NoSignalWarning, match="every column is constant"):
        fs.MRMRSelector(size).fit(np.ones((20, 3)), np.arange(20) % 2)


@pytest.mark.parametrize("bad", [{"scheme": "MID"}, *({"n_features_to_select": n} for n in (0, 0.5, "all", None))])
def test_a_bad_setting_is_named(bad):
    with pytest.raises(ValueError, match=next(iter(bad))):
        fs.MRMRSelector(**bad).fit([[0], [1]], [0, 1])


@pytest.mark.filterwarnings("ignore::fshelpers.selection.mrmr.remark.ChanceFeatureWarning")
def test_the_test_of_chance_copies_a_few_features_at_a_time_and_gives_the_same_remark(monkeypatch):
    rng = np.random.default_rng(0)
    X = rng.normal(size=(40_000, 64))
    y = X[:, :8].sum(axis=1) > 0
    at_once = fs.MRMRSelector(60).fit(X, y).reason_
    monkeypatch.setattr("fshelpers.selection.mrmr.remark.MOST_COPIED_CELLS", 4 * len(X))
    tracemalloc.start()
    try:
        in_parts = fs.MRMRSelector(60).fit(X, y).reason_
        peak = tracemalloc.get_traced_memory()[1]
    finally:
        tracemalloc.stop()
    assert in_parts == at_once and "within chance" in in_parts
    assert peak < X.nbytes
