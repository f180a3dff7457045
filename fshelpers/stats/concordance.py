"""Harrell's C: how often the row whose event came first was given the higher risk."""

import numpy as np


def concordance(truth: np.ndarray, risk: np.ndarray, weights: np.ndarray | None = None) -> float:
    """The share of the comparable pairs that `risk` puts in the right order; a tie in risk counts half.

    A pair is comparable if one row had its event while the other was still followed. `truth` has the fields `event`
    and `time`. A pair's weight is the product of its rows' weights. Without a comparable pair, C is NaN.
    """
    weights = np.ones(len(risk)) if weights is None else weights
    # A row that is censored at the time of an event outlived it. Two events at one time are not comparable.
    places = 2 * np.unique(truth["time"], return_inverse=True)[1] + ~truth["event"]
    ranks = np.unique(risk, return_inverse=True)[1]
    first = weights * truth["event"]
    comparable = first @ _later(np.zeros_like(ranks), np.zeros_like(ranks), places, weights)
    if not comparable:
        return np.nan
    agreeing = first @ _later(ranks, ranks, places, weights) / 2
    for bit in range(int(ranks.max()).bit_length()):  # a lower rank agrees down to some bit, and has a 0 there
        beginnings = ranks >> bit
        agreeing += (first * (beginnings & 1)) @ _later(beginnings ^ 1, beginnings, places, weights)
    return float(agreeing / comparable)


def _later(wanted: np.ndarray, keys: np.ndarray, places: np.ndarray, weights: np.ndarray) -> np.ndarray:
    """For each row, the weight of the rows at a later place whose key is the one that it wants."""
    span = int(places.max()) + 1
    order = np.argsort(keys * span + places)
    sorted_keys = (keys * span + places)[order]
    running = np.append(0, np.cumsum(weights[order]))
    start = np.searchsorted(sorted_keys, wanted * span + places, side="right")
    return running[np.searchsorted(sorted_keys, (wanted + 1) * span)] - running[start]
