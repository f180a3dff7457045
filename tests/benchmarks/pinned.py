"""Seeded answers of this checkout beside those of a commit: python -m tests.benchmarks.pinned COMMIT

Run it after a change that should alter no answer. It names each answer that differs, and fails if there is one.
"""

import os
import pickle
import subprocess
import sys
import warnings
from pathlib import Path

import numpy as np
import pandas as pd
from sklearn.linear_model import LogisticRegression

import fshelpers as fs
from fshelpers.datasets.cohort import make_cohort

ROOT = Path(__file__).parents[2]
TOLERANCE = 1e-5


def trial():
    rng = np.random.default_rng(0)
    table = pd.DataFrame(rng.normal(size=(180, 6)).round(2), columns=["dose", "age", "a", "b", "c", "d"])
    table["ward"] = rng.choice(["east", "west", "north"], 180)
    level = table["dose"] + 0.5 * table["age"] + 1.5 * (table["ward"] == "east") + 0.7 * rng.normal(size=180)
    table.loc[::11, "a"] = np.nan
    return table, level.round(2)


def studies():
    """By name: the table, with its target last, and the arguments."""
    table, level = trial()
    two = table.assign(outcome=np.where(level > 1, "case", "control"))
    cohort = make_cohort(240, 8)
    followed = pd.concat([cohort.X, cohort.y], axis=1)
    return {
        "two classes": (two[:140], {"test": two[140:]}),
        "three classes": (table.assign(grade=pd.qcut(level, 3, labels=list("xyz"))), {"model": "svm", "keep": "b"}),
        "an estimator": (two, {"model": LogisticRegression(), "metric": "roc_auc", "max_features": 2}),
        "a number": (table.assign(level=np.exp(level / 2)), {"adjust": "age"}),
        "subjects": (table.assign(person=np.arange(180) // 3, level=level), {"groups": "person", "model": "linear"}),
        "in time": (table.assign(level=level), {"time": True, "model": "linear"}),
        "noise": (table.assign(level=level.to_numpy()[::-1]), {"model": "linear"}),
        "an event": (followed[:180], {"event": "died", "adjust": "age", "test": followed[180:]}),
    }


def answers():
    found = {}
    for name, (table, arguments) in studies().items():
        study = fs.study(table, -1, quick=True, n_jobs=1, **arguments)
        found[name, "words"] = pd.DataFrame([*repr(study).splitlines(), study.recipe])
        found |= {(name, title): part for title, part in study.findings.tables.items()}
        if study.verdict != "no_signal":
            found[name, "predictions"] = study.predict(table)
    table, level = trial()
    cohort = make_cohort(240, 8)
    problems = {"classes": (table, level > 1), "number": (table, level), "event": (cohort.X, cohort.y)}
    for name, (X, y) in problems.items():
        for selector in (fs.AutoSelector(), fs.MRMRSelector(3), fs.ProbeSelector(), fs.ConditionalSelector()):
            found[name, type(selector).__name__] = selector.fit(X, y).history_
        found[name, "evaluate"] = fs.evaluate(X, y, fs.MRMRSelector(2), n_repeats=1).summary.drop(columns="seconds")
    return found


def answers_of(commit):
    from tests.benchmarks import earlier

    with earlier.checkout(commit) as folder:
        environment = os.environ | {"PYTHONPATH": str(folder)}
        subprocess.run([sys.executable, __file__, "--write"], cwd=folder, env=environment, check=True)
        return pd.read_pickle(folder / "answers")


def differences(before, after):
    for key in sorted(before.keys() | after.keys()):
        try:
            pd.testing.assert_frame_equal(before[key], after[key], rtol=TOLERANCE, atol=TOLERANCE, check_dtype=False)
        except (AssertionError, KeyError) as error:
            yield f"{' / '.join(key)}: {error}"


if __name__ == "__main__":
    warnings.simplefilter("ignore")
    if sys.argv[1] == "--write":
        Path("answers").write_bytes(pickle.dumps(answers()))
    else:
        sys.exit("\n\n".join(differences(answers_of(sys.argv[1]), answers())) or 0)
