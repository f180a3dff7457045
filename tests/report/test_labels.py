"""Labels come back as they were given, and a row predicts the same from any file."""

import io

import numpy as np
import pandas as pd
import pyreadstat
import pytest

import fshelpers as fs
from fshelpers.datasets.files import read_again
from fshelpers.report.tables import csv_bytes
from fshelpers.running.predict import write_predictions

ROWS = 120


def study(source):
    return fs.study(source, "y", model="linear", quick=True, n_jobs=1)


@pytest.fixture(scope="module")
def X():
    return pd.DataFrame(np.random.default_rng(0).normal(size=(ROWS, 2)).round(2), columns=["a", "b"])


def test_a_boolean_target_predicts_booleans_also_after_saving(X, tmp_path):
    y = X["a"] + 0.5 * X["b"].to_numpy()[::-1] > 0
    found = study(X.assign(y=y))
    found.save(tmp_path / "study")
    for predictions in (found.predict(X), fs.load_study(tmp_path / "study").predict(X)):
        assert predictions["prediction"].dtype == bool
        assert (predictions["prediction"] == y).mean() > 0.75


def test_classes_and_identifiers_are_written_as_they_were_read(X, tmp_path):
    y = np.where(X["a"] + 0.5 * X["b"].to_numpy()[::-1] > 0, "01", "02")
    frame = X.assign(id=[f"-A{row}" for row in range(ROWS)], y=y)
    frame.to_csv(tmp_path / "t.csv", index=False)
    study(tmp_path / "t.csv").save(tmp_path / "study")
    write_predictions(fs.load_study(tmp_path / "study"), str(tmp_path / "t.csv"), tmp_path / "out.csv")
    written = pd.read_csv(tmp_path / "out.csv", dtype=str)
    assert written["id"].tolist() == frame["id"].tolist()
    assert (written["prediction"] == y).mean() > 0.75


@pytest.mark.parametrize(
    ("y", "classes"),
    [
        ([True, False], [True, False]),
        (pd.Categorical([10, 2]), [10, 2]),
        (["TRUE", "FALSE"], ["TRUE", "FALSE"]),
        (["01", "10"], ["01", "10"]),
        (["1", "10"], [1, 10]),
        (["+1", "-1"], ["+1", "-1"]),
    ],
)
def test_classes_keep_their_type_and_spelling(y, classes):
    frame = pd.DataFrame({"x": [1.5, 2.5], "y": y})
    data = fs.load_table(frame)
    for found in (data.y, read_again(frame, data, "x", target=True).y, fs.load_table(data).y):
        assert [(label, type(label)) for label in found.tolist()] == [(label, type(label)) for label in classes]


def test_a_padded_target_that_is_no_class_stays_a_number():
    frame = pd.DataFrame({"x": np.arange(40) / 7, "y": [f"{row:02}" for row in range(40)]})
    assert fs.load_table(frame).y.tolist() == list(range(40))


def test_an_spss_file_and_its_export_predict_the_same(X, tmp_path):
    rng = np.random.default_rng(1)
    frame = X.assign(place=rng.choice([1, 3, 4], ROWS))
    frame["y"] = 3 * frame["a"] + 10 * (frame["place"] == 4) + rng.normal(size=ROWS)
    frame.loc[:9, "a"] = 99
    labels = {"place": {1: "Home", 3: "Other", 4: "Other"}}
    pyreadstat.write_sav(frame, str(tmp_path / "t.sav"), variable_value_labels=labels, missing_ranges={"a": [99]})
    frame.to_csv(tmp_path / "t.csv", index=False)
    found = study(tmp_path / "t.sav")
    predictions = found.predict(tmp_path / "t.sav")["prediction"]
    np.testing.assert_allclose(found.predict(tmp_path / "t.csv")["prediction"], predictions)
    assert (predictions - frame["y"])[10:].abs().mean() < 1.5


def written(cell):
    return pd.read_csv(io.BytesIO(csv_bytes(pd.DataFrame({"x": [cell]}))), dtype=str)["x"][0]


@pytest.mark.parametrize("label", ["+", "-", "++", "+/-", "-ve", "+ve", "-A1", "-2.5", "-1e-05", "01"])
def test_a_label_that_can_run_nothing_is_written_as_it_is(label):
    assert written(label) == label


@pytest.mark.parametrize("formula", ["=1+1", "=A1", "+cmd|' /C calc'!A0", "@SUM(A1:A2)", "-2+3", "-SUM(A1)", "\t=1"])
def test_a_formula_stays_text(formula):
    assert written(formula) == f"'{formula}"


def test_a_missing_value_in_a_two_level_category_predicts_the_average(X):
    smoker = np.arange(ROWS) % 4 == 0
    frame = X.assign(smoker=np.where(smoker, "yes", "no"), y=2 * smoker + X["a"] + X["b"].to_numpy()[::-1])
    new = pd.DataFrame({"a": 0.0, "b": 0.0, "smoker": ["no", "yes", None]})
    with pytest.warns(UserWarning, match="missing in 1 row"):
        no, yes, missing = study(frame).predict(new)["prediction"]
    assert yes - no > 1
    assert missing == pytest.approx(0.75 * no + 0.25 * yes)
