"""The stored runs as Markdown tables: python -m tests.benchmarks.choosing.summary FOLDER"""

import json
import sys
from pathlib import Path

import numpy as np
import pandas as pd

from fshelpers.evaluation.stability import stability
from tests.benchmarks.choosing.peers import SIZES
from tests.benchmarks.choosing.runs import ALL, EARLIER, FREE, METHODS, OURS
from tests.benchmarks.timing import print_table

FOLD = ["table", "draw", "fold"]


def read(folder):
    """By method, one row for each fold."""
    runs = pd.DataFrame([json.loads(path.read_text()) for path in folder.glob("*.json")]).set_index(FOLD).sort_index()
    return {name: runs[runs["method"] == name] for name in METHODS if (runs["method"] == name).any()}


def scores_of(runs):
    """Folds by sizes, or by models."""
    return pd.DataFrame(runs["scores"].tolist(), index=runs.index)


def mean_over_tables(scores):
    return scores.groupby("table").mean().mean()


def stability_of(runs):
    """Nogueira's measure over one table's folds, of the sets whose size was left free."""
    sets = runs["sets"].str[FREE]
    names = sorted(set().union(*sets))
    chosen = np.zeros((len(runs), runs["width"].iloc[0]), dtype=bool)
    chosen[:, : len(names)] = [np.isin(names, kept) for kept in sets]
    return stability(chosen)


def lead(ours, own):
    """The mean over tables of the paired difference, and its standard error from the spread among folds."""
    differences = (ours - own).dropna().groupby("table")
    error = np.sqrt((differences.var() / differences.size()).sum()) / differences.ngroups
    return f"{differences.mean().mean():+.1f} ± {error:.1f}"


def by_size(name, runs, ours):
    own, our_scores = scores_of(runs), scores_of(ours)
    row = {"Chosen by": name}
    for size in map(str, SIZES):
        row[f"{size} features"] = f"{mean_over_tables(own[size]):.1f}"
        row[f"Our lead at {size}"] = "" if name == OURS else lead(our_scores[size], own[size])
    return row | {"Time, beside ours": f"{np.exp(np.log(runs['seconds'] / ours['seconds']).mean()):.2f}"}


def left_free(runs):
    """By table: the score, the median size and the stability."""
    tables = runs.assign(score=runs["scores"].str[FREE], size=runs["sets"].str[FREE].map(len)).groupby("table")
    steady = {name: stability_of(own) for name, own in tables}
    return pd.DataFrame({"score": tables["score"].mean(), "size": tables["size"].median(), "stability": steady})


def main(folder):
    runs = read(folder)
    print_table([by_size(name, own, runs[OURS]) for name, own in runs.items() if name != ALL])
    free = {name: left_free(runs[name]) for name in (OURS, EARLIER)}
    for table in free.values():
        table.loc["all eleven"] = table["score"].mean(), table["size"].median(), table["stability"].mean()
    best = scores_of(runs[ALL]).groupby("table").mean().max(axis=1)
    best["all eleven"] = best.mean()
    cells = {
        name: table.apply(lambda row: f"{row['score']:.1f} ({row['size']:,g}; {row['stability']:.2f})", axis=1)
        for name, table in free.items()
    }
    table = pd.DataFrame(cells).assign(**{"Best model on all features": best.map("{:.1f}".format)})
    print_table(table.rename_axis("Score (features; stability)").reset_index().to_dict("records"))
    print("Our lead with the size left free:", lead(*(scores_of(runs[name])[FREE] for name in free)))


if __name__ == "__main__":
    main(Path(sys.argv[1]))
