"""Whether anything in the table predicts the target. Any one test is enough."""

import numpy as np

from fshelpers.core.design import Design
from fshelpers.selection.auto.candidates import CandidateScores
from fshelpers.selection.chance.permutation import some_feature_stands_out
from fshelpers.stats.intervals import standard_error

STANDARD_ERRORS = 2.5
LEVEL = 0.006  # one-sided: 2.5 standard errors, where units are many
LEAST_FOLDS = 5


def has_signal(tried: CandidateScores, design: Design) -> bool:
    """With covariates, whether anything adds to them: a feature's own information cannot show that."""
    baseline = tried.trial(tried.baseline)
    trials = [trial for candidate, trial in tried.trials.items() if candidate != tried.baseline]
    by_rows = baseline.outputs is not None
    if by_rows and any(tried.is_surely_better(trial, baseline, LEVEL) for trial in trials):
        return True
    by_folds = not by_rows or (len(tried.scorer.folds) >= LEAST_FOLDS and design.times is None)
    if by_folds:
        *scores, baseline_scores = tried.scores([*trials, baseline])
        if beats_baseline(np.array(scores), baseline_scores, tried.overlap):
            return True
    return some_feature_stands_out(design, np.random.default_rng(0))


def beats_baseline(scores: np.ndarray, baseline: np.ndarray, overlap: float) -> bool:
    """Whether the best row of `scores` leads the baseline's by more than the best of many would by luck.

    A few folds that happen to agree would make any lead look sure, so the error is at least that of the typical score.
    """
    leads = scores - baseline
    best = leads[leads.mean(axis=1).argmax()]
    typical = np.median([standard_error(lead, overlap) for lead in leads])
    return bool(best.mean() > STANDARD_ERRORS * np.nan_to_num(max(standard_error(best, overlap), typical)))
