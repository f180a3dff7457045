"""Names for the kinds of argument that recur."""

from collections.abc import Callable, Hashable, Iterable
from typing import TYPE_CHECKING, TypeAlias

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike
from scipy.sparse import sparray, spmatrix
from sklearn.base import BaseEstimator

if TYPE_CHECKING:
    from sklearn.model_selection import BaseCrossValidator

# Rows by features. A Polars or Arrow table counts as array-like.
Features: TypeAlias = pd.DataFrame | ArrayLike | sparray | spmatrix
# The same once it is checked, as a model takes it.
Matrix: TypeAlias = pd.DataFrame | np.ndarray | sparray | spmatrix
# A value for each row: a target, groups, times or weights. A time to an event has two columns.
RowValues: TypeAlias = pd.Series | pd.DataFrame | ArrayLike
# One feature or several, by name or by position.
FeatureNames: TypeAlias = Hashable | Iterable[Hashable] | None
Estimator: TypeAlias = BaseEstimator
Scoring: TypeAlias = str | Callable[..., float] | None
CrossValidation: TypeAlias = "int | BaseCrossValidator | Iterable[tuple[np.ndarray, np.ndarray]] | None"
Seed: TypeAlias = int | np.random.RandomState | None
