"""How often a study confirms noise, confirms a weak signal, and covers its expected score.

python -m tests.benchmarks.bench_quality_verdicts [--quick] [--linear] [--first SEED] [--jobs N] [WORD]

A study of noise is given its table and target and nothing else, so it has to find the subjects and the dates itself.
Only public names are used, so the same file measures another release that is first on the path.
"""

import argparse
import warnings

import numpy as np
import pandas as pd
from joblib import Parallel, delayed
from scipy.signal import lfilter

import fshelpers as fs

NOISE_RUNS, SIGNAL_RUNS = 40, 25


def normal(rng, rows, columns):
    return pd.DataFrame(rng.normal(size=(rows, columns)).round(3)).add_prefix("x")


def as_classes(values, threshold=0):
    return np.where(values > threshold, "case", "control")


def either(run, values):
    """Classes in the even runs, and numbers in the odd."""
    return np.round(values, 3) if run % 2 else as_classes(values, np.median(values))


def plain(rng, run):
    return normal(rng, 150, 8).assign(y=either(run, rng.normal(size=150))), {}


def wide(rng, run):
    return normal(rng, 50, 300).assign(y=either(run, rng.normal(size=50))), {}


def rare_class(rng, run):
    return normal(rng, 300, 6).assign(y=as_classes(rng.permutation(300), 281)), {}


def grouped(rng, run):
    subject = np.repeat(np.arange(40), rng.integers(2, 7, 40))
    values = normal(rng, 40, 7).iloc[subject].reset_index(drop=True) + 0.3 * normal(rng, len(subject), 7)
    return values.assign(patient=[f"P{number}" for number in subject], y=either(run, values.pop("x6"))), {}


def in_time(rng, run):
    """Random walks in half of the runs, and else each row keeps 0.9 of the one before."""
    carried = 1 if run % 4 < 2 else 0.9
    values = pd.DataFrame(lfilter([1], [1, -carried], normal(rng, 240, 6), axis=0)).add_prefix("x")
    values.attrs["process"] = carried
    y = either(run, values.pop("x5") + 0.5 * rng.normal(size=240))
    return values.assign(date=pd.date_range("2020-01-01", periods=240), y=y), {}


def weak_for_classes(rng, run):
    X = normal(rng, 200, 6)
    return X.assign(y=as_classes(0.8 * X["x0"] + rng.logistic(size=200))), {}


def weak_for_a_number(rng, run):
    X = normal(rng, 200, 6)
    return X.assign(y=0.35 * X["x0"] + rng.normal(size=200)), {}


def weak_beside_a_covariate(rng, run):
    X = normal(rng, 300, 5)
    return X.assign(y=as_classes(2 * X["x4"] + 0.9 * X["x0"] + rng.logistic(size=300))), {"adjust": "x4"}


def weak_for_an_event(rng, run):
    X = normal(rng, 300, 5)
    life, end = rng.exponential(np.exp(-1.5 * X["x4"] - 0.4 * X["x0"])), rng.exponential(3, 300)
    return X.assign(event=(life < end) * 1, y=np.minimum(life, end)), {"adjust": "x4", "event": "event"}


def weak_in_time(rng, run):
    X = normal(rng, 240, 5)
    y = 0.45 * X["x0"] + lfilter([0.8], [1, -0.6], rng.normal(size=240))
    return X.assign(date=pd.date_range("2020-01-01", periods=240), y=y), {"time": "date"}


DESIGNS = {
    "noise, plain": plain,
    "noise, wide": wide,
    "noise, rare class": rare_class,
    "noise, grouped": grouped,
    "noise, in time": in_time,
    "signal, classes": weak_for_classes,
    "signal, a number": weak_for_a_number,
    "signal, classes, adjusted": weak_beside_a_covariate,
    "signal, an event, adjusted": weak_for_an_event,
    "signal, in time": weak_in_time,
}


def outcome(make, run, settings):
    table, options = make(np.random.default_rng(run), run)
    with warnings.catch_warnings(action="ignore"):
        summary = fs.study(table, "y", seed=run, n_jobs=1, **options, **settings).summary
    return summary["confirmed"], summary["task"], table.attrs.get("process", 0), summary["score"], *summary["interval"]


def covered(runs):
    """A nested score is unbiased, so the mean of the other runs of its kind stands for the expected score."""
    scores = runs.groupby(["task", "process"])["score"]
    expected = (scores.transform("sum") - runs["score"]) / (scores.transform("count") - 1)
    return (runs["low"] <= expected) & (expected <= runs["high"])


def main(arguments=()):
    parser = argparse.ArgumentParser()
    parser.add_argument("word", nargs="?", default="")
    parser.add_argument("--quick", action="store_true")
    parser.add_argument("--linear", action="store_true")
    parser.add_argument("--first", type=int, default=0)
    parser.add_argument("--jobs", type=int, default=-1)
    asked = parser.parse_args(arguments)
    settings = {"quick": asked.quick, "model": "linear" if asked.linear else "auto"}
    print("| Design | Runs | Confirmed | Covered, classes | Covered, others |\n|---|---|---|---|---|")
    for name in (name for name in DESIGNS if asked.word in name):
        seeds = asked.first + np.arange(NOISE_RUNS if name.startswith("noise") else SIGNAL_RUNS)
        found = Parallel(asked.jobs)(delayed(outcome)(DESIGNS[name], int(run), settings) for run in seeds)
        runs = pd.DataFrame(found, columns=["confirmed", "task", "process", "score", "low", "high"])
        kinds = [covered(runs)[(runs["task"] == "classify") == classes] for classes in (True, False)]
        counts = " | ".join(f"{kind.sum()} of {len(kind)}" if len(kind) else "" for kind in kinds)
        print(f"| {name} | {len(runs)} | {runs['confirmed'].sum()} | {counts} |", flush=True)


if __name__ == "__main__":
    import sys

    main(sys.argv[1:])
