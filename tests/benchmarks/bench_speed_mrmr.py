"""Binned mRMR beside praznik, fast-select and mrmr-selection: python -m tests.benchmarks.bench_speed_mrmr"""

import shutil
import subprocess
import sys
import tempfile
from functools import partial
from pathlib import Path

import numpy as np
import pandas as pd

import fshelpers as fs
from tests.benchmarks.tables import timing_table
from tests.benchmarks.timing import THREADS, Timed, optional, print_races, race

SIZE, BINS = 50, 10


def find_rscript():
    """The Rscript that `make bench` installs, or else one on the path; None unless it has praznik."""
    rscript = shutil.which("Rscript", path=Path(sys.prefix, "praznik", "bin")) or shutil.which("Rscript")
    if rscript and not subprocess.run([rscript, "-e", "library(praznik)"], capture_output=True).returncode:
        return rscript
    return None


def by_us(X, y):
    return fs.MRMRSelector(SIZE, bins=BINS, binning="uniform", n_jobs=THREADS).fit(X, y).order_


def by_praznik(rscript, file, shape):
    """praznik cuts real columns into ten equally wide bins by itself. Starting R and reading the file are not timed."""
    command = [rscript, Path(__file__).with_name("praznik.R"), file, *map(str, (*shape, SIZE, THREADS))]
    seconds, megabytes, *order = map(float, subprocess.check_output(command, text=True).split())
    return Timed(np.array(order, dtype=int), seconds, megabytes)


def by_fast_select(X, y):
    optional("numba").set_num_threads(THREADS)
    codes = np.minimum((X - X.min(axis=0)) / np.ptp(X, axis=0) * BINS, BINS - 1).astype(np.int32)
    return optional("fast_select").mRMR(SIZE, backend="cpu").fit(codes, y).top_features_


def by_mrmr_selection(X, y):
    return optional("mrmr").mrmr_classif(pd.DataFrame(X), pd.Series(y), SIZE, n_jobs=THREADS, show_progress=False)


def same_order(ours, theirs):
    if np.array_equal(ours, theirs):
        return "the same order"
    return f"the same first {np.argmax(ours != theirs)}; {len(set(ours) & set(theirs))} of {SIZE} in common"


def same_on_praznik_s_bins(X, y, _, theirs):
    """praznik widens each column's range by a thousandth before it cuts, which moves a few rows to another bin."""
    low = X.min(axis=0) - np.ptp(X, axis=0) / 1000
    high = X.max(axis=0) + (X.max(axis=0) - low) / 1000
    return same_order(by_us(np.floor((X - low) / (high - low) * BINS), y), theirs) + ", on its bins"


def peers(X, y, rscript, file):
    np.vstack([X.T, y]).tofile(file)
    found = {"praznik": (rscript and partial(by_praznik, rscript, file, X.shape), 4)}
    if X.shape == (2000, 500):
        found["fast-select"] = (optional("fast_select") and partial(by_fast_select, X, y), 30)
        found["mrmr-selection"] = (optional("mrmr") and partial(by_mrmr_selection, X, y), 150)
    return found


def main():
    rscript, races = find_rscript(), []
    with tempfile.TemporaryDirectory() as folder:
        for rows, columns in ((2000, 500), (20_000, 1000), (200, 20_000)):
            X, y, _ = timing_table(rows, columns)
            job, others = f"binned mRMR, {rows:,} × {columns:,}", peers(X, y, rscript, Path(folder, "table"))
            agree = {"praznik": partial(same_on_praznik_s_bins, X, y), "fast-select": same_order}
            races.append(race(job, partial(by_us, X, y), others, agree=agree))
    print_races(races)


if __name__ == "__main__":
    main()
