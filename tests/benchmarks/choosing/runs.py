"""Run methods on every fold, and store each result, so that a run can be resumed or shared between processes.

python -m tests.benchmarks.choosing.runs FOLDER DRAWS METHOD...
"""

import json
import sys
import time
import warnings
from functools import partial
from itertools import product
from pathlib import Path

from tests.benchmarks.choosing import peers, tables

OURS, EARLIER, ALL = "AutoSelector", "AutoSelector 0.1.0", "all features"
FREE = "free"


def peer(choose, X, y, X_test, classify):
    """The sets by size, and any predictions that the method makes itself."""
    return choose(X, y, classify), {}


def all_features(X, y, X_test, classify):
    encoder = peers.one_hot(X)
    inputs, unseen = encoder.fit_transform(X), encoder.transform(X_test)
    return {}, {name: model.fit(inputs, y).predict(unseen) for name, model in peers.models(classify).items()}


def auto_selector(version, X, y, X_test, classify):
    """One fit gives every size. The package of that version must be the first on the path."""
    import fshelpers as fs

    assert fs.__version__.startswith(version)
    selector = fs.AutoSelector("auto", peers.metric(classify)).fit(X, y)
    panels = selector.panels_.set_index("size")["features"]
    sets = {size: panels[size] for size in peers.SIZES} | {FREE: list(X.columns[selector.order_])}
    return sets, {FREE: selector.predict(X_test)}


METHODS = {
    OURS: partial(auto_selector, ""),
    EARLIER: partial(auto_selector, "0.1.0"),
    "LightGBM elimination": partial(peer, peers.eliminate),
    "forest importance": partial(peer, peers.forest),
    "abess": partial(peer, peers.best_subset),
    "lasso": partial(peer, peers.lasso),
    "mrmr-selection": partial(peer, peers.mrmr),
    ALL: all_features,
}


def run(folder, draws, methods):
    """Fold by fold, so that a run that is stopped early has covered every table."""
    warnings.simplefilter("ignore")
    for draw, fold, name, method in product(draws, range(tables.FOLDS), tables.TABLES, methods):
        path = folder / f"{method} {name} {draw} {fold}.json"
        if path.exists():
            continue
        X, y, X_test, y_test, classify = tables.split(name, draw, fold)
        began = time.process_time()
        sets, predictions = METHODS[method](X, y, X_test, classify)
        seconds = time.process_time() - began
        scores = {key: tables.points(y_test, one, classify) for key, one in predictions.items()}
        where = {"method": method, "table": name, "draw": draw, "fold": fold, "width": X.shape[1]}
        path.write_text(json.dumps(where | {"sets": sets, "seconds": seconds, "scores": scores}))


if __name__ == "__main__":
    run(Path(sys.argv[1]), [int(draw) for draw in sys.argv[2]], sys.argv[3:])
