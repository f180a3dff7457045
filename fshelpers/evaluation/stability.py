"""How much a selection depends on the rows that it happened to see."""

import numpy as np
import pandas as pd
from scipy.linalg import orth
from scipy.stats import rankdata

from fshelpers.core.encoder import fit_encoder
from fshelpers.core.sparse import MOST_DENSE_FEATURES, SparseTable
from fshelpers.core.table import Table

LEAST_SIMILARITY = 0.8
MOST_ROWS = 5000
MOST_COLUMNS = 100
MOST_STAND_INS = 5


def stability(chosen: np.ndarray) -> float:
    """Nogueira, Sechidis and Brown's stability of M runs (rows) over d columns: 1 if they agree, 0 for chance.

    With selection frequencies p and mean size k it is ``1 - M/(M-1) * mean(p(1-p)) / (k/d * (1-k/d))``.
    It is undefined, NaN, for one run and when all or none of the columns are always kept.
    """
    chosen = np.asarray(chosen, dtype=float)
    share = chosen.mean()
    if len(chosen) < 2 or share in (0, 1):
        return np.nan
    return float(1 - chosen.var(axis=0, ddof=1).mean() / (share * (1 - share)))


def stand_ins(
    table: Table,
    chosen: np.ndarray,
    columns: np.ndarray | None = None,
    least: float = LEAST_SIMILARITY,
    most: int = MOST_STAND_INS,
) -> pd.DataFrame:
    """For each of `columns` (by default, those ever chosen), the `most` similar other columns.

    `similarity` is the root of the share of the column's variance, in ranks, that the stand-in explains: for two
    numbers, their rank correlation without its sign. `swapped` is the share of the runs in `chosen` that took the
    stand-in and not the column.
    """
    frequency = chosen.mean(axis=0)
    if isinstance(table, SparseTable):  # a substitute is sought only among the features that were chosen most
        often = np.argsort(-frequency, kind="stable")[: np.clip(np.count_nonzero(frequency), 1, MOST_DENSE_FEATURES)]
        return stand_ins(table.take(columns=often).dense(), chosen[:, often])
    if columns is None:
        columns = np.argsort(-frequency, kind="stable")[: np.count_nonzero(frequency)]
    basis, owners = _orthonormal_ranks(table)
    rows = []
    for column in columns[:MOST_COLUMNS]:
        own = basis[:, owners == column]
        similarity = np.sqrt(np.bincount(owners, ((own.T @ basis) ** 2).sum(axis=0)) / max((own**2).sum(), 1))
        similarity[column] = 0
        for other in np.argsort(-similarity, kind="stable")[:most]:
            if similarity[other] >= least:
                swapped = (chosen[:, other] & ~chosen[:, column]).mean()
                rows.append((table.names[column], table.names[other], min(similarity[other], 1.0), swapped))
    return pd.DataFrame(rows, columns=["feature", "stand_in", "similarity", "swapped"])


def _orthonormal_ranks(table: Table) -> tuple[np.ndarray, np.ndarray]:
    """Unit vectors that span each column's centred ranks or indicators, and the column that each belongs to."""
    sample = table.take(np.sort(np.random.default_rng(0).permutation(len(table.values))[:MOST_ROWS]))
    encoder = fit_encoder(sample)
    basis = rankdata(encoder.transform(sample), axis=0)
    basis -= basis.mean(axis=0)
    basis /= np.maximum(np.linalg.norm(basis, axis=0), 1e-12)
    for position in table.schema.levels:
        spots = np.flatnonzero(encoder.owners_ == position)
        span = orth(basis[:, spots], rcond=1e-8)
        basis[:, spots] = np.pad(span, ((0, 0), (0, len(spots) - span.shape[1])))
    return basis, encoder.owners_
