"""How much a score owes to rows that resemble their neighbours in the file."""

from functools import partial

import numpy as np
from sklearn.ensemble import ExtraTreesRegressor

from fshelpers.core.design import Design
from fshelpers.core.encoder import fit_encoder
from fshelpers.core.processes import with_spare_workers
from fshelpers.core.target import Target
from fshelpers.information.api import mutual_info

FOLDS = 5
TREES = 20
MOST_FEATURES = 30
LEAST_OWED = 0.2  # of the improvement over the dummy baseline
LEAST_MORE_ERROR = 0.5
LEAST_IMPROVEMENT = 0.05
# On so many rows a few trees are asked first, and are believed if they learn well and lose next to nothing.
PILOT_ROWS = 1000
PILOT_TREES = 3
PILOT_IMPROVEMENT = 0.5
PILOT_MARGIN = 3


def scores_owe_to_neighbours(design: Design, target_drifts: bool) -> bool:
    """Whether a small forest does clearly worse when each fold is a run of rows, and no random draw.

    That is, it loses a fifth of its improvement, or its squared error grows by half. A forest is used because it is
    quick to memorise near copies. If it learns nothing, a better model still might, so then the target decides.
    """
    information = mutual_info(design.table, design.target, "binned", bins=4, bias_correction=True).to_numpy()
    design = design.with_features(np.argsort(-information, kind="stable")[:MOST_FEATURES])
    runs = runs_of_rows(design.target, FOLDS)
    drawn = np.random.default_rng(0).permutation(runs)
    if design.n_rows >= PILOT_ROWS and (rough := _improvement(design, drawn, PILOT_TREES)) > PILOT_IMPROVEMENT:
        lost = rough - _improvement(design, runs, PILOT_TREES)
        if not _is_much(PILOT_MARGIN * lost, rough):
            return False
    at_random = _improvement(design, drawn, TREES)
    if at_random < LEAST_IMPROVEMENT:
        return target_drifts
    return _is_much(at_random - _improvement(design, runs, TREES), at_random)


def _is_much(lost: float, at_random: float) -> bool:
    return bool(lost > LEAST_OWED * at_random or lost > LEAST_MORE_ERROR * (1 - at_random))


def runs_of_rows(target: Target, count: int) -> np.ndarray:
    """Each row's run, from 0. Each class is cut on its own, since a sorted file must not lose a class to one fold."""
    strata = target.class_codes
    runs = np.empty(len(strata), dtype=int)
    for stratum in np.unique(strata):
        rows = np.flatnonzero(strata == stratum)
        runs[rows] = np.arange(len(rows)) * count // len(rows)
    return runs


def _improvement(design: Design, folds: np.ndarray, trees: int) -> float:
    """The share of the variance of the target's ranks, or of its classes' indicators, that the forest explains."""
    outputs = design.target.ranked().matrix(compact=True)
    held_out = [folds == fold for fold in np.unique(folds)]
    error = sum(with_spare_workers(partial(_squared_error, design, outputs, trees), held_out, "Checking the order"))
    return float(1 - error / ((outputs - outputs.mean(axis=0)) ** 2).sum())


def _squared_error(design: Design, outputs: np.ndarray, trees: int, held_out: np.ndarray) -> float:
    train, test = design.split((np.flatnonzero(~held_out), np.flatnonzero(held_out)))
    encoder = fit_encoder(train.table, train.target)
    forest = ExtraTreesRegressor(trees, max_features=0.5, min_samples_leaf=2, random_state=0)
    forest.fit(encoder.transform(train.table), outputs[~held_out].squeeze())
    return float(((forest.predict(encoder.transform(test.table)) - outputs[held_out].squeeze()) ** 2).sum())
