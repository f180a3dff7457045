"""Mutual information of each column, of all columns together, and between columns."""

import numpy as np
import pandas as pd

from fshelpers.core.design import Design
from fshelpers.core.inputs import check_aligned
from fshelpers.core.messages import check_choice
from fshelpers.core.progress import progress
from fshelpers.core.rows import as_weights
from fshelpers.core.sparse import read_if_sparse
from fshelpers.core.table import as_table
from fshelpers.core.threads import thread_count
from fshelpers.core.types import Features, RowValues
from fshelpers.information.inputs import for_estimators, read_any
from fshelpers.information.parzen.joint import joint_bits
from fshelpers.information.settings import Settings, check_bandwidth
from fshelpers.information.weights import weigh_rows

MOST_PAIRED_COLUMNS = 5000


def mutual_info(
    X: Features,
    y: RowValues,
    estimator: str = "parzen",
    n_jobs: int | None = None,
    *,
    bandwidth: float | None = None,
    leave_one_out: bool = False,
    bins: int = 10,
    binning: str = "quantile",
    bias_correction: bool = False,
    n_neighbors: int = 3,
    task: str = "auto",
    sample_weight: RowValues | None = None,
) -> pd.Series:
    """How many bits each column, taken alone, tells about the target.

    Parameters
    ----------
    X : array or DataFrame
        Numbers and categories. A missing value counts as one more value, unlike any other. The binned estimator also
        takes a SciPy sparse matrix, or a Dask DataFrame with a Dask Series as y.
    y : array or Series
        Classes, numbers, or times to an event.
    estimator : {"parzen", "binned", "knn"}
        Gaussian windows, counts in bins, or distances to the nearest neighbours.
    n_jobs : int or None
        Threads, counted as in scikit-learn. They never change the answer.
    bandwidth : float or None
        Parzen: the window's width h, in standard deviations of the column. None is 0.45 √D · rows^(-1 / (D + 4)),
        where D is 1 for a class and 2 for a numeric target. With None, a feature or target whose standard deviation
        is stretched by outliers or skew is first replaced by the normal scores of its ranks.
    leave_one_out : bool
        Parzen: score each row by the other rows alone, so that noise gains nothing from a narrow window.
    bins : int
        Binned: from 2 to 255. A column with no more distinct values is counted as it is.
    binning : {"quantile", "uniform", "sigma"}
        Binned: equally full bins, equally wide bins, or three bins cut at the mean ± one standard deviation.
    bias_correction : bool
        Binned: take off what chance alone adds for each level (Miller and Madow).
    n_neighbors : int
        Nearest neighbours: which neighbour sets a row's radius.
    task : {"auto", "classify", "regress", "survival"}
    sample_weight : array-like or None
        How much each row counts. In bins, whole numbers count as repeated rows. Otherwise only the proportions
        matter, and the number of rows is Kish's effective sample size. Nearest neighbours take no weights.

    Returns
    -------
    Series
        Bits, under the columns' names and in their order. An estimate below 0 is given as 0.

    Examples
    --------
    >>> import fshelpers as fs
    >>> fs.mutual_info([[0, 0], [0, 1], [1, 0], [1, 1]], ["a", "a", "b", "b"], "binned").round(3).tolist()
    [1.0, 0.0]
    """
    settings = Settings(estimator, bins, binning, bias_correction, bandwidth, leave_one_out, n_neighbors, n_jobs)
    design = for_estimators(read_any(X, y, task, sample_weight))
    prepared = settings.prepare(design.table, design.weights)
    bits = np.maximum(prepared.relevance(design.target), 0) * prepared.varies
    return pd.Series(bits, index=design.table.names, name="bits")


def joint_mutual_info(
    X: Features,
    y: RowValues,
    bandwidth: float | None = None,
    leave_one_out: bool = False,
    *,
    covariance: str = "diagonal",
    task: str = "auto",
    n_jobs: int | None = None,
    sample_weight: RowValues | None = None,
) -> float:
    """How many bits all the columns together tell about the target, by Parzen windows.

    Every two rows are compared, so the limit is 20,000 rows, and fewer past 500 columns (rows² × columns ≤ 2·10¹¹).

    Parameters
    ----------
    X, y, task, n_jobs, sample_weight
        As for `mutual_info`.
    bandwidth : float or None
        h in the window ``exp(-(x - x_i)ᵀ Σ⁻¹ (x - x_i) / 2h²)``. None is 0.45 √D · rows^(-1 / (D + 4)), where D
        counts the columns that vary, and the target if it is numeric. With None, outliers and skew are treated as in
        `mutual_info`.
    leave_one_out : bool
        False counts each row as its own neighbour, and in several dimensions even noise then seems to tell all.
        True scores each row's target as the other rows predict it, which errs on the low side.
    covariance : {"diagonal", "full"}
        Σ holds the columns' variances, or their covariances too.

    Returns
    -------
    float
        Bits. An estimate below 0 is given as 0.

    Examples
    --------
    >>> import fshelpers as fs
    >>> from fshelpers.datasets.generators import make_xor
    >>> data = make_xor(500, 2, seed=0)
    >>> round(fs.joint_mutual_info(data.X, data.y), 1)
    0.6
    """
    check_bandwidth(bandwidth)
    check_choice("covariance", covariance, ("diagonal", "full"))
    design = for_estimators(Design.read(X, y, task, sample_weight=sample_weight))
    full = covariance == "full"
    return max(0.0, joint_bits(design, bandwidth, leave_one_out, full, thread_count(n_jobs)))


def pairwise_mutual_info(
    X: Features,
    estimator: str = "parzen",
    n_jobs: int | None = None,
    *,
    bandwidth: float | None = None,
    leave_one_out: bool = False,
    bins: int = 10,
    binning: str = "quantile",
    bias_correction: bool = False,
    n_neighbors: int = 3,
    sample_weight: RowValues | None = None,
) -> pd.DataFrame:
    """How many bits every two columns share: the redundancy of mRMR. The limit is 5,000 columns.

    Parameters
    ----------
    X, estimator, n_jobs, bandwidth, leave_one_out, bins, binning, bias_correction, n_neighbors, sample_weight
        As for `mutual_info`.

    Returns
    -------
    DataFrame
        Symmetric, in bits. The diagonal is what the estimator finds between a column and itself: the entropy, if it
        is binned. Leaving one out predicts each column from the other, and the two results are averaged.

    Examples
    --------
    >>> import fshelpers as fs
    >>> data = fs.load_dataset("wdbc")
    >>> shared = fs.pairwise_mutual_info(data.X[["mean radius", "mean area", "mean texture"]], "binned")
    >>> shared["mean radius"].drop("mean radius").idxmax()
    'mean area'
    """
    table = as_table(read_if_sparse(X))
    weights = None
    if sample_weight is not None:
        check_aligned(X, sample_weight, "sample_weight")
        table, weights = weigh_rows(table, as_weights(sample_weight, table.values.shape[0]))
    if (columns := len(table.names)) > MOST_PAIRED_COLUMNS:
        raise ValueError(
            f"X has {columns:,} columns, and the limit for all pairs is {MOST_PAIRED_COLUMNS:,}. Pass fewer; or use "
            "MRMRSelector, which computes only the pairs that it needs."
        )
    settings = Settings(estimator, bins, binning, bias_correction, bandwidth, leave_one_out, n_neighbors, n_jobs)
    prepared = settings.prepare(table, weights)
    bits = np.zeros((columns, columns))
    for column in progress(np.flatnonzero(prepared.varies), label="Pairs"):
        bits[column] = np.maximum(prepared.shared(column), 0) * prepared.varies
    return pd.DataFrame((bits + bits.T) / 2, index=table.names, columns=table.names)
