"""Training rows without the labels and numbers that so few rows hold that a saved model would give them away."""

import numpy as np

from fshelpers.core.disclosure import LEAST_ROWS
from fshelpers.core.table import Schema, Table


def without_rare_values(table: Table) -> Table:
    """Labels of under five rows share the code of any other label, and a feature with under five values is missing."""
    values = table.values.astype(float)
    levels = dict(table.schema.levels)
    for position, known in table.schema.levels.items():
        codes = values[:, position]
        recorded = ~np.isnan(codes)
        old_codes = codes[recorded].astype(np.intp)
        common = np.flatnonzero(np.bincount(old_codes, minlength=len(known))[: len(known)] >= LEAST_ROWS)
        new_codes = np.full(len(known) + 1, len(common))
        new_codes[common] = np.arange(len(common))
        codes[recorded] = new_codes[old_codes]
        levels[position] = known[common]
    values[:, ~table.categorical & ((~np.isnan(values)).sum(axis=0) < LEAST_ROWS)] = np.nan
    return Table(values, Schema(table.names, levels, table.schema.named), table.labels)
