"""What the releases promised: their import paths, their way to write a selector, and their pickles."""

import gzip
import os
import pickle
import subprocess
import sys
import tarfile
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from sklearn.base import clone

import fshelpers as fs
from fshelpers.selection.base import BaseSelector, Selection
from tests.released import make_pickles

HERE = Path(__file__).parent


@pytest.mark.parametrize("line", (HERE / "names.txt").read_text(encoding="utf-8").splitlines())
def test_a_released_import_works(line):
    module, names = line.split(": ")
    found = {}
    exec(f"from {module} import {', '.join(names.split())}", found)
    assert set(names.split()) <= set(found)


def test_an_old_path_works_as_the_first_import_of_a_process():
    script = "import fshelpers.selection.bfsw_search as old; print(old.Search.__name__)"
    assert subprocess.run([sys.executable, "-c", script], capture_output=True, text=True).stdout == "Search\n"


class AtLeastSelector(BaseSelector):
    """The example of the first release's manual."""

    def __init__(self, bits=0.5, *, keep=None, task="auto"):
        self.bits, self.keep, self.task = bits, keep, task

    def _select(self, table, target, keep):
        found = fs.mutual_info(table, target).to_numpy()
        steps = pd.DataFrame({"feature": table.names, "bits": found}).sort_values("bits", ascending=False)
        steps = steps[steps["bits"] >= self.bits]
        return Selection(steps.index, steps, f"{len(steps)} column(s) reach {self.bits} bit.")


def test_a_selector_that_was_written_for_the_first_release_works():
    data = fs.load_dataset("wdbc")
    assert AtLeastSelector(keep=[1]).fit(data.X, data.y).order_[0] == 1
    assert fs.evaluate(data.X, data.y, AtLeastSelector(), n_repeats=1).summary["score"].iloc[0] > 0.9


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


@pytest.mark.parametrize(("commit", "sample", "count"), [("e7a69bb", "pickles.gz", 17), ("a7b87c7", "selectors.gz", 5)])
def test_released_pickles_open_and_answer_as_they_did(commit, sample, count, tmp_path):
    cases = read_sample(HERE / sample) or make_sample(commit, tmp_path)
    assert len(cases) == count
    for pickled, expected in cases:
        fitted = pickle.loads(pickled)
        assert type(clone(fitted)) is type(fitted) and repr(fitted)
        found = make_pickles.answers(fitted, expected)
        for method, answer in expected.items():
            pd.testing.assert_frame_equal(pd.DataFrame(found[method]), pd.DataFrame(np.asarray(answer)))
