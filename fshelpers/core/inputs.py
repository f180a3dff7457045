"""X and y together, checked as scikit-learn expects of an estimator."""

from typing import Any

import numpy as np
import pandas as pd
from scipy.sparse import issparse
from sklearn.utils.validation import check_is_fitted, validate_data

from fshelpers.core.table import Table, as_table, as_two_dimensional
from fshelpers.core.target import Target, as_target
from fshelpers.core.types import Estimator, Features, Matrix, RowValues


def read_problem(X: Features, y: RowValues, task: str = "auto") -> tuple[Table, Target]:
    """Read X and y, and make sure that their rows belong together."""
    table, target = as_table(X), as_target(y, task)
    check_aligned(X, y, "y")
    return table, target


def check_aligned(X: Features, other: Any, name: str) -> None:
    """Refuse a column of values that does not line up with the rows of X."""
    rows, entries = (_length(part) for part in (X, other))
    if rows != entries:
        raise ValueError(f"X has {rows} rows but {name} has {entries}: inconsistent numbers of samples.")
    if isinstance(X, pd.DataFrame) and isinstance(other, pd.Series | pd.DataFrame) and not X.index.equals(other.index):
        raise ValueError(
            f"X and {name} have different indexes, so their rows may not belong together. "
            f"Pass {name}.loc[X.index] to match them by label, or {name}.to_numpy() to match them by position."
        )


def remember_columns(estimator: Estimator, table: Table) -> None:
    """Set `n_features_in_`, `feature_names_in_` and the schema by which `read_like_training` reads later rows."""
    estimator._schema = table.schema
    validate_data(estimator, _header(table.names, table.schema.named), skip_check_array=True)


def check_columns(estimator: Estimator, X: Any) -> Matrix:
    """X as a DataFrame, an array or a sparse matrix, if it has the columns that the estimator was fitted on."""
    check_is_fitted(estimator, "n_features_in_")
    fitted = estimator._schema
    data = X.tocsr() if issparse(X) and X.ndim == 2 else as_two_dimensional(X)
    named = isinstance(data, pd.DataFrame)
    names = data.columns if named else pd.RangeIndex(data.shape[1])
    validate_data(estimator, _header(names, named), skip_check_array=True, reset=False)
    if named and fitted.named and not names.equals(fitted.names):
        new, old = next(pair for pair in zip(names, fitted.names, strict=True) if pair[0] != pair[1])
        raise ValueError(f"X has column {new!r} where {old!r} stood in fit. Pass the same columns in the same order.")
    return data


def read_like_training(estimator: Estimator, X: Features) -> Table:
    """Read new rows as the estimator's training rows were read."""
    return X if isinstance(X, Table) else as_table(check_columns(estimator, X), estimator._schema)


def _length(part: Any) -> int:
    rows = part.values if isinstance(part, Table | Target) else part
    if issparse(rows):
        return rows.shape[0]
    return len(rows if hasattr(rows, "__len__") else np.asarray(rows))


def _header(names: pd.Index, named: bool) -> Any:
    """A stand-in for X with its columns alone. scikit-learn accepts only names that are distinct strings."""
    row = np.zeros((1, len(names)))
    if not (named and names.is_unique and names.inferred_type == "string"):
        return row
    return pd.DataFrame(row, columns=names.astype(object))  # scikit-learn walks the names, which is slow in Arrow
