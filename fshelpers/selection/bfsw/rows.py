"""The rows of one BFSW search: which teach, which steer, and which the probes copy."""

from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd

from fshelpers.core.design import Design
from fshelpers.core.encoder import fit_encoder
from fshelpers.core.folds import Fold
from fshelpers.core.inputs import check_aligned, check_columns
from fshelpers.core.table import as_table
from fshelpers.core.target import Classes, Target
from fshelpers.core.types import CrossValidation
from fshelpers.networks.base import Outputs


@dataclass(frozen=True)
class EncodedRows:
    """Encoded rows. The first ``len(shuffled)`` are the training rows, and any later ones are only there to be scored.

    `owners` gives each input's column, and `shuffled` the training row that each row of the probes copies.
    """

    inputs: np.ndarray
    outputs: np.ndarray
    owners: np.ndarray
    folds: list[Fold]
    shuffled: np.ndarray


def lay_out(design: Design, cv: CrossValidation, validation: Any, rng: np.random.RandomState) -> EncodedRows:
    """`validation` is a pair of X and y that takes the place of `cv`, or a pair of None."""
    encoder = fit_encoder(design.table, design.target)
    inputs = encoder.transform(design.table)
    outputs = Outputs.of(design.target)
    shuffled = design.permute(np.random.default_rng(rng.randint(2**31 - 1)))
    seed = rng.randint(2**31 - 1)
    X_val, y_val = validation
    if X_val is None and y_val is None:
        folds = design.folds(cv, random_state=seed)
        if not all(len(part) for fold in folds for part in fold):
            raise ValueError("A fold of cv has no training rows or no test rows. Give folds that have both.")
        return EncodedRows(inputs, outputs.values, encoder.owners_, folds, shuffled)
    if X_val is None or y_val is None:
        raise ValueError("X_val and y_val go together. Pass both, or neither.")
    later = encoder.transform(as_table(check_columns(encoder, X_val), design.table.schema))
    check_aligned(X_val, y_val, "y_val")
    fold = np.arange(design.n_rows), design.n_rows + np.arange(len(later))
    wanted = np.vstack([outputs.values, _encode_like(y_val, design.target, outputs)])
    return EncodedRows(np.vstack([inputs, later]), wanted, encoder.owners_, [fold], shuffled)


def _encode_like(y_val: Any, target: Target, outputs: Outputs) -> np.ndarray:
    values = np.asarray(y_val, dtype=object).ravel()
    if target.classes is None:
        numbers = pd.to_numeric(values, errors="coerce").astype(float)
        if not np.isfinite(numbers).all():
            raise ValueError(f"y_val holds {values[~np.isfinite(numbers)][0]!r}, not a finite number. Drop those rows.")
        return (numbers[:, None] - outputs.centre) / outputs.spread
    codes = pd.Index(target.classes, dtype=object).get_indexer(values)
    if (codes < 0).any():
        raise ValueError(f"y_val holds the class {values[codes < 0][0]!r}, which y lacks. Drop those rows.")
    return Classes(codes, target.classes).matrix(compact=True)
