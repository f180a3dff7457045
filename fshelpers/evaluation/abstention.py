"""Error against coverage when a classifier may decline to answer."""

from typing import Any

import numpy as np
import pandas as pd

BAND = (0.4, 0.7)


def band_confidence(output: np.ndarray) -> np.ndarray:
    """How far a numeric output's fractional part lies from the middle of the band 0.4 to 0.7, round the circle.

    Valenzuela et al. round one output to the class number and abstain in that band, where this is at most 0.15.
    """
    return np.abs((np.asarray(output) - np.mean(BAND) + 0.5) % 1 - 0.5)


def abstention_curve(wrong: Any, confidence: Any, coverages: Any = None) -> pd.DataFrame:
    """The error among the answered rows, when the least confident are declined first.

    Parameters
    ----------
    wrong : array-like of bool
        Whether each held-out prediction is wrong.
    confidence : array-like
        Higher is surer. Rows that tie at the cut count with their mean error, so a constant is abstention at random.
    coverages : array-like or None
        Shares of the rows to answer; by default 0.2 to 1.

    Returns
    -------
    DataFrame
        `coverage`, `error` and its binomial `standard_error`.
    """
    rows = pd.DataFrame({"wrong": np.asarray(wrong, dtype=float), "confidence": np.asarray(confidence, dtype=float)})
    coverages = np.linspace(0.2, 1, 17) if coverages is None else np.atleast_1d(coverages).astype(float)
    if rows.empty or rows["confidence"].isna().any() or not ((coverages > 0) & (coverages <= 1)).all():
        raise ValueError("Give a confidence for every row, and coverages above 0 and up to 1.")
    surest_first = rows.sort_values("confidence", ascending=False)
    errors = surest_first.groupby("confidence")["wrong"].transform("mean").cumsum().to_numpy()
    answered = np.maximum(np.rint(coverages * len(rows)).astype(int), 1)
    error = np.clip(errors[answered - 1] / answered, 0, 1)
    return pd.DataFrame(
        {"coverage": coverages, "error": error, "standard_error": np.sqrt(error * (1 - error) / answered)}
    )
