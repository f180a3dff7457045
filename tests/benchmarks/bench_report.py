"""`fshelpers report` from start to finish, beside version 0.1.0: python -m tests.benchmarks.bench_report [NAME ...]

Both versions first run once on a small table, so that their compiled code is on disk. The two real tables need
FSHELPERS_REFERENCE_DATA.
"""

import json
import os
import subprocess
import sys
import time
from contextlib import suppress
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
import pandas as pd
import psutil
import pyarrow as pa
import pyarrow.parquet

from fshelpers.datasets.generators import make_planted
from tests.benchmarks import earlier
from tests.benchmarks.timing import hardware, print_table

TURNS = 2  # on a table that takes seconds


def reference(name):
    return lambda folder: Path(os.environ["FSHELPERS_REFERENCE_DATA"]) / name


def long_table(folder):
    """The planted table, with 5% missing in every tenth column and twenty columns as categories of text."""
    data, rng = make_planted(100_000, 200), np.random.default_rng(1)
    X = data.X.round(4)
    for name in X.columns[::10]:
        X[name] = X[name].mask(rng.random(len(X)) < 0.05)
    for name in X.columns[3::10]:
        X[name] = pd.qcut(X[name], 8, labels=list("abcdefgh"))
    X.assign(y=data.y).to_csv(folder / "long.csv", index=False)
    return folder / "long.csv"


def very_long_table(folder):
    """Five of the columns matter."""
    rng = np.random.default_rng(1)

    def block():
        X = rng.standard_normal((200, 250_000), dtype=np.float32)
        y = X[0] * X[1] + X[2] ** 2 + X[3] - X[4] + rng.normal(size=X.shape[1]) > 1
        return pa.table({**{f"x{number}": column for number, column in enumerate(X)}, "y": y.astype(int)})

    first = block()
    with pyarrow.parquet.ParquetWriter(folder / "long.parquet", first.schema, use_dictionary=False) as file:
        for number in range(20):
            file.write_table(block() if number else first)
    return folder / "long.parquet"


CASES = {  # what gives the source, and whether it takes seconds
    "WDBC": (lambda folder: "wdbc", True),
    "churn": (reference("telco_churn.csv"), True),
    "Ames": (reference("ames.csv"), True),
    "100,000 × 200": (long_table, False),
    "5,000,000 × 200, Parquet": (very_long_table, False),
}


def run(checkout, *arguments):
    """The seconds of a command, and the peak in GB of its memory and that of all its children."""
    command = [sys.executable, "-P", "-m", "fshelpers", *map(str, arguments)]
    began, peak = time.perf_counter(), 0
    with psutil.Popen(command, stdout=subprocess.DEVNULL, env=os.environ | {"PYTHONPATH": str(checkout)}) as process:
        while process.poll() is None:
            with suppress(psutil.Error):
                family = [process, *process.children(recursive=True)]
                peak = max(peak, sum(part.memory_info().rss for part in family))
            with suppress(psutil.TimeoutExpired):
                process.wait(0.2)
    return time.perf_counter() - began, peak / 1e9


def report(checkout, source, *flags):
    """The seconds, the memory, and how many features were kept."""
    with TemporaryDirectory() as out:
        seconds, memory = run(checkout, "report", source, "--out", out, *flags)
        summary = Path(out) / "summary.json"
        if not summary.exists():
            return np.nan, np.nan, np.nan
        return seconds, memory, len(json.loads(summary.read_text())["selected"])


def measure(name, old, folder):
    make, is_small = CASES[name]
    source = make(folder)
    commands = [(old, source), (earlier.ROOT, source), *([(earlier.ROOT, source, "--quick")] if is_small else [])]
    runs = np.array([[report(*command) for command in commands] for _ in range(TURNS if is_small else 1)])
    print(name, runs[:, :, 0].round(1).tolist(), file=sys.stderr)
    cells = [
        "fails" if np.isnan(seconds) else f"{seconds:.1f} s, {memory:.1f} GB, {kept:.0f} kept"
        for seconds, memory, kept in np.median(runs, axis=0)
    ]
    ratios = runs[:, 0, 0] / runs[:, 1, 0]
    spread = f" ({ratios.min():.1f} to {ratios.max():.1f})" if is_small else ""
    row = {"Table": name, "0.1.0": cells[0], "Now": cells[1], "Times as fast": f"{np.median(ratios):.1f}{spread}"}
    return row | {"With --quick": cells[2] if is_small else ""}


if __name__ == "__main__":
    with TemporaryDirectory() as scratch, earlier.checkout() as old:
        for checkout in (old, earlier.ROOT):
            report(checkout, "wdbc", "--quick")
        wanted = [name for name in CASES if any(word in name for word in sys.argv[1:] or [""])]
        print_table([measure(name, old, Path(scratch)) for name in wanted])
    print(f"On {hardware()}.")
