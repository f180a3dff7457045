"""Training rows without the labels and numbers that so few rows hold that a saved model would give them away."""

import numpy as np

from fshelpers.core.disclosure import LEAST_ROWS, may_be_named
from fshelpers.core.table import Schema, Table


def without_rare_values(table: Table) -> Table:
    """Rare labels share the code of any other label, and a feature with under five values is missing.

    If those labels, or the missing ones, are too few even together, they count as the commonest label.
    """
    values = table.values.astype(float)
    levels = dict(table.schema.levels)
    for position, known in table.schema.levels.items():
        other, missing = len(known), len(known) + 1
        codes = np.nan_to_num(values[:, position], nan=missing).astype(np.intp)
        counts = np.bincount(codes, minlength=missing + 1)
        common = np.flatnonzero(may_be_named(counts[:missing])[:other])
        new_codes = np.append(np.full(missing, float(len(common))), np.nan)
        new_codes[common] = np.arange(len(common))
        if len(common):
            least = min(LEAST_ROWS, counts[common].min())
            for group in (new_codes == len(common), np.isnan(new_codes)):
                if counts[group].sum() < least:
                    new_codes[group] = counts[common].argmax()
        values[:, position] = new_codes[codes]
        levels[position] = known[common]
    values[:, ~table.categorical & ((~np.isnan(values)).sum(axis=0) < LEAST_ROWS)] = np.nan
    return Table(values, Schema(table.names, levels, table.schema.named), table.labels)
