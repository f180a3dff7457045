"""Whole numbers that are the codes of articles or places, and not measurements."""

import numpy as np
import pandas as pd
from scipy.special import fdtrc

from fshelpers.core.levels import LEAST_ROWS_A_LEVEL, MOST_LEVELS
from fshelpers.core.messages import listed
from fshelpers.core.table import Table
from fshelpers.core.target import Target
from fshelpers.report.data_checks.trap import Remedy, Trap, flag, some_rows, trap_on

LEAST_LEVELS = 5
TOP_RATING = 10
CHANCE = 1e-4
LEAST_ERRATIC_SHARE = 0.6


def codes_as_numbers(table: Table, target: Target, groups: np.ndarray | None) -> list[Trap]:
    """Numbers with few values, from one to the next of which the target jumps about, as no dose or age makes it."""
    rows = some_rows(len(target.values))
    if groups is not None:  # a trait of the subject would seem to fix the subject's own level
        rows = rows[~pd.Series(groups[rows]).duplicated()]
    values, outputs = table.values[rows], target.take(rows).ranked().matrix(compact=True)
    whole = np.flatnonzero(~table.categorical & ~np.nan_to_num(values % 1).any(axis=0))
    ordered = np.sort(values[:, whole], axis=0)
    levels = 1 + (np.diff(ordered, axis=0) > 0).sum(axis=0)
    repeat = (levels >= LEAST_LEVELS) & (levels <= min(MOST_LEVELS, len(rows) / LEAST_ROWS_A_LEVEL))
    candidates = whole[repeat & (np.fmax.reduce(ordered, axis=0) > TOP_RATING)]
    level = CHANCE / max(len(candidates), 1)
    names = [table.names[spot] for spot in candidates if _is_erratic(values[:, spot], outputs, level)]
    if not names:
        return []
    seen = f"The target jumps about from one value of {listed(names)} to the next, as it would between codes."
    remedy = Remedy(f"{seen} Those numbers were read as labels.", {"categorical": [str(name) for name in names]})
    return trap_on("codes", names, f"{seen} If they are labels, use {flag('categorical', names[0])}.", True, remedy)


def _is_erratic(column: np.ndarray, outputs: np.ndarray, level: float) -> bool:
    """Whether a smooth curve lacks fit, by an F test, and misses most of what the values' own means explain."""
    present = ~np.isnan(column)
    distinct, codes, counts = np.unique(column[present], return_inverse=True, return_counts=True)
    outputs = outputs[present] - outputs[present].mean(axis=0)
    means = pd.DataFrame(outputs).groupby(codes).mean().to_numpy()
    spare = len(codes) - len(distinct)
    noise = max(((outputs - means[codes]) ** 2).sum() / max(spare, 1), 1e-12)
    terms = 2 if len(distinct) < 8 else 4
    root = np.sqrt(counts)[:, None]
    curve = np.vander(np.linspace(-1, 1, len(distinct)), terms) * root
    missed = ((means * root - curve @ np.linalg.lstsq(curve, means * root)[0]) ** 2).sum()
    degrees = len(distinct) - terms
    if fdtrc(degrees, spare, missed / degrees / noise) > level:
        return False
    explained = (counts[:, None] * means**2).sum() - (len(distinct) - 1) * noise
    # Short numbers are as often ages or hours, whose neighbours go together even where no simple curve fits.
    steps = (np.diff(means, axis=0) ** 2).sum(axis=1) / (1 / counts[1:] + 1 / counts[:-1])
    is_rough = distinct[0] >= 10_000 or steps.sum() - len(steps) * noise > LEAST_ERRATIC_SHARE * explained
    return bool(is_rough and missed - degrees * noise > explained / 3)
