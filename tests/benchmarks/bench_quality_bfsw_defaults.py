"""How BFSW's defaults were chosen: python -m tests.benchmarks.bench_quality_bfsw_defaults [RUNS]

Neither WDBC nor SPECT is among the tables, since the paper's results are judged on those. The default is the setting
that keeps the fewest columns among those within half a point of the most accurate network on all columns.
"""

import sys
from itertools import product

import numpy as np
import pandas as pd
from joblib import Parallel, delayed
from sklearn.datasets import load_digits, load_wine, make_classification
from sklearn.model_selection import train_test_split

import fshelpers as fs
from fshelpers.core.design import Design
from fshelpers.core.inputs import read_problem
from fshelpers.datasets.generators import make_planted
from fshelpers.selection.bfsw.rows import lay_out
from fshelpers.selection.bfsw.rules import RULES
from fshelpers.selection.bfsw.scorer import NetworkScorer
from fshelpers.selection.bfsw.search import Search
from tests.benchmarks.timing import print_table

SPARSITIES, ALPHAS, TOLERANCES = (0.2, 0.3), (None, 3.0), (0.25, 0.5, 1.0)
SETTING = ["sparsity", "scored under", "steered by", "tolerance"]
FIRST_SEED = 100


def tables(seed):
    """Each table with its number of training rows."""
    rng, planted = np.random.default_rng(seed), make_planted(1400, 15, seed=seed)
    wisconsin, heart = fs.load_dataset("wisconsin"), fs.load_dataset("arrhythmia_binary")
    digits, numbers = load_digits(return_X_y=True)
    ink = digits[:, rng.choice(np.flatnonzero(digits.std(axis=0) > 2), 24, replace=False)]
    mixed = make_classification(1400, 30, n_informative=5, n_redundant=15, class_sep=1.5, random_state=seed)
    beats = heart.X.loc[:, heart.X.nunique() > 9].sample(24, axis=1, random_state=seed)
    return {
        "wisconsin": (wisconsin.X, wisconsin.y, 400),
        "wine": (*load_wine(return_X_y=True), 120),
        "arrhythmia, 24 columns": (beats, heart.y, 310),
        "odd digits, 24 yes-or-no pixels": (1.0 * (ink > 7), numbers % 2, 80),
        "noisy mixtures, 30 columns": (mixed[0] + 0.5 * rng.normal(size=mixed[0].shape), mixed[1], 400),
        "planted, 15 columns": (planted.X, planted.y, 400),
    }


def scorer_of(problem, rule, seed, validation):
    rng = np.random.RandomState(seed)
    return NetworkScorer.of(lay_out(Design(*problem), 3, validation, rng), rule, True, rng, 1)


def runs(name, seed):
    """Searches that differ only in how they are steered share one scorer, so no network is trained twice."""
    X, y, taught = tables(seed)[name]
    X, X_test, y, y_test = train_test_split(X, y, train_size=taught, stratify=y, random_state=seed)
    problem, lines = read_problem(X, y), []
    columns = tuple(np.flatnonzero(problem[0].varies).tolist())
    for sparsity, alpha in product(SPARSITIES, ALPHAS):
        rule = RULES["penalised"]._replace(sparsity=sparsity, alpha=alpha, criterion="error")
        scorer, tester = (scorer_of(problem, rule, seed, rows) for rows in [(None, None), (X_test, y_test)])
        probes, whole = scorer.probes(columns), 1 - tester.score(columns).loss
        for criterion, tolerance in product(("error", "loss"), TOLERANCES):
            scorer.rule = rule._replace(criterion=criterion, tolerance=tolerance)
            search = Search(scorer.score, refill=True)
            search.run(columns, probes)
            kept = search.met[search.best()].columns
            setting = sparsity, "decay" if alpha else "sparsity", criterion, tolerance
            scores = {"kept": len(kept) / len(columns), "accuracy": 1 - tester.score(kept).loss, "all": whole}
            lines.append({"seed": seed, **dict(zip(SETTING, setting, strict=True)), **scores})
    return lines


def measure(count):
    jobs = product(tables(0), range(FIRST_SEED, FIRST_SEED + count))
    return pd.DataFrame([line for lines in Parallel(n_jobs=-1)(delayed(runs)(*job) for job in jobs) for line in lines])


def report(results):
    by_seed = results.groupby([*SETTING, "seed"])[["kept", "accuracy", "all"]].mean()
    settings = by_seed.groupby(SETTING)
    summary = settings.mean().assign(**{"standard error": settings["accuracy"].sem()})
    print_table(summary.round(4).reset_index().to_dict("records"))
    close = summary[summary["accuracy"] >= summary["all"].max() - 0.005]
    print("Chosen:", *(close["kept"].idxmin() if len(close) else ["none is within half a point"]))


if __name__ == "__main__":
    report(measure(int(sys.argv[1]) if sys.argv[1:] else 16))
