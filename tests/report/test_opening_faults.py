"""A model or a folder that cannot be opened is blamed on the right cause."""

import pickle
import shutil
import sys
from pathlib import Path

import pytest

import fshelpers as fs
from fshelpers.models import trees
from fshelpers.models.predictor import Predictor

TESTS = Path(__file__).parents[1]


class NoOpenMP:
    """Fails the import of LightGBM as Linux does without libgomp."""

    def find_spec(self, name, path=None, target=None):
        if name == "lightgbm":
            raise OSError("libgomp.so.1: cannot open shared object file: No such file or directory")


@pytest.mark.parametrize(("name", "load"), [("model.npz", Predictor.load), ("model.pickle", fs.load_pickle)])
def test_without_openmp_a_good_model_is_not_called_damaged(name, load, tmp_path, monkeypatch, request):
    data = fs.load_dataset("thyroid")
    model = fs.AutoSelector("trees", cv=2, max_features=1).fit(data.X, data.y).estimator_
    model.save(tmp_path / "model.npz")
    (tmp_path / "model.pickle").write_bytes(pickle.dumps(model))
    assert (load(tmp_path / name).predict(data.X) == model.predict(data.X)).all()
    monkeypatch.delitem(sys.modules, "lightgbm")
    monkeypatch.setattr(sys, "meta_path", [NoOpenMP(), *sys.meta_path])
    request.addfinalizer(trees.trees_are_available.cache_clear)
    trees.trees_are_available.cache_clear()
    with pytest.raises(ValueError, match=f"{name} holds boosted trees.*apt install libgomp1") as caught:
        load(tmp_path / name)
    assert "is damaged" not in str(caught.value)


@pytest.mark.parametrize("copied", [["summary.json"], ["model.npz"], ["summary.json", "model.npz"]])
def test_a_half_copied_folder_is_called_incomplete(copied, tmp_path):
    for name in copied:
        shutil.copy(TESTS / "report" / "study_format_2" / "classes" / name, tmp_path)
    with pytest.raises(ValueError, match="has no study.json. The report's folder is incomplete: copy"):
        fs.load_study(tmp_path)


def test_a_folder_of_a_release_without_models_is_told_from_one_that_is_no_report(tmp_path):
    with pytest.raises(ValueError, match="Name a report's folder"):
        fs.load_study(tmp_path)
    shutil.copy(TESTS / "running" / "summary_format_1.json", tmp_path / "summary.json")
    with pytest.raises(ValueError, match="release that saved no model"):
        fs.load_study(tmp_path)
