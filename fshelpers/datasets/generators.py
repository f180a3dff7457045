"""Seeded tables whose useful columns are known. Each returns a `Dataset` that names them in `truth`."""

from collections.abc import Iterable

import numpy as np
import pandas as pd
from scipy.signal import lfilter

from fshelpers.core.messages import check_choice, check_count, check_number
from fshelpers.datasets.dataset import Dataset

NOISE_KINDS = ("normal", "skewed", "binary", "correlated")
ROW_KINDS = ("independent", "grouped", "time_ordered")


def make_planted(rows: int = 600, columns: int = 50, *, noise: str = "normal", seed: int = 0) -> Dataset:
    """Two classes that depend on a product, two linear terms and a square, among useless columns.

    ``y = [1.5 x0 x1 + 0.8 x2 + 0.8 x3 + 0.7 (x4² - 1) + 0.3 e > 0]``, with x0 to x4 and e standard normal.

    Parameters
    ----------
    rows, columns : int
    noise : {"normal", "skewed", "binary", "correlated"}
        The useless columns: standard normal; log-normal; 0 or 1, with 1 in 5% to 50% of the rows; or normal in
        blocks of five that correlate at 0.8. All are independent of the five useful columns.
    seed : int
    """
    check_choice("noise", noise, NOISE_KINDS)
    rng, X = _normal_table(rows, columns, 5, seed)
    score = 1.5 * X[:, 0] * X[:, 1] + 0.8 * (X[:, 2] + X[:, 3]) + 0.7 * (X[:, 4] ** 2 - 1) + 0.3 * rng.normal(size=rows)
    X[:, 5:] = _reshape_noise(X[:, 5:], noise, rng)
    about = f"A product, two linear terms and a square among {noise} noise."
    return _dataset("planted", X, (score > 0).astype(int), about, range(5))


def make_xor(rows: int = 500, columns: int = 52, *, seed: int = 0) -> Dataset:
    """Standard normal columns; the class is whether x0 and x1 have different signs. Neither says anything alone."""
    _, X = _normal_table(rows, columns, 2, seed)
    return _dataset("xor", X, (X[:, 0] * X[:, 1] < 0).astype(int), "Two columns that matter only together.", range(2))


def make_noise(
    rows: int = 300,
    columns: int = 30,
    *,
    structure: str = "independent",
    task: str = "classify",
    correlation: float = 0.9,
    seed: int = 0,
) -> Dataset:
    """Normal columns and a target that has nothing to do with them, so `truth` is empty.

    Parameters
    ----------
    rows, columns : int
    structure : {"independent", "grouped", "time_ordered"}
        How the rows hang together, in every column and in the target. Groups have unequal sizes, ten rows on
        average, and are listed in ``set_aside["group"]``. Time-ordered rows follow an AR(1) process.
    task : {"classify", "regress"}
        Two classes of equal size, or a quantity.
    correlation : float
        Between two rows of one group, or between one row and the next.
    seed : int
    """
    check_choice("structure", structure, ROW_KINDS)
    check_choice("task", task, ("classify", "regress"))
    check_number("correlation", correlation, 0, 1, closed=True)
    rng, X = _normal_table(rows, columns, 1, seed)
    values, aside = np.column_stack([X, rng.normal(size=rows)]), pd.DataFrame()
    if structure == "grouped":
        count = max(2, rows // 10)
        aside["group"] = groups = np.sort(rng.choice(count, size=rows, p=rng.dirichlet(np.full(count, 3.0))))
        values = (
            np.sqrt(correlation) * rng.normal(size=(count, columns + 1))[groups] + np.sqrt(1 - correlation) * values
        )
    elif structure == "time_ordered":
        values[1:] *= np.sqrt(1 - correlation**2)
        values = lfilter([1.0], [1.0, -correlation], values, axis=0)
    y = values[:, -1] if task == "regress" else (values[:, -1] > np.median(values[:, -1])).astype(int)
    return _dataset("noise", values[:, :-1], y, f"Pure noise, in {structure.replace('_', '-')} rows.", (), aside)


def make_madelon(rows: int = 2000, columns: int = 500, *, seed: int = 0) -> Dataset:
    """Guyon's design: 32 clusters on the corners of a five-dimensional cube, dealt at random to two classes.

    x0 to x4 are the cube's axes and x5 to x19 are linear mixtures of them. The other columns are normal noise.
    """
    from sklearn.datasets import make_classification

    check_count("rows", rows, 2)
    check_count("columns", columns, 20)
    design = {"n_informative": 5, "n_redundant": 15, "n_classes": 32, "n_clusters_per_class": 1, "class_sep": 2.0}
    X, corners = make_classification(rows, columns, **design, shuffle=False, random_state=seed)
    rng = np.random.default_rng(seed)
    y, order = (rng.permutation(32) % 2)[corners], rng.permutation(rows)  # scikit-learn's two classes follow one axis
    return _dataset("madelon_like", X[order], y[order], "Clusters on a cube's corners, among noise.", range(20))


def make_friedman(rows: int = 500, columns: int = 20, *, noise: float = 1.0, seed: int = 0) -> Dataset:
    """Friedman's first regression problem, on columns that are uniform between 0 and 1.

    ``y = 10 sin(π x0 x1) + 20 (x2 - ½)² + 10 x3 + 5 x4 + noise · e``, with e standard normal.
    """
    from sklearn.datasets import make_friedman1

    check_count("rows", rows, 2)
    check_count("columns", columns, 5)
    check_number("noise", noise, closed=True)
    X, y = make_friedman1(rows, columns, noise=noise, random_state=seed)
    return _dataset("friedman", X, y, "A sine of a product, a square and two linear terms, among noise.", range(5))


def make_mackey_glass(length: int = 1200, *, delay: int = 17, noise: float = 0.0, seed: int = 0) -> pd.Series:
    """The Mackey-Glass series at unit times: ``dx/dt = 0.2 x(t - delay) / (1 + x(t - delay)¹⁰) - 0.1 x(t)``.

    It is chaotic from a delay of 17. The seed sets the past that it starts from, and the normal measurement errors
    of standard deviation `noise`. Ten trapezoid steps make a unit of time, and the first 500 units are dropped.
    """
    check_count("length", length)
    check_count("delay", delay)
    check_number("noise", noise, closed=True)
    rng, steps, settling = np.random.default_rng(seed), 10, 500
    lag, half_decay = delay * steps, 0.05 / steps
    x = [rng.uniform(0.8, 1.3)] * (lag + 1)
    for _ in range((length + settling) * steps):
        growth = sum(0.1 * past / (1 + past**10) for past in (x[-lag - 1], x[-lag])) / steps
        x.append(((1 - half_decay) * x[-1] + growth) / (1 + half_decay))
    values = np.array(x[-length * steps :: steps]) + noise * rng.normal(size=length)
    return pd.Series(values, index=pd.RangeIndex(length, name="time"), name="x")


def _normal_table(rows: int, columns: int, least_columns: int, seed: int) -> tuple[np.random.Generator, np.ndarray]:
    check_count("rows", rows, 2)
    check_count("columns", columns, least_columns)
    rng = np.random.default_rng(seed)
    return rng, rng.normal(size=(rows, columns))


def _reshape_noise(normal: np.ndarray, kind: str, rng: np.random.Generator) -> np.ndarray:
    rows, columns = normal.shape
    if kind == "skewed":
        return np.exp(normal)
    if kind == "binary":
        return rng.random(normal.shape) < np.linspace(0.05, 0.5, columns)
    if kind == "correlated":
        shared = rng.normal(size=(rows, columns // 5 + 1))[:, np.arange(columns) // 5]
        return np.sqrt(0.8) * shared + np.sqrt(0.2) * normal
    return normal


def _dataset(
    name: str, X: np.ndarray, y: np.ndarray, about: str, useful: Iterable[int], aside: pd.DataFrame | None = None
) -> Dataset:
    frame = pd.DataFrame(X, columns=[f"x{position}" for position in range(X.shape[1])])
    aside = pd.DataFrame() if aside is None else aside
    return Dataset(name, frame, pd.Series(y, name="y"), about, set_aside=aside, truth=tuple(f"x{i}" for i in useful))
