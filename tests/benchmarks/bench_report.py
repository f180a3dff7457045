"""`fshelpers report` from start to finish, on four shapes: python -m tests.benchmarks.bench_report [NAME ...]"""

import json
import subprocess
import sys
import time
from contextlib import suppress
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
import pandas as pd
import psutil

from fshelpers.datasets.generators import make_planted
from tests.benchmarks.timing import hardware, print_table, verdict


def long_table():
    """The planted table, with 5% gaps in every tenth column and twenty columns as categories of text."""
    data, rng = make_planted(100_000, 200), np.random.default_rng(1)
    X = data.X.round(4)
    for name in X.columns[::10]:
        X[name] = X[name].mask(rng.random(len(X)) < 0.05)
    for name in X.columns[3::10]:
        X[name] = pd.qcut(X[name], 8, labels=list("abcdefgh"))
    return X.assign(y=data.y), data.truth


def wide_table():
    """Ten of the columns have their mean shifted by the class."""
    rng, y = np.random.default_rng(1), np.arange(100) % 2
    X = pd.DataFrame(rng.normal(size=(100, 20_000))).add_prefix("g")
    X.iloc[:, :10] += 1.2 * y[:, None]
    return X.round(3).assign(y=y).sample(frac=1, random_state=1), X.columns[:10]


CASES = {  # the table's maker, and the seconds allowed
    "wdbc": (None, 90),
    "arrhythmia": (None, 240),
    "100,000 × 200": (long_table, 600),
    "100 × 20,000": (wide_table, 300),
}


def run(command):
    """The seconds, and the peak in GB of the memory of the command and all its children."""
    began, peak = time.perf_counter(), 0
    with psutil.Popen(command, stdout=subprocess.DEVNULL) as process:
        while process.poll() is None:
            with suppress(psutil.Error):
                peak = max(peak, sum(part.memory_info().rss for part in [process, *process.children(recursive=True)]))
            time.sleep(0.2)
    if process.returncode:
        raise RuntimeError(f"{command} failed.")
    return time.perf_counter() - began, peak / 1e9


def measure(name, folder):
    make, allowed = CASES[name]
    source, truth = name, []
    if make:
        source, (table, truth) = folder / "table.csv", make()
        table.to_csv(source, index=False)
    seconds, peak = run([sys.executable, "-m", "fshelpers", "report", str(source), "--out", str(folder)])
    kept = json.loads((folder / "summary.json").read_text())["selected"]
    found = f", with {len(set(kept) & set(truth))} of the {len(truth)} true" if make else ""
    return {
        "Table": name,
        "Time": f"{seconds:.0f} s",
        "Memory": f"{peak:.1f} GB",
        "Columns kept": f"{len(kept)}{found}",
        "Within its limit": f"{allowed} s: {verdict(seconds <= allowed and peak <= 4)}",
    }


if __name__ == "__main__":
    with TemporaryDirectory() as scratch:
        wanted = [name for name in CASES if any(word in name for word in sys.argv[1:] or [""])]
        print_table([measure(name, Path(scratch)) for name in wanted])
    print(f"On {hardware()}.")
