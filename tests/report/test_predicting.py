import json
import re
import shutil
import warnings
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from sklearn.metrics import roc_auc_score

import fshelpers as fs
from fshelpers.report.model import NewRowsWarning
from fshelpers.running.cli import main
from tests.report.conftest import make_cases, make_trial, quick_study

SAMPLE = Path(__file__).parent / "study_format_1"


@pytest.fixture
def saved(patients, tmp_path):
    patients.save(tmp_path / "study")
    return tmp_path / "study"


def test_a_new_file_loses_no_row_keeps_its_identifiers_and_is_told_what_is_new(saved, tmp_path, capsys):
    (tmp_path / "new.csv").write_text(
        "ward;patient;dose\nEast;00901;0,5\n east;00902;0,5\nSouth;00903;0,5\nWest;=1+1;\nWest;00905;900,0\n;00906;\n"
    )
    assert main(["predict", str(saved), str(tmp_path / "new.csv"), "--out", str(tmp_path / "out.csv")]) == 0
    found = pd.read_csv(tmp_path / "out.csv", dtype={"patient": str})
    assert list(found) == ["patient", "prediction", "probability_ill", "probability_well"]
    assert found["patient"].tolist() == ["00901", "00902", "00903", "'=1+1", "00905", "00906"]
    assert found["prediction"][0] == "ill" and found["probability_ill"][0] == found["probability_ill"][1]
    assert np.allclose(found["probability_ill"] + found["probability_well"], 1)
    told = capsys.readouterr().out
    for words in ("never had 'South'", "'dose': missing in 2 rows", "far outside the training range", "6 rows"):
        assert words in told


def test_a_frame_keeps_its_index_and_only_what_is_new_is_warned_of(patients):
    rows = make_cases(20, seed=3)[["ward", "dose"]].set_axis(range(100, 120))
    with warnings.catch_warnings(action="error"):
        assert patients.predict(rows).index.equals(rows.index)
    with pytest.warns(NewRowsWarning, match="'dose'.*far outside"):
        patients.predict(rows.assign(dose=rows["dose"].mask(rows.index == 100, 1000)))
    with pytest.raises(ValueError, match="'dose' is about .* times larger.*training unit"):
        patients.predict(rows.assign(dose=rows["dose"] * 1000))
    with pytest.raises(ValueError, match="'dose'"):
        patients.predict(rows[["ward"]])


def test_predictions_never_overwrite_their_input(saved, tmp_path, capsys):
    (tmp_path / "new.csv").write_text("ward,dose\nEast,1\n")
    assert main(["predict", str(saved), str(tmp_path / "new.csv"), "--out", str(tmp_path / "new.csv")]) == 2
    assert "overwrite" in capsys.readouterr().err and (tmp_path / "new.csv").read_text() == "ward,dose\nEast,1\n"


def test_a_saved_study_is_the_same_study(patients, saved, tmp_path):
    opened = fs.load_study(saved)
    assert opened.summary == patients.summary
    pd.testing.assert_frame_equal(opened.panels, patients.panels)
    pd.testing.assert_frame_equal(opened.predict(make_cases(seed=2)), patients.predict(make_cases(seed=2)))
    assert opened._repr_html_() == patients._repr_html_()
    assert {"figures/roc.svg", "tables/panels.csv"} <= {
        path.relative_to(saved).as_posix() for path in saved.glob("*/*")
    }


def test_a_saved_study_is_plain_data_without_identifiers(saved):
    with np.load(saved / "model.npz", allow_pickle=False) as arrays:
        assert all(arrays[name].dtype != object for name in arrays.files)
    assert not any(b'"00017"' in path.read_bytes() or b"\n00017," in path.read_bytes() for path in saved.rglob("*.*"))


def test_a_study_of_format_1_opens_and_predicts_as_it_did():
    study = fs.load_study(SAMPLE)
    expected = pd.read_csv(SAMPLE / "expected.csv")
    found = study.predict(SAMPLE / "expected.csv")
    pd.testing.assert_frame_equal(found, expected[found.columns], check_dtype=False)
    assert "<h1>Keep" in study._repr_html_()


@pytest.mark.parametrize("kind", ["classes", "number", "event", "rule", "interval", "risk"])
def test_a_study_of_format_2_opens_predicts_as_it_did_and_can_be_saved_again(kind, tmp_path):
    folder = SAMPLE.with_name("study_format_2") / kind
    fs.load_study(folder).save(tmp_path)
    expected = pd.read_csv(folder / "expected.csv")
    for study in map(fs.load_study, (folder, tmp_path)):
        found = study.predict(folder / "expected.csv")
        pd.testing.assert_frame_equal(found, expected.iloc[:, 3:], check_dtype=False)
    stored, saved_again = (json.loads((place / "summary.json").read_text()) for place in (folder, tmp_path))
    told, told_again = (set(re.findall(r"\d[\d.]*\d|\d", str(one.pop("in_brief")))) for one in (stored, saved_again))
    assert stored.items() <= saved_again.items() and told <= told_again  # the sentences are today's


@pytest.mark.parametrize(
    ("name", "content", "message"),
    [
        ("study.json", json.dumps({"format": 99}), "format 99.*Upgrade"),
        ("study.json", '{"format": 1, "fin', "damaged"),
        ("study.json", None, "is incomplete"),
        ("model.npz", "other", "from another study"),
    ],
)
def test_a_folder_that_cannot_be_opened_says_why(name, content, message, tmp_path):
    folder = shutil.copytree(SAMPLE, tmp_path / "study")
    (folder / "summary.json").touch()
    (folder / name).unlink()
    if content is not None:
        (folder / name).write_text(content)
    with pytest.raises(ValueError, match=message):
        fs.load_study(folder)


def test_a_second_cohort_is_scored_once_and_chooses_nothing():
    table, second = make_cases(), make_cases(200, seed=1)
    study = quick_study(table, metric="roc_auc", test=second)
    reversed_ = quick_study(table, metric="roc_auc", test=second.assign(dose=-second["dose"]))
    assert study.summary["panels"] == reversed_.summary["panels"]
    test = study.summary["test"]
    by_hand = roc_auc_score(second["outcome"] == "ill", study.predict(second)["probability_ill"])
    assert test["score"] == pytest.approx(by_hand, abs=1e-6) and test["interval"][0] < by_hand < test["interval"][1]
    assert f"{by_hand:.3f}" in study._repr_html_()
    assert "clearly worse" in repr(reversed_) and "clearly worse" not in repr(study)


def test_rows_of_a_second_cohort_that_repeat_the_first_are_not_scored():
    study = quick_study(make_trial(), test=make_trial()[:50])
    assert study.warnings["kind"].tolist() == ["test_overlap"] and study.summary["test"] is None
    mixed = pd.concat([make_trial()[:50], make_trial(40, seed=1)])
    assert 36 <= quick_study(make_trial(), test=mixed).summary["test"]["rows"] <= 40
    assert quick_study(make_trial(), test=mixed, as_is="test_overlap").summary["test"]["rows"] == 90


def test_a_second_cohort_in_another_unit_is_not_scored_and_the_study_stands():
    second = make_trial(60, seed=1)
    study = quick_study(make_trial(), test=second.assign(dose=1000 * second["dose"]))
    assert study.summary["confirmed"] and study.summary["test"] is None and "another unit or coding" in repr(study)


def test_a_second_cohort_loses_its_wild_values_and_stray_classes_as_the_first_does():
    second = make_trial(60, seed=1)
    second.loc[3, "level"] = 4000
    assert quick_study(make_trial(), test=second).summary["test"]["score"] > 0.8
    first, second = make_cases(), make_cases(60, seed=1)
    first.loc[0, "outcome"] = second.loc[0, "outcome"] = "unsure"
    assert quick_study(first, test=second).summary["test"]["rows"] == 59
