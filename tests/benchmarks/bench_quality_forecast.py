"""Forecasts from selected lags beside two plain rivals: python -m tests.benchmarks.bench_quality_forecast"""

import numpy as np
import pandas as pd
from sklearn.linear_model import LinearRegression

import fshelpers as fs
from fshelpers.datasets.bundled import load_sunspots
from fshelpers.datasets.generators import make_mackey_glass
from fshelpers.selection.baselines import GramSchmidtSelector

SEEDS = range(5)
SELECTORS = {
    "Gram-Schmidt": GramSchmidtSelector(),
    "joint MI": fs.JointMISelector(),
    "mRMR": fs.MRMRSelector(4, bins=5),
}


def errors(table, seed):
    """For each model and selector, the mean over five test periods of the RMS error and of the number of lags."""
    models = {"linear": LinearRegression(), "MLP": fs.MLPNetworkRegressor(random_state=seed)}
    result = fs.evaluate(table.X, table.y, SELECTORS, models, scoring="neg_root_mean_squared_error", time=True)
    scores = result.scores.query("selector != 'guessing'")
    means = scores.assign(error=-scores["score"]).groupby(["model", "selector"])[["error", "size"]].mean()
    rows = result.predictions
    squares = (rows["truth"] - table.X.iloc[rows["row"], 0].to_numpy()) ** 2
    means.loc[("naive", "the latest"), :] = np.sqrt(squares.groupby(rows["fold"]).mean()).mean(), 1
    return means


def column(tables, digits):
    runs = pd.concat(map(errors, tables, SEEDS)).groupby(["model", "selector"], sort=False)
    parts = zip(runs["error"].mean(), runs["error"].std(), runs["size"].mean(), strict=True)
    cells = [f"{mean:.{digits}f} ± {spread:.{digits}f} ({size:.1f})" for mean, spread, size in parts]
    return pd.Series(cells, runs.size().index)


def main():
    spots = column([fs.lag_table(load_sunspots(), 15)] * len(SEEDS), 1)
    glass = column([fs.lag_table(make_mackey_glass(600, noise=0.01, seed=seed), 24, horizon=6) for seed in SEEDS], 4)
    print("| Model | Lags | Sunspots | Mackey-Glass |\n|---|---|---|---|")
    for model, selector in spots.index:
        print(f"| {model} | {selector} | {spots[model, selector]} | {glass[model, selector]} |")


if __name__ == "__main__":
    main()
