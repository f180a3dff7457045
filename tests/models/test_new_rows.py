"""New rows in another unit or coding than the training rows."""

import numpy as np
import pandas as pd
import pytest
from sklearn.compose import make_column_transformer
from sklearn.linear_model import LogisticRegression
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import OneHotEncoder

import fshelpers as fs
from fshelpers.datasets.dataset import Dataset
from fshelpers.models.blend import Blend, Recipe
from fshelpers.models.predictor import Predictor
from fshelpers.report.model import Model, NewRowsWarning

pytestmark = pytest.mark.filterwarnings("error::fshelpers.report.model.NewRowsWarning")

SHAPES = {
    "even": lambda rng, rows: rng.uniform(0, 100, rows),
    "whole": lambda rng, rows: rng.integers(0, 101, rows),
    "skewed": lambda rng, rows: rng.exponential(8, rows),
    "narrow": lambda rng, rows: rng.normal(95, 2, rows),
    "signed": lambda rng, rows: rng.normal(0, 10, rows),
    "often zero": lambda rng, rows: rng.uniform(0, 100, rows) * (rng.random(rows) < 0.3),
}


def shares(shape="even", rows=300, seed=0):
    return pd.DataFrame({"share": SHAPES[shape](np.random.default_rng(seed), rows)})


def fitted(X):
    y = np.arange(len(X)) % 2
    return Predictor(Blend(Recipe("classify", ["linear"], np.ones(1))), "classify").fit(X, y)


@pytest.mark.parametrize("shape", SHAPES)
def test_percentages_for_fractions_are_refused_either_way_round(shape, tmp_path):
    X, new = shares(shape), shares(shape, 100, seed=1)
    fitted(X).save(tmp_path / "model.npz")
    with pytest.raises(ValueError, match="'share'.*smaller.*multiply it by 100"):
        Predictor.load(tmp_path / "model.npz").predict(new / 100)
    with pytest.raises(ValueError, match="'share'.*larger.*divide it by 100"):
        fitted(X / 100).predict_proba(new)
    assert len(fitted(X).unchecked().predict(new / 100)) == 100


@pytest.mark.parametrize("shape", SHAPES)
def test_rows_like_the_training_rows_pass_and_another_population_is_not_refused(shape):
    predictor = fitted(shares(shape))
    for rows in (1, 2, 3, 30, 300):
        assert not any(predictor.doubts(shares(shape, rows, seed)) for seed in range(1, 30))
    ordered = shares(shape, 2000, seed=1).sort_values("share")
    for part in (ordered[:200], ordered[-200:], ordered + 30, ordered * 3, ordered.iloc[[5] * 50]):
        assert not any(doubt.evident for doubt in predictor.doubts(part))


@pytest.mark.parametrize(
    ("shape", "rows", "factor"),
    [("even", 100, 1 / 12), ("narrow", 100, 1 / 2.2), ("even", 5, 0.01), ("narrow", 1, 0.01)],
)
def test_a_smaller_change_of_unit_or_one_in_few_rows_is_warned_of(shape, rows, factor):
    with pytest.warns(NewRowsWarning, match="'share' is about .* times smaller"):
        fitted(shares(shape)).predict(shares(shape, rows, seed=1) * factor)


def test_a_study_judges_a_long_file_as_a_whole(tmp_path, monkeypatch):
    monkeypatch.setattr("fshelpers.datasets.files.new_rows.PART_CELLS", 100)
    monkeypatch.setattr("fshelpers.datasets.files.formats.parquet.BATCH_CELLS", 2000)
    X = shares()
    model = Model.of(fitted(X), Dataset("shares", X, pd.Series(np.arange(300) % 2, name="y")), ["share"])
    ordered = shares(rows=20_000, seed=1).sort_values("share")
    assert model.predictor.doubts(ordered[:100])[0].evident
    for name, rows in {"sorted": ordered, "fractions": ordered.sample(500, random_state=0) / 100}.items():
        rows.to_parquet(tmp_path / f"{name}.parquet", index=False, row_group_size=100)
    parts = list(model.predict_in_parts(tmp_path / "sorted.parquet"))
    assert len(parts) == 200 and parts[-1][1] == []
    with pytest.raises(ValueError, match="multiply it by 100"):
        list(model.predict_in_parts(tmp_path / "fractions.parquet"))
    assert "multiply it by 100" in model.refusals(X / 100)["share"]
    [(predictions, notes)] = model.predict_in_parts(X / 100, as_is=True)
    assert len(predictions) == 300 and "If its unit has changed" in notes[0]
    [(_, notes)] = model.predict_in_parts(X / 12)
    assert "If its unit has changed" in notes[0]


def wards(spell):
    codes = np.arange(120) % 3 + 1
    return pd.DataFrame({"ward": pd.Categorical(map(spell, codes.tolist()))}), codes == 2


SPELLINGS = [int, float, str, "{}.0".format, "0{}".format]


@pytest.mark.parametrize("own_pipeline", [False, True])
@pytest.mark.parametrize("trained", SPELLINGS)
def test_codes_are_matched_however_they_are_spelt(trained, own_pipeline):
    encode = make_column_transformer((OneHotEncoder(handle_unknown="ignore"), ["ward"]))
    model = make_pipeline(encode, LogisticRegression()) if own_pipeline else "linear"
    selector = fs.AutoSelector(model, cv=2, methods=["elastic net"]).fit(*wards(trained))
    for spell in SPELLINGS:
        X, y = wards(spell)
        assert selector.score(X, y) == selector.score(X.astype(object), y) == 1


def test_labels_that_differ_in_training_stay_apart():
    X = pd.DataFrame({"code": pd.Categorical(["250.0", "250.00"] * 20)})
    assert fitted(X).score(X, np.arange(40) % 2) == 1
    with pytest.warns(NewRowsWarning, match="never had '250'"):
        fitted(X).predict(pd.DataFrame({"code": [250]}))


def test_unseen_labels_are_warned_of_and_another_coding_is_refused():
    X = pd.DataFrame({"ward": ["east", "west"] * 30 + ["annex"]})
    predictor = fitted(X)
    predictor.predict(X)
    for labels in (["east", "south"], ["south"] * 50, ["E", "W"]):
        with pytest.warns(NewRowsWarning, match="'ward': the training rows never had"):
            predictor.predict(pd.DataFrame({"ward": labels}))
    with pytest.raises(ValueError, match="'ward' holds 'E' and 'W'.*as it was in training"):
        predictor.predict(pd.DataFrame({"ward": ["E", "W"] * 10}))
    with pytest.raises(ValueError, match="'ward' holds '1' and '2'"):
        predictor.predict(pd.DataFrame({"ward": [1, 2] * 10}))


def test_new_sites_and_a_small_segment_of_the_training_rows_are_not_refused():
    for known, new in ((["A", "B"], ["C", "D"]), (["site1", "site2"], ["site10", "site20"])):
        with pytest.warns(NewRowsWarning, match="never had"):
            fitted(pd.DataFrame({"site": known * 30})).predict(pd.DataFrame({"site": new * 20}))
    X = shares("narrow", 600)
    X[:24] *= 60
    assert not any(doubt.evident for doubt in fitted(X).doubts(X[:24]))
