"""`load_pickle` opens what e7a69bb, a7b87c7 and this version wrote, and the estimators answer as they did."""

import gzip
import os
import pickle
import subprocess
import sys
import tarfile
from inspect import isclass
from pathlib import Path

import joblib
import numpy as np
import pandas as pd
import pytest
from matplotlib.figure import Figure
from sklearn.base import BaseEstimator, clone
from sklearn.exceptions import NotFittedError

import fshelpers as fs
from fshelpers.selection import baselines
from tests.released import make_pickles

HERE = Path(__file__).parent
COMMITS = ["e7a69bb", "a7b87c7", "current"]


def read_sample(path):
    """The pickled cases, or None if they were made under other versions of the libraries."""
    with gzip.open(path) as file:
        return pickle.load(file) if pickle.load(file) == make_pickles.versions() else None


def make_sample(commit, folder):
    """Let a release, taken from the repository's history, pickle under the libraries that are installed."""
    archive = folder / "release.tar"
    if subprocess.run(["git", "archive", "-o", archive, commit, "fshelpers"], cwd=HERE.parents[1]).returncode:
        pytest.skip("The sample was pickled under other libraries, and this copy has no history to remake it from")
    with tarfile.open(archive) as release:
        release.extractall(folder, filter="data")
    command = [sys.executable, HERE / "make_pickles.py", commit, folder / "sample"]
    subprocess.run(command, env=os.environ | {"PYTHONPATH": str(folder)}, check=True)
    return read_sample(folder / "sample")


@pytest.fixture(scope="module")
def opened(request, tmp_path_factory):
    """From each file of a commit: the estimator, the kind of its target, and the answers that it gave."""
    commit, folder = request.param, tmp_path_factory.mktemp("pickles")
    if commit == "current":
        cases = make_pickles.cases(commit)
    else:
        cases = read_sample(HERE / f"{commit}.gz") or make_sample(commit, folder)
    found = []
    for kind, files, answers in cases:
        for content in files:
            (folder / "estimator").write_bytes(content)
            found.append((fs.load_pickle(folder / "estimator"), kind, answers))
    return found


@pytest.mark.parametrize(
    ("opened", "later"), list(zip(COMMITS, [{fs.ConditionalSelector}, set(), set()], strict=True)), indirect=["opened"]
)
def test_every_public_estimator_answers_as_it_did(opened, later):
    public = [getattr(package, name) for package in (fs, baselines) for name in package.__all__]
    estimators = {kind for kind in public if isclass(kind) and issubclass(kind, BaseEstimator)}
    assert estimators - {type(fitted) for fitted, _, _ in opened} == later
    for fitted, kind, expected in opened:
        assert expected and type(clone(fitted)) is type(fitted) and repr(fitted)
        # Once migrated, an estimator is of this version, and plain pickle serves.
        for estimator in (fitted, pickle.loads(pickle.dumps(fitted))):
            found = make_pickles.answers(estimator, kind, expected)
            for method, answer in expected.items():
                pd.testing.assert_frame_equal(pd.DataFrame(found[method]), pd.DataFrame(answer))


@pytest.mark.parametrize("opened", COMMITS[:2], indirect=True)
def test_an_old_selector_names_and_plots_its_features(opened):
    for fitted, _, expected in opened[::2]:
        if hasattr(fitted, "order_"):
            assert len(fitted.get_feature_names_out()) == expected["transform"].shape[1]
            assert fitted.plot(Figure().subplots()).has_data() and len(fitted.adjusted_) == 0


@pytest.mark.parametrize("opened", ["e7a69bb"], indirect=True)
def test_a_selector_that_kept_no_model_says_so_and_can_be_fitted_again(opened):
    X, targets = make_pickles.table()
    selector = next(fitted for fitted, _, _ in opened if isinstance(fitted, fs.AutoSelector))
    with pytest.raises(NotFittedError, match="kept no model. Fit it again"):
        selector.predict(X)
    assert set(clone(selector).fit(X, targets["classes"]).predict(X)) == {"ill", "well"}


@pytest.mark.parametrize("opened", ["a7b87c7"], indirect=True)
def test_an_old_classifier_gets_a_positive_class(opened):
    selectors = [fitted for fitted, kind, _ in opened if isinstance(fitted, fs.AutoSelector) and kind == "classes"]
    assert {selector.positive_ for selector in selectors} == {"ill"}


@pytest.mark.parametrize("compress", ["zlib", "gzip", "bz2", "xz", "lzma"])
def test_a_compressed_file_opens(compress, tmp_path):
    joblib.dump({"values": np.arange(5.0)}, tmp_path / "file", compress=(compress, 3))
    assert fs.load_pickle(tmp_path / "file")["values"].tolist() == [0, 1, 2, 3, 4]


@pytest.mark.parametrize(
    "content",
    [b"", b"dose,ward\n1,east\n", pickle.dumps(np.arange(99))[:200], gzip.compress(pickle.dumps(1), mtime=0)[:15]],
)
def test_what_is_no_whole_pickle_is_named(content, tmp_path):
    (tmp_path / "file").write_bytes(content)
    with pytest.raises(ValueError, match="file is damaged, or is no pickle"):
        fs.load_pickle(tmp_path / "file")


@pytest.mark.parametrize("name", ["Caution", "Findings"])
def test_a_pickled_study_of_an_earlier_version_is_pointed_to_save(name, tmp_path):
    """The text is a pickle of protocol 0: an object of that class, with the attribute `cautions`."""
    found = f"cfshelpers.report.findings\n{name}\n"
    content = f"ccopyreg\n_reconstructor\n({found}cbuiltins\nobject\nNtR(dVcautions\n(lsb."
    (tmp_path / "study.pickle").write_text(content, newline="\n")
    with pytest.raises(ValueError, match="holds a study.*load_study"):
        fs.load_pickle(tmp_path / "study.pickle")
