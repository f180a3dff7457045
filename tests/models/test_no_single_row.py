"""A saved model holds no single row: no value, label, vector, range or leaf of fewer than five."""

import json
from pathlib import Path

import lightgbm
import numpy as np
import pandas as pd
import pytest
from scipy.spatial.distance import cdist

from fshelpers.core.disclosure import group_means, microaggregated, middle_mean, round_outward
from fshelpers.datasets.dataset import Dataset
from fshelpers.datasets.files import load_table
from fshelpers.models.blend import Blend, Recipe
from fshelpers.models.committee import FAMILIES
from fshelpers.models.leaves import without_small_leaves
from fshelpers.models.predictor import Predictor
from fshelpers.report.model import Model

SAMPLES = Path(__file__).parent / "samples"


def staff():
    """An odd number of rows, so that a median is one of them."""
    rng = np.random.default_rng(0)
    X = pd.DataFrame({"salary": rng.lognormal(10.5, 0.5, 101), "age": rng.uniform(20, 65, 101), "award": np.nan})
    X["role"] = ["director", "deputy", "deputy", *rng.choice(["clerk", "nurse"], 98)]
    X.loc[0, "award"] = 12345.678
    return X, (X["salary"] / 4e4) ** 3 * rng.lognormal(0, 0.1, 101)


def fitted(families, X, y, task="regress"):
    size = sum(FAMILIES[family].size for family in families)
    return Predictor(Blend(Recipe(task, families, np.full(size, 1 / size))), task).fit(X, y)


def reloaded(predictor, folder):
    predictor.save(folder / "model.npz")
    return Predictor.load(folder / "model.npz")


def quotes(numbers, values):
    return np.isclose(np.ravel(numbers)[:, None], np.ravel(values), rtol=1e-7, atol=0).any()


@pytest.mark.parametrize(("rows", "most"), [(5, 9), (9, 9), (53, 500), (200, 7)])
def test_groups_have_five_rows_and_share_none(rows, most):
    members = group_means(np.eye(rows), most) > 0
    assert len(members) == min(rows // 5, most)
    assert members.sum(axis=1).min() >= 5 and (members.sum(axis=0) == 1).all()


def test_summaries_keep_common_values_and_hide_the_others():
    flags = np.repeat([0.1, 0.7], [40, 10])
    assert microaggregated(flags).tolist() == flags.tolist() and middle_mean(flags) == 0.1
    assert set(microaggregated(np.arange(10.0) ** 2)) == {6, 51} and middle_mean(np.arange(7.0) ** 2) == 11
    low, high = round_outward(np.array([21345.0, -0.37, 3]), np.array([187654.0, 0.91, 3]))
    np.testing.assert_allclose([low, high], [[20000, -0.4, 3], [200000, 1, 3]])


def test_no_vector_or_centre_is_a_row(tmp_path):
    X, y = staff()
    loaded = reloaded(fitted(["svm", "rbf"], X, y), tmp_path)
    machine, network = loaded.model_.committee_.members
    encoded = loaded.encoder_.transform(X)
    assert len(machine.vectors) == len(network.centres) == 20
    assert cdist(3 * np.arcsinh(encoded / 3) * machine.scales, machine.vectors).min() > 1e-4
    assert cdist(encoded * network.scales + network.shifts, network.centres).min() > 1e-4


def test_no_median_or_extreme_can_be_worked_out(tmp_path):
    X, y = staff()
    loaded = reloaded(fitted(["linear"], X, y), tmp_path)
    encoder, committee = loaded.encoder_, loaded.model_.committee_
    values = X[["salary", "age", "award"]]
    assert not quotes(encoder._medians, values) and not quotes(encoder._centre * len(X), values)
    encoded = encoder.transform(X)[:, :2]
    margin = (committee.high - committee.low)[:2] / 7
    assert not quotes([committee.low[:2] + margin, committee.high[:2] - margin], encoded)
    assert (committee.low[:2] < encoded.min(axis=0)).all() and (committee.high[:2] > encoded.max(axis=0)).all()
    assert committee.scale.log and not quotes(np.exp(committee.scale.ceiling - committee.scale.spread), y)


def test_trees_hold_no_extreme_and_no_threshold_between_two_rows(tmp_path):
    X, y = staff()
    loaded = reloaded(fitted(["trees"], X, y), tmp_path)
    booster = loaded.model_.committee_.members[0].booster
    salaries = np.sort(loaded.encoder_.transform(X)[:, 0])
    ends = booster.dump_model()["feature_infos"]["Column_0"]
    assert not quotes([ends["min_value"], ends["max_value"]], salaries)
    lines = [line for line in booster.model_to_string().splitlines() if line.startswith("threshold=")]
    thresholds = np.array([value for line in lines for value in line.removeprefix("threshold=").split()], float)
    assert len(thresholds) > 50 and not quotes(thresholds, [salaries[1:], (salaries[1:] + salaries[:-1]) / 2])


def test_a_leaf_of_few_rows_answers_as_the_node_above_it():
    X = np.arange(40.0)[:, None]
    settings = {"min_data_in_leaf": 1, "min_data_in_bin": 1, "learning_rate": 1, "num_leaves": 3, "verbosity": -1}
    for outlier, last in ((50, 6.0), (14, 10.2)):  # split off at the root, or from the last twenty rows
        y = np.repeat([0.0, 10, outlier], [20, 19, 1])
        booster = lightgbm.train(settings, lightgbm.Dataset(X, y), 1)
        text = without_small_leaves(booster.model_to_string())
        assert booster.predict(X)[-1] == pytest.approx(y[-1])
        np.testing.assert_allclose(lightgbm.Booster(model_str=text).predict(X), [*y[:-1], last], atol=1e-4)
        assert "leaf_count" not in text and "internal_value" not in text


def test_rare_labels_and_exact_ranges_are_not_stored(tmp_path):
    X, y = staff()
    X.assign(bonus=y).to_csv(tmp_path / "staff.csv", index=False)
    for data in (load_table(tmp_path / "staff.csv", target="bonus"), Dataset("staff", X, y.rename("bonus"))):
        model = Model.of(reloaded(fitted(["linear"], data.X, data.y), tmp_path), data, list(data.X))
        with np.load(tmp_path / "model.npz") as arrays:
            texts = arrays["tree"].tobytes().decode(), json.dumps(model.to_dict())
        assert all("clerk" in text and "director" not in text and "deputy" not in text for text in texts)
        assert model.ranges == {"salary": [10_000, 100_000], "age": [20, 65]}
        [(_, notes)] = Model.from_dict(json.loads(texts[1]), model.predictor).predict_in_parts(X)
        assert len(notes) == 1 and "seldom or never had 'director'" in notes[0]


@pytest.mark.parametrize("version", [1, 2])
def test_each_format_keeps_predicting_the_same(version):
    """Each sample is a blend of every family. The rows' answers are those of the code that saved it."""
    rows = pd.read_csv(SAMPLES / f"model_format_{version}.csv").rename(columns={"7": 7})
    predictor = Predictor.load(SAMPLES / f"model_format_{version}.npz")
    expected = rows[[f"probability_{label}" for label in predictor.classes_]]
    np.testing.assert_allclose(predictor.predict_proba(rows), expected, atol=1e-7)


@pytest.mark.parametrize("label", ["chief", None])
def test_an_unseen_or_missing_label_is_not_answered_with_one_row_s_value(label):
    roles = pd.Series(["clerk", "cook", "guard"] * 60, dtype=object)
    pay = roles.map({"clerk": 40.0, "cook": 50.0, "guard": 60.0}) + np.random.default_rng(0).normal(size=180)
    roles[0], pay[0] = label, 88.0
    predictor = fitted(["linear"], roles.to_frame("role"), pay).unchecked()
    assert predictor.predict(pd.DataFrame({"role": ["porter", label]})).max() < 62


def test_a_small_experiment_keeps_its_treatments():
    X = pd.DataFrame({"treatment": list("abcdefgh") * 4})
    y = 10.0 * (np.arange(32) % 8) + np.random.default_rng(0).normal(size=32)
    assert fitted(["linear"], X, y).score(X, y) > 0.99
