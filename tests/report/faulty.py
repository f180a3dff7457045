"""Small tables, each with one fault that would make a careless study confidently wrong. The target is `y`."""

import numpy as np
import pandas as pd
from scipy.signal import lfilter


def normal(rows, columns=5, seed=0):
    rng = np.random.default_rng(seed)
    return pd.DataFrame(rng.normal(size=(rows, columns)).round(3)).add_prefix("x"), rng


def numbers(rows=300, seed=0):
    """x0 explains nine tenths of y."""
    X, rng = normal(rows, seed=seed)
    return X.assign(y=(50 + 3 * X["x0"] + rng.normal(size=rows)).round(2))


def classes(rows=300, seed=0):
    X, rng = normal(rows, seed=seed)
    return X.assign(y=np.where(X["x0"] + 0.7 * rng.normal(size=rows) > 0, "A", "B"))


def visits(subjects=50, each=5, columns=6, jitter=0.2, seed=0):
    """Each subject's class is drawn by coin."""
    traits, rng = normal(subjects, columns, seed)
    who = np.repeat(np.arange(subjects), each)
    X = traits.iloc[who].reset_index(drop=True) + rng.normal(0, jitter, (len(who), columns)).round(3)
    return X.assign(patient_id=[f"P{number}" for number in who], y=rng.choice(["ill", "well"], subjects)[who])


def series(carried=1.0, rows=300, seed=0):
    """Unrelated random walks or, with less `carried`, unrelated autoregressions."""
    steps, _ = normal(rows, 6, seed)
    walks = pd.DataFrame(lfilter([1], [1, -carried], steps, axis=0), columns=[*steps.columns[:5], "y"])
    return walks.assign(date=pd.date_range("2021-01-01", periods=rows))


def oversampled(columns=12, decimals=9, nearest=None, seed=0):
    """Noise whose first 25 rows are positive. The 150 rows from 200 on are interpolated between those."""
    real, rng = normal(200, columns, seed)
    parents = real.to_numpy()[:25]
    by_distance = np.argsort(((parents[:, None] - parents) ** 2).sum(axis=2), axis=1)[:, 1:][:, :nearest]
    first = rng.integers(25, size=150)
    second = by_distance[first, rng.integers(by_distance.shape[1], size=150)]
    made = parents[first] + rng.random((150, 1)) * (parents[second] - parents[first])
    X = pd.DataFrame(np.r_[real, made.round(decimals)], columns=real.columns)
    return X.assign(y=[1] * 25 + [0] * 175 + [1] * 150)


def followed(rows=300, seed=0, lost=0.0):
    """x0 shortens a life that is followed for 36 at most. `kaputt` is 1 where it ended; some rows are `lost` early."""
    X, rng = normal(rows, seed=seed)
    life = rng.exponential(40 * np.exp(-0.7 * X["x0"]))
    end = np.where(rng.random(rows) < lost, rng.uniform(0, 36, rows), 36)
    return X.assign(kaputt=(life < end) * 1, y=np.minimum(life, end).round(1))
