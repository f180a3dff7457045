"""A points score: whole points for bands with round cut-offs, whose total gives the risk.

The bands and the points copy the additive model, not the rows. Its curves are already smoothed, so a cut-off does
not chase the noise, as it does when it is sought in the target itself.
"""

from dataclasses import dataclass, replace
from typing import NamedTuple

import numpy as np
from scipy.special import softmax

from fshelpers.core.disclosure import LEAST_ROWS
from fshelpers.core.encoder import Coding
from fshelpers.core.round_numbers import range_of, roundest
from fshelpers.models.additive import Additive, fit_additive
from fshelpers.models.calibration import for_each_class
from fshelpers.models.rows import TrainingRows

MOST_ROWS = 10_000
MOST_COLUMNS = 200
LEAST_DOUBT = 0.01
MOST_BANDS = 7
LEAST_SHARE_OF_A_BAND = 0.03
LEAST_GAIN = 0.002  # of the variance of the additive model's outputs, for one more cut-off
LEEWAY = 0.2  # of the smaller band beside it, by which a cut-off may move to a round number
MOST_POINTS = (5, 6, 7, 8, 9, 10, 12, 15, 20)  # of one column. The first that loses little is taken
ROUNDING_LOSS = 0.012  # of that variance


@dataclass(frozen=True, eq=False)
class Bands:
    """Whole `points`, bands by outputs. A value at one of the `cuts` belongs to the band above it.

    `cuts` are in the feature's own units, and `places` are the same in the encoded `column`.
    """

    column: int
    cuts: np.ndarray
    places: np.ndarray
    points: np.ndarray

    def outputs(self, X: np.ndarray) -> np.ndarray:
        """Rows by outputs."""
        return self.points[range_of(X[:, self.column], self.places)]


@dataclass(frozen=True, eq=False)
class Points:
    """The outputs are ``intercept + unit * total``."""

    bands: list[Bands]
    unit: float
    intercept: np.ndarray

    def totals(self, X: np.ndarray) -> np.ndarray:
        """Rows by outputs."""
        return sum((bands.outputs(X) for bands in self.bands), np.zeros((len(X), len(self.intercept))))

    def outputs(self, X: np.ndarray) -> np.ndarray:
        """Rows by outputs."""
        return self.intercept + self.unit * self.totals(X)


class _Steps(NamedTuple):
    """A column's cut-offs, each row's band, and each band's mean effect less that of the first."""

    column: int
    cuts: np.ndarray
    band: np.ndarray
    heights: np.ndarray


def fit_points(rows: TrainingRows) -> Points:
    """Cut each curve of the additive model into bands, and round their heights to multiples of one unit."""
    smooth = fit_additive(rows)
    rows = rows.at_most(MOST_ROWS)
    coding = rows.coding or Coding.unchanged(rows.X.shape[1])
    outputs = smooth.outputs(rows.X)
    if rows.target.is_class:  # an error in the log-odds matters little where the class is sure
        probabilities = softmax(for_each_class(outputs), axis=1)
        rows = replace(rows, weights=rows.weights * (LEAST_DOUBT + (probabilities * (1 - probabilities)).sum(axis=1)))
    curves = {curve.column: curve for curve in smooth.curves}
    least_gain = LEAST_GAIN * _variance(outputs, rows.weights) * rows.weights.sum()
    steps = []
    for column in _strongest_columns(rows.X, smooth):
        curve = curves.get(column)
        effects = curve.outputs(rows.X) if curve else rows.X[:, [column]] * smooth.line.coefficients[column]
        steps.append(_steps_of(column, coding.decode(column, rows.X[:, column]), effects, rows.weights, least_gain))
    unit = _unit(steps, rows.weights)
    bands = [own for one in steps if (own := _in_points(one, unit, coding)) is not None]
    return _copying(outputs, bands, rows)


def _strongest_columns(X: np.ndarray, smooth: Additive) -> list[int]:
    """Those that vary. Of very many, those with a curve or with the largest slopes."""
    sizes = np.abs(smooth.line.coefficients).sum(axis=1) * X.std(axis=0)
    sizes[[curve.column for curve in smooth.curves]] = np.inf
    varying = np.flatnonzero(np.ptp(X, axis=0))
    return np.sort(varying[np.argsort(-sizes[varying], kind="stable")[:MOST_COLUMNS]]).tolist()


def _steps_of(column: int, values: np.ndarray, effects: np.ndarray, weights: np.ndarray, least_gain: float) -> _Steps:
    distinct = np.unique(values)
    cuts = distinct[1:] if len(distinct) == 2 else _cut_offs(values, effects, weights, least_gain)
    band = range_of(values, cuts)
    sizes = np.maximum(np.bincount(band, weights), np.finfo(float).tiny)
    means = np.column_stack([np.bincount(band, weights * one) / sizes for one in effects.T])
    return _Steps(column, cuts, band, means - means[0])


def _cut_offs(values: np.ndarray, effects: np.ndarray, weights: np.ndarray, least_gain: float) -> np.ndarray:
    """Add the cut that follows the effects best, and settle each between its neighbours, while that gains enough."""
    order = np.argsort(values, kind="stable")
    ordered = values[order]
    sizes = np.append(0, weights[order].cumsum())
    sums = np.vstack([np.zeros(effects.shape[1]), (weights[:, None] * effects)[order].cumsum(axis=0)])
    allowed = 1 + np.flatnonzero(np.diff(ordered))
    least = max(LEAST_ROWS, int(LEAST_SHARE_OF_A_BAND * len(values)))

    def explained(start: np.ndarray | int, end: np.ndarray | int) -> np.ndarray:
        return ((sums[end] - sums[start]) ** 2).sum(axis=-1) / np.maximum(sizes[end] - sizes[start], 1e-12)

    def best_split(start: int, end: int) -> tuple[float, int]:
        places = allowed[(allowed >= start + least) & (allowed <= end - least)]
        gains = explained(start, places) + explained(places, end) - explained(start, end)
        return (float(gains.max()), int(places[gains.argmax()])) if len(places) else (0.0, start)

    edges = [0, len(values)]
    while len(edges) <= MOST_BANDS:
        gain, place = max(map(best_split, edges[:-1], edges[1:]))
        if not gain > (least_gain if len(edges) > 2 else 0):
            break
        edges = sorted([*edges, place])
        for inner in range(1, len(edges) - 1):
            edges[inner] = best_split(edges[inner - 1], edges[inner + 1])[1]
    cuts = []
    for before, place, after in zip(edges, edges[1:], edges[2:], strict=False):
        leeway = min(int(LEEWAY * min(place - before, after - place)), place - LEAST_ROWS, after - place - LEAST_ROWS)
        cuts.append(roundest(ordered[place - 1 - leeway], ordered[place + leeway]))
    return np.unique(cuts)


def _unit(steps: list[_Steps], weights: np.ndarray) -> float:
    """The worth of one point: the largest with which rounding loses little."""
    largest = max((np.ptp(one.heights, axis=0).max() for one in steps), default=0.0)
    if not largest:
        return 1.0
    allowed = ROUNDING_LOSS * _variance(np.sum([one.heights[one.band] for one in steps], axis=0), weights)
    for unit in largest / np.array(MOST_POINTS):
        errors = [(np.round(one.heights / unit) * unit - one.heights)[one.band] for one in steps]
        if _variance(np.sum(errors, axis=0), weights) <= allowed:
            break
    return float(unit)


def _in_points(steps: _Steps, unit: float, coding: Coding) -> Bands | None:
    """Neighbouring bands with the same points become one. None if that leaves a single band."""
    points = np.round(steps.heights / unit).astype(int)
    changes = np.diff(points, axis=0).any(axis=1)
    cuts = steps.cuts[changes]
    if not len(cuts):
        return None
    return Bands(steps.column, cuts, coding.encode(steps.column, cuts), points[np.append(True, changes)])


def _copying(outputs: np.ndarray, bands: list[Bands], rows: TrainingRows) -> Points:
    """The score whose unit and intercept come nearest to these outputs."""
    totals = Points(bands, 1.0, np.zeros(outputs.shape[1])).totals(rows.X)
    centre, mean = (np.average(part, axis=0, weights=rows.weights) for part in (totals, outputs))
    covariance = np.average(((totals - centre) * (outputs - mean)).sum(axis=1), weights=rows.weights)
    unit = float(covariance / (_variance(totals, rows.weights) or 1.0))
    return Points(bands, unit, mean - unit * centre)


def _variance(outputs: np.ndarray, weights: np.ndarray) -> float:
    centred = outputs - np.average(outputs, axis=0, weights=weights)
    return float(np.average((centred**2).sum(axis=1), weights=weights))
