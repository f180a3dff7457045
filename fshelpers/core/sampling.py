"""A sample of a design's rows, for work whose cost would otherwise grow with the table."""

from dataclasses import replace

import numpy as np

from fshelpers.core.design import Design
from fshelpers.core.folds import Fold
from fshelpers.core.target import Target

Rng = np.random.RandomState | np.random.Generator

RARE_SHARE = 0.2  # of a sample, which the rare classes may take between them


def sample_design(design: Design, most: int, among: np.ndarray | None = None, weighted: bool = False) -> Design:
    """About `most` of the rows, or of the rows `among`, as if they alone had been read. They keep their order."""
    if among is None and design.n_rows <= most:
        return design
    rows = np.arange(design.n_rows) if among is None else among
    return sample_fold(design, (rows, rows[:0]), most, np.random.RandomState(0), weighted)[0]


def sample_fold(
    design: Design, fold: Fold, most: int, rng: np.random.RandomState, weighted: bool
) -> tuple[Design, Design]:
    """About `most` rows of each side of a fold.

    If the sample may be `weighted`, a rare class or event gets more than its share, and weights to make up for it.
    """
    factors = np.ones(design.n_rows)
    train, test = (_drawn(design.target, rows, most, factors, rng, weighted) for rows in fold)
    return _weighted_by(design, factors).split((train, test))


def sample_as_coded(design: Design, most: int) -> Design:
    """A weighted sample whose categories keep their codes, so that it still goes with the design's test rows."""
    factors = np.ones(design.n_rows)
    rows = _drawn(design.target, np.arange(design.n_rows), most, factors, np.random.RandomState(0), weighted=True)
    return _weighted_by(design, factors).take(rows)


def weighted_sample(target: Target, rows: np.ndarray, most: int) -> tuple[np.ndarray, np.ndarray]:
    """About `most` of the rows, and a factor for each one's weight. A rare class or event gets more than its share."""
    factors = np.ones(len(target.values))
    drawn = _drawn(target, rows, most, factors, np.random.default_rng(0), weighted=True)
    return drawn, factors[drawn]


def _drawn(target: Target, rows: np.ndarray, most: int, factors: np.ndarray, rng: Rng, weighted: bool) -> np.ndarray:
    if len(rows) <= most:
        return rows
    drawn = rows[np.sort(rng.permutation(len(rows))[:most])]
    strata = target.strata if weighted else None
    return drawn if strata is None else _with_rare_strata(strata, rows, drawn, factors, rng)


def _weighted_by(design: Design, factors: np.ndarray) -> Design:
    if (factors == 1).all():
        return design
    return replace(design, weights=factors if design.weights is None else factors * design.weights)


def _with_rare_strata(
    codes: np.ndarray, rows: np.ndarray, drawn: np.ndarray, factors: np.ndarray, rng: Rng
) -> np.ndarray:
    """Draw the rare classes, or rare events, again, more densely, and write their rows' weights into `factors`."""
    counts = np.bincount(codes[rows])
    expected = counts * len(drawn) / len(rows)
    wanted = np.minimum(counts, int(RARE_SHARE * len(drawn) / len(counts)))
    for code in np.flatnonzero(wanted > expected):
        own = rng.permutation(rows[codes[rows] == code])[: wanted[code]]
        factors[own] = expected[code] / wanted[code]
        drawn = np.concatenate([drawn[codes[drawn] != code], own])
    return rows[np.isin(rows, drawn)]
