"""What the speed benchmarks share: timing us and a peer in turn, and printing the table.

rows = [race("the job", ours, {"peer": (theirs, 4)})]   # theirs is a callable, or None if it is not installed
print_races(rows)
"""

import importlib
import platform
import threading
import time
from dataclasses import dataclass
from pathlib import Path

import numpy as np
import psutil

THREADS = 2


@dataclass(frozen=True)
class Timed:
    """An answer from a peer that runs in another process and so keeps its own time."""

    answer: object
    seconds: float
    megabytes: float = np.nan


def optional(module):
    """A peer's module, or None if it is not installed."""
    try:
        return importlib.import_module(module)
    except ImportError:
        return None


def timed(call):
    start = time.perf_counter()
    answer = call()
    return answer if isinstance(answer, Timed) else Timed(answer, time.perf_counter() - start)


def watched(call):
    """Time one call, and sample this process's resident memory for its peak above the start."""
    process, done = psutil.Process(), threading.Event()
    sizes = [process.memory_info().rss]

    def watch():
        while not done.wait(0.004):
            sizes.append(process.memory_info().rss)

    watcher = threading.Thread(target=watch)
    watcher.start()
    try:
        run = timed(call)
    finally:
        done.set()
        watcher.join()
    own = (max(*sizes, process.memory_info().rss) - sizes[0]) / 1e6
    return Timed(run.answer, run.seconds, own if np.isnan(run.megabytes) else run.megabytes)


def race(job, ours, peers, *, agree=None, repeats=5, patience=8.0):
    """One row for each of `peers`, a map from a name to its call (None if missing) and the ratio to reach.

    Our first call is the cold one. Then we and the peer take turns. A peer's first call is left out as its warm-up,
    unless it alone takes `patience` seconds; the peer stops repeating once it has used that much.
    ``agree(our_answer, their_answer)`` is a short remark; a map from peers' names to such functions also serves.
    """
    cold = watched(ours)
    rows = []
    for name, (theirs, target) in peers.items():
        row = {"Job": job, "Beside": name, "Target": f"{target:g}×", "Cold": seconds(cold.seconds)}
        if theirs is None:
            warm = np.median([timed(ours).seconds for _ in range(repeats)])
            rows.append(row | {"Warm": seconds(warm), "Verdict": "peer missing"})
            continue
        first = watched(theirs)
        our_times, their_times = [], [first.seconds] if first.seconds > patience else []
        for _ in range(repeats):
            our_times.append(timed(ours).seconds)
            if sum(their_times) < patience:
                their_times.append(timed(theirs).seconds)
        ratios = np.resize(their_times, repeats) / our_times
        compare = agree.get(name) if isinstance(agree, dict) else agree
        row |= {
            "Warm": seconds(np.median(our_times)),
            "Peer": seconds(np.median(their_times)),
            "Ratio (range)": f"{np.median(ratios):,.1f}× ({ratios.min():,.1f} to {ratios.max():,.1f})",
            "Peak MB, ours / peer": f"{cold.megabytes:.0f} / {first.megabytes:.0f}",
            "Answers": compare(cold.answer, first.answer) if compare else "not comparable",
            "Verdict": verdict(np.median(ratios) >= target),
        }
        rows.append(row)
    return rows


def print_races(races):
    """Print the rows of several calls of `race` as one table."""
    columns = ["Job", "Beside", "Cold", "Warm", "Peer", "Ratio (range)", "Target", "Peak MB, ours / peer", "Answers"]
    print_table([row for rows in races for row in rows], [*columns, "Verdict"])
    print(f"{THREADS} threads each, on {hardware()}.\n")


def print_table(rows, columns=None):
    """Print a list of dicts as Markdown."""
    columns = columns or list(rows[0])
    for cells in [columns, ["---"] * len(columns), *([row.get(name, "") for name in columns] for row in rows)]:
        print("| " + " | ".join(map(str, cells)) + " |")
    print(flush=True)


def seconds(value):
    return f"{value:.3g} s" if value >= 0.1 else f"{value * 1000:.3g} ms"


def verdict(met):
    return "met" if met else "MISSED"


def hardware():
    info = Path("/proc/cpuinfo")
    names = [line for line in info.read_text().splitlines() if line.startswith("model name")] if info.exists() else []
    name = names[0].split(":")[1].strip() if names else platform.processor() or platform.machine()
    return f"{name}, {psutil.cpu_count()} cores, Python {platform.python_version()}"
