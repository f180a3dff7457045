"""An additive model: a curve of straight pieces for each number, and a value for each level of a category.

A curve is a line plus a random walk along the feature's ranks. How far each may bend is estimated from the marginal
likelihood (MacKay, "Bayesian interpolation", 1992), so a feature without evidence of a bend keeps about its line.
"""

from dataclasses import dataclass, replace
from typing import NamedTuple, Self

import numpy as np
from scipy.linalg import cho_factor, cho_solve
from scipy.sparse import csr_array

from fshelpers.core.encoder import Coding
from fshelpers.core.round_numbers import equal_shares, round_cuts, with_ends
from fshelpers.models.linear import Linear
from fshelpers.models.rows import TrainingRows
from fshelpers.models.tasks import task_of

MOST_ROWS = 30_000
MOST_CURVES = 30
MOST_COLUMNS = 400  # beyond them every effect is a line
LEAST_PIECES, MOST_PIECES = 4, 24
SMOOTHNESS = 1.25  # the prior size of a wave falls as this power of its frequency
USUAL_BEND = 0.15  # the prior size of the first wave, over that of a line
TRUST_IN_USUAL = 0.5  # as many observed coefficients
ROUNDS = 8
LEAST_SIGNAL = 0.03  # a wave whose prior variance is a smaller share of its sampling variance is left out
STRAIGHTENING = 0.02  # of the spread of the outputs: a knot that moves its curve by less is dropped


@dataclass(frozen=True, eq=False)
class Curve:
    """The line through `heights` (knots by outputs) at the `knots`, and level beyond them.

    `knots` are in the feature's own units, and `places` are the same in the encoded `column`.
    """

    column: int
    knots: np.ndarray
    places: np.ndarray
    heights: np.ndarray

    def outputs(self, X: np.ndarray) -> np.ndarray:
        """Rows by outputs."""
        return np.column_stack([np.interp(X[:, self.column], self.places, heights) for heights in self.heights.T])

    def straightened(self, tolerance: float) -> Self:
        """The curve with as few of its knots as keep it within `tolerance` of itself."""
        kept = [0, len(self.knots) - 1]
        while True:
            coarse = np.array([np.interp(self.places, self.places[kept], one[kept]) for one in self.heights.T])
            errors = np.abs(coarse.T - self.heights).max(axis=1)
            if errors.max() <= tolerance:
                return replace(self, knots=self.knots[kept], places=self.places[kept], heights=self.heights[kept])
            kept = sorted([*kept, int(errors.argmax())])


@dataclass(frozen=True, eq=False)
class Additive:
    """The sum of the `curves`, and of a `line` of the columns that have none."""

    line: Linear
    curves: list[Curve]

    def outputs(self, X: np.ndarray) -> np.ndarray:
        """Rows by outputs."""
        return sum((curve.outputs(X) for curve in self.curves), self.line.outputs(X))


class _Shapes(NamedTuple):
    """What the curve of a column is a sum of. `heights` are knots by shapes: the line, and then the waves."""

    column: int
    knots: np.ndarray
    places: np.ndarray
    heights: np.ndarray
    values: np.ndarray


def fit_additive(rows: TrainingRows) -> Additive:
    """The task's own linear model, on the shapes of the curves at the sizes that the evidence gives them."""
    rows = rows.at_most(MOST_ROWS)
    shapes = [one for column in _curved_columns(rows) if (one := _shapes_of(rows, column)) is not None]
    straight = np.delete(np.arange(rows.X.shape[1]), [one.column for one in shapes])
    basis = np.hstack([rows.X[:, straight].astype(float), *(one.values for one in shapes)])
    widths = [len(straight), *(one.values.shape[1] for one in shapes)]
    ends = np.cumsum(widths)[:-1]
    bend_of = np.repeat(np.arange(len(widths)), widths)
    bend_of[ends] = 0  # each curve's own line
    scales = _prior_scales(replace(rows, X=basis, coding=None), bend_of) if shapes else np.ones(len(straight))
    used = scales > 0
    fitted = task_of(rows.target).fit_linear(replace(rows, X=basis[:, used] * scales[used], coding=None))
    coefficients = np.zeros((len(scales), len(fitted.intercept)))
    coefficients[used] = scales[used, None] * fitted.coefficients
    of_lines, *of_curves = np.split(coefficients, ends)
    slopes = np.zeros((rows.X.shape[1], len(fitted.intercept)))
    slopes[straight] = of_lines
    tolerance = STRAIGHTENING * (basis @ coefficients).std(axis=0).mean()
    curves = [Curve(*one[:3], one.heights @ own) for one, own in zip(shapes, of_curves, strict=True)]
    model = Additive(Linear(slopes, fitted.intercept), [curve.straightened(tolerance) for curve in curves])
    moved = np.average(basis @ coefficients + fitted.intercept - model.outputs(rows.X), axis=0, weights=rows.weights)
    return replace(model, line=Linear(slopes, fitted.intercept + moved))


def _curved_columns(rows: TrainingRows) -> list[int]:
    """Those with more than two values. Of many, those whose value or size goes most with the target."""
    X = rows.X
    if X.shape[1] > MOST_COLUMNS:
        return []
    numbers = np.flatnonzero(((X.min(axis=0) < X) & (X.max(axis=0) > X)).any(axis=0))
    if len(numbers) > MOST_CURVES:
        some = rows.with_columns(numbers)
        promise = some.squared_covariances() + replace(some, X=np.abs(some.X)).squared_covariances()
        numbers = np.sort(numbers[np.argsort(-promise, kind="stable")[:MOST_CURVES]])
    return numbers.tolist()


def _shapes_of(rows: TrainingRows, column: int) -> _Shapes | None:
    """Knots at round quantiles. None if the rows are too few for a knot between the ends."""
    coding = rows.coding or Coding.unchanged(rows.X.shape[1])
    values = np.sort(coding.decode(column, rows.X[:, column]))
    pieces = int(np.clip(1.5 * len(values) ** (1 / 3), LEAST_PIECES, MOST_PIECES))
    shares = [0.25 / pieces, *equal_shares(pieces), 1 - 0.25 / pieces]
    knots = np.unique(with_ends(values, round_cuts(values, shares)))
    if len(knots) < 3:
        return None
    places = coding.encode(column, knots)
    between = _interpolation(rows.X[:, column], places)
    ranks = (np.searchsorted(values, knots) + np.searchsorted(values, knots, side="right")) / (2 * len(values))
    ranks = (ranks + np.linspace(0, 1, len(knots))) / 2  # so that a value which many rows share takes no half of it
    waves = np.arange(1, len(knots))
    heights = np.column_stack([places, np.sqrt(2) * np.cos(np.pi * ranks[:, None] * waves) / waves**SMOOTHNESS])
    heights -= (rows.weights @ between / rows.weights.sum()) @ heights
    return _Shapes(column, knots, places, heights, between @ heights)


def _interpolation(values: np.ndarray, places: np.ndarray) -> csr_array:
    """Rows by knots: the matrix that takes heights at the knots to the curve's value in each row."""
    position = np.interp(values, places, np.arange(len(places)))
    left = np.minimum(position.astype(np.intp), len(places) - 2)
    shares = np.column_stack([1 - (position - left), position - left])
    starts = np.arange(0, shares.size + 1, 2)
    return csr_array((shares.ravel(), (left[:, None] + [0, 1]).ravel(), starts), shape=(len(values), len(places)))


def _prior_scales(rows: TrainingRows, bend_of: np.ndarray) -> np.ndarray:
    """For each column, the standard deviation of its coefficient over that of a line; 0 if it is not worth fitting.

    The lines are group 0 of `bend_of`, and the waves of each curve are a group of their own.
    """
    Y, precision = task_of(rows.target).response_beyond_lines(rows.with_columns(np.flatnonzero(bend_of == 0)))
    weights = rows.weights * precision
    X, Y = (np.sqrt(weights)[:, None] * (part - np.average(part, axis=0, weights=weights)) for part in (rows.X, Y))
    gram, moments, total = X.T @ X, X.T @ Y, max(float((Y**2).sum()), np.finfo(float).tiny)
    usual = np.append(1, np.full(bend_of.max(), USUAL_BEND**2))
    ratios = usual * len(X) / weights.sum() / np.count_nonzero(bend_of == 0)  # prior variances over that of the noise
    for _ in range(ROUNDS):
        inverse = cho_solve(cho_factor(gram + np.diag(1 / ratios[bend_of])), np.eye(len(gram)))
        coefficients = inverse @ moments
        noise = max(total - np.vdot(coefficients, moments), 1e-6 * total) / len(X)
        noise = 1.0 if np.ptp(precision) else noise  # precisions that differ come from a likelihood
        determined = np.bincount(bend_of, 1 - np.diag(inverse) / ratios[bend_of])
        squares = np.bincount(bend_of, (coefficients**2).sum(axis=1)) / noise
        ratios = (squares + TRUST_IN_USUAL * usual * ratios[0]) / (determined + TRUST_IN_USUAL)
    matters = (bend_of == 0) | (ratios[bend_of] * np.diag(gram) > LEAST_SIGNAL)
    return np.sqrt(ratios / ratios[0])[bend_of] * matters
