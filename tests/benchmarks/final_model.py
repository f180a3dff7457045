"""Fitting and scoring a blend from its recipe, with the models of whichever release is first on the path."""

import time
import warnings
from importlib import import_module

import pandas as pd

from tests.benchmarks.choosing import tables


def score(folds, package):
    """The points of the final model in each fold, and the seconds of its fit. `package` holds the models."""
    blend, calibration, predictor = (
        import_module(f"{package}.{name}") for name in ("blend", "calibration", "predictor")
    )
    warnings.filterwarnings("ignore", "Column ")  # a test fold may hold labels that its training rows lack
    rows = []
    for name, plain, train, (X_test, y_test) in folds:
        calibrated = plain["calibration"] and calibration.Calibration(*plain["calibration"])
        recipe = blend.Recipe(**plain | {"calibration": calibrated})
        began = time.process_time()
        model = predictor.Predictor(blend.Blend(recipe), recipe.task).fit(*train)
        seconds = time.process_time() - began
        rows.append((name, tables.points(y_test, model.predict(X_test), recipe.task == "classify"), seconds))
    return pd.DataFrame(rows, columns=["table", "points", "seconds"]).set_index("table")
