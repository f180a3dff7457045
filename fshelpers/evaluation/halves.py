"""A choice repeated on random halves of the rows. A few folds are too few to say how often a feature is chosen."""

from functools import partial
from math import ceil

import numpy as np
import pandas as pd

from fshelpers.core.design import Design
from fshelpers.core.folds import make_folds
from fshelpers.core.quiet import ignoring
from fshelpers.core.sampling import sample_design
from fshelpers.core.types import Seed
from fshelpers.evaluation.importance import permutation_drops
from fshelpers.evaluation.outer_folds import OuterFolds
from fshelpers.models.fold import EncodedFold
from fshelpers.models.gain import blocks_of_time
from fshelpers.models.learners import Learner
from fshelpers.models.metrics import RARE_CLASS_WARNINGS, Metric
from fshelpers.selection.auto.again import Choice
from fshelpers.selection.scorer import tuned_for

MOST_ROWS = 12_000  # in both halves together
BLOCKS = 20
HALVES_FOR_A_DROP = 3


def draw_halves(design: Design, metric: Metric, count: int, seed: Seed) -> OuterFolds:
    """At least so many, in complementary pairs. Subjects stay whole, and so do blocks of a series."""
    design = sample_design(design, MOST_ROWS, weighted=True)
    groups = design.groups if design.times is None else blocks_of_time(design.times, BLOCKS)
    folds = make_folds(design.target, 2, n_repeats=ceil(count / 2), groups=groups, random_state=seed)
    return OuterFolds(design, folds, metric)


def chosen_in(halves: OuterFolds, choice: Choice, n_jobs: int | None) -> pd.DataFrame:
    """Halves by features: True where the feature was chosen."""
    names = halves.design.table.names
    sets = halves.each(partial(_choose, choice), n_jobs, "Resampling")
    return pd.DataFrame(np.array([np.isin(np.arange(len(names)), one) for one in sets]), columns=names)


def drops_in(halves: OuterFolds, chosen: pd.DataFrame, features: pd.Index, learner: Learner) -> pd.DataFrame:
    """The `drop` in the score on the other half when a `feature` is permuted, in a few halves that chose it."""
    records = []
    numbers = {number for name in features for number in np.flatnonzero(chosen[name])[:HALVES_FOR_A_DROP]}
    for number in sorted(numbers):
        fold = EncodedFold(*halves.design.split(halves.folds[number]), halves.metric)
        kept = np.flatnonzero(chosen.iloc[number])
        with ignoring(RARE_CLASS_WARNINGS):
            fitted = fold.fit(tuned_for(learner, fold.train, kept, halves.metric), kept)
            records += [(chosen.columns[at], drop) for at, drop in permutation_drops(fold, *fitted, kept).items()]
    drops = pd.DataFrame(records, columns=["feature", "drop"]).astype({"drop": float})
    return drops[drops["feature"].isin(features)]


def _choose(choice: Choice, number: int, half: EncodedFold) -> np.ndarray:
    return choice.on(half.train)
