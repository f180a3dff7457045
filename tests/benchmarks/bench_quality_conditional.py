"""Power and false discoveries of ConditionalSelector, beside ipss and hidimstat.

python -m tests.benchmarks.bench_quality_conditional [--runs 100] [--peer-runs 100] [--first-seed 0] [WORD ...]
"""

import argparse
import os
import time
import warnings
from functools import partial

import numpy as np
from joblib import Parallel, delayed

import fshelpers as fs
from tests.benchmarks import conditional_tables as tables
from tests.benchmarks.timing import hardware, optional, print_table

FDR = 0.1


def ours(data):
    return fs.ConditionalSelector(FDR, **data.settings).fit(data.X, data.y, **data.rows).clusters_


def ipss(data):
    result = optional("ipss").ipss(data.X, data.y, selector="gb", target_fdr=FDR, n_jobs=1)
    return [[feature] for feature in result["selected_features"]]


def hidimstat(data):
    """Conditional feature importance of boosted trees in five folds, cut by Benjamini-Hochberg."""
    from lightgbm import LGBMClassifier, LGBMRegressor
    from scipy.stats import false_discovery_control
    from sklearn.linear_model import RidgeCV
    from sklearn.metrics import log_loss, mean_squared_error
    from sklearn.model_selection import KFold

    is_class = len(np.unique(data.y)) == 2
    model = (LGBMClassifier if is_class else LGBMRegressor)(num_leaves=8, n_jobs=1, verbose=-1)
    importance = optional("hidimstat").CFICV(
        model,
        cv=KFold(5, shuffle=True, random_state=0),
        method="predict_proba" if is_class else "predict",
        loss=log_loss if is_class else mean_squared_error,
        n_permutations=10,
        imputation_model_continuous=RidgeCV(),
        random_state=0,
    )
    importance.fit_importance(data.X, data.y)
    return [
        [feature]
        for feature in np.flatnonzero(false_discovery_control(np.nan_to_num(importance.pvalues_, nan=1)) <= FDR)
    ]


TABLES = {
    "product, square and copies": (tables.copied, [hidimstat]),
    "noise, independent": (tables.noise, []),
    "noise, grouped": (partial(tables.noise, structure="grouped"), []),
    "noise, in time order": (partial(tables.noise, structure="time_ordered"), []),
    "noise, confounder adjusted for": (tables.confounded, []),
    "a shared factor": (tables.shared_factor, [ipss, hidimstat]),
    "a shared factor, a third as strong": (partial(tables.shared_factor, slope=0.01), []),
    "a shared factor, two classes": (partial(tables.shared_factor, kind="class"), []),
    "modules": (tables.modules, []),
    "AR(0.5)": (tables.chain, [ipss]),
    "tox171": (tables.omics, [ipss]),
    "tox171, 3 planted, two classes": (partial(tables.omics, count=3, kind="class"), []),
    "tox171, 3 planted, survival": (partial(tables.omics, count=3, kind="survival"), []),
}


def once(make, method, seed):
    warnings.simplefilter("ignore")
    data = make(seed)
    start = time.process_time()
    clusters = method(data)
    return data.count(clusters), list(map(len, clusters)), time.process_time() - start


def measure(make, method, seeds):
    counts, sizes, seconds = zip(*Parallel(-1)(delayed(once)(make, method, seed) for seed in seeds), strict=True)
    sizes, seconds, data = sum(sizes, []), sum(seconds), make(0)
    true, false = np.transpose(counts)
    shares = false / np.maximum(true + false, 1)
    return {
        "Runs": len(seeds),
        "True": f"{true.mean():.2f} of {len(data.truth)}",
        "False": f"{false.mean():.2f}",
        "FDR": f"{shares.mean():.3f} ± {shares.std() / np.sqrt(len(seeds)):.3f}",
        "Runs with a false one": np.count_nonzero(false),
        "Median size": f"{np.median(sizes):g}" if sizes else "",
        "CPU seconds": f"{seconds / len(seeds):.1f}",
    }


def main():
    parser = argparse.ArgumentParser()
    parser.add_argument("words", nargs="*", default=[""], help="run the tables whose name ends in one of these")
    parser.add_argument("--runs", type=int, default=100)
    parser.add_argument("--peer-runs", type=int, default=100)
    parser.add_argument("--first-seed", type=int, default=0)
    options = parser.parse_args()
    warnings.simplefilter("ignore")
    ours(tables.copied(0, rows=50))  # compiles
    for name, (make, peers) in TABLES.items():
        if not name.endswith(tuple(options.words)):
            continue
        if "tox171" in name and not os.environ.get("FSHELPERS_REFERENCE_DATA"):
            print(f"Skipped {name}: FSHELPERS_REFERENCE_DATA is not set.")
            continue
        rows = []
        for method in [ours, *peers]:
            runs = options.runs if method is ours else options.peer_runs
            if runs and (method is ours or optional(method.__name__)):
                seeds = range(options.first_seed, options.first_seed + runs)
                rows.append({"Table": name, "Method": method.__name__} | measure(make, method, seeds))
        if rows:
            print_table(rows)
    print(hardware())


if __name__ == "__main__":
    main()
