"""90% prediction intervals beside MAPIE's for the same model, on Ames, an hourly series and a generator.

MAPIE refits our own final model on the features that we kept: by its cross-validation method, and on the series by
splitting off the last quarter of the training rows. FSHELPERS_REFERENCE_DATA names the folder of the real tables.
"""

import sys
import warnings

import numpy as np
import pandas as pd
from joblib import Parallel, delayed
from mapie.regression import CrossConformalRegressor, SplitConformalRegressor
from sklearn.base import clone
from sklearn.model_selection import KFold, TimeSeriesSplit
from threadpoolctl import threadpool_limits

import fshelpers as fs
from fshelpers.datasets.calendar import with_calendar
from tests.benchmarks.choosing.tables import reference_path
from tests.benchmarks.timing import print_table

LEVEL = 0.9
DRAW = 3  # the method was developed on draw 1


def ames(draw):
    data = fs.load_table(reference_path("ames.csv"), "SalePrice")
    return data.X, data.y, KFold(5, shuffle=True, random_state=draw).split(data.X)


def air_quality(draw):
    data = with_calendar(fs.load_table(reference_path("AirQualityUCI.csv"), "CO(GT)", missing=-200))
    return data.X, data.y, TimeSeriesSplit(5).split(data.X)


def unequal_noise(draw):
    """Five tables of 1,000 rows, each tested on 2,000 more. The noise grows with x0, and with x3, which has no mean."""
    rng = np.random.default_rng(draw)
    X = pd.DataFrame(rng.normal(size=(15_000, 10))).add_prefix("x")
    y = 2 * X.x0 + np.sin(2 * X.x1) + X.x2 + np.exp(0.5 * X.x0 + 0.2 * X.x3) * rng.normal(size=len(X))
    return X, y, [np.split(rows, [1000]) for rows in np.split(np.arange(len(X)), 5)]


TABLES = {"Ames": ames, "air quality": air_quality, "unequal noise": unequal_noise}


def mapie(predictor, X, y, X_test, in_time):
    X, X_test = (predictor.encoder_.transform(part[predictor.schema.names]) for part in (X, X_test))
    model, y = clone(predictor.model), y.to_numpy(dtype=float)
    if in_time:
        cut = 3 * len(X) // 4
        peer = SplitConformalRegressor(model, LEVEL, prefit=False).fit(X[:cut], y[:cut]).conformalize(X[cut:], y[cut:])
    else:
        peer = CrossConformalRegressor(model, LEVEL, random_state=0).fit_conformalize(X, y)
    return peer.predict_interval(X_test)[1][:, :, 0]


def one_fold(X, y, train, test, in_time):
    warnings.simplefilter("ignore")
    with threadpool_limits(1):
        predictor = fs.AutoSelector(time_ordered=in_time).fit(X.iloc[train], y.iloc[train]).estimator_.unchecked()
        prediction, ours = predictor.predict_with_interval(X.iloc[test], LEVEL)
        theirs = mapie(predictor, X.iloc[train], y.iloc[train], X.iloc[test], in_time)
    found = {"fold": test[0], "truth": y.iloc[test].to_numpy(), "prediction": prediction}
    return pd.concat(
        pd.DataFrame(found | {"method": name, "low": ends[:, 0], "high": ends[:, 1]})
        for name, ends in (("ours", ours), ("MAPIE", theirs))
    )


def main(draw=DRAW):
    lines = []
    for name, load in TABLES.items():
        X, y, folds = load(draw)
        rows = pd.concat(Parallel(2)(delayed(one_fold)(X, y, *fold, name == "air quality") for fold in folds))
        for method, own in rows.reset_index(drop=True).groupby("method", sort=False):
            inside = 100 * own["truth"].between(own["low"], own["high"])
            thirds, by_fold = (inside.groupby(by).mean() for by in (pd.qcut(own["prediction"], 3), own["fold"]))
            lines.append(
                {
                    "Table": name,
                    "Method": method,
                    "Covered": f"{inside.mean():.1f}",
                    "Folds": f"{by_fold.min():.0f} to {by_fold.max():.0f}",
                    "By third": ", ".join(f"{third:.0f}" for third in thirds),
                    "Mean width": f"{(own['high'] - own['low']).mean():,.5g}",
                }
            )
    print_table(lines)


if __name__ == "__main__":
    main(*map(int, sys.argv[1:]))
