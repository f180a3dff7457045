"""ProbeSelector and JointMISelector beside BorutaPy on Madelon: python -m tests.benchmarks.bench_speed_madelon

BorutaPy takes minutes, so it runs once.
"""

from functools import cache, partial

import numpy as np
from sklearn.ensemble import RandomForestClassifier

import fshelpers as fs
from tests.benchmarks.bench_quality_probe import MADELON_TRUE, load_madelon
from tests.benchmarks.timing import THREADS, optional, print_races, race, watched


def by_boruta(X, y):
    forest = RandomForestClassifier(max_depth=7, n_jobs=THREADS)
    return np.flatnonzero(optional("boruta").BorutaPy(forest, n_estimators="auto", random_state=0).fit(X, y).support_)


def by_selector(kind, X, y):
    return kind(n_jobs=THREADS).fit(X, y).order_


def found(ours, theirs):
    counts = (f"{len(set(kept) & MADELON_TRUE)} true, {len(set(kept) - MADELON_TRUE)} false" for kept in (ours, theirs))
    return " / ".join(counts)


def main():
    table = load_madelon()
    if table is None:
        return print("Madelon is missing: set FSHELPERS_REFERENCE_DATA.\n")
    boruta = cache(partial(watched, partial(by_boruta, *table))) if optional("boruta") else None
    races = []
    for kind, target in ((fs.ProbeSelector, 5), (fs.JointMISelector, 4)):
        job, ours = f"{kind.__name__}, Madelon 2,000 × 500", partial(by_selector, kind, *table)
        races.append(race(job, ours, {"BorutaPy, depth 7": (boruta, target)}, agree=found, repeats=3))
    print_races(races)


if __name__ == "__main__":
    main()
