"""What it costs that a saved model holds no single row: python -m tests.benchmarks.bench_quality_saved_model [DRAW ...]

In each fold of the eleven tables, the features are ranked and the blend is tuned once. The final model is then fitted
by this code, and by the last commit whose model kept training rows, which is taken from the repository's history.
"""

import os
import pickle
import subprocess
import sys
import tarfile
from dataclasses import asdict
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
import pandas as pd

from fshelpers.core.design import Design
from fshelpers.models.learners import as_learner
from fshelpers.models.metrics import read_metric
from fshelpers.selection.auto.ranked import RankedSelector
from fshelpers.selection.scorer import tuned_for
from tests.benchmarks.choosing import tables
from tests.benchmarks.final_model import score

ROOT = Path(__file__).parents[2]
WITH_ROWS = "a7b87c7"
DRAWS = range(1, 10)  # the model was developed on draw 0, and on 10 to 13 of the wide tables
SIZES = {  # the median number of features that AutoSelector keeps
    **{"ames": 17, "arcene": 150, "churn": 14, "colon": 30, "communities": 8, "compactiv": 4, "german": 13},
    **{"puma32h": 2, "satimage": 10, "splice": 14, "tox171": 400},
}


def tuned_folds(draws):
    """For each table and fold: its name, the recipe as plain values, and the two sides of the kept features."""
    for name, size in SIZES.items():
        X, y = tables.load(name)
        task = "regress" if name in tables.NUMERIC_TARGETS else "classify"
        for train, test in (fold for draw in draws for fold in tables.folds(y, task == "classify", draw)):
            kept = X.iloc[:, RankedSelector("consensus", size, task=task).fit(X.iloc[train], y.iloc[train]).order_]
            design = Design.read(kept.iloc[train], y.iloc[train], task)
            metric = read_metric("balanced_accuracy" if task == "classify" else "r2", design.target)
            recipe = asdict(tuned_for(as_learner("auto"), design, np.arange(size), metric).recipe)
            recipe["calibration"] = recipe["calibration"] and tuple(recipe["calibration"])
            yield name, recipe, (kept.iloc[train], y.iloc[train]), (kept.iloc[test], y.iloc[test])


def score_with_rows(folds):
    """The same in a process that imports the earlier package."""
    with TemporaryDirectory() as name:
        folder = Path(name)
        subprocess.run(["git", "archive", "-o", folder / "package.tar", WITH_ROWS, "fshelpers"], cwd=ROOT, check=True)
        with tarfile.open(folder / "package.tar") as archive:
            archive.extractall(folder, filter="data")
        (folder / "folds").write_bytes(pickle.dumps(folds))
        script = (
            "import pandas as pd; from tests.benchmarks.final_model import score; "
            "score(pd.read_pickle('folds'), 'fshelpers.validation.models').to_pickle('scores')"
        )
        path = os.pathsep.join([name, str(ROOT)])
        subprocess.run([sys.executable, "-c", script], cwd=folder, env=os.environ | {"PYTHONPATH": path}, check=True)
        return pd.read_pickle(folder / "scores")


def compare(before, after):
    """The standard errors are those of paired folds, taken as independent."""
    changes = (after["points"] - before["points"]).groupby("table").agg(["mean", "sem"])
    print("| Table | With rows | Without | Difference | Standard error |\n|---|---|---|---|---|")
    for name, (change, error) in changes.iterrows():
        old, new = (scores.loc[name, "points"].mean() for scores in (before, after))
        print(f"| {name} | {old:.2f} | {new:.2f} | {change:+.2f} | {error:.2f} |")
    old, new = before["points"].mean(), after["points"].mean()
    print(f"| mean | {old:.2f} | {new:.2f} | {new - old:+.2f} | {np.linalg.norm(changes['sem']) / len(changes):.2f} |")
    print(
        f"\nSeconds for all final fits: {before['seconds'].sum():.1f} with rows, {after['seconds'].sum():.1f} without."
    )


if __name__ == "__main__":
    folds = list(tuned_folds([int(draw) for draw in sys.argv[1:]] or DRAWS))
    compare(score_with_rows(folds), score(folds, "fshelpers.models"))
