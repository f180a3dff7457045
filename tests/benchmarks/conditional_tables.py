"""Tables on which it is known which features add something. Each maker takes a seed and returns a `Planted`."""

import os
from dataclasses import dataclass, field
from functools import cache
from pathlib import Path

import numpy as np
import pandas as pd
from scipy.signal import lfilter

from fshelpers.datasets.generators import make_noise, make_planted


@dataclass(frozen=True)
class Planted:
    """`settings` go to the selector, and `rows` to its `fit`."""

    X: np.ndarray
    y: object
    truth: tuple = ()
    settings: dict = field(default_factory=dict)
    rows: dict = field(default_factory=dict)

    def count(self, clusters):
        """The true and the false clusters. One is true if it holds a planted feature."""
        true = sum(bool(set(members) & set(self.truth)) for members in clusters)
        return true, len(clusters) - true


def plant(X, rng, count=10, kind="number"):
    """Features get coefficients of ±1; the target is their standardised sum plus noise of 0.5, or follows from that."""
    truth = rng.choice(X.shape[1], count, replace=False)
    total = ((X[:, truth] - X[:, truth].mean(axis=0)) / X[:, truth].std(axis=0)) @ rng.choice([-1, 1], count)
    score = total / total.std()
    y = score + 0.5 * rng.normal(size=len(X))
    if kind == "class":
        y = y > 0
    if kind == "survival":
        y = censored(np.exp(2 * score), rng)
    return Planted(X, y, tuple(truth))


def censored(hazards, rng, censoring=0.4):
    """Exponential times, cut short at random. `censoring` is the hazard of that."""
    event = rng.exponential(1 / hazards)
    end = rng.exponential(1 / censoring, len(hazards))
    return pd.DataFrame({"event": event <= end, "time": np.minimum(event, end)})


def chain(seed, rows=300, columns=2000, count=10, kind="number"):
    """Neighbouring features correlate at 0.5."""
    rng = np.random.default_rng(seed)
    X = lfilter([np.sqrt(0.75)], [1, -0.5], rng.normal(size=(rows, columns + 20)), axis=1)[:, 20:]
    return plant(X, rng, count, kind)


@cache
def reference(name):
    return pd.read_csv(Path(os.environ["FSHELPERS_REFERENCE_DATA"]) / f"{name}.csv.gz").drop(columns="label").to_numpy()


def omics(seed, name="tox171", columns=2000, count=10, kind="number"):
    """A target planted among real features."""
    rng = np.random.default_rng(seed)
    X = reference(name).astype(float)
    X = X[:, X.std(axis=0) > 0]
    return plant(X[:, rng.choice(X.shape[1], columns, replace=False)], rng, count, kind)


def copied(seed, rows=600, noise=0.5):
    """A product, two linear terms and a square, and last a noisy copy of each of those five features."""
    data = make_planted(rows, seed=seed)
    X = data.X.to_numpy()
    copies = X[:, :5] + noise * np.random.default_rng([seed, 1]).normal(size=(rows, 5))
    return Planted(np.hstack([X, copies]), data.y.to_numpy(), tuple(range(5)))


def shared_factor(seed, rows=400, slope=0.03, kind="number"):
    """A hundred features share a factor. The first fifty each add a little, and the next five only measure it well."""
    rng = np.random.default_rng(seed)
    X = rng.normal(size=(rows, 1)) + rng.normal(size=(rows, 100)) * np.where(np.arange(100) // 5 == 10, 0.4, 1)
    y = slope * X[:, :50].sum(axis=1) + rng.normal(size=rows)
    return Planted(X, y if kind == "number" else y > 0, tuple(range(50)))


def modules(seed, rows=200):
    """Ten modules of forty, whose hubs add nothing. Half of the first module add a little, and two others much."""
    rng = np.random.default_rng(seed)
    X = np.repeat(rng.normal(size=(rows, 10)), 40, axis=1)
    X += rng.normal(size=(rows, 400)) * np.where(np.arange(400) % 40 >= 38, 0.4, 1)
    y = 0.06 * X[:, :20].sum(axis=1) + 0.7 * (X[:, 50] - X[:, 100]) + rng.normal(size=rows)
    return Planted(X, y, (*range(20), 50, 100))


def noise(seed, structure="independent", task="classify", rows=300, columns=100):
    data = make_noise(rows, columns, structure=structure, task=task, seed=seed)
    groups = {"groups": data.set_aside["group"].to_numpy()} if structure == "grouped" else {}
    return Planted(data.X.to_numpy(), data.y.to_numpy(), (), {"time_ordered": structure == "time_ordered"}, groups)


def confounded(seed, rows=300, columns=100, kind="number"):
    """The first feature drives the target along a curve, and every other feature along a line or that curve."""
    rng = np.random.default_rng(seed)
    age = rng.normal(size=rows)
    curve = age + 0.5 * age**2
    X = np.column_stack([age, np.tile(np.column_stack([age, curve]), columns // 2) + rng.normal(size=(rows, columns))])
    y = curve + rng.normal(size=rows)
    y = {"number": y, "class": y > 0.5, "survival": censored(np.exp(curve), rng)}[kind]
    return Planted(X, y, (), {"adjust": [0]})
