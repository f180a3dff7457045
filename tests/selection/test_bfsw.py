"""BFSWSelector with real networks. `test_bfsw_search.py` has every branch of the search itself."""

import pickle

import numpy as np
import pandas as pd
import pytest
from sklearn.base import clone
from sklearn.linear_model import LogisticRegression
from sklearn.model_selection import GridSearchCV, train_test_split
from sklearn.pipeline import make_pipeline
from sklearn.utils.estimator_checks import parametrize_with_checks

import fshelpers as fs
from fshelpers.core.design import Design
from fshelpers.core.messages import NoSignalWarning
from fshelpers.selection.bfsw import scorer as bfsw_scorer
from fshelpers.selection.bfsw.rows import lay_out


def planted(seed=0, rows=120):
    rng = np.random.default_rng(seed)
    X = pd.DataFrame(rng.normal(size=(rows, 8)), columns=list("abcdefgh"))
    return X, X["c"] + X["f"] + 0.2 * rng.normal(size=rows)


def labelled(seed=0):
    X, score = planted(seed)
    return X, np.where(score > 0, "ill", "well")


@pytest.fixture
def trainings(monkeypatch):
    """The first weights and the problem of each network that a search trains."""
    seen, train = [], bfsw_scorer.train
    monkeypatch.setattr(bfsw_scorer, "train", lambda *job: seen.append(job[:2]) or train(*job))
    return seen


@parametrize_with_checks([fs.BFSWSelector(max_iter=20)])
def test_scikit_learn(estimator, check):
    check(estimator)


@pytest.mark.parametrize("table", [planted, labelled])
def test_the_planted_columns_are_found_and_predict_new_rows(table):
    kept = [set(fs.BFSWSelector().fit(*table(seed)).get_feature_names_out()) for seed in range(7)]
    assert all(names >= {"c", "f"} for names in kept)
    assert np.median([len(names) for names in kept]) == 2
    selector = fs.BFSWSelector().fit(*table())
    assert selector.score(*table(seed=1)) > 0.85
    assert hasattr(selector, "predict_proba") == (table is labelled)
    X = table(seed=1)[0]
    np.testing.assert_array_equal(pickle.loads(pickle.dumps(selector)).predict(X), selector.predict(X))


def test_as_printed_the_returned_network_is_the_one_that_ranked():
    X, y = labelled()
    selector = fs.BFSWSelector("printed", max_iter=100).fit(X, y)
    best, index = selector.history_.query("best").iloc[0], fs.relevance_index(selector.estimator_)
    np.testing.assert_allclose(index[list(best["features"])], best["indices"], rtol=1e-4)
    assert list(X.columns[selector.order_]) == list(index.sort_values(ascending=False).index)
    np.testing.assert_array_equal(selector.estimator_.predict(X[list(best["features"])]), selector.predict(X))


@pytest.mark.parametrize("rule", ["penalised", "printed"])
def test_each_hypothesis_holds_its_parents_columns_above_the_threshold(rule):
    selector = fs.BFSWSelector(rule, max_iter=100).fit(*labelled())
    history = selector.history_
    assert len(history) > 1
    np.testing.assert_array_equal(history.at[0, "indices"], selector.relevance_)
    for line in history[1:].itertuples():
        parent = pd.Series(history.at[line.parent, "indices"], history.at[line.parent, "features"])
        assert line.features == tuple(parent.index[parent > line.threshold])


def test_networks_share_their_initial_weights_and_probes_are_trained_once(trainings):
    X, y = labelled()
    history = fs.BFSWSelector().fit(X, y).history_
    (first, probes), (_, real) = trainings[:2]
    assert len(trainings) == 1 + 4 * history.query("n_features > 0")["features"].nunique()
    np.testing.assert_array_equal(probes.targets, real.targets)
    assert sorted(map(tuple, probes.inputs.T)) == sorted(map(tuple, real.inputs.T))
    assert (probes.inputs[1] != real.inputs[1]).mean() > 0.85
    for start, problem in trainings:
        assert len(start.hidden) == 2 * (len(problem.inputs) - 1)
        assert all(np.isin(row, whole).all() for row, whole in zip(start.hidden, first.hidden, strict=False))


def test_the_group_penalty_ranks_and_weight_decay_predicts(trainings):
    selector = fs.BFSWSelector(sparsity=0.2, alpha=2).fit(*labelled())
    penalties = {(len(p.train), p.decay, p.group) for _, p in trainings}
    assert penalties == {(120, 0, 0.2 / 120**0.5), (80, 2 / 80, 0)}
    assert (selector.estimator_.alpha, selector.estimator_.sparsity) == (2, 0)


@pytest.mark.parametrize("rule", ["penalised", "printed"])
def test_validation_rows_steer_but_never_teach(rule, trainings):
    (X, y), (X_val, y_val) = labelled(), labelled(seed=1)
    selector = fs.BFSWSelector(rule, max_iter=300).fit(X, y, X_val=X_val[:50], y_val=y_val[:50])
    assert {len(problem.train) for _, problem in trainings} == {len(X)}
    assert selector.history_.query("best")["error"].item() == pytest.approx(1 - selector.score(X_val[:50], y_val[:50]))


@pytest.mark.parametrize("criterion", ["loss", "error"])
def test_without_tolerance_the_least_of_the_criterion_wins(criterion):
    history = fs.BFSWSelector(criterion=criterion, tolerance=0).fit(*labelled()).history_
    assert history["best"].idxmax() == history.sort_values([criterion, "n_features"], kind="stable").index[0]


def test_a_quantity_is_validated_in_units_of_its_variance():
    (X, y), (X_val, y_val) = planted(), planted(seed=1)
    selector = fs.BFSWSelector().fit(X, 100 + 9 * y, X_val=X_val, y_val=103 + 9 * y_val)
    squares = (selector.predict(X_val) - 103 - 9 * y_val) ** 2
    assert selector.history_.query("best")["error"].item() == pytest.approx(squares.mean() / np.var(9 * y), rel=1e-3)


def test_a_clean_quantity_gets_less_weight_decay_unless_it_is_given():
    X, y = planted()
    assert fs.BFSWSelector().fit(X, y).estimator_.alpha < 1
    assert fs.BFSWSelector().fit(X, y.to_numpy()[::-1]).estimator_.alpha == 3
    assert fs.BFSWSelector(alpha=3).fit(X, y).estimator_.alpha == 3


def test_gaps_categories_constants_and_keep():
    X, score = planted()
    X = X[list("acd")].assign(site=np.resize(list("xyz"), len(X)), flat=1.0)
    y = X["c"] + 3 * (X["site"] == "y") > 1
    X.loc[::15, "c"] = np.nan
    selector = fs.BFSWSelector(keep="a").fit(X, y)
    assert list(selector.get_feature_names_out()) == ["a", "c", "site"]
    assert all("a" in features and "flat" not in features for features in selector.history_["features"])
    assert selector.score(X, y) > 0.85


def test_only_constant_columns_keep_nothing_and_predict_the_commonest_class():
    with pytest.warns(NoSignalWarning, match="constant"):
        selector = fs.BFSWSelector().fit(np.ones((30, 3)), np.arange(30) % 5 == 0)
    assert not selector.order_.size
    assert not selector.predict(np.ones((2, 3))).any()


def test_noise_is_named():
    X, _ = planted()
    assert fs.BFSWSelector().fit(X, np.arange(len(X)) % 4 == 0).reason_.startswith("No signal")


@pytest.mark.parametrize("in_time", [False, True])
def test_folds_and_probes_keep_groups_whole(in_time):
    groups = np.repeat(list("abcdefghijkl"), 10)
    rows = lay_out(Design.read(*labelled(), groups=groups, time=in_time), 3, (None, None), np.random.RandomState(0))
    assert all(not set(groups[taught]) & set(groups[held]) for taught, held in rows.folds)
    assert all(len(set(block)) == 1 for block in groups[rows.shuffled].reshape(12, 10))


def test_in_time_order_folds_look_ahead_and_probes_are_shifted():
    rows = lay_out(Design.read(*planted(), time=True), 3, (None, None), np.random.RandomState(0))
    assert all(taught.max() < held.min() for taught, held in rows.folds)
    assert set(np.diff(rows.shuffled) % 120) == {1}
    assert rows.shuffled[0] >= 24


def test_groups_and_time_order_reach_the_networks(trainings):
    fs.BFSWSelector(max_iter=5).fit(*planted(), groups=np.arange(120) >= 100)
    assert {len(problem.train) for _, problem in trainings} == {120, 100, 20}
    trainings.clear()
    fs.BFSWSelector(max_iter=5, cv=2, time_ordered=True).fit(*planted())
    assert {len(problem.train) for _, problem in trainings} == {120, 40, 80}


def test_threads_change_nothing_and_seeds_do(monkeypatch):
    monkeypatch.delenv("OMP_NUM_THREADS", raising=False)
    selector = fs.BFSWSelector().fit(*labelled())
    pd.testing.assert_frame_equal(selector.history_, clone(selector).set_params(n_jobs=2).fit(*labelled()).history_)
    assert (selector.relevance_ != fs.BFSWSelector(random_state=1).fit(*labelled()).relevance_).all()


def test_in_a_pipeline_and_a_grid_search():
    steps = make_pipeline(fs.BFSWSelector(), LogisticRegression())
    assert GridSearchCV(steps, {"bfswselector__tolerance": [0, 1]}, cv=2).fit(*labelled()).best_score_ > 0.85


def test_wdbc_needs_under_half_its_columns():
    data = fs.load_dataset("wdbc")
    X, X_test, y, y_test = train_test_split(data.X, data.y, test_size=0.3, stratify=data.y, random_state=100)
    selector = fs.BFSWSelector().fit(X, y)
    assert len(selector.order_) < 15
    assert selector.score(X_test, y_test) > 0.93


@pytest.mark.parametrize(
    ("settings", "given", "message"),
    [
        ({"rule": "paper"}, {}, "rule must be one of 'penalised', 'printed'"),
        ({"sparsity": -1}, {}, "sparsity"),
        ({"criterion": "auc"}, {}, "criterion"),
        ({"alpha": -1}, {}, "alpha"),
        ({"tolerance": "some"}, {}, "tolerance"),
        ({"max_iter": 0}, {}, "max_iter"),
        ({"cv": 1}, {}, "cv"),
        ({"cv": [(np.arange(120), [])]}, {}, "no test rows"),
        ({"time_ordered": "yes"}, {}, "time_ordered"),
        ({}, {"groups": [1, 2]}, "groups"),
        ({}, {"X_val": planted()[0]}, "go together"),
        ({}, {"X_val": planted()[0], "y_val": ["dead"] * 120}, "'dead', which y lacks"),
        ({}, {"X_val": planted()[0], "y_val": ["ill"]}, "y_val has 1"),
        ({}, {"X_val": planted()[0].iloc[:, ::-1], "y_val": ["ill"] * 120}, "same order"),
    ],
)
def test_bad_settings_are_named(settings, given, message):
    with pytest.raises(ValueError, match=message):
        fs.BFSWSelector(**settings).fit(*labelled(), **given)


def test_a_table_past_the_limit_is_refused():
    with pytest.raises(ValueError, match="1,000 inputs.*MRMRSelector"):
        fs.BFSWSelector().fit(np.eye(4, 1001), [0, 1, 0, 1])
