"""Cohorts whose risks are known. Each function gives X, y, a horizon, and every row's true risk by then."""

import numpy as np
import pandas as pd


def features(rows, rng):
    return pd.DataFrame(rng.normal(size=(rows, 6))).add_prefix("x")


def with_late_entry(rows, seed):
    """A row is seen only if it is still free of the event when it enters. A fifth enter at the start."""
    rng = np.random.default_rng(seed)
    X = features(3 * rows, rng)
    scale = np.exp(0.7 * X.x0 - 0.5 * X.x1) / 36
    life = np.sqrt(rng.exponential(1 / scale))
    entry = np.maximum(rng.uniform(-1.5, 6, len(X)), 0)
    end = entry + rng.uniform(1, 8, len(X))
    y = pd.DataFrame({"event": life <= end, "entry": entry, "time": np.minimum(life, end)})
    seen = np.flatnonzero(life > entry)[:rows]
    return X.iloc[seen], y.iloc[seen], 5.0, -np.expm1(-25 * scale.to_numpy()[seen])


def with_competing_events(rows, seed):
    """x0 raises the hazard of the event, and x1 both hazards."""
    rng = np.random.default_rng(seed)
    X = features(rows, rng)
    own, other = 0.1 * np.exp(0.7 * X.x0 + 0.4 * X.x1), 0.15 * np.exp(0.8 * X.x1)
    times = np.c_[rng.exponential(1 / own), rng.exponential(1 / other), rng.uniform(2, 15, rows)]
    first = times.argmin(axis=1)
    y = pd.DataFrame({"event": first == 0, "competing": first == 1, "time": times.min(axis=1)})
    return X, y, 5.0, (own / (own + other) * -np.expm1(-5 * (own + other))).to_numpy()
