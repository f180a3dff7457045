"""Seeded samples whose mutual information is known. Each generator returns ``X, y, bits``."""

import numpy as np
import pandas as pd
from scipy.integrate import quad
from scipy.special import expit
from scipy.stats import norm

from fshelpers.core.messages import check_count, check_number

Sample = tuple[pd.DataFrame, pd.Series, float]


def correlated_gaussians(rows: int = 500, correlation: float = 0.8, *, seed: int = 0) -> Sample:
    """A normal column and a normal target: I = -½ log₂(1 - ρ²)."""
    check_number("correlation", correlation, -1, 1)
    x, noise = _generator(rows, seed).normal(size=(2, rows))
    return _sample(x, correlation * x + np.sqrt(1 - correlation**2) * noise, 0.5 * np.log2(1 / (1 - correlation**2)))


def shifted_classes(rows: int = 500, distance: float = 2.0, *, columns: int = 1, seed: int = 0) -> Sample:
    """Two equally likely classes, each a unit normal cloud, whose centres lie `distance` apart along the diagonal.

    The bits are those of all the columns together: I = 1 + E log₂ σ(distance · t), with t normal about distance / 2.
    """
    check_number("distance", distance, closed=True)
    check_count("columns", columns)
    rng = _generator(rows, seed)
    y = rng.permutation(rows) % 2
    X = rng.normal(size=(rows, columns)) + (y[:, None] - 0.5) * distance / np.sqrt(columns)
    surprise = quad(lambda t: norm.pdf(t) * np.logaddexp(0, -distance * (t + distance / 2)), -10, 10)[0]
    return _sample(X, y, max(0.0, 1 - surprise / np.log(2)))


def striped_classes(rows: int = 500, stripes: int = 2, *, steepness: float = 4.0, seed: int = 0) -> Sample:
    """A uniform column along which the class comes and goes: p(1 | x) = σ(steepness · cos(2π · stripes · x)).

    The correlation is 0, and I = 1 - the mean entropy of that posterior.
    """
    check_count("stripes", stripes)
    check_number("steepness", steepness, closed=True)
    x, draw = _generator(rows, seed).random((2, rows))
    odds = steepness * np.cos(np.pi * (np.arange(10_000) + 0.5) / 10_000)
    entropy = np.mean(np.logaddexp(0, odds) - odds * expit(odds)) / np.log(2)
    return _sample(x, (draw < expit(steepness * np.cos(2 * np.pi * stripes * x))).astype(int), max(0.0, 1 - entropy))


def folded_gaussians(rows: int = 500, correlation: float = 0.9, *, seed: int = 0) -> Sample:
    """A U shape. Of two correlated normals (u, v), the column is ±log(1 + eᵘ) with a random sign, and the target is v.

    The column still determines u, and its sign is noise, so I is that of the normals although the correlation is 0.
    """
    X, y, bits = correlated_gaussians(rows, correlation, seed=seed)
    signs = np.random.default_rng([seed, 1]).choice([-1, 1], rows)
    return _sample(signs * np.logaddexp(0, X["x0"].to_numpy()), y.to_numpy(), bits)


def _generator(rows: int, seed: int) -> np.random.Generator:
    check_count("rows", rows, 2)
    return np.random.default_rng(seed)


def _sample(X: np.ndarray, y: np.ndarray, bits: float) -> Sample:
    return pd.DataFrame(X).add_prefix("x"), pd.Series(y, name="y"), float(bits)
