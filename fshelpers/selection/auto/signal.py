"""Whether anything in the table predicts the target. Any one test is enough."""

from collections.abc import Callable
from functools import partial

import numpy as np

from fshelpers.core.design import Design
from fshelpers.core.encoder import fit_encoder
from fshelpers.core.sampling import sample_design
from fshelpers.core.target import Survival
from fshelpers.information.api import mutual_info
from fshelpers.models.learners import FoldScores
from fshelpers.selection.auto.candidates import CandidateScores
from fshelpers.selection.probe.covariates import Covariates
from fshelpers.stats.gain import HeldOut, held_out_gain, is_more_than_drift
from fshelpers.stats.intervals import standard_error

STANDARD_ERRORS = 2.5
LEVEL = 0.006  # one-sided: 2.5 standard errors, where units are many
PERMUTATIONS = 99
LEAST_FOLDS = 5
MOST_ROWS = 30_000


def has_signal(tried: CandidateScores, design: Design) -> bool:
    """With covariates, whether anything adds to them: a feature's own information cannot show that."""
    baseline = tried.trial(tried.baseline)
    trials = [trial for candidate, trial in tried.trials.items() if candidate != tried.baseline]
    by_rows = baseline.outputs is not None
    if by_rows and any(_gains_on_held_out_rows(tried, trial, baseline) for trial in trials):
        return True
    by_folds = not by_rows or (len(tried.scorer.folds) >= LEAST_FOLDS and design.times is None)
    if by_folds and beats_baseline(tried.scores([*trials, baseline]), tried.overlap):
        return True
    return (adds_to_covariates if design.adjust else has_marginal_signal)(design, np.random.default_rng(0))


def beats_baseline(scores: np.ndarray, overlap: float) -> bool:
    """Whether the best row of `scores` leads the last, the baseline's, by more than the best of many would by luck.

    A few folds that happen to agree would make any lead look sure, so the error is at least that of the typical score.
    """
    leads = scores[:-1] - scores[-1]
    best = leads[leads.mean(axis=1).argmax()]
    typical = np.median([standard_error(lead, overlap) for lead in leads])
    return bool(best.mean() > STANDARD_ERRORS * np.nan_to_num(max(standard_error(best, overlap), typical)))


def has_marginal_signal(design: Design, rng: np.random.Generator) -> bool:
    """Whether some feature is closer to the target than any is to any of 99 permuted targets.

    A model can fail to beat the baseline although a feature matters, as accuracy does with a rare class. These are two
    permutation tests at the 1% level, of information and of correlation, which has more power on few rows.
    """
    design = sample_design(design, MOST_ROWS, weighted=True)
    encoded = fit_encoder(design.table).transform(design.table)
    # Ranking martingale residuals would let a feature that only sets the length of the follow-up stand out.
    outputs = (design.target if design.target.task == "survival" else design.target.ranked()).matrix()
    weights = np.ones(design.n_rows) if design.weights is None else design.weights
    centred = weights[:, None] * (outputs - np.average(outputs, axis=0, weights=weights))

    def most_information(rows: np.ndarray) -> float:
        given = None if design.weights is None else design.weights[rows]
        return float(mutual_info(design.table, design.target.take(rows), "binned", bins=4, sample_weight=given).max())

    statistics = partial(_most_correlation, encoded, centred), most_information
    return any(_stands_out(statistic, design, rng) for statistic in statistics)


def adds_to_covariates(design: Design, rng: np.random.Generator) -> bool:
    """The permutation test of correlation, on what the covariates leave of the features and of the target."""
    design = sample_design(design, MOST_ROWS, weighted=True)
    encoder = fit_encoder(design.table)
    encoded = encoder.transform(design.table)
    known = np.isin(encoder.owners_, design.adjust)
    if known.all() or known.sum() > design.n_rows / 3:
        return False
    weights = np.ones(design.n_rows) if design.weights is None else np.maximum(design.weights, 1e-12)
    covariates = Covariates.of(encoded[:, known], weights / weights.mean())
    if isinstance(design.target, Survival):
        left = (design.target.event - covariates.expected_events(design.target))[:, None]
    else:
        outputs = design.target.ranked().matrix()
        covariates = covariates.with_link(outputs)
        left = covariates.residuals(outputs)
    return _stands_out(
        partial(_most_correlation, covariates.remove_from(encoded[:, ~known]), weights[:, None] * left), design, rng
    )


def _most_correlation(features: np.ndarray, outputs: np.ndarray, rows: np.ndarray) -> float:
    return float(((features.T @ outputs[rows]) ** 2).sum(axis=1).max())


def _stands_out(statistic: Callable[[np.ndarray], float], design: Design, rng: np.random.Generator) -> bool:
    """The shifts of a series are much alike, so there the lead must be twofold."""
    real = statistic(np.arange(design.n_rows)) / (1 if design.times is None else 2)
    return all(statistic(design.permute(rng)) < real * (1 - 1e-9) for _ in range(PERMUTATIONS))


def _gains_on_held_out_rows(tried: CandidateScores, trial: FoldScores, baseline: FoldScores) -> bool:
    folds = tried.scorer.folds
    starts = np.cumsum([0, *(fold.test.n_rows for fold in folds)])
    held_out = [
        HeldOut(fold.test, start + np.arange(fold.test.n_rows), fold.test_weights, own, plain)
        for fold, start, own, plain in zip(folds, starts, trial.outputs or [], baseline.outputs or [], strict=False)
    ]
    gain = held_out_gain(held_out)
    if folds[0].test.independent:  # repeated folds test a row again, under another number
        repeats = starts[-1] / max(fold.train.n_rows + fold.test.n_rows for fold in folds)
        gain = gain._replace(error=gain.error * np.sqrt(max(repeats, 1)))
    return gain.p_value < LEVEL and is_more_than_drift(held_out, LEVEL)
