"""Harrell's C: how often the row whose event came first was given the higher risk."""

import numpy as np


def concordance(truth: np.ndarray, risk: np.ndarray, weights: np.ndarray | None = None) -> float:
    """The share of the comparable pairs that `risk` puts in the right order; a tie in risk counts half.

    A pair is comparable if one row had its event while the other was still followed. `truth` has the fields `event`
    and `time`, and may have `entry`. A pair's weight is the product of its rows' weights. Without a comparable pair,
    C is NaN.
    """
    weights = np.ones(len(risk)) if weights is None else weights
    # A row that is censored at the time of an event outlived it. Two events at one time are not comparable.
    time, event, ranks = truth["time"], truth["event"], np.unique(risk, return_inverse=True)[1]
    if "entry" in (truth.dtype.names or ()):  # a copy of negative weight cancels each row until it has entered
        time, event = np.append(time, truth["entry"]), np.append(event, np.zeros_like(event))
        ranks, weights = np.tile(ranks, 2), np.append(weights, -weights)
    places = 2 * np.unique(time, return_inverse=True)[1] + ~event
    first = weights * event
    comparable = first @ _later(np.zeros_like(ranks), np.zeros_like(ranks), places, weights)
    if not comparable > 1e-9 * first.sum() * weights.max(initial=0):
        return np.nan
    agreeing = first @ _later(ranks, ranks, places, weights) / 2
    for bit in range(int(ranks.max()).bit_length()):  # a lower rank agrees down to some bit, and has a 0 there
        beginnings = ranks >> bit
        agreeing += (first * (beginnings & 1)) @ _later(beginnings ^ 1, beginnings, places, weights)
    return float(agreeing / comparable)


def auc(actual: np.ndarray, probability: np.ndarray, weights: np.ndarray | None) -> float:
    """The same for two classes. scikit-learn's spends milliseconds on checks, which resampling turns into a wait."""
    weights = np.ones(len(actual)) if weights is None else weights
    ranks = np.unique(probability, return_inverse=True)[1]
    cases, others = (np.bincount(ranks, weights * rows) for rows in (actual, ~actual))
    pairs = cases.sum() * others.sum()
    return float(cases @ (others.cumsum() - others / 2) / pairs) if pairs else np.nan


def _later(wanted: np.ndarray, keys: np.ndarray, places: np.ndarray, weights: np.ndarray) -> np.ndarray:
    """For each row, the weight of the rows at a later place whose key is the one that it wants."""
    span = int(places.max()) + 1
    order = np.argsort(keys * span + places)
    sorted_keys = (keys * span + places)[order]
    running = np.append(0, np.cumsum(weights[order]))
    start = np.searchsorted(sorted_keys, wanted * span + places, side="right")
    return running[np.searchsorted(sorted_keys, (wanted + 1) * span)] - running[start]
