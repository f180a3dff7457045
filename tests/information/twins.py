"""Each estimator written out from its formula, for small tables, and a table that is hard on fast code."""

import numpy as np
import pandas as pd
from scipy.special import digamma
from scipy.stats import entropy


def awkward_table(seed, rows=150):
    """Ties, gaps, heavy tails and text, with a class of three values and a quantity that depend on them."""
    rng = np.random.default_rng(seed)
    signal = rng.normal(size=rows)

    def noisy():
        return signal + rng.normal(size=rows)

    def holed(values):
        return pd.Series(values).mask(rng.random(rows) < 0.2)

    columns = {
        "normal": noisy(),
        "noise": rng.normal(size=rows),
        "heavy": signal + rng.standard_cauchy(rows),
        "skewed": np.exp(2 * noisy()),
        "rounded": np.round(3 * noisy()),
        "mostly zero": np.maximum(noisy() - 1, 0),
        "gappy": holed(noisy()),
        "binary": (noisy() > 0) * 1e9,
        "far from zero": 1e6 + noisy(),
        "text": holed(np.array(list("abcd"), dtype=object)[np.digitize(noisy(), [-1, 0, 1])]),
        "constant": np.full(rows, 0.1),
    }
    labels = np.array(["low", "middle", "high"])[np.digitize(noisy(), [-1, 0.3])]
    return pd.DataFrame(columns), {"class": pd.Series(labels), "quantity": pd.Series(noisy() ** 3)}


def is_number(column):
    return column.dtype.kind in "fi"


def cut(column, bins=10, binning="quantile"):
    """A code for each row; -1 for a gap."""
    if not is_number(column) or column.nunique() <= bins:
        return pd.factorize(column)[0]
    x, present = column.to_numpy()[:, None], column.dropna().to_numpy()
    if binning == "sigma":
        passed = np.c_[x >= present.mean() - present.std(), x > present.mean() + present.std()]
    elif binning == "uniform":
        passed = x >= np.linspace(present.min(), present.max(), bins + 1)[1:-1]
    else:
        edges = np.sort(present)[[-(-(len(present) - 1) * step // bins) for step in range(bins)]]
        passed = np.where(edges[1:] == edges[:-1], x > edges[1:], x >= edges[1:])
    return np.where(column.isna(), -1, passed.sum(axis=1))


def counted_entropy(*codes, corrected=False):
    counts = np.unique(np.column_stack(codes), axis=0, return_counts=True)[1]
    return entropy(counts, base=2) + corrected * (len(counts) - 1) / (2 * counts.sum() * np.log(2))


def counted_bits(a, b, given=None, corrected=False):
    z = np.zeros_like(a) if given is None else given
    az, bz, abz, alone = (counted_entropy(*part, z, corrected=corrected) for part in ([a], [b], [a, b], []))
    return az + bz - abz - alone


def distances(column):
    """Between every two rows, in standard deviations. A gap or a level is at 0 from its like, and else at infinity."""
    codes = pd.factorize(column)[0]
    same = codes[:, None] == codes
    if not is_number(column):
        return np.where(same, 0.0, np.inf)
    x = ((column - column.mean()) / (column.std(ddof=0) or 1)).to_numpy()
    return np.where(same, 0.0, np.nan_to_num(np.abs(x[:, None] - x), nan=np.inf, posinf=np.inf))


def windows(columns, h):
    return np.exp(-sum(distances(column) ** 2 for column in columns) / (2 * h**2))


def held_out(near, alike, weight=0.01):
    """The mean of log₂ p(y_i | x_i) / p(y_i) from the other rows, with the prior as one neighbour of that weight."""
    others = 1 - np.eye(len(near))
    alike = alike + weight / (len(near) - 1)
    prior = (alike * others).sum(axis=1) / (len(near) - 1)
    posterior = ((near * alike * others).sum(axis=1) + weight * prior) / ((near * others).sum(axis=1) + weight)
    return np.log2(posterior / prior).mean()


def parzen_bits(near, y, h, leave_one_out=False):
    """Equations 1, 5 and 6 of Valenzuela et al. for a class; the mean of log₂ p(x, y) / p(x) p(y) for a quantity."""
    alike = windows([y], h)
    if leave_one_out:
        return held_out(near, alike)
    if is_number(y):
        return np.log2((near * alike).mean(axis=1) / near.mean(axis=1) / alike.mean(axis=1)).mean()
    members = pd.get_dummies(pd.factorize(y)[0]).to_numpy(float)
    return entropy(members.sum(axis=0), base=2) - entropy(near @ members, base=2, axis=1).mean()


def neighbour_bits(x, y, k=3, given=None):
    """Kraskov's first estimator, or Frenzel and Pompe's with a condition. Exact copies always count as inside."""
    dz = np.zeros((len(x), len(x))) if given is None else distances(given)
    dx, dy = np.maximum(distances(x), dz), np.maximum(distances(y), dz)
    joint = np.maximum(dx, dy)
    nearest = np.sort(joint, axis=1)[:, 1 : k + 1]
    radius = np.where(np.isfinite(nearest), nearest, 0).max(axis=1, keepdims=True)
    both, alone, a, b = (digamma(((d < radius) | (d == 0)).sum(axis=1)) for d in (joint, dz, dx, dy))
    return np.mean((both + alone - a - b) * np.isfinite(nearest[:, 0])) / np.log(2)
