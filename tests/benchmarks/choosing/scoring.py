"""Give each stored set to AutoSelector's own final model: python -m tests.benchmarks.choosing.scoring FOLDER"""

import json
import sys
import warnings
from functools import lru_cache
from pathlib import Path

import fshelpers as fs
from tests.benchmarks.choosing import peers, tables


@lru_cache(100)
def final_score(name, draw, fold, kept):
    X, y, X_test, y_test, classify = tables.split(name, draw, fold)
    kept = list(kept)
    model = fs.AutoSelector("auto", peers.metric(classify), keep=kept).fit(X[kept], y).estimator_.unchecked()
    return tables.points(y_test, model.predict(X_test[kept]), classify)


def score(folder):
    """Fold by fold, since methods often agree on a set."""
    warnings.simplefilter("ignore")
    for path in sorted(folder.glob("*.json"), key=lambda path: path.stem.split()[-3:]):
        run = json.loads(path.read_text())
        where = run["table"], run["draw"], run["fold"]
        if unscored := {size: tuple(sorted(kept)) for size, kept in run["sets"].items() if size not in run["scores"]}:
            run["scores"] |= {size: final_score(*where, kept) for size, kept in unscored.items()}
            path.write_text(json.dumps(run))


if __name__ == "__main__":
    score(Path(sys.argv[1]))
